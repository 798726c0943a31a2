"""Colours and glyphs. Only the terminal's own colours are used, so its theme decides, dark or light."""

from typing import Literal

from runtop.model.kinds import Role, Severity, State

ShownState = State | Literal["stale"]

FAINT = "dim"
STRONG = "bold"
ACCENT = "cyan"
CHOSEN = "bold cyan"
GOOD = "green"
WARNING = "yellow"
BAD = "bold red"
BLUE = "bright_blue"  # plain blue is hard to read on black
# Both colours are given, since the terminal's own may be dark or light. Bold would turn black to grey.
ALARM = "bright_white on red"
NOTICE = "black on yellow"
RESTART = ("↻", BLUE)

STATES: dict[ShownState, tuple[str, str]] = {
    "running": ("●", GOOD),
    "stalled": ("◐", BAD),
    "finished": ("✔", ACCENT),
    "failed": ("✖", BAD),
    "stopped": ("■", FAINT),
    "pending": ("○", WARNING),
    "stale": ("?", WARNING),
}
SEVERITIES: dict[Severity, tuple[str, str]] = {
    "critical": ("✖", BAD),
    "warning": ("▲", WARNING),
    "info": ("·", FAINT),
}
ROLE_COLOURS: dict[Role | None, str] = {
    "loss": "cyan",
    "val_loss": "magenta",
    "reward": "cyan",
    "throughput": "green",
    "step_time": "green",
    "grad_norm": "yellow",
    "lr": BLUE,
    "accuracy": "magenta",
    None: BLUE,
}
_RUN_COLOURS = ("cyan", "magenta", "green", "yellow", BLUE, "red")


def run_colour(index: int) -> str:
    return _RUN_COLOURS[index % len(_RUN_COLOURS)]
