"""A call that may never return."""

import logging
import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar

_Result = TypeVar("_Result")


class Errand(Generic[_Result]):
    """Runs on a thread that nobody joins. A stuck call is not made again, so threads cannot pile up."""

    def __init__(self, call: Callable[[], _Result]) -> None:
        self.result: _Result | None = None  # of the last call that returned
        self._call = call
        self._began = 0.0
        self._done = threading.Event()
        self._done.set()

    def begin(self) -> None:
        if self._done.is_set():
            self._done.clear()
            self._began = time.monotonic()
            threading.Thread(target=self._run, name="gpu-errand", daemon=True).start()

    def returns_within(self, seconds: float) -> bool:
        """Counted from the start of the call, so a stuck one is waited for only once."""
        return self._done.wait(max(0.0, self._began + seconds - time.monotonic()))

    def _run(self) -> None:
        try:
            self.result = self._call()
        except Exception:
            self.result = None
            logging.getLogger(__name__).debug("A reading failed", exc_info=True)
        self._done.set()
