"""A program in a real 160x45 tmux pane, observed through tmux's control mode."""

import os
import queue
import re
import shlex
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

_ESCAPED_BYTE = re.compile(rb"\\\d{3}")


class Pane:
    def __init__(self, client: "subprocess.Popen[bytes]") -> None:
        self.bytes_written = 0
        self._client = client
        self._replies: queue.SimpleQueue[str] = queue.SimpleQueue()
        self._drew = threading.Event()
        threading.Thread(target=self._listen, daemon=True).start()
        self._replies.get(timeout=10)

    def start(self, command: Sequence[str | Path], environment: Mapping[str, str]) -> None:
        self.ask("refresh-client -C 160x45")
        words = ["env", *(f"{name}={value}" for name, value in environment.items()), *map(str, command)]
        self.started = time.monotonic()
        self.ask(f"respawn-pane -k {shlex.join(words)}")
        self.process = psutil.Process(int(self.ask("display -p '#{pane_pid}'")))

    def ask(self, command: str) -> str:
        assert self._client.stdin
        self._client.stdin.write(f"{command}\n".encode())
        self._client.stdin.flush()
        return self._replies.get(timeout=30)

    @property
    def screen(self) -> str:
        return self.ask("capture-pane -p")

    def wait_until(
        self, holds: Callable[[str], object], since: float | None = None, timeout: float = 300
    ) -> float:
        """Seconds from `since`, or from the start, until the screen is as wanted."""
        deadline = time.monotonic() + timeout
        while True:
            self._drew.clear()
            if holds(self.screen):
                return time.monotonic() - (since or self.started)
            if not self._drew.wait(deadline - time.monotonic()):
                raise TimeoutError(self.screen)

    def processes(self) -> list[psutil.Process]:
        return [self.process, *self.process.children(recursive=True)]

    def cost_of(self, pass_time: Callable[[], object]) -> tuple[float, float]:
        """Percent of a core and bytes a second, while `pass_time` runs."""
        cpu, written, began = cpu_seconds(self.processes()), self.bytes_written, time.monotonic()
        pass_time()
        seconds = time.monotonic() - began
        return 100 * (cpu_seconds(self.processes()) - cpu) / seconds, (self.bytes_written - written) / seconds

    def _listen(self) -> None:
        assert self._client.stdout
        reply: list[bytes] | None = None
        for line in self._client.stdout:
            if line.startswith(b"%begin "):
                reply = []
            elif reply is not None and line.startswith((b"%end ", b"%error ")):
                self._replies.put(b"".join(reply).decode(errors="replace"))
                reply = None
            elif reply is not None:
                reply.append(line)
            elif line.startswith(b"%output "):
                self.bytes_written += len(_ESCAPED_BYTE.sub(b".", line[:-1].split(b" ", 2)[2]))
                self._drew.set()


@contextmanager
def in_pane(*command: str | Path, **environment: str) -> Iterator[Pane]:
    tmux = ["tmux", "-u", "-f", os.devnull, "-L", f"runtop-benchmark-{time.monotonic_ns()}"]
    opening = [*tmux, "-C", "new-session", "-x", "160", "-y", "45", "cat"]
    with subprocess.Popen(opening, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as client:
        pane, left = Pane(client), []
        try:
            pane.start(command, {"LANG": "C.UTF-8", "COLORTERM": "truecolor", **environment})
            yield pane
        finally:
            with suppress(psutil.Error, AttributeError):
                left = pane.processes()
            subprocess.run([*tmux, "kill-server"], check=False)
            for process in psutil.wait_procs(left, timeout=3)[1]:
                process.kill()


def cpu_seconds(processes: Sequence[psutil.Process]) -> float:
    """From the scheduler's nanoseconds, since ticks of 10 ms cannot show half a percent."""
    threads = (thread for process in processes for thread in Path(f"/proc/{process.pid}/task").iterdir())
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9


def peak_megabytes(processes: Sequence[psutil.Process]) -> float:
    """The sum of each one's own peak, so shared libraries count twice."""
    statuses = (Path(f"/proc/{process.pid}/status").read_text() for process in processes)
    return sum(int(status.partition("VmHWM:")[2].split()[0]) for status in statuses) / 1024
