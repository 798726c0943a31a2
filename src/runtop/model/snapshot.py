"""What a monitor answers. Text in it comes from logs: pass it through `inert` before showing it."""

from typing import Literal

from msgspec import Struct

from runtop.model.alert import Alert, AlertChange
from runtop.model.kinds import SEVERITY_RANK, Fact, Role, Severity, State
from runtop.model.machine import Host, Job
from runtop.model.view import CurveRequest, LogRequest


class Metric(Struct, frozen=True, omit_defaults=True):
    name: str
    count: int
    last: float
    step: int  # of the last point
    min: float | None = None  # of the finite values
    max: float | None = None
    role: Role | None = None
    unit: str | None = None


class RunSummary(Struct, frozen=True, omit_defaults=True):
    id: str
    name: str
    state: State
    step: int | None = None
    total_steps: int | None = None
    eta_seconds: float | None = None
    last_write: float | None = None  # Unix seconds
    headline: tuple[Metric, ...] = ()  # the few that matter most: loss first, then speed
    loss: Metric | None = None  # or the reward or validation loss, where there is no loss
    speed: Metric | None = None  # may be derived from timestamps or arrival, and then has no curve
    alerts: tuple[Alert, ...] = ()  # the active warnings and criticals, the first cause first
    watched_live: bool = False  # live now, or at some time since runtop started
    loading: bool = False  # a preview from the end of the file, or a reading that is not finished
    writer_alive: bool | None = None
    gpus: tuple[str, ...] = ()  # UUIDs
    job: Job | None = None
    stale: bool = False  # its monitor has stopped answering, so this is as last seen


class RankStatus(Struct, frozen=True, omit_defaults=True):
    rank: int
    step: int | None = None
    loss: float | None = None
    speed: Metric | None = None


class Phase(Struct, frozen=True):
    metric: str
    seconds: float  # mean
    share: float  # of the iteration, 0 to 1


class Best(Struct, frozen=True):
    metric: str
    value: float
    step: int


class RunDetail(Struct, frozen=True, omit_defaults=True):
    id: str
    files: tuple[str, ...] = ()
    logs: tuple[str, ...] = ()  # the files that the log pane can show, the main one first
    facts: dict[str, Fact] = {}
    metrics: tuple[Metric, ...] = ()  # the most important first
    alerts: tuple[Alert, ...] = ()  # the whole history, oldest first
    restarts: tuple[int, ...] = ()  # steps
    best: Best | None = None  # validation value
    phases: tuple[Phase, ...] = ()
    ranks: tuple[RankStatus, ...] = ()  # empty unless several ranks log


class Bin(Struct, frozen=True, array_like=True, cache_hash=True, gc=False):
    """The points from x=`start` to x=`end`. The values are of the finite ones, NaN if there is none."""

    start: float
    end: float
    low: float
    high: float
    mean: float
    smooth: float
    count: int
    nonfinite: bool
    step: int  # of the first point, to place marks on a time axis


class Curve(Struct, frozen=True):
    """At most `request.bins` bins, in rising x. A series with no more points than that has a bin for each."""

    request: CurveRequest
    bins: tuple[Bin, ...] = ()  # empty on a time axis if the log gives no times
    extent: tuple[float, float] | None = None  # x of the whole series, whatever the zoom


class LogRow(Struct, frozen=True, omit_defaults=True):
    offset: int
    text: str
    level: Literal["plain", "warning", "error"] = "plain"
    repeats: int = 1  # how many ranks printed it
    folded: bool = False  # the text is a summary, which `LogRequest.expanded` opens
    opened_from: int | None = None  # the offset in `LogRequest.expanded` that this row is a part of


class LogWindow(Struct, frozen=True, omit_defaults=True):
    request: LogRequest
    file: str
    rows: tuple[LogRow, ...] = ()
    size: int = 0
    at_end: bool = True
    searching: bool = False  # a search or filter is still working through the file
    match: int | None = None  # offset of the row that `seek` found
    note: str = ""  # "no match", or why nothing can be shown
    searched: float = 0.0  # share of the file, while `searching`


class PhaseChange(Struct, frozen=True):
    metric: str
    seconds: float
    baseline_seconds: float


class ComparedRun(Struct, frozen=True):
    id: str
    name: str
    common_step: int | None = None  # the last that has a loss here and in the baseline
    loss: float | None = None  # at that step
    baseline_loss: float | None = None
    first_difference: int | None = None  # step
    identical: bool | None = None  # whether the losses agree at every common step
    speed_metric: str | None = None
    speed_unit: str | None = None
    median_speed: float | None = None
    speed_change_percent: float | None = None  # negative is slower than the baseline
    time_ratio: float | None = None  # time per step, over the baseline's
    phases: tuple[PhaseChange, ...] = ()
    differences: dict[str, Fact] = {}  # this run's value of each fact and flag that is not the same in all


class Problem(Struct, frozen=True):
    """Something that could not be read, reached or delivered."""

    path: str
    reason: str


class Snapshot(Struct, frozen=True, omit_defaults=True):
    runs: tuple[RunSummary, ...] = ()
    details: tuple[RunDetail, ...] = ()
    curves: tuple[Curve, ...] = ()
    log: LogWindow | None = None
    comparison: tuple[ComparedRun, ...] | None = None  # None until it is worked out
    hosts: tuple[Host, ...] = ()
    alerts: tuple[Alert, ...] = ()  # those that belong to no run
    skipped: tuple[Problem, ...] = ()  # files
    outages: tuple[Problem, ...] = ()  # links, the scheduler, notification endpoints
    news: tuple[AlertChange, ...] = ()  # since the previous snapshot
    loading: float | None = None  # share of the backlog that is read; None when there is none
    stale: bool = False  # a monitor has stopped answering, so its runs are as last seen

    def has_active_alert(self, at_least: Severity) -> bool:
        alerts = (*self.alerts, *(alert for run in self.runs for alert in run.alerts))
        return any(
            alert.active and SEVERITY_RANK[alert.severity] >= SEVERITY_RANK[at_least] for alert in alerts
        )
