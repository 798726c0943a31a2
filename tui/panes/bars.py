"""The first and the last line of the screen."""

from collections.abc import Iterable

from runtop.tui import theme
from runtop.tui.charts.sparkline import bar
from runtop.tui.lines import Line, Target, aimed, gap, joined, put, spread, width_of
from runtop.tui.names import put_name
from runtop.tui.panes.parts import counted
from runtop.tui.scene import Scene

_PROMPTS = {"runs": "filter runs", "metrics": "filter metrics", "search": "search"}


def header(scene: Scene) -> Line:
    counts = scene.roll.states
    states = [
        [put(glyph, style), put(f" {counts[state]:,} {state}")]
        for state, (glyph, style) in theme.STATES.items()
        if counts[state]
    ]
    if skipped := len(scene.snapshot.skipped):
        states.append(
            aimed([put(f"! {counted(skipped, 'file')} skipped", theme.WARNING)], Target("key", "!"))
        )
    flags = _flags(scene)
    room = scene.width - width_of(flags) - 11
    summary = joined(states, gap(2), room - min(12, len(scene.source.watching)))
    path = put_name(scene.source.watching, theme.FAINT, room - width_of(summary) - 1)
    return spread([put(" runtop ", theme.CHOSEN), path], [*summary, gap(), *flags], scene.width)


def footer(scene: Scene, hints: Iterable[tuple[str, str, str]], *, with_flags: bool) -> Line:
    """A hint is a key's name, how it is written and what it does."""
    state = scene.state
    if state.prompt:
        label = put(f" {_PROMPTS[state.prompt]}: ", theme.ACCENT)
        room = max(1, scene.width - label.width - 1)
        return [label, put(state.typed[state.prompt][-room:]), put(" ", "reverse")]
    flags = _flags(scene) if with_flags else []
    flags = flags and [gap(), *flags]
    if state.message:
        return [gap(), put_name(state.message, theme.STRONG, scene.width - 1 - width_of(flags)), *flags]
    keys = [
        aimed([put(label, theme.CHOSEN), put(f" {meaning}", theme.FAINT)], Target("key", key))
        for key, label, meaning in hints
    ]
    return spread([gap(), *joined(keys, gap(2), scene.width - width_of(flags) - 1)], flags, scene.width)


def _flags(scene: Scene) -> Line:
    """Whatever makes the screen less than the live truth."""
    snapshot, flags = scene.store.latest, []
    if snapshot.stale:
        flags.append([put(" STALE ", f"bold {theme.ALARM}")])
    if scene.state.paused:
        flags.append([put(" PAUSED ", theme.NOTICE)])
    if scene.source.simulated:
        flags.append([put(" simulated ", "magenta reverse")])
    if snapshot.loading is not None:
        progress = [] if scene.narrow else [*bar(snapshot.loading, 8, theme.ACCENT), gap()]
        flags.append([*progress, put(f"loading {min(0.99, snapshot.loading):.0%} ", theme.ACCENT)])
    return joined(flags, gap(), scene.width)
