"""`runtop export`"""

import os
import sys
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import chain
from typing import BinaryIO

import pandas as pd

from runtop.cli.options import options_from, split_by_host
from runtop.cli.output import complain_of, no_runs
from runtop.link import remote
from runtop.model.formatting import reason_for
from runtop.model.options import Options, UsageError, missing_extra
from runtop.model.view import View
from runtop.monitor.once import read_everything
from runtop.tables.points import joined, no_points, points_in, points_of
from runtop.tables.writers import WRITERS

_BY_ENDING = {"jsonl": "jsonl", "ndjson": "jsonl", "json": "jsonl", "parquet": "parquet"}
# Whatever opened such a file would choke on CSV.
_NOT_WRITTEN = ("gz", "bz2", "xz", "zst", "zip", "xlsx", "xls", "tsv")


def run(arguments: Namespace) -> int:
    options = options_from(arguments, follow=False)
    path = None if arguments.output == "-" else arguments.output
    kind = _format_for(path, arguments.format)
    frames = _frames(options, path, ranks=arguments.ranks)
    if (first := next(frames, None)) is None:
        return no_runs(options.paths)
    every = chain([first], frames)
    try:
        with _output(path) as file:
            WRITERS[kind]([joined(every)] if arguments.wide else every, file, arguments.wide)
    except OSError as error:
        if path is None or isinstance(error, BrokenPipeError):
            raise
        raise UsageError(f"{path}: {reason_for(error)}") from None
    return 0


def _format_for(path: str | None, asked: str | None) -> str:
    ending = os.path.splitext(path or "")[1].lower().removeprefix(".")
    if not asked and ending in _NOT_WRITTEN:
        raise UsageError(f"{path}: export writes CSV, JSON Lines or Parquet, and no .{ending}")
    kind = asked or _BY_ENDING.get(ending, "csv")
    if kind == "parquet" and find_spec("pyarrow") is None:
        raise missing_extra("Parquet", "parquet", "pyarrow")
    if kind == "parquet" and path is None and sys.stdout.isatty():
        raise UsageError("Parquet is binary; name a file with -o")
    return kind


def _frames(options: Options, output: str | None, *, ranks: bool) -> Iterator[pd.DataFrame]:
    """At least one frame if there is any run."""
    here, elsewhere = split_by_host(options)
    if here:
        with read_everything(here, exact=True) as monitor:
            snapshot = monitor.snapshot(View(all_details=True))
            complain_of((*snapshot.skipped, *snapshot.outages))
            logs = (file for detail in snapshot.details if detail.metrics for file in detail.files)
            if output and os.path.realpath(output) in map(os.path.realpath, logs):
                raise UsageError(f"{output}: is one of the logs being read; write elsewhere or --exclude it")
            if snapshot.runs:
                yield no_points(ranks=ranks)
            for found in monitor.runs:
                yield from points_of(found, ranks=ranks)
    for host, flags in elsewhere.items():
        lines = remote.run(host, ["export", "--format=jsonl", *(["--ranks"] if ranks else []), *flags])
        yield from points_in(lines, f"{host}:")


@contextmanager
def _output(path: str | None) -> Iterator[BinaryIO]:
    if path is None:
        yield sys.stdout.buffer
        sys.stdout.flush()
    elif os.path.exists(path) and not os.path.isfile(path):
        with open(path, "wb") as device:
            yield device
    else:
        with _replacement_for(os.path.realpath(path)) as file:
            yield file


@contextmanager
def _replacement_for(path: str) -> Iterator[BinaryIO]:
    descriptor, draft = tempfile.mkstemp(dir=os.path.dirname(path), prefix=".runtop-", suffix=".tmp")
    try:
        with open(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        os.umask(umask := os.umask(0))
        os.chmod(draft, os.stat(path).st_mode if os.path.exists(path) else 0o666 & ~umask)
        os.replace(draft, path)
    except BaseException:
        os.unlink(draft)
        raise
