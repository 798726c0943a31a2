"""One monitor, kept running: its newest snapshot, its news and its health."""

import threading
import time
from collections.abc import Callable

from msgspec.structs import replace

from runtop.link.child import Child
from runtop.link.continuity import Continuity
from runtop.link.delta import apply_update
from runtop.link.messages import Refusal, Update
from runtop.link.naming import add_host
from runtop.link.target import Failure, Target
from runtop.link.wire import WireError
from runtop.model.alert import AlertChange
from runtop.model.formatting import inert
from runtop.model.snapshot import Snapshot
from runtop.model.view import View

LONGEST_RETRY = 60.0  # seconds; a life longer than this starts the back-off afresh
LASTING_RETRY = 300.0  # repeated failed logins get an address banned
PATIENCE = 0.5  # seconds for a monitor to leave before each sterner request


class Connection:
    def __init__(
        self, target: Target, view: View, changed: Callable[[tuple[AlertChange, ...]], None]
    ) -> None:
        self.target = target
        self.snapshot: Snapshot | None = None
        self.failure: Failure | None = None  # why it is down, until it answers again
        self.silent = False
        self.settled = threading.Event()  # it has answered, refused or died
        self._view = view
        self._changed = changed
        self._child: Child | None = None
        self._continuity = Continuity()
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._spawned = threading.Event()
        self._thread = threading.Thread(target=self._keep_running, name="link-read", daemon=True)

    def start(self) -> None:
        self._thread.start()
        self._spawned.wait()  # the caller's imports would otherwise hold the thread back

    def show(self, view: View) -> None:
        with self._lock:
            if view != self._view:
                self._view = view
                if self._child:
                    self._child.show(view)

    def hang_up(self) -> None:
        with self._lock:
            self._closed.set()
            if self._child:
                self._child.hang_up()

    def close(self) -> None:
        self.hang_up()
        if self._child:
            self._child.end(PATIENCE)

    def _keep_running(self) -> None:
        delay = self.target.first_retry
        while not self._closed.is_set():
            began = time.monotonic()
            failure = self._live_once()
            if self._closed.is_set():
                return
            self.failure, self.silent = failure, False
            self.settled.set()
            self._changed(())
            if time.monotonic() - began > LONGEST_RETRY:
                delay = self.target.first_retry
            self._closed.wait(LASTING_RETRY if failure.lasting else delay)
            delay = min(2 * delay, LONGEST_RETRY)

    def _live_once(self) -> Failure:
        try:
            view = self._view
            child = Child(self.target, view)
        except OSError as error:
            return Failure(f"cannot start {self.target.command[0]}: {error.strerror}")
        finally:
            self._spawned.set()
        with self._lock:
            self._child = child
            if self._closed.is_set():
                child.hang_up()
            elif self._view is not view:
                child.show(self._view)
        try:
            failure = self._listen(child)
        except WireError as error:
            failure = Failure(inert(str(error)), lasting=self.snapshot is None)
        ending = child.end(PATIENCE)
        return failure or ending

    def _listen(self, child: Child) -> Failure | None:
        snapshot = Snapshot()
        self._continuity.begin_life(self.snapshot)
        for reply in child.replies():
            if isinstance(reply, Refusal):
                return Failure(inert(reply.reason), refused=True)
            was_silent, self.silent = self.silent, reply is None
            if reply is not None:
                self.settled.set()
            if isinstance(reply, Update):
                if self.target.host:
                    reply = replace(reply, fresh=add_host(self.target.host, reply.fresh))
                snapshot = self._continuity.carry_on(apply_update(snapshot, reply))
                self._changed_to(snapshot)
            elif self.silent != was_silent:
                self._changed(())
        return None

    def _changed_to(self, snapshot: Snapshot) -> None:
        if snapshot.news:  # first, so that nobody sees a run end and leaves before hearing why
            self._changed(snapshot.news)
        self.snapshot, self.failure = snapshot, None
        self._changed(())
