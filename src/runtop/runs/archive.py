"""Every point, kept in a temporary file, for the commands that must be exact."""

import tempfile

import numpy as np
from msgspec import Struct

from runtop.model.options import UsageError
from runtop.runs.columns import Columns

_BYTES_IN_MEMORY = 8 << 20


class Chunk(Struct):
    position: int
    length: int
    purged_from: float = np.inf


class Archive:
    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY, prefix="runtop-")  # noqa: SIM115
        self._size = 0
        self._failure: OSError | None = None

    def store(self, columns: Columns) -> Chunk:
        chunk = Chunk(self._size, len(columns))
        data = b"".join(column.tobytes() for column in (columns.steps, columns.times, columns.values))
        try:
            self._file.seek(self._size)
            self._size += self._file.write(data)
            self._file.flush()
        except OSError as error:  # the fault is not the log's, so it must not be reported as one
            self._failure = error
        return chunk

    def confirm(self) -> None:
        """Raises UsageError unless every point was kept."""
        if self._failure:
            raise UsageError(f"no room for a temporary file ({self._failure.strerror}); set TMPDIR")

    def load(self, chunk: Chunk) -> Columns:
        self._file.seek(chunk.position)
        steps, times, values = np.frombuffer(self._file.read(3 * 8 * chunk.length)).reshape(3, -1)
        columns = Columns(steps.view(np.int64), times, values)
        return columns[columns.steps < chunk.purged_from]

    def close(self) -> None:
        self._file.close()
