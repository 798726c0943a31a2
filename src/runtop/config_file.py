"""Find and read the configuration file."""

import codecs
import os
import re
from typing import Any

import msgspec

from runtop.model.config import Config, MetricSetting
from runtop.model.formatting import reason_for
from runtop.model.options import UsageError

_MOST_BYTES = 1 << 20
_PLACE = re.compile(r"(.*) - at `\$\.?(.*)`", re.DOTALL)


def load_config(named: str | None) -> Config:
    """The named file, or else the user's own. Never one in a watched folder: anybody may write there."""
    path = _users_file() if named is None else named
    try:
        with open(path, "rb") as file:
            data = file.read(_MOST_BYTES + 1)
    except OSError as error:
        if named is None and isinstance(error, FileNotFoundError | NotADirectoryError):
            return Config()
        raise UsageError(f"{path}: {reason_for(error)}") from None
    import tomllib  # most users have no such file

    try:
        if len(data) > _MOST_BYTES:
            raise ValueError("larger than 1 MB, so not a configuration file")
        return _validated(tomllib.loads(_decoded(data)))
    except RecursionError:
        raise UsageError(f"{path}: nested too deeply") from None
    except ValueError as error:
        raise UsageError(f"{path}: {error}") from None


def _users_file() -> str:
    folder = os.environ.get("XDG_CONFIG_HOME", "")
    return os.path.join(
        folder if os.path.isabs(folder) else os.path.expanduser("~/.config"), "runtop/config.toml"
    )


def _decoded(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16")
    else:
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = data.decode("cp1252", errors="replace")
    return re.sub(r"\r\n?", "\n", text)


def _validated(table: dict[str, Any]) -> Config:
    if table.get("version", 1) != 1:
        raise ValueError(f"version: this runtop reads version 1, not {table['version']!r}")
    if isinstance(metrics := table.get("metrics"), dict):
        # msgspec leaves a table's own key out of its messages.
        for name, setting in metrics.items():
            _convert(setting, MetricSetting, f'metrics."{name}"')
    config: Config = _convert(table, Config, "")
    return config


def _convert(table: object, shape: type, key: str) -> Any:
    try:
        return msgspec.convert(table, shape)
    except msgspec.ValidationError as error:
        placed = _PLACE.fullmatch(str(error))
        cause, inner = placed.groups() if placed else (str(error), "")
        cause = cause.replace("Object contains unknown field", "unknown key")
        cause = cause.replace("Object missing required field", "missing key")
        cause = cause.replace("Invalid enum value", "unknown value").replace("`object`", "`table`")
        place = ".".join(filter(None, (key, inner)))
        raise ValueError(f"{place}: {cause}" if place else cause) from None
