import contextlib
import itertools
import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.gpu import jobs, stub
from tests.real.slurm_cluster import SlurmCluster
from tests.real.watching import Watching
from tests.support import RUNTOP, eventually, missing

pytestmark = pytest.mark.real
TRAIN = f"{jobs.COMMAND} job$SLURM_ARRAY_TASK_ID"

# Prints the GPUs that each snapshot holds, and follows a job's nodes for as long as a line says.
_FOLLOW_JOB = """
import sys
from runtop.link.hub import Hub
from runtop.model.options import Options
from runtop.model.view import View
hub = Hub(Options(slurm=True))
hub.subscribe(lambda seen: print([gpu.uuid for host in seen.hosts for gpu in host.gpus], seen.outages, flush=True))
for job in sys.stdin:
    hub.send(View(job_gpus=job.strip() or None))
hub.close()
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    if shutil.which("cc") is None:
        missing("no C compiler to build the NVML stub with")
    folder = tmp_path_factory.mktemp("slurm")
    gpus = stub.StubGpus(stub.build(folder), folder / "gpus", 2)
    with contextlib.closing(SlurmCluster(folder, gpus.environment)) as cluster:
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


def test_a_jobs_gpus_are_read_through_srun_only_on_request(login, tmp_path):
    job = login.submit(f"srun {TRAIN}")
    eventually((tmp_path / "job.pid").exists, 60)
    seen = tmp_path / "seen"

    def steps():
        return login.run("squeue", "--steps", "-h", "-o%j").stdout.split()

    command = login.command(sys.executable, "-c", _FOLLOW_JOB)
    with (
        seen.open("w") as out,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=out, text=True) as hub,
    ):
        eventually(seen.read_text)
        assert "runtop" not in steps()
        for wanted in (job, "", job):
            print(wanted, file=hub.stdin, flush=True)
            eventually(
                lambda wanted=wanted: ("GPU-stub-1" in seen.read_text().splitlines()[-1]) == bool(wanted), 60
            )
            eventually(lambda wanted=wanted: ("runtop" in steps()) == bool(wanted))
    eventually(lambda: "runtop" not in steps())
    assert login.check("--job", job)[job]["job"]["state"] == "RUNNING"
