"""Everything that the user has chosen."""

from dataclasses import dataclass, field
from typing import Literal

from runtop.model.kinds import Severity

Page = Literal["overview", "chart", "log", "alerts", "info", "compare", "gpus", "skipped", "help"]
Order = Literal["status", "name", "recent", "loss", "progress"]
Prompt = Literal["runs", "metrics", "search"]
BannerKey = tuple[str | None, str, Severity]  # a run's id, and its alert's key and severity


@dataclass
class ChartOptions:
    smoothing: float = 0.0
    log_scale: bool = False
    clip: bool = False
    axis: Literal["step", "time"] = "step"
    window: int | None = None  # the last so many points
    zoom: tuple[float, float] | None = None
    cursor: float | None = None


@dataclass
class LogPosition:
    file: str | None = None
    anchor: int | None = None  # None follows the end
    scroll: int = 0
    seek: Literal[-1, 0, 1] = 0
    cursor: int | None = None  # a row of the page
    jump: int | None = None  # offset of the row that the cursor goes to when its page arrives
    column: int = 0
    problems_only: bool = False
    expanded: tuple[int, ...] = ()
    note: str = ""


@dataclass
class State:
    page: Page = "overview"
    trail: list[Page] = field(default_factory=list)  # the pages that Escape goes back to
    run: str | None = None  # None is whichever run is on top
    metric: str | None = None
    focus: Literal["runs", "metrics"] = "runs"
    order: Order = "status"
    typed: dict[Prompt, str] = field(default_factory=lambda: {"runs": "", "metrics": "", "search": ""})
    prompt: Prompt | None = None  # which of them the keys go to
    marked: list[str] = field(default_factory=list)  # run ids, the baseline first
    dismissed: set[BannerKey] = field(default_factory=set)
    alert: int = 0  # the chosen row of the alerts page
    tops: dict[str, int] = field(default_factory=dict)  # the first visible row of each list
    chart: ChartOptions = field(default_factory=ChartOptions)
    log: LogPosition = field(default_factory=LogPosition)
    job_gpus: str | None = None
    paused: bool = False
    message: str = ""  # shown in the footer until the next key
