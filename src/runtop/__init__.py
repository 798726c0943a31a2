"""top for ML training runs.

`read` and `Run` are the whole Python interface; every submodule is private.
"""

# Importing `typing` for this name alone would slow the start of every command.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from runtop.api import Run, read

__all__ = ["Run", "read"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'runtop' has no attribute {name!r}")
    from runtop import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return __all__
