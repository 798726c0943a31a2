import contextlib
import itertools
import json
import os
import shlex
import shutil

import pytest

from tests.gpu import jobs, stub
from tests.real.slurm_cluster import SlurmCluster
from tests.real.watching import Watching
from tests.support import RUNTOP, eventually, missing
from tests.tui.terminal import Pane

pytestmark = pytest.mark.real
TRAIN = f"{jobs.COMMAND} job$SLURM_ARRAY_TASK_ID"


@pytest.fixture(scope="module")
def node_gpus(tmp_path_factory):
    if shutil.which("cc") is None:
        missing("no C compiler to build the NVML stub with")
    folder = tmp_path_factory.mktemp("gpus")
    return stub.StubGpus(stub.build(folder), folder, 2)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, node_gpus):
    with contextlib.closing(SlurmCluster(tmp_path_factory.mktemp("slurm"), node_gpus.environment)) as cluster:
        cluster.wait_until_up()
        yield cluster


class Login:
    """A user's shell on the login node."""

    def __init__(self, cluster, folder):
        self.command = lambda *words: cluster.command(folder, *words)
        self.run = lambda *words: cluster.run(folder, *words)

    def submit(self, script, *flags):
        done = self.run("sbatch", "--parsable", *flags, f"--wrap={script}")
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def check(self, *flags):
        """The runs by job id."""
        done = self.run(*RUNTOP, "check", "--json", *flags)
        assert done.returncode in (0, 1), done.stderr
        return {run["job"]["id"]: run for run in json.loads(done.stdout)["runs"]}


@pytest.fixture
def login(cluster, tmp_path):
    yield Login(cluster, tmp_path)
    cluster.run("/", "scancel", f"--user={os.getuid()}")
    eventually(lambda: not cluster.run("/", "squeue", "-h").stdout, 60)


@pytest.fixture
def pane(tmp_path_factory):
    if shutil.which("tmux") is None:
        missing("tmux is not installed")
    with contextlib.closing(Pane(tmp_path_factory.mktemp("tmux"), 120, 30)) as pane:
        yield pane


def test_the_users_jobs_are_found_with_their_output_files(login, tmp_path):
    (tmp_path / "logs").mkdir()
    named = login.submit(TRAIN, "--job-name=sft", "--time=10", "--output=logs/%x-%4j.out")
    array = login.submit(TRAIN, "--array=1-2")
    held = login.submit(TRAIN, "--hold", "--job-name=later")
    eventually(lambda: len(list(tmp_path.glob("job*.pid"))) == 3, 60)
    runs = login.check("--slurm")
    assert runs[named]["files"] == [f"{tmp_path}/logs/sft-{int(named):04}.out"]
    assert (runs[named]["state"], runs[named]["job"]["nodes"]) == ("running", "localhost")
    assert 300 < runs[named]["job"]["seconds_left"] <= 600 and runs[named]["step"] >= 3
    for task in (f"{array}_1", f"{array}_2"):
        assert runs[task]["files"] == [f"{tmp_path}/slurm-{task}.out"]
    assert (runs[held]["name"], runs[held]["state"], runs[held]["metrics"]) == ("later", "pending", [])
    assert list(login.check("--job", named)) == [named]
    assert list(login.check("--job", f"{array}_2")) == [f"{array}_2"]


@pytest.mark.parametrize("command", ["check", "watch"])
def test_an_unknown_job_is_one_clear_line(login, command):
    done = login.run(*RUNTOP, command, "--job", "99999")
    assert done.returncode == 2
    assert done.stderr.count("\n") == 1 and "no job 99999 in the queue" in done.stderr


def test_a_job_that_dies_without_a_word_has_failed(login):
    job = login.submit(f"timeout 1 {TRAIN}; exit 9")
    eventually(lambda: "FAILED" in login.run("squeue", "--states=all", f"--jobs={job}", "-o%T").stdout, 60)
    assert login.check("--job", job)[job]["state"] == "failed"


def test_a_job_whose_output_folder_is_missing_has_failed(login, tmp_path):
    job = login.submit(TRAIN, "--output=absent/%j.out")
    eventually(lambda: "FAILED" in login.run("squeue", "--states=all", f"--jobs={job}", "-o%T").stdout, 60)
    (alert,) = login.check("--slurm")[job]["alerts"]
    assert alert["detail"] == f"there is no folder {tmp_path}/absent"


def test_a_job_is_followed_from_the_queue_to_its_cancellation(login, tmp_path):
    job = login.submit(TRAIN, "--hold", "--time=10")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/squeue").write_text(f'#!/bin/sh\n{shutil.which("squeue")} "$@"; date +%s >> asked\n')
    (tmp_path / "bin/squeue").chmod(0o755)
    counted = ("env", f"PATH={tmp_path}/bin:{os.environ['PATH']}")
    watch = Watching(
        login.command(*counted, *RUNTOP, "watch", "--json", "--until-done", "--job", job), tmp_path
    )
    eventually((tmp_path / "asked").exists)
    login.run("scontrol", "release", job)
    (forecast,) = eventually(lambda: watch.alerts("time_limit"), 120)
    assert (forecast["job"], forecast["severity"]) == (job, "warning")
    login.run("scancel", job)
    assert watch.process.wait(120) == 1
    assert [alert["active"] for alert in watch.alerts("killed")] == [True]
    times = list(map(int, (tmp_path / "asked").read_text().split()))
    assert min(later - earlier for earlier, later in itertools.pairwise(times)) >= 30


def test_a_key_reads_a_jobs_gpus_through_srun_only_on_request(login, node_gpus, pane, tmp_path):
    job = login.submit(f"srun {TRAIN}", "--job-name=sft")
    node_gpus.set(1, processes=(jobs.pid_of(tmp_path, "job"), stub.GIB))

    def has_step():
        return "runtop" in login.run("squeue", "--steps", "-h", "-o%j").stdout.split()

    in_another_allocation = ("env", "SRUN_CPUS_PER_TASK=64", "SLURM_MEM_PER_NODE=99999", "SLURM_LABELIO=1")
    pane.type(shlex.join(login.command(*in_another_allocation, "TERM=xterm", *RUNTOP, "--job", job)))
    pane.shows("J job GPUs", timeout=60)
    assert not has_step()
    pane.press("u")
    for wanted in (True, False, True):
        pane.press("J")
        eventually(lambda wanted=wanted: ("Stub H100" in pane.screen) == wanted == has_step(), 60)
    pane.shows("run s")
    assert pane.screen.index("run s") > pane.screen.index("GPU 1")
    pane.press("q")
    eventually(lambda: not has_step())
    assert login.check("--job", job)[job]["job"]["state"] == "RUNNING"
