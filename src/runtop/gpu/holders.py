"""Which processes have a log open for writing, and which of those are the job itself."""

import os
from collections import defaultdict
from collections.abc import Collection

from msgspec import Struct

from runtop.gpu import procfs
from runtop.gpu.procfs import Process

_SHELLS = frozenset({"sh", "bash", "dash", "ash", "zsh", "ksh", "fish", "csh", "tcsh"})
# These pass on what arrives on their standard input.
_RELAYS = frozenset(
    {"tee", "cat", "ts", "sed", "awk", "gawk", "mawk", "grep", "tr", "cut", "pv", "rotatelogs", "multilog"}
)
# These may hold a log for longer than its job lives, or for a moment that says nothing about the job.
_BYSTANDERS = frozenset(
    {
        *("sleep", "tail", "watch", "less", "vi", "vim", "nvim", "nano", "emacs", "runtop", "nvidia-smi"),
        *("script", "screen", "SCREEN", "tmux: server", "tmux: client", "sshd", "systemd", "slurmstepd"),
        *("cp", "scp", "rsync", "sftp-server", "rclone", "bindfs"),
    }
)
_STANDARD_OUTPUTS = (1, 2)
_MAX_RELAYS = 8


class Hold(Struct, frozen=True):
    """A descriptor through which a process writes a log: the file itself, or a pipe that leads to it."""

    process: Process
    descriptor: int
    target: str

    @property
    def is_standard_output(self) -> bool:
        return self.descriptor in _STANDARD_OUTPUTS

    @property
    def lasts(self) -> bool:
        return procfs.open_on(self.process.pid, self.descriptor) == self.target and self.process.alive


class Survey:
    """One pass over every descriptor that we may see."""

    def __init__(self, paths: Collection[str]) -> None:
        self._real_paths = {path: os.path.realpath(path) for path in paths}
        names = {os.path.basename(real) for real in self._real_paths.values()}
        # By base name, since a writer in a container knows the folder by another path.
        self._open: dict[str, list[tuple[int, int, str]]] = defaultdict(list)
        for pid in set(procfs.pids()) - {os.getpid()}:
            for descriptor, target in procfs.descriptors(pid).items():
                name = target.rpartition("/")[2]
                if name in names or name.startswith("pipe:"):
                    self._open[name].append((pid, descriptor, target))

    def holds(self, path: str) -> list[Hold]:
        """Those of programs that could be the job, looking through `tee` and its like."""
        real = self._real_paths[path]
        level = [
            hold
            for hold in self._writing_to(os.path.basename(real))
            if hold.target == real or procfs.is_same_file(hold.process.pid, hold.descriptor, real)
        ]
        holds: list[Hold] = []
        for _ in range(_MAX_RELAYS):
            holds += level
            inputs = {procfs.open_on(hold.process.pid, 0) for hold in level if hold.process.name in _RELAYS}
            level = [hold for pipe in inputs if pipe for hold in self._writing_to(pipe)]
        shells = {(hold.process.pid, hold.descriptor) for hold in holds if is_shell(hold.process)}
        return [hold for hold in holds if _could_be_a_job(hold.process) and not _leaked(hold, shells)]

    def _writing_to(self, name: str) -> list[Hold]:
        return [
            Hold(process, descriptor, target)
            for pid, descriptor, target in self._open.get(name, ())
            if procfs.can_write(pid, descriptor) and (process := procfs.process(pid))
        ]


def openers(holds: list[Hold]) -> set[Process]:
    """Launchers that opened the file only to make it a child's output, and may outlive that child."""
    printing = {hold.process for hold in holds if hold.is_standard_output}
    ancestors = {ancestor for process in printing for ancestor in procfs.lineage(process.parent)}
    return ({hold.process for hold in holds} & ancestors) - printing


def is_shell(process: Process) -> bool:
    """A script goes by its own name, so ask what runs it."""
    return process.name in _SHELLS or procfs.program(process.pid) in _SHELLS


def _could_be_a_job(process: Process) -> bool:
    return process.name not in _RELAYS and process.name not in _BYSTANDERS and not is_shell(process)


def _leaked(hold: Hold, shells: set[tuple[int, int]]) -> bool:
    """After `exec 3>>log`, everything that the shell starts has the file, whether it writes or not."""
    return not hold.is_standard_output and any(
        (ancestor.pid, hold.descriptor) in shells for ancestor in procfs.lineage(hold.process.parent)
    )
