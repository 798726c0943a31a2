"""The stub's GPUs and real writers, as the commands report them."""

import contextlib
import json
import os
import signal
import subprocess

from tests.gpu.jobs import COMMAND, pid_of
from tests.gpu.stub import GIB, LOST, THERMAL
from tests.real.watching import Watching
from tests.support import RUNTOP, eventually


def check(folder, gpus):
    done = subprocess.run(
        [*RUNTOP, "check", "--json", folder], env=os.environ | gpus.environment, capture_output=True
    )
    return done.returncode, json.loads(done.stdout)


def test_check_ties_each_run_to_its_gpus_and_reports_their_troubles(gpus, shell, tmp_path):
    shell(f"{COMMAND} job | tee piped.log > /dev/null & {COMMAND} launch 2")
    for index, name in enumerate(("rank0", "job", "rank1")):
        gpus.set(index, processes=(pid_of(tmp_path, name), GIB))
    gpus.set(1, reasons=THERMAL)
    status, report = check(tmp_path, gpus)
    assert {os.path.basename(run["files"][0]): run["gpus"] for run in report["runs"]} == {
        "piped.log": ["GPU-stub-1"],
        "rank0.log": ["GPU-stub-0", "GPU-stub-2"],
    }
    assert (status, [alert["message"] for alert in report["alerts"]]) == (0, ["GPU 1 thermally throttled"])


def test_a_lost_gpu_fails_check_even_with_no_run(gpus, tmp_path):
    gpus.set(2, fault=LOST)
    status, report = check(tmp_path, gpus)
    assert (status, [alert["kind"] for alert in report["alerts"]]) == (1, ["gpu_lost"])
    assert [gpu["utilization"] for gpu in report["gpus"]] == [97, 96, None]


def test_watch_tells_of_an_idle_gpu_and_ends_when_the_job_is_killed_without_a_word(gpus, shell, tmp_path):
    (tmp_path / "logs").mkdir()
    (tmp_path / "settings.toml").write_text("[alerts]\ngpu_idle_after = 0.001\n")
    shell(f"{COMMAND} job | tee logs/train.log > /dev/null")
    job = pid_of(tmp_path, "job")
    gpus.set(1, utilization=0, processes=(job, GIB))
    command = [
        *RUNTOP,
        "watch",
        "--json",
        "--until-done",
        "--stall-after=600",
        "--config=settings.toml",
        "logs",
    ]
    with contextlib.closing(
        Watching(command, tmp_path, cwd=tmp_path, env=os.environ | gpus.environment)
    ) as watch:
        watts = iter(range(100_000, 10**9, 20_000))  # a reading that never changes is seldom passed on
        (idle,) = eventually(lambda: gpus.set(1, milliwatts=next(watts)) or watch.alerts("gpu_idle"))
        assert (idle["run"], idle["evidence"]["gpus"]) == ("train.log", "GPU-stub-1")
        os.kill(job, signal.SIGKILL)
        watch.process.wait(30)
