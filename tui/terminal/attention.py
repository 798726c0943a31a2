"""Reaching a user who is looking elsewhere: the bell, a desktop notification and the window's title."""

import os
from collections.abc import Sequence

from runtop.model.alert import AlertChange
from runtop.model.formatting import inert
from runtop.model.kinds import SEVERITY_RANK
from runtop.tui import theme
from runtop.tui.panes.banners import live_banners
from runtop.tui.panes.parts import percent_text
from runtop.tui.scene import Scene

_LONGEST = 160


def title_of(scene: Scene) -> str:
    if banners := live_banners(scene):
        run, alert = banners[0]
        return f"{theme.SEVERITIES[alert.severity][0]} {f'{run.name}: ' if run else ''}{alert.message}"
    if scene.store.latest.stale:
        return "runtop: stale"
    return f"runtop: {scene.run.name} {percent_text(scene.run)}".strip() if scene.run else "runtop"


def title_escape(title: str) -> str:
    return f"\x1b]2;{_safe(title)}\x1b\\"


def announcement(news: Sequence[AlertChange]) -> str:
    """One bell and one notification for all that is newly wrong, or nothing."""
    raised = [
        change
        for change in news
        if change.alert.active
        and change.alert.severity != "info"
        and not (change.history or change.alert.by_user)
    ]
    if not raised:
        return ""
    worst = max(raised, key=lambda change: SEVERITY_RANK[change.alert.severity])
    text = _safe(": ".join(filter(None, [worst.run_name, worst.alert.message])))
    return "\a" + _notification(f"{text} (+{len(raised) - 1} more)" if len(raised) > 1 else text)


def _notification(text: str) -> str:
    term = os.environ.get("TERM", "")
    knows_777 = "VTE_VERSION" in os.environ or term.startswith(("rxvt", "foot"))
    escape = f"\x1b]777;notify;runtop;{text}\a" if knows_777 else f"\x1b]9;runtop: {text}\a"
    if "TMUX" in os.environ or term.startswith("tmux"):
        return f"\x1bPtmux;\x1b{escape}\x1b\\"
    return escape


def _safe(text: str) -> str:
    """`;` would end a field, and tmux may expand a title's `#` as a format."""
    return inert(text).replace(";", ",").replace("#", "")[:_LONGEST]
