"""One life of a monitor process, seen from its parent."""

import contextlib
import os
import re
import selectors
import signal
import subprocess
import threading
from collections.abc import Iterator

from runtop.link.messages import HEARTBEAT_SECONDS, Reply, Show, Start
from runtop.link.target import Failure, Target
from runtop.link.wire import GREETING, Receiver, frame, write_all
from runtop.model.view import View

STALE_SECONDS = 2.5 * HEARTBEAT_SECONDS
_STDERR_KEPT = 8192
_DESCRIPTOR_PATH = re.compile(r"/(?:dev|proc/self)/fd/(\d+)")


class Child:
    """Create it on a thread that outlives it: Linux ends the monitor when that thread ends."""

    def __init__(self, target: Target, view: View) -> None:
        self._target = target
        self._view = view
        self._stderr = b""
        self._hung_up = False
        self._outgoing = threading.Event()
        # In a session of its own it has no terminal: no Ctrl-C reaches it, and ssh cannot prompt.
        self._process = subprocess.Popen(
            target.command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
            pass_fds=_descriptors_for(target),
            start_new_session=True,
        )
        threading.Thread(target=self._write_requests, name="link-write", daemon=True).start()

    def show(self, view: View) -> None:
        self._view = view
        self._outgoing.set()

    def replies(self) -> Iterator[Reply | None]:
        """Until the process closes its output; None for each long silence. Raises WireError."""
        stdout, stderr = self._process.stdout, self._process.stderr
        assert stdout and stderr
        receiver: Receiver[Reply] = Receiver(Reply)
        with stdout, stderr, selectors.DefaultSelector() as selector:
            selector.register(stdout, selectors.EVENT_READ)
            selector.register(stderr, selectors.EVENT_READ)
            open_output = True
            while selector.get_map():
                # The second look is for waking from Ctrl-Z, when the wait is over but was never spent.
                ready = selector.select(STALE_SECONDS if open_output else 1) or selector.select(0)
                if not ready and (not open_output or self._process.poll() is not None):
                    return  # something that it started still holds a pipe
                if not ready:
                    yield None
                for key, _ in ready:
                    data = os.read(key.fd, 65536)
                    if not data:
                        selector.unregister(key.fileobj)
                        open_output &= key.fileobj is not stdout
                    elif key.fileobj is stdout:
                        yield from receiver.feed(data)
                    else:
                        self._stderr = (self._stderr + data)[-_STDERR_KEPT:]

    def hang_up(self) -> None:
        """Close its input, which asks it to leave."""
        self._hung_up = True
        self._outgoing.set()

    def end(self, patience: float) -> Failure:
        """Make sure that it is gone, and say how it went."""
        self.hang_up()
        # SIGTERM first, so that srun takes its job step with it.
        for signal_number in (None, signal.SIGTERM, signal.SIGKILL):
            if signal_number:
                self._process.send_signal(signal_number)
            with contextlib.suppress(subprocess.TimeoutExpired):
                return self._target.describe_exit(self._process.wait(patience), self._stderr)
        return Failure("the monitor is stuck in the kernel")

    def _write_requests(self) -> None:
        stdin = self._process.stdin
        assert stdin
        with contextlib.suppress(OSError), stdin:  # `replies` notices a death
            start = Start(self._target.options, self._view, expand_home=self._target.host is not None)
            write_all(stdin.fileno(), GREETING + frame(start))
            while self._outgoing.wait():
                self._outgoing.clear()
                if self._hung_up:
                    return
                write_all(stdin.fileno(), frame(Show(self._view)))


def _descriptors_for(target: Target) -> list[int]:
    """Those behind `-` and behind a shell's `<(...)`."""
    options = target.options
    paths = filter(os.path.exists, options.paths) if target.host is None else ()
    named = [int(path[1]) for path in map(_DESCRIPTOR_PATH.fullmatch, paths) if path]
    return named if options.stdin_fd is None else [*named, options.stdin_fd]
