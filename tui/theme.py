"""Colours and glyphs. Only the terminal's own colours are used, so its theme decides, dark or light."""

from runtop.model.kinds import Role, Severity, State

FAINT = "dim"
STRONG = "bold"
ACCENT = "cyan"
CHOSEN = "bold cyan"
GOOD = "green"
WARNING = "yellow"
BAD = "bold red"

STATES: dict[State, tuple[str, str]] = {
    "running": ("●", GOOD),
    "stalled": ("◐", BAD),
    "finished": ("✔", ACCENT),
    "failed": ("✖", BAD),
    "stopped": ("■", FAINT),
    "pending": ("○", WARNING),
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
    "lr": "blue",
    "accuracy": "magenta",
    None: "blue",
}
_RUN_COLOURS = ("cyan", "magenta", "green", "yellow", "blue", "red")


def run_colour(index: int) -> str:
    return _RUN_COLOURS[index % len(_RUN_COLOURS)]
