"""Messages as bytes: a greeting line, then marked MessagePack frames. Anything between them is noise."""

import os
import re
import struct
from collections.abc import Callable
from typing import Any, Generic, TypeVar

import msgspec

from runtop.model.version import __version__

_Message = TypeVar("_Message")

# Every version must greet in this form, so that a mismatch can be named.
GREETING = f"\nruntop-link {__version__}\n".encode()
_ANY_GREETING = re.compile(rb"runtop-link ([\w.+!-]{1,40})\r?\n")
_GREETING_ROOM = 64

_MARK = b"\xc1rt\x00"  # 0xC1 is valid in neither UTF-8 nor MessagePack
_HEADER = struct.Struct("!4s?I")  # mark, whether the text is escaped, length
_MAX_FRAME = 256 * 2**20

# MessagePack has no room for the surrogates that stand for a file name's undecodable bytes, and a run's
# id must come back exactly. They cross as characters from the end of the last private-use plane.
_ESCAPE = {surrogate: surrogate - 0xD800 + 0x10F000 for surrogate in range(0xD800, 0xE000)}


class WireError(Exception):
    """The other end does not speak this version's language."""


def _plain_number(value: Any) -> Any:
    return value.item()  # a numpy scalar; the link may not import numpy to check


_encoder = msgspec.msgpack.Encoder(enc_hook=_plain_number)


def frame(message: object) -> bytes:
    try:
        escaped, payload = False, _encoder.encode(message)
    except (UnicodeEncodeError, OverflowError):
        builtins = msgspec.to_builtins(message, enc_hook=_plain_number)
        escaped, payload = True, _encoder.encode(_map_leaves(builtins, _escape))
    # srun holds output back until it sees the end of a line.
    return _HEADER.pack(_MARK, escaped, len(payload)) + payload + b"\n"


def write_all(descriptor: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[os.write(descriptor, rest) :]


class Receiver(Generic[_Message]):
    """Turns the bytes of a pipe, however they are cut, into messages of one type."""

    def __init__(self, message_type: Any) -> None:
        self.greeted = False
        self._type = message_type
        self._decoder = msgspec.msgpack.Decoder(message_type, strict=False)
        self._buffer = bytearray()

    def feed(self, data: bytes) -> list[_Message]:
        self._buffer += data
        if not self.greeted:
            self._find_greeting()
        messages = []
        while self.greeted and (message := self._next_message()) is not None:
            messages.append(message)
        return messages

    def _find_greeting(self) -> None:
        found = _ANY_GREETING.search(self._buffer)
        if found is None:
            del self._buffer[:-_GREETING_ROOM]
            return
        version = found[1].decode()
        if version != __version__:
            raise WireError(f"runtop is {version} there and {__version__} here; install the same on both")
        del self._buffer[: found.end()]
        self.greeted = True

    def _next_message(self) -> _Message | None:
        start = self._buffer.find(_MARK)
        del self._buffer[: start if start >= 0 else -len(_MARK)]
        if len(self._buffer) < _HEADER.size:
            return None
        _, escaped, length = _HEADER.unpack_from(self._buffer)
        if length > _MAX_FRAME:
            raise WireError(f"a message of {length:,} bytes is over the limit")
        end = _HEADER.size + length
        if len(self._buffer) < end:
            return None
        payload = self._buffer[_HEADER.size : end]
        del self._buffer[:end]
        try:
            message: _Message = self._unescape(payload) if escaped else self._decoder.decode(payload)
        except (ValueError, RecursionError, msgspec.MsgspecError) as error:
            raise WireError(f"unreadable message: {error}") from error
        return message

    def _unescape(self, payload: bytearray) -> Any:
        table = {private: surrogate for surrogate, private in _ESCAPE.items()}
        builtins = _map_leaves(
            msgspec.msgpack.decode(payload),
            lambda leaf: leaf.translate(table) if isinstance(leaf, str) else leaf,
        )
        return msgspec.convert(builtins, self._type, strict=False)


def _escape(leaf: object) -> object:
    if isinstance(leaf, int) and not -(2**63) <= leaf < 2**64:
        return str(leaf)
    return leaf.translate(_ESCAPE) if isinstance(leaf, str) else leaf


def _map_leaves(value: object, change: Callable[[object], object]) -> object:
    if isinstance(value, dict):
        return {change(key): _map_leaves(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_map_leaves(item, change) for item in value]
    return change(value)
