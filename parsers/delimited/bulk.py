"""The regular rows of a large block, read by pandas to the same result as `Layout.read`."""

import csv
import io
from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from runtop.model.batch import Floats, Ints
from runtop.parsers.delimited.cells import decoded
from runtop.parsers.delimited.layout import Complaint, Layout

Flags = NDArray[np.bool_]

# Deleting these leaves nothing of a number or of an absent cell, and just the "a" of a NaN.
_NUMBER_BYTES = b"0123456789+-.eE \rnNAifI/"
_NO_VALUE = ["", "-", "NA", "N/A", "nan", "NaN", "-nan"]
_NEWLINE = ord("\n")
# Before 3.1, the default parser of pandas is off in the last digits.
_EXACT: dict[str, Any] = (
    {} if tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1) else {"float_precision": "round_trip"}
)


def read_regular(layout: Layout, block: bytes, starts: Ints) -> tuple[Ints, Floats, Flags] | None:
    """Which lines were read, with their values and presence; None if all are for `Layout.read`.

    `starts` has the offset of each line of the block, and then the block's length.
    """
    lines, leftovers = _full_lines(layout, block)
    if not len(lines):
        return None
    is_text = (leftovers > 1).mean(axis=1) > 0.5
    is_text[layout.columns.labels] = True
    if layout.columns.time is not None:
        sample = decoded(block[starts[lines[0]] : starts[lines[0] + 1]]).split(layout.delimiter)
        is_text[layout.columns.time] |= "-" in sample[layout.columns.time]
    is_text[layout.columns.counters] = False
    regular = (leftovers[~is_text] <= 1).all(axis=0)
    if not regular.all():
        lines, leftovers = lines[regular], leftovers[:, regular]
    try:
        frame = _parse(_only(block, starts, lines), layout, is_text)
    except ValueError:
        return None
    if len(frame) != len(lines):
        return None

    values = np.empty((layout.width, len(lines)))
    present = np.empty(values.shape, bool)
    understood = np.ones(len(lines), bool)
    for column in range(layout.width):
        if is_text[column]:
            values[column], present[column], clean = _converted(layout, column, frame[column])
            understood &= clean
        else:
            values[column] = frame[column].to_numpy()
            present[column] = (leftovers[column] == 1) | ~np.isnan(values[column])
    understood &= np.delete(present, layout.columns.labels, axis=0).any(axis=0)
    if understood.all():
        return lines, values, present
    return lines[understood], values[:, understood], present[:, understood]


def _full_lines(layout: Layout, block: bytes) -> tuple[Ints, Ints]:
    """The unquoted lines with a cell for each name, and how many bytes of each cell no number has."""
    skeleton = block.translate(None, _NUMBER_BYTES)
    codes = np.frombuffer(skeleton, np.uint8)
    cell_ends = np.flatnonzero((codes == ord(layout.delimiter)) | (codes == _NEWLINE))
    line_ends = np.flatnonzero(codes[cell_ends] == _NEWLINE)
    cell_counts = np.diff(line_ends, prepend=-1)
    full = cell_counts == layout.width
    for awkward in b'"\0':
        if awkward in skeleton:
            full[cell_ends[line_ends].searchsorted(np.flatnonzero(codes == awkward))] = False
    leftovers = np.diff(cell_ends, prepend=-1) - 1
    if not full.all():
        leftovers = leftovers[np.repeat(full, cell_counts)]
    return np.flatnonzero(full), np.ascontiguousarray(leftovers.reshape(-1, layout.width).T)


def _only(block: bytes, starts: Ints, lines: Ints) -> bytes:
    if len(lines) == len(starts) - 1:
        return block
    kept = np.zeros(len(starts) - 1, np.int8)
    kept[lines] = 1
    edges = starts[np.flatnonzero(np.diff(kept, prepend=0, append=0))].tolist()
    return b"".join([block[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)])


def _parse(data: bytes, layout: Layout, is_text: Flags) -> pd.DataFrame:
    texts = np.flatnonzero(is_text).tolist()
    absent: Any = {column: [] if is_text[column] else _NO_VALUE for column in range(layout.width)}
    frame: pd.DataFrame = pd.read_csv(
        io.BytesIO(data.replace(b"\r\n", b"\n") if b"\r" in data else data),
        sep=layout.delimiter,
        header=None,
        dtype=defaultdict(lambda: "float64", dict.fromkeys(texts, "object")),
        na_values=absent,
        keep_default_na=False,
        skipinitialspace=True,
        skip_blank_lines=False,
        lineterminator="\n",
        quoting=csv.QUOTE_NONE,
        low_memory=False,
        **_EXACT,
    )
    return frame


def _converted(layout: Layout, column: int, cells: "pd.Series[Any]") -> tuple[Floats, Flags, Flags]:
    """A column of text: its values, their presence, and which cells gave no cause for complaint."""
    codes, texts = pd.factorize(cells, use_na_sentinel=False)
    values, clean = [], []
    for text in texts.tolist():
        complaints: list[Complaint] = []
        values.append(layout.convert(column, text, complaints))
        clean.append(not complaints)
    present = np.array([value is not None for value in values])
    return np.array(values, np.float64)[codes], present[codes], np.array(clean)[codes]
