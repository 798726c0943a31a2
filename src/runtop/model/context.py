"""What the rules need to know about a run beyond its points and notices."""

from collections.abc import Mapping

from msgspec import Struct

from runtop.model.machine import Job


class Checkpoint(Struct, frozen=True):
    path: str
    step: int | None
    time: float


class RunContext(Struct, frozen=True):
    now: float  # Unix seconds
    silent_for: float  # seconds since any of its files grew; immune to clock steps once seen growing
    seen_growing: bool = False
    arrival_gaps: tuple[float, ...] = ()  # recent seconds between the writes that this runtop saw
    writer_alive: bool | None = None  # False only if a writer was seen and has gone
    job: Job | None = None
    superseded: bool = False  # a later run has begun in the same file
    step: int | None = None
    total_steps: int | None = None
    main_loss: str | None = None  # its `series_key`
    checkpoints: tuple[Checkpoint, ...] = ()
    written_at: Mapping[str, float] = {}  # modification time, by `Judge.file`
