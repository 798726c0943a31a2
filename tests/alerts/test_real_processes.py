"""What Python and the shell really print when a job ends badly, read by the whole program."""

import subprocess
import sys

import pytest

JOB = """
import ctypes, os, resource, signal, traceback
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
signal.signal(signal.SIGINT, signal.default_int_handler)
for step in range(1, 101):
    print(f"step {step}/100 loss {1 + 1 / step:.4f}", flush=True)
    if step == 60:
        exec(os.environ["FAULT"])
"""


@pytest.mark.parametrize(
    ("fault", "state", "alarms"),
    [
        ("{}['lr']", "failed", ["crash"]),
        ("ctypes.string_at(0)", "failed", ["crash"]),
        ("os.kill(os.getpid(), signal.SIGKILL)", "failed", ["killed"]),
        ("signal.raise_signal(signal.SIGINT)", "failed", ["killed"]),
        ("bytes(1 << 60)", "failed", ["oom"]),
        ("raise OSError(28, os.strerror(28))", "failed", ["disk_full"]),
        ("try: 1 / 0\nexcept Exception: traceback.print_exc()", "finished", []),
    ],
)
def test_endings(runtop, old_log, fault, state, alarms):
    command = ["bash", "-c", '"$0" -c "$1"; true', sys.executable, JOB]
    printed = subprocess.run(command, env={"FAULT": fault}, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    (run,) = runtop("check", old_log("train.log", printed.stdout), "--json").json["runs"]
    assert run["state"] == state
    raised = [(alert["kind"], alert["step"]) for alert in run["alerts"] if alert["severity"] != "info"]
    assert raised == [(kind, 60) for kind in alarms]
