"""Small reads of /proc. A process that has gone, or is not ours to see, gives None or nothing."""

import contextlib
import functools
import os
import stat
from collections.abc import Iterator
from dataclasses import dataclass, field

NVIDIA_DEVICE = "/dev/nvidiactl"  # every process that uses a GPU has it open
_EXITING = 0x4  # PF_EXITING: its files are closed already, and freeing a GPU's memory can take seconds
_MAX_DESCRIPTORS = 4096  # for each process; logs are opened early


@dataclass(frozen=True, slots=True)
class Process:
    pid: int
    started: int  # clock ticks after boot, which tells it from a later process with the same id
    parent: int = field(compare=False)
    name: str = field(compare=False)

    @property
    def alive(self) -> bool:
        return process(self.pid) == self


def pids() -> list[int]:
    try:
        return [int(name) for name in os.listdir("/proc") if name.isdigit()]
    except OSError:
        return []


def process(pid: int) -> Process | None:
    head, _, tail = _read(f"/proc/{pid}/stat").rpartition(b") ")
    fields = tail.split()
    if len(fields) < 20 or fields[0] in b"ZX" or int(fields[6]) & _EXITING:
        return None
    return Process(pid, int(fields[19]), int(fields[1]), head.partition(b"(")[2].decode(errors="replace"))


def lineage(pid: int) -> Iterator[Process]:
    """The process, its parent and so on."""
    while pid and (found := process(pid)):
        yield found
        pid = found.parent


def program(pid: int) -> str | None:
    with contextlib.suppress(OSError):
        return os.path.basename(os.readlink(f"/proc/{pid}/exe"))
    return None


def environment(pid: int) -> dict[str, str]:
    """As it was when the process started."""
    entries = (entry.partition("=") for entry in os.fsdecode(_read(f"/proc/{pid}/environ")).split("\0"))
    return {name: value for name, _, value in entries}


@functools.lru_cache(maxsize=512)
def slurm_job(process: Process) -> str | None:
    return environment(process.pid).get("SLURM_JOB_ID")


def descriptors(pid: int) -> dict[int, str]:
    """What each is open on. Reading the links never touches those files, so a dead mount cannot hang it."""
    try:
        numbers = os.listdir(f"/proc/{pid}/fd")[:_MAX_DESCRIPTORS]
    except OSError:
        return {}
    return {int(number): target for number in numbers if (target := open_on(pid, number))}


def open_on(pid: int, descriptor: int | str) -> str | None:
    try:
        return os.readlink(f"/proc/{pid}/fd/{descriptor}")
    except OSError:
        return None


def can_write(pid: int, descriptor: int) -> bool:
    with contextlib.suppress(OSError):
        return bool(os.lstat(f"/proc/{pid}/fd/{descriptor}").st_mode & stat.S_IWUSR)
    return False


def is_same_file(pid: int, descriptor: int, path: str) -> bool:
    with contextlib.suppress(OSError):
        return os.path.samefile(f"/proc/{pid}/fd/{descriptor}", path)
    return False


def has_gpu_open(pid: int) -> bool | None:
    """None where that cannot be told."""
    if not os.path.exists(NVIDIA_DEVICE) or not os.access(f"/proc/{pid}/fd", os.R_OK):
        return None
    with contextlib.suppress(OSError):
        return any(open_on(pid, number) == NVIDIA_DEVICE for number in os.listdir(f"/proc/{pid}/fd"))
    return None


def _read(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.readall()
    except OSError:
        return b""
