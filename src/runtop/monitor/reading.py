"""How files are to be read."""

from msgspec import Struct, field

from runtop.model.config import Config
from runtop.runs.series import Storage


class Reading(Struct, frozen=True):
    config: Config
    follow: bool
    storage: Storage = field(default_factory=Storage)
    explain: bool = False
    ends_only: bool = False  # judge a large file by its two ends and read no more of it
