"""A one-node Slurm in namespaces of its own. Nothing outside can reach it, and it leaves nothing behind:
when its first process ends, the kernel ends the rest, jobs included."""

import contextlib
import os
import shutil
import subprocess

import psutil

from tests.support import eventually, missing

_AS_ROOT = [] if os.getuid() == 0 else ["sudo", "-n"]
_UNSHARE = [*_AS_ROOT, "unshare", "--net", "--uts", "--pid", "--fork", "--mount-proc", "--kill-child"]
_PATH = f"{os.environ['PATH']}:/usr/sbin:/sbin"
_CONFIG = """\
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
AuthType=auth/none
CredType=cred/none
SlurmUser=root
SlurmdUser=root
StateSaveLocation={folder}/private
SlurmdSpoolDir={folder}/private/spool
SlurmctldPidFile={folder}/private/slurmctld.pid
SlurmdPidFile={folder}/private/slurmd.pid
TaskProlog={folder}/prolog
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=localhost NodeAddr=127.0.0.1 CPUs=8 State=UNKNOWN
PartitionName=gpu Nodes=localhost Default=YES MaxTime=INFINITE State=UP
"""
# Name lookup fails unless some address other than 127.0.0.1 exists.
_BOOT = """
ip link set lo up; ip addr add 127.0.0.2/8 dev lo; hostname localhost
mount -t tmpfs -o mode=755 none private; mkdir private/spool
slurmctld -D & slurmd -D -N localhost &
read until_the_test_ends
"""


class SlurmCluster:
    def __init__(self, folder, node_environment):
        """Tasks on the node get `node_environment`; commands on the login side do not."""
        for program in ("slurmctld", "slurmd", "squeue", "ip", "unshare", "nsenter", *_AS_ROOT[:1]):
            if shutil.which(program, path=_PATH) is None:
                missing(f"{program} is not installed")
        if subprocess.run([*_UNSHARE, "true"], capture_output=True).returncode:
            missing("Slurm's namespaces need root, or sudo with no password")
        (folder / "private").mkdir()
        (folder / "slurm.conf").write_text(_CONFIG.format(folder=folder))
        exports = "".join(f"echo export {name}={value}\n" for name, value in node_environment.items())
        (folder / "prolog").write_text(f"#!/bin/sh\n{exports}")
        (folder / "prolog").chmod(0o755)
        self._env = [
            "env",
            f"PATH={_PATH}",
            f"HOME={folder}",
            "LANG=C.UTF-8",
            f"SLURM_CONF={folder}/slurm.conf",
        ]
        with open(folder / "daemons.log", "w") as log:
            boot = [*_UNSHARE, *self._env, "sh", "-ec", _BOOT]
            self._first = subprocess.Popen(boot, cwd=folder, stdin=subprocess.PIPE, stdout=log, stderr=log)
        self._inside = None

    def wait_until_up(self):
        self._inside = eventually(self._controller)
        eventually(lambda: "idle" in self.run("/", "sinfo", "-h").stdout, 60)

    def command(self, folder, *words):
        """What runs `words` there, in `folder`, as the user who runs the tests."""
        enter = ["nsenter", f"--target={self._inside}", "--net", "--uts", "--pid", "--mount"]
        user = [f"--setuid={os.getuid()}", f"--setgid={os.getgid()}"]
        return [*_AS_ROOT, *enter, *user, "env", f"--chdir={folder}", *self._env, *words]

    def run(self, folder, *words):
        command = self.command(folder, *words)
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120)

    def close(self):
        self._first.stdin.close()
        self._first.wait(60)

    def _controller(self):
        family = psutil.Process(self._first.pid).children(recursive=True)
        with contextlib.suppress(psutil.NoSuchProcess):
            return next((each.pid for each in family if each.name() == "slurmctld"), None)
