"""The bytes that `SummaryWriter.add_scalar` writes, made with numpy since it would take ten minutes."""

import struct
from collections.abc import Sequence

import numpy as np

_TABLE = np.arange(256, dtype=np.uint32)
for _ in range(8):
    _TABLE = (_TABLE >> 1) ^ (np.uint32(0x82F63B78) * (_TABLE & 1))


def opening(started: float) -> bytes:
    return _framed(_repeated(b"\x09" + struct.pack("<d", started) + b"\x1a\x0dbrain.Event:2", 1)).tobytes()


def scalars(names: Sequence[str], first: int, table: np.ndarray, started: float) -> bytes:
    steps = np.arange(first, first + len(table))
    widths = np.searchsorted(128 ** np.arange(1, 5), steps, side="right") + 1
    pieces = []
    for width in np.unique(widths):
        chosen = widths == width
        records = [
            _records(name, steps[chosen], width, table[chosen, i], started) for i, name in enumerate(names)
        ]
        pieces.append(np.hstack(records).tobytes())
    return b"".join(pieces)


def _records(name: str, steps: np.ndarray, width: int, values: np.ndarray, started: float) -> np.ndarray:
    varint = np.stack([(steps >> 7 * i) & 127 | (128 if i < width - 1 else 0) for i in range(width)], axis=1)
    summary = bytes([0x2A, len(name) + 9, 0x0A, len(name) + 7, 0x0A, len(name)]) + name.encode() + b"\x15"
    count = len(steps)
    fields = [_repeated(b"\x09", count), _bytes_of(started + steps * 0.3), _repeated(b"\x10", count)]
    fields += [varint.astype(np.uint8), _repeated(summary, count), _bytes_of(values.astype("<f4"))]
    return _framed(np.hstack(fields))


def _framed(payloads: np.ndarray) -> np.ndarray:
    length = _repeated(struct.pack("<Q", payloads.shape[1]), len(payloads))
    return np.hstack([length, _checksums(length), payloads, _checksums(payloads)])


def _checksums(records: np.ndarray) -> np.ndarray:
    crc = np.full(len(records), 0xFFFFFFFF, np.uint32)
    for column in records.T:
        crc = _TABLE[(crc ^ column) & 255] ^ (crc >> 8)
    return _bytes_of((~crc >> 15 | ~crc << 17) + np.uint32(0xA282EAD8))


def _repeated(data: bytes, count: int) -> np.ndarray:
    return np.tile(np.frombuffer(data, np.uint8), (count, 1))


def _bytes_of(numbers: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(numbers).view(np.uint8).reshape(len(numbers), -1)
