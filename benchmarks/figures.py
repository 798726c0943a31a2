"""What a measurement yields, and how runtop's screen is read."""

import sys
from dataclasses import dataclass
from pathlib import Path

RUNTOP = Path(sys.executable).with_name("runtop")


@dataclass(frozen=True)
class Figure:
    title: str
    unit: str
    value: float
    peer: str = ""
    peer_value: float | None = None


def shows_step(screen: str, step: int) -> bool:
    return f"{step:,}" in screen


def shows_loaded(screen: str) -> bool:
    return "loading" not in screen.lower()
