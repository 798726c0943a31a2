"""How files are to be read."""

from dataclasses import dataclass, field

from runtop.model.config import Config
from runtop.runs.series import Storage


@dataclass(frozen=True, slots=True)
class Reading:
    config: Config
    follow: bool
    storage: Storage = field(default_factory=Storage)
    explain: bool = False
    ends_only: bool = False  # judge a large file by its two ends and read no more of it
