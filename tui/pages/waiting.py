"""What is shown while there is no run to show."""

from runtop.tui import theme
from runtop.tui.lines import Line, gap, padded, width_of, wrapped
from runtop.tui.panes.parts import counted
from runtop.tui.scene import Scene


def waiting(scene: Scene, height: int) -> list[Line]:
    snapshot = scene.snapshot
    if snapshot.runs:
        title, notes = f"no run matches {scene.state.typed['runs']}", ["Esc clears the filter."]
    elif not scene.store.heard or snapshot.loading is not None:
        title, notes = "reading logs…", [scene.source.watching]
    else:
        title, notes = "waiting for logs", [f"in {scene.source.watching}", "Runs appear here as they start."]
        if snapshot.skipped:
            notes.append(f"{counted(len(snapshot.skipped), 'file')} skipped: press ! to see why.")
    lines = [*wrapped(title, theme.STRONG, scene.width - 2), []]
    lines += [line for note in notes for line in wrapped(note, theme.FAINT, scene.width - 2)]
    centred = [[gap((scene.width - width_of(line)) // 2), *line] for line in lines]
    return padded([], (height - len(lines)) // 2) + centred
