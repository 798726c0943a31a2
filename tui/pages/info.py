"""All that is known about the selected run, and the files that gave no run."""

from runtop.tui import theme
from runtop.tui.lines import Line, indented, put, wrapped
from runtop.tui.pages.document import document, entries, section
from runtop.tui.panes import parts
from runtop.tui.panes.breakdown import phase_bars, rank_table
from runtop.tui.panes.gpus import gpus_of
from runtop.tui.roll import state_of
from runtop.tui.scene import Scene

_LONGEST_FACT = 2000
_MOST_LISTED = 1000


def info_page(scene: Scene, height: int) -> list[Line]:
    run, detail, width = scene.run, scene.detail, scene.width
    if run is None:
        return []
    age = scene.age(run.last_write)
    summary = {
        "state": state_of(run),
        "step": f"{parts.steps_text(run)} {parts.percent_text(run)}".strip(),
        "ETA": parts.eta_text(run),
        "last line": age and f"{age} ago",
        "best": parts.best_text(detail),
        "restarts": ", ".join(f"step {step:,}" for step in detail.restarts),
        "Slurm": parts.job_text(run),
        "GPUs": ", ".join(str(gpu.index) for gpu in gpus_of(scene) if gpu.uuid in run.gpus),
        "id": run.id,
    }
    facts = [(name, parts.fact_text(value)[:_LONGEST_FACT]) for name, value in detail.facts.items()]
    files = [line for file in detail.files[:_MOST_LISTED] for line in indented(wrapped(file, "", width - 2))]
    lines = [
        *entries([(name, value) for name, value in summary.items() if value], width),
        *section("Phases of an iteration", phase_bars(detail, width)),
        *section("Ranks", rank_table(run, detail, width)),
        *section("Files", files),
        *section("Facts", entries(facts, width)),
    ]
    return document(scene, run.name, lines, height)


def skipped_page(scene: Scene, height: int) -> list[Line]:
    problems = (*scene.store.latest.outages, *scene.snapshot.skipped)
    lines: list[Line] = []
    for problem in problems[:_MOST_LISTED]:
        lines += indented(wrapped(problem.path, theme.STRONG, scene.width - 2))
        lines += indented(wrapped(problem.reason, theme.WARNING, scene.width - 4), 3)
    if len(problems) > _MOST_LISTED:
        lines.append(
            [put(f" and {len(problems) - _MOST_LISTED:,} more: runtop check lists them all", theme.FAINT)]
        )
    return document(scene, "not read", lines or [[put(" nothing was skipped", theme.FAINT)]], height)
