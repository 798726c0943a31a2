"""The kernel's own limits, lowered for one process."""

import resource
import shutil
import subprocess
from contextlib import closing

import psutil
import pytest

from tests.real.watching import Watching
from tests.support import RUNTOP, eventually, steps
from tests.watch.following import append

pytestmark = pytest.mark.real
NAN = b"step=41 loss=nan tok_s=1000\nstep=42 loss=nan tok_s=1000\nstep=43 loss=nan tok_s=1000\n"


def runs_with_nan(watching):
    return {alert["run"] for alert in watching.alerts("nonfinite")}


@pytest.mark.parametrize(("limit", "value"), [("max_inotify_watches", 1), ("max_inotify_instances", 0)])
def test_with_inotify_used_up_files_are_polled(tmp_path, limit, value):
    # A user namespace has limits of its own, so the machine's stay as they are.
    limited = ["unshare", "-Ur", "sh", "-c", f'echo {value} >/proc/sys/user/{limit} && exec "$@"', "sh"]
    if not shutil.which("unshare") or subprocess.run([*limited, "true"], check=False).returncode:
        pytest.skip("no user namespace can be made here")
    logs = tmp_path / "logs"
    for name in "abc":
        (logs / name).mkdir(parents=True)
        append(logs / name / "train.log", steps(1, 40).encode() + NAN * (name == "a"))
    with closing(Watching([*limited, *RUNTOP, "watch", "--json", logs], tmp_path)) as watching:
        eventually(lambda: runs_with_nan(watching))
        append(logs / "b" / "train.log", NAN)
        append(logs / "c" / "new.log", steps(1, 40, offset=1).encode() + NAN)
        eventually(lambda: runs_with_nan(watching) == {"a/train.log", "b/train.log", "c/new.log"})
        assert watching.complaints == ""


def test_with_no_descriptor_left_nothing_is_lost(tmp_path):
    logs = tmp_path / "logs"
    logs.mkdir()
    append(logs / "a.csv", b"step,loss\n1,nan\n2,nan\n3,nan\n")
    with closing(Watching([*RUNTOP, "watch", "--json", logs], tmp_path)) as watching:
        eventually(lambda: runs_with_nan(watching))
        (monitor,) = psutil.Process(watching.process.pid).children()
        limits = monitor.rlimit(resource.RLIMIT_NOFILE)
        monitor.rlimit(resource.RLIMIT_NOFILE, (3, limits[1]))
        append(logs / "a.csv", b"4,nan\n")
        append(logs / "b.log", steps(1, 40).encode() + NAN)
        eventually(lambda: "too many open files" in watching.complaints)
        monitor.rlimit(resource.RLIMIT_NOFILE, limits)
        eventually(lambda: runs_with_nan(watching) == {"a.csv", "b.log"})
        assert monitor.is_running()


def test_more_files_than_descriptors(tmp_path):
    for number in range(100):
        (tmp_path / f"{number}.csv").write_text(f"step,loss\n1,{number}\n")

    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (16, 16))

    done = subprocess.run([*RUNTOP, "export", tmp_path], capture_output=True, preexec_fn=limit, timeout=120)
    assert (len(done.stdout.splitlines()), done.stderr) == (101, b"")
