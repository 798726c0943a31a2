"""Real processes, found through /proc."""

import os
import signal

import pytest

from runtop.gpu.writers import Writer, Writers
from runtop.model.machine import Gpu, GpuProcess
from tests.gpu.jobs import COMMAND, pid_of
from tests.support import eventually


def gpus_used_by(*pids, name="python"):
    return [Gpu("h", n, f"GPU-{n}", "A100", processes=(GpuProcess(pid, name),)) for n, pid in enumerate(pids)]


def look(writers, path, gpus=()):
    return writers.update([str(path)], gpus, 0.0, hurry=True).get(str(path))


@pytest.mark.parametrize(
    "command",
    [
        f"{COMMAND} job > train.log",
        f"{COMMAND} job train.log",
        f"{COMMAND} job 2>&1 | tee train.log > /dev/null",
        f"{COMMAND} job | grep --line-buffered loss | tee -a train.log > /dev/null",
        f"exec > >(tee train.log > /dev/null); {COMMAND} job; sleep 600",
        f"exec > train.log; sleep 600 & {COMMAND} job; sleep 600",
    ],
    ids=["redirected", "opened", "tee", "filter and tee", "substituted tee", "script that goes on"],
)
def test_a_writer_is_tied_to_its_gpu_and_missed_when_killed(shell, tmp_path, command):
    shell(command)
    shell(f"{COMMAND} other > other.log")
    job, log, writers = pid_of(tmp_path, "job"), tmp_path / "train.log", Writers()
    eventually(lambda: log.exists() and log.stat().st_size)
    gpus = gpus_used_by(pid_of(tmp_path, "other"), job)
    assert look(writers, log, gpus) == Writer(True, ("GPU-1",))
    os.kill(job, signal.SIGKILL)
    eventually(lambda: look(writers, log, gpus) == Writer(False))


@pytest.mark.parametrize("log", ["all.log", "rank0.log"])
def test_a_launcher_and_its_first_rank_both_stand_for_every_rank(shell, tmp_path, log):
    shell(f"{COMMAND} other > other.log & {COMMAND} launch 2 | tee all.log > /dev/null")
    gpus = gpus_used_by(*(pid_of(tmp_path, name) for name in ("rank0", "other", "rank1")))
    eventually((tmp_path / log).exists)
    assert look(Writers(), tmp_path / log, gpus) == Writer(True, ("GPU-0", "GPU-2"))


@pytest.mark.parametrize("visible", ["1", "GPU-1"])
def test_in_a_container_the_visible_devices_are_the_hint(shell, tmp_path, visible):
    shell(f"CUDA_VISIBLE_DEVICES={visible} {COMMAND} job > train.log")
    gpus = gpus_used_by(pid_of(tmp_path, "job"), 4321, name=None)
    assert look(Writers(), tmp_path / "train.log", gpus) == Writer(True, ("GPU-1",))


def test_a_reader_is_no_writer_and_an_unseen_writer_is_not_dead(shell, tmp_path):
    (tmp_path / "train.log").write_text("loss=1\n")
    shell(f"{COMMAND} reader other.log < train.log")
    pid_of(tmp_path, "reader")
    assert look(Writers(), tmp_path / "train.log") is None


def test_a_log_that_grows_after_its_writer_died_has_another(shell, tmp_path):
    shell(f"{COMMAND} job train.log")
    job, log, writers = pid_of(tmp_path, "job"), tmp_path / "train.log", Writers()
    assert look(writers, log) == Writer(True)
    os.kill(job, signal.SIGKILL)
    eventually(lambda: look(writers, log) == Writer(False))
    log.write_text("as if from another host\n")
    assert look(writers, log) is None
    shell(f"{COMMAND} resumed train.log")
    pid_of(tmp_path, "resumed")
    eventually(lambda: writers.update([str(log)], (), 1e6) == {str(log): Writer(True)})
