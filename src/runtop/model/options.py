"""What a monitor is asked to watch."""

from fnmatch import fnmatchcase

from msgspec import Struct, field

from runtop.model.config import Config


class Options(Struct, frozen=True):
    paths: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    runs: tuple[str, ...] = ()
    since: float | None = None  # seconds
    slurm: bool = False
    jobs: tuple[str, ...] = ()
    follow: bool = True  # False reads what is there and takes every file as ended
    config: Config = field(default_factory=Config)
    stdin_fd: int | None = None  # the descriptor behind the path "-"
    debug_file: str | None = None


def is_named_by(glob: str, run_id: str, name: str) -> bool:
    """What `--run` means. A name with brackets matches itself."""
    return any(label == glob or fnmatchcase(label, glob) for label in (run_id, name))


class UsageError(Exception):
    """Wrong usage, a bad configuration or an unreadable named path: one line, and exit status 2."""


def missing_extra(feature: str, extra: str, package: str) -> UsageError:
    how = f"pip install {package} (with pipx: pipx inject runtop-monitor {package})"
    return UsageError(f"{feature} needs runtop's `{extra}` extra: {how}")
