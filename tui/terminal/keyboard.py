"""Reading keys. Textual's own loop wakes ten times a second, which is a quarter of an idle runtop's cost."""

import os
import select
import threading
from codecs import getincrementaldecoder
from collections.abc import Iterator
from time import monotonic

from textual._xterm_parser import XTermParser
from textual.constants import ESCAPE_DELAY
from textual.message import Message

_TICK_SECONDS = 0.1
# Only time tells the Escape key from the start of a sequence, so the parser needs ticks after any input.
_TICKING_SECONDS = ESCAPE_DELAY + 1.0


class Keyboard:
    """Good for one spell of reading."""

    def __init__(self, terminal: int, stop: threading.Event) -> None:
        self._terminal = terminal
        self._stop = stop
        self._alarm, self._bell = os.pipe()

    def messages(self) -> Iterator[Message]:
        parser = XTermParser()
        decode = getincrementaldecoder("utf-8")("ignore").decode  # not every terminal speaks UTF-8
        heard_at, is_awake = monotonic(), False
        while not self._stop.is_set():
            awaited = [self._terminal] if is_awake else [self._terminal, self._alarm]
            must_tick = is_awake or monotonic() - heard_at < _TICKING_SECONDS
            ready = select.select(awaited, [], [], _TICK_SECONDS if must_tick else None)[0]
            is_awake |= self._alarm in ready
            if self._terminal in ready and (text := decode(os.read(self._terminal, 4096))):
                heard_at = monotonic()
                yield from parser.feed(text)
            yield from parser.tick()
        # A reply or a click that is still on its way must not reach the shell.
        select.select([self._terminal], [], [], _TICK_SECONDS)

    def wake(self) -> None:
        """From now on `stop` is looked at with every tick."""
        os.write(self._bell, b"\0")

    def close(self) -> None:
        os.close(self._alarm)
        os.close(self._bell)
