"""Just enough of the Protocol Buffers wire format to pick fields out of a message."""

import struct
from collections.abc import Iterator

_VARINT, _DELIMITED = 0, 2
_FIXED_SIZES = {1: 8, 5: 4}


class MalformedError(ValueError):
    """The bytes are not a message."""


class Message:
    """A stretch of `data`. Every field, whatever its type, is a stretch too, and so knows where it lies."""

    __slots__ = ("data", "end", "start")

    def __init__(self, data: bytes, start: int = 0, end: int | None = None) -> None:
        self.data = data
        self.start = start
        self.end = len(data) if end is None else end

    def __len__(self) -> int:
        return self.end - self.start

    def items(self) -> Iterator[tuple[int, "Message"]]:
        data, start = self.data, self.start
        while start < self.end:
            key, start = varint(data, start)
            if key & 7 == _DELIMITED:
                size, start = varint(data, start)
                end = start + size
            elif key & 7 == _VARINT:
                end = varint(data, start)[1]
            elif key & 7 in _FIXED_SIZES:
                end = start + _FIXED_SIZES[key & 7]
            else:
                raise MalformedError
            if end > self.end:
                raise MalformedError
            yield key >> 3, Message(data, start, end)
            start = end

    def fields(self) -> dict[int, "Message"]:
        return dict(self.items())

    def repeated(self, number: int) -> list["Message"]:
        return [field for found, field in self.items() if found == number]

    def at(self, *numbers: int) -> "Message":
        """A nested field. An absent one is empty, which reads as 0 or ""."""
        message = self
        for number in numbers:
            message = message.fields().get(number, ABSENT)
        return message

    def text(self) -> str:
        return self.data[self.start : self.end].decode(errors="replace")

    def integer(self) -> int:
        value = varint(self.data, self.start)[0] & (1 << 64) - 1 if len(self) else 0
        return value - (1 << 64) if value >> 63 else value

    def real(self) -> float:
        """A float or a double."""
        if len(self) not in (4, 8):
            raise MalformedError
        value: float = struct.unpack_from("<f" if len(self) == 4 else "<d", self.data, self.start)[0]
        return value


ABSENT = Message(b"")


def varint(data: bytes, start: int) -> tuple[int, int]:
    """The number at `start`, and where it ends."""
    value = shift = 0
    for byte in data[start : start + 10]:
        value |= (byte & 127) << shift
        start += 1
        if byte < 128:
            return value, start
        shift += 7
    raise MalformedError
