"""`runtop status`"""

from argparse import Namespace

from runtop.cli.options import options_from, split_by_host
from runtop.cli.output import shortened
from runtop.link import remote
from runtop.model.formatting import format_duration, format_progress, format_value, inert
from runtop.model.kinds import LIVE_STATES, SEVERITY_RANK
from runtop.model.snapshot import RunSummary, Snapshot
from runtop.model.view import View
from runtop.monitor.once import read_everything

_MARKS = {"running": "●", "stalled": "✖", "failed": "✖", "finished": "✔", "stopped": "○", "pending": "…"}
_COLOURS = {"✖": "fg=white,bg=red,bold", "▲": "fg=black,bg=yellow"}
_NAME_LENGTH, _ALERT_LENGTH = 16, 40


def run(arguments: Namespace) -> int:
    here, elsewhere = split_by_host(options_from(arguments, follow=False))
    parts = []
    if here:
        with read_everything(here, ends_only=True) as monitor:
            parts.append(("", _line(monitor.snapshot(View()))))
    for host, flags in elsewhere.items():
        said = [b"", *remote.run(host, ["status", *flags])]
        parts.append((f"{host}: ", said[-1].decode(errors="replace").strip()))
    print("  ".join(_for_tmux(host, line) if arguments.tmux else inert(host + line) for host, line in parts))
    return 0


def _line(snapshot: Snapshot) -> str:
    """The live run in most trouble, or else the one last written to."""
    live = [run for run in snapshot.runs if run.state in LIVE_STATES]
    if live:
        run = max(live, key=lambda run: (_trouble(run), run.last_write or 0))
    elif snapshot.runs:
        run = max(snapshot.runs, key=lambda run: run.last_write or 0)
    else:
        return "no runs"
    mark = {2: "✖", 1: "▲"}.get(_trouble(run), _MARKS[run.state])
    others = [f"+{len(live) - 1}"] if len(live) > 1 else []
    words = [shortened(run.alerts[0].message, _ALERT_LENGTH)] if run.alerts else _progress(run)
    return " ".join([mark, shortened(run.name, _NAME_LENGTH), *words, *others])


def _trouble(run: RunSummary) -> int:
    return max((SEVERITY_RANK[alert.severity] for alert in run.alerts), default=0)


def _progress(run: RunSummary) -> list[str]:
    words: list[str] = [] if run.state == "running" else [run.state]
    if run.step is not None and run.state != "finished":
        words.append(format_progress(run.step / run.total_steps) if run.total_steps else f"{run.step:,}")
    if run.loss:
        words.append(f"{run.loss.role} {format_value(run.loss.last)}")
    if run.eta_seconds is not None:
        words.append(f"ETA {format_duration(run.eta_seconds)}")
    return words


def _for_tmux(host: str, line: str) -> str:
    # tmux expands a command's output and then draws it, so even a doubled # could start a style.
    text = inert(host + line).replace("#", "♯")
    return f"#[{_COLOURS[line[0]]}]{text}#[default]" if line[:1] in _COLOURS else text
