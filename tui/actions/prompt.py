"""Typing a filter or a search into the footer."""

from runtop.model.formatting import inert
from runtop.tui.actions import log
from runtop.tui.scene import Scene

_LONGEST = 200


def begin(scene: Scene) -> None:
    state = scene.state
    if state.page == "log":
        state.prompt, state.typed["search"] = "search", ""
    else:
        state.prompt = "metrics" if state.page == "chart" else state.focus


def type_key(scene: Scene, key: str, text: str) -> None:
    """`text` is what the key writes, if anything. Filters apply as they are typed."""
    state = scene.state
    if (prompt := state.prompt) is None:
        return
    if key in ("escape", "ctrl+u"):
        state.typed[prompt] = ""
    elif key == "backspace":
        state.typed[prompt] = state.typed[prompt][:-1]
    else:
        state.typed[prompt] = (state.typed[prompt] + inert(text))[:_LONGEST]
    if key in ("escape", "enter"):
        state.prompt = None
    if key == "enter" and prompt == "search":
        log.find(scene, -1 if state.log.anchor is None else 1)
