"""A scripted monitor with a fixed clock, so that pictures change only when the screen's code does."""

import math

from msgspec.structs import replace

from runtop.model.alert import Alert
from runtop.model.machine import Gpu, GpuProcess, Host, Job
from runtop.model.snapshot import (
    Best,
    Bin,
    ComparedRun,
    Curve,
    LogRow,
    LogWindow,
    Metric,
    Phase,
    Problem,
    RankStatus,
    RunDetail,
    RunSummary,
    Snapshot,
)

NOW = 1_800_000_000.0
GIB = 2**30
ROLES = {"loss": "loss", "tok/s": "throughput", "val_loss": "val_loss", "grad_norm": "grad_norm", "lr": "lr"}
NAN = Alert(
    "nan", "nonfinite", "critical", True, "NaN in grad_norm since step 540", "grad_norm", 540,
    detail="last good 1187 at 539",
)  # fmt: skip
SLOW = Alert("slow", "throughput_drop", "warning", True, "throughput down 40% at step 480", "tok/s", 480)
OOM = Alert(
    "oom", "oom", "critical", True, "out of memory on rank 1", step=200, file="old.log", offset=40, rank=1
)


def healthy(count):
    steps = range(1, count + 1)
    return {
        "loss": [(step, 2 + 300 / (60 + step) + step * 7 % 11 / 100) for step in steps],
        "tok/s": [(step, 16000.0 + step * 5 % 13 * 20) for step in steps],
        "val_loss": [(step, 2.4 + 300 / (60 + step)) for step in steps[99::100]],
        "grad_norm": [(step, 1 + 30 / (20 + step)) for step in steps],
        "lr": [(step, min(step, 100) * 3e-6) for step in steps],
    }


def gpu(index, **changes):
    readings = Gpu(
        "node1", index, f"GPU-{index}", "H100", 97 - index, 60 * GIB, 80 * GIB, 66, 612.0, 700.0, 1980, 2619,
        ecc_errors=0, processes=(GpuProcess(4000 + index, "python", 60 * GIB),), history=(20, 60, 90, 97) * 5,
    )  # fmt: skip
    return replace(readings, **changes)


class Cluster:
    def __init__(self, gpus=0):
        self.runs, self.details, self.series = {}, {}, {}
        self.gpus = [gpu(index) for index in range(gpus)]
        self.log = [f"step {step} is done" for step in range(60)]
        self.changes = {}  # to every snapshot

    def add(self, name, series, state="running", detail=None, **summary):
        metrics = tuple(
            Metric(metric, len(points), points[-1][1], points[-1][0], role=ROLES.get(metric))
            for metric, points in series.items()
            if points
        )
        by_name = {metric.name: metric for metric in metrics}
        known = {"last_write": NOW - 2, "step": max((metric.step for metric in metrics), default=None)}
        self.series[name] = series
        self.runs[name] = RunSummary(
            name, name, state, headline=metrics[:4], loss=by_name.get("loss"), speed=by_name.get("tok/s"),
            **known | summary,
        )  # fmt: skip
        files = (f"{name}.log",)
        self.details[name] = RunDetail(
            name, files, files, metrics=metrics, alerts=self.runs[name].alerts, **detail or {}
        )
        return self

    def __call__(self, view):
        snapshot = Snapshot(
            runs=tuple(self.runs.values()),
            details=tuple(self.details[run] for run in view.details),
            curves=tuple(map(self._curve, view.curves)),
            log=view.log and self._window(view.log),
            comparison=tuple(ComparedRun(run, run, 200, 3.25, 3.5, 1, False) for run in view.compare) or None,
            hosts=(Host("node1", tuple(self.gpus), "", 35.0, 200 * GIB, 1000 * GIB, 4000 * GIB),),
        )
        return replace(snapshot, **self.changes)

    def _window(self, request):
        rows = tuple(LogRow(20 * number, text) for number, text in enumerate(self.log))
        return LogWindow(request, f"{request.run}.log", rows[-request.height :], 20 * len(rows))

    def _curve(self, request):
        whole = self.series[request.run].get(request.metric, [])
        low, high = (-math.inf, math.inf) if request.start is None else (request.start, request.end)
        points = [point for point in whole[-(request.last or 0) :] if low <= point[0] <= high]
        size = math.ceil(len(points) / request.bins) or 1
        bins = tuple(_bin(points[start : start + size]) for start in range(0, len(points), size))
        return Curve(request, bins, (whole[0][0], whole[-1][0]) if whole else None)


def _bin(points):
    finite = [value for _, value in points if math.isfinite(value)]
    low, high = min(finite, default=math.nan), max(finite, default=math.nan)
    mean = max(low, min(high, sum(value / len(finite) for value in finite))) if finite else math.nan
    first, last = points[0][0], points[-1][0]
    return Bin(first, last, low, high, mean, mean, len(points), len(finite) < len(points), first)


def busy_cluster(gpus=8):
    """Something of everything that the screen can show."""
    broken, slow = healthy(600), healthy(520)
    broken["grad_norm"][539:] = [(step, math.nan) for step in range(540, 601)]
    slow["tok/s"][479:] = [(step, 9600.0) for step in range(480, 521)]
    speed = Metric("tok/s", 200, 16000, 200)
    cluster = Cluster(gpus)
    cluster.add(
        "llama-sft", broken, total_steps=750, eta_seconds=2460, alerts=(NAN,), gpus=("GPU-0", "GPU-1"),
        job=Job("4321", "RUNNING", "sft", 7200, "node[1-2]"),
        detail={"best": Best("val_loss", 2.855, 600), "restarts": (300,), "facts": {"batch_size": 32}},
    )  # fmt: skip
    cluster.add("vit-large", slow, total_steps=9000, eta_seconds=11100, alerts=(SLOW,))
    cluster.add("queued", {}, "pending", last_write=None, job=Job("4322", "PENDING"))
    cluster.add(
        "old", healthy(200), "failed", last_write=NOW - 30 * 86400, alerts=(OOM,),
        detail={
            "ranks": (RankStatus(0, 200, 3.2, speed), RankStatus(1, 188, 3.3, speed)),
            "phases": (Phase("forward", 0.1, 0.25), Phase("backward", 0.3, 0.75)),
        },
    )  # fmt: skip
    cluster.add("基线-模型", healthy(300), "finished", last_write=NOW - 7200, total_steps=300)
    cluster.changes["skipped"] = (Problem("secret.log", "permission denied"),)
    return cluster
