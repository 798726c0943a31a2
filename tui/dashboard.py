"""The screen without a terminal: snapshots and keys go in, lines and the next view come out."""

import time
from collections.abc import Callable

from runtop.model.snapshot import Snapshot
from runtop.model.view import View
from runtop.tui.actions import log, mouse, prompt
from runtop.tui.bindings import Request, binding_for
from runtop.tui.charts.easel import Easel
from runtop.tui.frame import compose
from runtop.tui.lines import Line, Target, target_at
from runtop.tui.scene import Scene, Source
from runtop.tui.state import State
from runtop.tui.store import Store

_NEVER_TYPED = ("ctrl+c", "ctrl+z", "ctrl+l", "up", "down", "pageup", "pagedown")


class Dashboard:
    """Call `draw` after each input: the next one acts on what was drawn."""

    def __init__(
        self, source: Source, send: Callable[[View], None], clock: Callable[[], float] = time.time
    ) -> None:
        self.state = State()
        self.store = Store()
        self.easel = Easel()
        self.scene = Scene(source, self.store, self.state, self.easel, (0, 0), clock())
        self.lines: list[Line] = []
        self._send = send
        self._clock = clock
        self._view = View()

    def take(self, snapshot: Snapshot) -> None:
        if self.store.latest.stale and not snapshot.stale:  # a restart can be over before anyone looks
            for outage in set(self.store.latest.outages) - set(snapshot.outages):
                self.state.message = f"{outage.path} is back ({outage.reason})"
        self.store.take(snapshot, paused=self.state.paused)
        for change in snapshot.news:
            if not change.alert.active:  # if it comes back, so does its banner
                self.state.dismissed.discard((change.run, change.alert.key, change.alert.severity))
        log.settle(self.scene)

    def draw(self, width: int, height: int) -> list[Line]:
        now = self.scene.now if self.state.paused else self._clock()
        self.easel.begin_frame()
        self.scene = Scene(self.scene.source, self.store, self.state, self.easel, (width, height), now)
        self.lines = compose(self.scene)
        if (view := self.scene.view()) != self._view:
            self._view = view
            self._send(view)
        return self.lines

    def press(self, key: str, text: str = "") -> Request | None:
        """`text` is what the key writes, if anything."""
        self.state.message = ""
        if self.state.prompt and key not in _NEVER_TYPED:
            prompt.type_key(self.scene, key, text)
        elif binding := binding_for(self.state.page, text.strip() or key):
            if isinstance(binding.action, str):
                return binding.action
            binding.action(self.scene)
        return None

    def paste(self, text: str) -> None:
        prompt.type_key(self.scene, "", text)

    def click(self, column: int, row: int) -> Request | None:
        self.state.message, self.state.prompt = "", None
        if (target := self._target(column, row)) and target.kind == "key":
            return self.press(target.name)
        if target:
            mouse.click(self.scene, target, column)
        return None

    def wheel(self, column: int, row: int, direction: int) -> None:
        mouse.wheel(self.scene, self._target(column, row), direction)

    def _target(self, column: int, row: int) -> Target | None:
        return target_at(self.lines[row], column) if 0 <= row < len(self.lines) else None
