"""`runtop compare`"""

import os
from argparse import Namespace
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from runtop.cli.options import options_from, split_by_host
from runtop.cli.output import aligned, complain_of, no_runs, print_json, print_lines, shortened
from runtop.link import remote
from runtop.model.formatting import format_value, json_value
from runtop.model.options import Options, UsageError, is_named_by
from runtop.model.snapshot import ComparedRun
from runtop.model.view import View
from runtop.monitor.once import read_everything
from runtop.runs.compare import compare
from runtop.runs.run import Run

_MOST_DIFFERENCES = 12


class _Document(msgspec.Struct):
    runs: tuple[ComparedRun, ...]


def run(arguments: Namespace) -> int:
    options = options_from(arguments, follow=False)
    here, elsewhere = split_by_host(options)
    if bool(here) + len(elsewhere) > 1:
        raise UsageError("compare needs all its runs on one host")
    runs = _compare_here(here) if here else _compare_on(*elsewhere.popitem())
    if arguments.json:
        print_json(
            {
                "schema": 1,
                "baseline": runs[0].id if runs else None,
                "runs": _strict(msgspec.to_builtins(runs)),
            }
        )
    elif runs:
        print_lines(_report(runs))
    return 0 if runs else no_runs(options.paths)


def _compare_here(options: Options) -> tuple[ComparedRun, ...]:
    roots = [os.path.join(os.path.abspath(path), "") for path in options.paths]

    def as_asked(run: Run) -> tuple[int, int]:
        location = run.tracks[0].origin.location + "/"
        by_name = (index for index, glob in enumerate(options.runs) if is_named_by(glob, run.id, run.name))
        by_path = (index for index, root in enumerate(roots) if location.startswith(root))
        return next(by_name, 0), next(by_path, 0)

    with read_everything(options, exact=True) as monitor:
        complain_of(monitor.snapshot(View()).skipped)
        return compare(sorted((run for run in monitor.runs if run.metrics), key=as_asked))


def _compare_on(host: str, flags: list[str]) -> tuple[ComparedRun, ...]:
    said = b"".join(remote.run(host, ["compare", "--json", *flags]))
    try:
        runs = msgspec.json.decode(said[said.find(b"{\n") :], type=_Document, strict=False).runs
    except msgspec.DecodeError as error:
        raise UsageError(f"{host}: its answer is not runtop's ({error})") from None
    return tuple(replace(run, id=f"{host}:{run.id}") for run in runs)


def _strict(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _strict(each) for key, each in value.items()}
    return [_strict(each) for each in value] if isinstance(value, list | tuple) else json_value(value)


def _report(runs: Sequence[ComparedRun]) -> Iterator[str]:
    heading = ("run", "at step", "loss", "baseline's", "losses", "median speed", "change")
    yield from aligned([heading, *(_row(run, run is runs[0]) for run in runs)], right=(1, 2, 3))
    for run in runs[1:]:
        if details := [*_phases(run), *_differences(run, runs[0])]:
            yield ""
            yield f"{run.name} against {runs[0].name}"
            yield from (f"  {line}" for line in aligned(details))


def _row(run: ComparedRun, is_baseline: bool) -> tuple[str, ...]:
    losses = "no common step" if run.identical is None else "identical"
    if run.first_difference is not None:
        losses = f"differ from step {run.first_difference:,}"
    speed = change = ""
    if run.median_speed is not None:
        unit = run.speed_unit if run.speed_unit != run.speed_metric else None
        speed = " ".join(filter(None, (format_value(run.median_speed), unit, run.speed_metric)))
    if (percent := run.speed_change_percent) is not None:
        change = (
            f"{abs(percent):.1f}% {'slower' if percent < 0 else 'faster'}, {run.time_ratio:.2f}x the time"
        )
    return (
        run.name,
        "" if run.common_step is None else f"{run.common_step:,}",
        "" if run.loss is None else format_value(run.loss),
        "" if run.baseline_loss is None or is_baseline else format_value(run.baseline_loss),
        "(baseline)" if is_baseline else losses,
        speed,
        "" if is_baseline else change,
    )


def _phases(run: ComparedRun) -> Iterator[tuple[str, str]]:
    for phase in run.phases:
        if phase.baseline_seconds > 0:
            times = f"{format_value(phase.baseline_seconds)} s -> {format_value(phase.seconds)} s"
            yield phase.metric, f"{times} ({phase.seconds / phase.baseline_seconds:.2f}x)"


def _differences(run: ComparedRun, baseline: ComparedRun) -> Iterator[tuple[str, str]]:
    changed = [
        name for name, value in run.differences.items() if repr(value) != repr(baseline.differences[name])
    ]
    for name in changed[:_MOST_DIFFERENCES]:
        before, after = baseline.differences[name], run.differences[name]
        change = " -> ".join(
            "(not set)" if each is None else shortened(str(each), 50) for each in (before, after)
        )
        if name.endswith("(s)") and isinstance(before, float) and isinstance(after, float) and before > 0:
            change += f" ({after / before:.2f}x)"
        yield name, change
    if len(changed) > _MOST_DIFFERENCES:
        yield f"and {len(changed) - _MOST_DIFFERENCES:,} more", "--json lists them all"
