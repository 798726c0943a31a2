"""Which runs are listed, and in what order."""

import math
import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from typing import Any

from runtop.model.kinds import LIVE_STATES, SEVERITY_RANK
from runtop.model.snapshot import RunSummary
from runtop.tui.state import Order


def matches(pattern: str, text: str) -> bool:
    """Every word of the pattern is in the text, in any case. A word may hold * and ?."""
    text = text.casefold()
    return all(word in text or fnmatchcase(text, f"*{word}*") for word in pattern.casefold().split())


def listed(runs: Sequence[RunSummary], order: Order, pattern: str) -> list[RunSummary]:
    if pattern:
        runs = [run for run in runs if matches(pattern, f"{run.name} {run.id} {run.state}")]
    return sorted(runs, key=ORDERS[order])


def _by_status(run: RunSummary) -> tuple[int, int, float, str]:
    """Live runs go by name, or they would change places with every line that they write."""
    if run.state in LIVE_STATES or (run.watched_live and run.alerts):
        trouble = max((SEVERITY_RANK[alert.severity] for alert in run.alerts), default=0)
        return 0, -trouble, run.state == "pending", run.name
    return 1, 0, _by_recency(run), ""


def _by_name(run: RunSummary) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), run.name.casefold())


def _by_recency(run: RunSummary) -> float:
    return -(run.last_write or 0)


def _by_loss(run: RunSummary) -> float:
    if run.loss is None or not math.isfinite(run.loss.last):
        return math.inf
    return -run.loss.last if run.loss.role == "reward" else run.loss.last


def _by_progress(run: RunSummary) -> tuple[float, int]:
    step = run.step or 0
    return -step / run.total_steps if run.total_steps else 0, -step


ORDERS: dict[Order, Callable[[RunSummary], Any]] = {
    "status": _by_status,
    "name": _by_name,
    "recent": _by_recency,
    "loss": _by_loss,
    "progress": _by_progress,
}
