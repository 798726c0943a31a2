"""What the screen asks of a monitor."""

from typing import Literal

from msgspec import Struct


class CurveRequest(Struct, frozen=True, omit_defaults=True):
    run: str
    metric: str
    bins: int
    axis: Literal["step", "time"] = "step"  # time is seconds since the run's first timed point
    start: float | None = None
    end: float | None = None
    last: int | None = None  # only the newest so many points
    smoothing: float = 0.0  # weight of the past in a moving average over the bins, 0 to 0.99


class LogRequest(Struct, frozen=True, omit_defaults=True):
    """`height` rows, from `scroll` rows past the row at byte `anchor`; no anchor means the last page."""

    run: str
    height: int
    file: str | None = None  # None is the run's main log
    anchor: int | None = None
    scroll: int = 0
    search: str = ""  # literal text, in any case
    seek: Literal[-1, 0, 1] = 0  # then move to the previous or next row that holds `search`
    problems_only: bool = False
    expanded: tuple[int, ...] = ()  # offsets of folded rows to show in full
    width: int = 200  # an expanded row is wrapped to this


class View(Struct, frozen=True, omit_defaults=True):
    details: tuple[str, ...] = ()  # run ids
    all_details: bool = False
    curves: tuple[CurveRequest, ...] = ()
    log: LogRequest | None = None
    compare: tuple[str, ...] = ()  # run ids, the baseline first
    job_gpus: str | None = None  # a Slurm job whose nodes' GPUs the link should read through srun
