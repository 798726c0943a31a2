"""`runtop watch`"""

import queue
import select
import sys
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, closing

from runtop.cli.check_text import describe_alert
from runtop.cli.following import following
from runtop.cli.options import options_from
from runtop.cli.output import complain_of, print_json, print_lines
from runtop.cluster.slurm import has_ended
from runtop.model.alert import AlertChange
from runtop.model.snapshot import Problem, RunSummary, Snapshot
from runtop.model.view import View

_TICK_SECONDS = 1.0
# A launcher's report or its restart of the job may follow the last line.
_SETTLING_SECONDS = 2.0


def run(arguments: Namespace) -> int:
    options = options_from(arguments, follow=True)
    snapshots: queue.SimpleQueue[Snapshot] = queue.SimpleQueue()
    with ExitStack() as stack:
        exporter = None
        if arguments.prometheus:
            from runtop.notify.prometheus import Exporter

            exporter = stack.enter_context(closing(Exporter(arguments.prometheus)))
        hub = stack.enter_context(following(options, arguments, View(all_details=exporter is not None)))
        hub.wait_started()
        if exporter:
            hub.subscribe(exporter.update)
        hub.subscribe(snapshots.put)
        done_at = None
        for snapshot in _printed(snapshots, as_json=arguments.json):
            # A job that is piped in would die of a closed pipe, perhaps in its last save.
            is_needed = "-" in options.paths and any(run.writer_alive for run in snapshot.runs)
            is_done = arguments.until_done and not is_needed and _is_done(snapshot)
            done_at = (done_at or time.monotonic()) if is_done else None
            settling = _SETTLING_SECONDS if any(run.watched_live for run in snapshot.runs) else 0.0
            if done_at and time.monotonic() >= done_at + settling:
                break
    return int(snapshot.has_active_alert(arguments.fail_on))


def _printed(snapshots: "queue.SimpleQueue[Snapshot]", *, as_json: bool) -> Iterator[Snapshot]:
    """Print what is new in each snapshot, and yield the latest at least once a tick."""
    latest = Snapshot(loading=0.0)
    output = select.poll()
    output.register(sys.stdout, 0)  # errors are reported whatever is asked for
    while True:
        if any(event & select.POLLERR for _, event in output.poll(0)):
            raise BrokenPipeError  # `| head` has had enough, and the next alert may be days away
        try:
            snapshot = snapshots.get(timeout=_TICK_SECONDS)
        except queue.Empty:
            yield latest
            continue
        for change in snapshot.news:
            _print_change(change, as_json=as_json)
        known = set(_problems(latest))
        complain_of(problem for problem in _problems(snapshot) if problem not in known)
        latest = snapshot
        yield latest


def _problems(snapshot: Snapshot) -> tuple[Problem, ...]:
    return (*snapshot.skipped, *snapshot.outages)


def _print_change(change: AlertChange, *, as_json: bool) -> None:
    if as_json:
        print_json(change.as_json() | {"history": change.history}, indent=None)
    else:
        alert = change.alert
        label = f"{alert.severity.upper() if alert.active else 'cleared'} {alert.kind}"
        run = f" {change.run_name}" if change.run_name else ""
        earlier = " [from before this watch]" if change.history else ""
        print_lines([f"{time.strftime('%Y-%m-%d %H:%M:%S')} {label}{run}: {describe_alert(alert)}{earlier}"])
    sys.stdout.flush()


def _is_done(snapshot: Snapshot) -> bool:
    is_known = snapshot.loading is None and not snapshot.stale
    return is_known and bool(snapshot.runs) and not any(map(_may_go_on, snapshot.runs))


def _may_go_on(run: RunSummary) -> bool:
    """A stall with no process or job behind it could be waited for forever."""
    if run.job and not has_ended(run.job):  # even after an error: it may be requeued
        return True
    return run.state in ("running", "pending") or (run.state == "stalled" and bool(run.writer_alive))
