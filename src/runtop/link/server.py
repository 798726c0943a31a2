"""The monitor's end of a link: `runtop _serve`."""

import contextlib
import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from typing import Protocol

from msgspec.structs import replace

from runtop.link.delta import Differ
from runtop.link.messages import HEARTBEAT_SECONDS, Heartbeat, Refusal, Request, Start
from runtop.link.wire import GREETING, Receiver, WireError, frame, write_all
from runtop.model.options import Options, UsageError
from runtop.model.snapshot import Snapshot
from runtop.model.view import View

POLL_BUDGET = 0.02  # the longest that a new view waits behind a backlog
LIVE_PACE = 0.1  # seconds between snapshots that nobody asked for
LOADING_PACE = 0.25
SNAPSHOT_SHARE = 0.1  # of the time, at most, so that a costly view cannot starve the reading
PARTING_SECONDS = 2.0  # how long a stuck monitor gets to close
_PR_SET_PDEATHSIG = 1


class MonitorLike(Protocol):
    @property
    def wake(self) -> threading.Event: ...
    @property
    def revision(self) -> int: ...
    def poll(self, budget: float) -> float: ...
    def snapshot(self, view: View) -> Snapshot: ...
    def close(self) -> None: ...


def serve(make_monitor: Callable[[Options], MonitorLike]) -> int:
    """Answer on standard input and output until they close. Returns the exit status."""
    _die_with_parent()
    requests, replies = _take_standard_streams()
    inbox = _Inbox(requests)
    with contextlib.suppress(BrokenPipeError, ConnectionResetError):
        write_all(replies, GREETING)
        start = inbox.wait_for_start()
        if start is None:
            return 0
        try:
            monitor = make_monitor(_options_of(start))
        except UsageError as error:
            write_all(replies, frame(Refusal(str(error))))
            return 2
        with contextlib.closing(monitor):
            _Answerer(monitor, inbox, replies).run()
    return 0


def _options_of(start: Start) -> Options:
    if not start.expand_home:
        return start.options
    return replace(start.options, paths=tuple(map(os.path.expanduser, start.options.paths)))


def _die_with_parent() -> None:
    """Only the kernel can end a process that is stopped, or stuck in C with the interpreter locked."""
    if sys.platform == "linux":
        with contextlib.suppress(ImportError):
            import ctypes

            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))


def _take_standard_streams() -> tuple[int, int]:
    """Move the link to private descriptors, out of reach of stray prints and of subprocesses."""
    requests, replies = os.dup(0), os.dup(1)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return requests, replies


class _Inbox:
    """Reads requests on a thread. Only the newest view matters."""

    def __init__(self, descriptor: int) -> None:
        self.view = View()
        self.closed = False
        self.wake = threading.Event()
        self._start: Start | None = None
        threading.Thread(target=self._read, args=(descriptor,), name="link-inbox", daemon=True).start()

    def wait_for_start(self) -> Start | None:
        self.wake.wait()
        return self._start

    def _read(self, descriptor: int) -> None:
        receiver: Receiver[Request] = Receiver(Request)
        try:
            while data := os.read(descriptor, 65536):
                for request in receiver.feed(data):
                    self.view = request.view
                    if isinstance(request, Start):
                        self._start = request
                    self.wake.set()
        except (OSError, WireError) as error:
            print(error, file=sys.stderr)
        self.closed = True
        self.wake.set()
        time.sleep(PARTING_SECONDS)
        os._exit(1)


class _Answerer:
    """Polls the monitor; answers a new view at once, and reports other changes at a measured pace."""

    def __init__(self, monitor: MonitorLike, inbox: _Inbox, replies: int) -> None:
        self._monitor = monitor
        self._inbox = inbox
        self._replies = replies
        self._differ = Differ()
        self._view: View | None = None
        self._revision: int | None = None
        self._loading = self._has_loaded = False
        self._snapshot_due = 0.0
        self._heartbeat_due = 0.0
        inbox.wake = monitor.wake

    def run(self) -> None:
        self._send(Heartbeat())
        while True:
            self._monitor.wake.clear()
            if self._inbox.closed:
                return
            if self._view is not None and self._view is not self._inbox.view:
                self._send_snapshot()
            rest = self._monitor.poll(POLL_BUDGET)
            now = time.monotonic()
            just_loaded = self._loading and rest > 0 and self._monitor.revision != self._revision
            if self._monitor.revision != self._revision and (now >= self._snapshot_due or just_loaded):
                self._send_snapshot()
                continue  # a snapshot can give the monitor work to do
            if now >= self._heartbeat_due:
                self._send(Heartbeat())
            due = self._heartbeat_due if self._monitor.revision == self._revision else self._snapshot_due
            if rest > 0 and self._view is self._inbox.view:
                self._monitor.wake.wait(min(rest, due - now, HEARTBEAT_SECONDS))

    def _send_snapshot(self) -> None:
        began = time.thread_time()
        self._view, self._revision = self._inbox.view, self._monitor.revision
        snapshot = self._monitor.snapshot(self._view)
        if update := self._differ.update(snapshot):
            self._send(update)
        elif time.monotonic() >= self._heartbeat_due:
            self._send(Heartbeat())
        self._loading = snapshot.loading is not None
        if not (self._loading or self._has_loaded):
            self._has_loaded = True
            gc.freeze()  # these runs are here to stay, and searching a thousand for garbage takes 0.4 s
        # The first run to be found is what the user is waiting for.
        pace = LIVE_PACE if not self._loading else LOADING_PACE if snapshot.runs else 0.0
        affordable = min((time.thread_time() - began) / SNAPSHOT_SHARE, HEARTBEAT_SECONDS)
        self._snapshot_due = time.monotonic() + max(pace, affordable)

    def _send(self, reply: object) -> None:
        write_all(self._replies, frame(reply))
        self._heartbeat_due = time.monotonic() + HEARTBEAT_SECONDS
