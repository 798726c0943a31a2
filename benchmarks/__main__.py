"""Measure runtop beside its peers, and print the medians as a Markdown table."""

import argparse
import statistics
import tempfile
from collections import defaultdict
from pathlib import Path

from benchmarks import following, loading
from benchmarks.figures import Figure
from benchmarks.workloads import Workloads

MEASURES = {
    measure.__name__: measure
    for measure in (
        loading.text, loading.formats, loading.events, loading.wandb, loading.commands,
        following.first_frame, following.keys, following.live, following.without_events, following.many_runs,
    )
}  # fmt: skip


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("measures", nargs="*", metavar="MEASURE", help=f"of: {', '.join(MEASURES)}")
    parser.add_argument(
        "--peers", type=Path, required=True, help="the bin folder that has tensorboard and wandb"
    )
    parser.add_argument("--inputs", type=Path, default=Path(tempfile.gettempdir(), "runtop-benchmarks"))
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    inputs = Workloads(arguments.inputs.absolute(), arguments.peers.absolute())
    print("| Measure | runtop | Peer | Ratio |\n|---|---|---|---|")
    for name in arguments.measures or MEASURES:
        samples: dict[str, list[Figure]] = defaultdict(list)
        for _ in range(arguments.repeats):
            for figure in MEASURES[name](inputs):
                samples[figure.title].append(figure)
        for figures in samples.values():
            print(_row(figures), flush=True)


def _row(figures: list[Figure]) -> str:
    first, ours = figures[0], statistics.median(figure.value for figure in figures)
    beside = ratio = ""
    if peers := [figure.peer_value for figure in figures if figure.peer_value is not None]:
        theirs = statistics.median(peers)
        beside, ratio = (
            f"{first.peer} {_amount(theirs, first.unit)}",
            f"{ours / theirs:.2f}" if theirs else "",
        )
    return f"| {first.title} | {_amount(ours, first.unit)} | {beside} | {ratio} |"


def _amount(value: float, unit: str) -> str:
    return f"{value:,.0f} {unit}" if value >= 20 else f"{value:.2f} {unit}"


main()
