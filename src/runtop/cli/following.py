"""What the screen and `watch` share: monitors, and the notifications that their alerts set off."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager

from runtop.cli.output import complain_of
from runtop.link.hub import Hub
from runtop.model.options import Options
from runtop.model.snapshot import Problem, Snapshot
from runtop.model.view import View


@contextmanager
def following(options: Options, arguments: Namespace, view: View | None = None) -> Iterator[Hub]:
    with ExitStack() as stack:
        hub = stack.enter_context(closing(Hub(options, view)))
        if arguments.notify or arguments.on_alert:
            stack.enter_context(_notifying(hub, arguments))
        yield hub


@contextmanager
def _notifying(hub: Hub, arguments: Namespace) -> Iterator[None]:
    from runtop.notify.notifier import Notifier

    failures: list[Problem] = []

    def report(problems: Sequence[Problem]) -> None:
        failures[:] = problems
        hub.report_outages("notify", problems)

    notifier = Notifier(arguments.notify, arguments.on_alert, arguments.notify_on, report)

    def pass_on(snapshot: Snapshot) -> None:
        for change in snapshot.news:
            notifier.send(change)

    with closing(notifier):
        hub.subscribe(pass_on)
        yield
    complain_of(failures)  # the last deliveries may fail when there is no longer a screen to say so
