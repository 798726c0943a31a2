"""All the monitors of one runtop, local and remote, behind one stream of snapshots."""

import contextlib
import logging
import os
import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from runtop.link import remote
from runtop.link.connection import Connection
from runtop.link.job_nodes import JobNodes
from runtop.link.merge import merge
from runtop.link.naming import host_of, view_for
from runtop.link.target import LOCAL_RUNTOP, Failure, Target
from runtop.model.alert import AlertChange
from runtop.model.options import Options, UsageError
from runtop.model.snapshot import Problem, Snapshot
from runtop.model.view import View

NEWS_KEPT = 10_000  # for a subscriber that comes late
START_PATIENCE = 20.0  # seconds; after that a refusal is shown as an outage
_Subscriber = Callable[[Snapshot], None]


class Hub:
    """Starts its monitors at once. Subscribers are called on one thread, and a slow one skips snapshots."""

    def __init__(self, options: Options, view: View | None = None) -> None:
        self._view = view or View()
        self._outages: dict[str, tuple[Problem, ...]] = {}
        self._past_news: deque[AlertChange] = deque(maxlen=NEWS_KEPT)
        self._unheard: dict[_Subscriber, list[AlertChange]] = {}
        self._lock = threading.Lock()
        self._changed = threading.Event()
        self._closed = False
        self._own_stdin = None
        if "-" in options.paths and not options.stdin_fd:
            self._own_stdin = os.dup(0)  # the monitor's descriptor 0 is the link
            options = replace(options, stdin_fd=self._own_stdin)
        targets = _targets(options)
        self._hosts = [target.host for target in targets if target.host]
        self._nodes = JobNodes(options, self._tell)
        self._monitors = [
            Connection(target, view_for(target.host, self._view, self._hosts), self._tell)
            for target in targets
        ]
        for monitor in self._monitors:
            monitor.start()
        threading.Thread(target=self._publish, name="link-publish", daemon=True).start()

    def wait_started(self) -> None:
        """Raises UsageError if a monitor refused its options, or if waiting would bring none of them up."""
        deadline = time.monotonic() + START_PATIENCE
        hopeless = 0
        for monitor in self._monitors:
            monitor.settled.wait(max(0.0, deadline - time.monotonic()))
            failure = None if monitor.snapshot else monitor.failure
            hopeless += failure is not None and failure.lasting
            if failure and (failure.refused or hopeless == len(self._monitors)):
                self.close()
                raise UsageError(_in_words(monitor, failure))

    def subscribe(self, callback: _Subscriber) -> None:
        with self._lock:
            self._unheard[callback] = list(self._past_news)
        self._changed.set()

    def send(self, view: View) -> None:
        previous, self._view = self._view, view
        for monitor in self._monitors:
            monitor.show(view_for(monitor.target.host, view, self._hosts))
        if view.job_gpus != previous.job_gpus:
            self._changed.set()
        apart = len({host_of(run, self._hosts) for run in view.compare}) > 1
        note = Problem("compare", "only the runs on the baseline's host are compared")
        self.report_outages("compare", [note] if apart else [])

    def report_outages(self, source: str, problems: Sequence[Problem]) -> None:
        with self._lock:
            if self._outages.get(source, ()) != tuple(problems):
                self._outages[source] = tuple(problems)
                self._changed.set()

    def failures(self) -> list[str]:
        """One line for each monitor that is down."""
        return [_in_words(monitor, failure) for monitor in self._monitors if (failure := monitor.failure)]

    def close(self) -> None:
        if self._closed:
            return
        self._closed = True
        self._changed.set()
        for monitor in self._monitors:
            monitor.hang_up()
        self._nodes.close()
        for monitor in self._monitors:
            monitor.close()
        if self._own_stdin is not None:
            os.close(self._own_stdin)

    def _tell(self, news: tuple[AlertChange, ...]) -> None:
        with self._lock:
            self._past_news.extend(news)
            for unheard in self._unheard.values():
                unheard.extend(news)
        self._changed.set()

    def _publish(self) -> None:
        while self._changed.wait():
            self._changed.clear()
            if self._closed:
                return
            if not any(monitor.snapshot or monitor.failure or monitor.silent for monitor in self._monitors):
                continue
            self._nodes.follow(self._view.job_gpus, self._monitors)
            with self._lock:
                outages = [problem for problems in self._outages.values() for problem in problems]
                snapshot = merge(self._monitors, self._nodes.connections, [*self._nodes.problems, *outages])
                unheard, self._unheard = self._unheard, {callback: [] for callback in self._unheard}
            for callback, news in unheard.items():
                try:
                    callback(replace(snapshot, news=tuple(news)))
                except Exception:  # one subscriber's fault must not silence the alerts of the others
                    logging.getLogger(__name__).exception("A subscriber failed")


def read_once(options: Options, view: View) -> Snapshot:
    """What every monitor sees when it has read what is there. Raises UsageError if one fails."""
    snapshots: queue.SimpleQueue[Snapshot] = queue.SimpleQueue()
    with contextlib.closing(Hub(replace(options, follow=False), view)) as hub:
        hub.subscribe(snapshots.put)
        while True:
            snapshot = snapshots.get()
            if failures := hub.failures():
                raise UsageError(failures[0])
            if snapshot.loading is None:
                return snapshot


def _in_words(monitor: Connection, failure: Failure) -> str:
    return f"{monitor.target.host}: {failure.reason}" if monitor.target.host else failure.reason


def _targets(options: Options) -> list[Target]:
    """Slurm is asked here, or on the first host if every path is remote."""
    local, by_host = remote.split_paths(options.paths)
    targets = []
    if local or not by_host:
        targets.append(Target("monitor", (*LOCAL_RUNTOP, "_serve"), replace(options, paths=tuple(local))))
    for host, paths in by_host.items():
        there = replace(options, paths=tuple(paths), stdin_fd=None, debug_file=None)
        if targets:
            there = replace(there, slurm=False, jobs=())
        command = remote.ssh_command(host, [*remote.remote_runtop(), "_serve"])
        targets.append(Target(host, command, there, host, remote.describe_ssh_exit))
    return targets
