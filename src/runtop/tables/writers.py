"""Points as CSV, JSON Lines or Parquet. A value that is NaN stays apart from one that is missing."""

import json
import math
from collections.abc import Callable, Iterable
from typing import BinaryIO

import pandas as pd

from runtop.model.formatting import inert, json_value
from runtop.tables.wide import KEYS, widen

_FORMULA_STARTS = ("=", "+", "-", "@")


def write_csv(frames: Iterable[pd.DataFrame], file: BinaryIO, wide: bool) -> None:
    for index, points in enumerate(frames):
        values = pd.Series(map(repr, points["value"].tolist()), index=points.index, dtype=object)
        table = widen(points, values) if wide else points.assign(value=values)
        for column in table.columns.intersection(["run"] if wide else ["run", "metric"]):
            table[column] = table[column].map({name: _plain_cell(name) for name in table[column].unique()})
        header = [_plain_cell(name) for name in table.columns] if index == 0 else False
        file.write(table.to_csv(index=False, header=header, lineterminator="\n").encode())


def write_json_lines(frames: Iterable[pd.DataFrame], file: BinaryIO, wide: bool) -> None:
    for points in frames:
        values = pd.Series(map(_json_number, points["value"].tolist()), index=points.index, dtype=object)
        table = widen(points, values) if wide else points.assign(value=values)
        # pandas' own writer rounds to 15 digits and has no spelling for NaN.
        fields = [_json_fields(table, column, wide) for column in table.columns]
        file.write(
            "".join("{" + ", ".join(filter(None, row)) + "}\n" for row in zip(*fields, strict=True)).encode()
        )


def write_parquet(frames: Iterable[pd.DataFrame], file: BinaryIO, wide: bool) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    writer = None
    for points in frames:
        table = widen(points, points["value"]) if wide else points
        missing = widen(points, points["step"]).isna() if wide else table.isna().assign(value=False)
        columns = {
            name: pa.array(table[name], pa.string())
            if table[name].dtype == "string"
            else pa.array(table[name].to_numpy(), mask=missing[name].to_numpy())
            for name in table.columns
        }
        writer = writer or pq.ParquetWriter(file, pa.table(columns).schema)
        writer.write_table(pa.table(columns))
    if writer:
        writer.close()


# Each takes at least one frame, and with `wide` exactly one.
WRITERS: dict[str, Callable[[Iterable[pd.DataFrame], BinaryIO, bool], None]] = {
    "csv": write_csv,
    "jsonl": write_json_lines,
    "parquet": write_parquet,
}


def _plain_cell(text: str) -> str:
    """A spreadsheet shows what follows an apostrophe and does not run it."""
    text = inert(text)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def _json_number(value: float) -> str:
    return repr(value) if math.isfinite(value) else json.dumps(json_value(value))


def _json_fields(table: pd.DataFrame, column: str, wide: bool) -> list[str]:
    """Each row's `"name": value`; empty where a wide row has no such metric."""
    key, cells = f"{json.dumps(column)}: ", table[column]
    if column == "run" or (not wide and column in ("metric", "role")):
        spelled = {name: key + json.dumps(name) for name in cells.dropna().unique()}
        return [spelled.get(cell, f"{key}null") for cell in cells.tolist()]
    absent = "" if wide and column not in KEYS else f"{key}null"
    return [f"{key}{cell}" if cell == cell else absent for cell in cells.tolist()]
