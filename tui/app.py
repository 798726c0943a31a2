"""The Textual app, which wires a dashboard to the monitors and to the terminal."""

import asyncio
import contextlib
import math
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from textual import events
from textual.app import App, ComposeResult

from runtop.model.options import UsageError
from runtop.model.snapshot import Snapshot
from runtop.model.view import View
from runtop.tui.bindings import Request
from runtop.tui.charts import plotter
from runtop.tui.dashboard import Dashboard
from runtop.tui.inbox import Inbox
from runtop.tui.painter import paint
from runtop.tui.scene import Source
from runtop.tui.terminal import attention
from runtop.tui.terminal.driver import Driver
from runtop.tui.terminal.lifeline import Lifeline, whole_terminal
from runtop.tui.terminal.palette import Palette, detect
from runtop.tui.terminal.surface import Surface

_SECONDS_BETWEEN_FRAMES = 0.05  # unless a key or an unfinished chart asks for one


class Monitors(Protocol):
    def subscribe(self, callback: Callable[[Snapshot], None]) -> None: ...
    def send(self, view: View) -> None: ...
    def wait_started(self) -> None: ...


class RuntopApp(App[UsageError], inherit_bindings=False):
    ENABLE_COMMAND_PALETTE = False
    TITLE = "runtop"

    def __init__(
        self, hub: Monitors, source: Source, palette: Palette, clock: Callable[[], float] = time.time
    ) -> None:
        super().__init__(driver_class=Driver, ansi_color=True)
        self.dashboard = Dashboard(source, hub.send, clock)
        self.lifeline = Lifeline()
        self._hub = hub
        self._inbox = Inbox()
        self._palette = palette
        self._surface = Surface(palette, self._write)
        self._next_frame: asyncio.TimerHandle | None = None
        self._drawn_at = -math.inf
        self._window_title = ""
        self._importing = False

    def compose(self) -> ComposeResult:
        yield self._surface

    def on_mount(self) -> None:
        self._events = asyncio.get_running_loop()
        self._hub.subscribe(self._on_snapshot)
        self.app_resume_signal.subscribe(self, lambda _: self._repaint())
        if isinstance(self._driver, Driver):
            self._driver.is_leaving = lambda: self.lifeline.leaving
            self.lifeline.hold(lambda status: self.exit(return_code=status))
        threading.Thread(target=self._await_refusal, name="await-refusal", daemon=True).start()
        self._draw()

    def on_resize(self) -> None:
        self.call_next(self._repaint)

    def on_key(self, event: events.Key) -> None:
        event.prevent_default()
        self._serve(self.dashboard.press(event.key, (event.is_printable and event.character) or ""))

    def on_paste(self, event: events.Paste) -> None:
        self.dashboard.paste(event.text)
        self._draw()

    def on_click(self, event: events.Click) -> None:
        self._serve(self.dashboard.click(event.screen_x, event.screen_y))

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.dashboard.wheel(event.screen_x, event.screen_y, 1)
        self._draw()

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.dashboard.wheel(event.screen_x, event.screen_y, -1)
        self._draw()

    def _serve(self, request: Request | None) -> None:
        match request:
            case "quit":
                self.exit()
            case "suspend":
                if not (isinstance(self._driver, Driver) and self._driver.suspend_job()):
                    self.dashboard.state.message = "no shell to return to; q quits"
            case "screenshot":
                self.dashboard.state.message = self._save_picture()
            case "repaint":
                self._repaint()
        self._draw()

    def _save_picture(self) -> str:
        """Not in the current folder, which is often the one being watched."""
        path = Path.home() / time.strftime("runtop-%Y%m%d-%H%M%S.svg")
        try:
            path.write_text(paint(self.dashboard.lines, time.strftime("%Y-%m-%d %H:%M")), encoding="utf-8")
        except OSError as error:
            return f"no screenshot: {error.strerror}"
        return f"saved {path}"

    def _on_snapshot(self, snapshot: Snapshot) -> None:
        if self._inbox.put(snapshot):
            self._from_thread(self._take)

    def _take(self) -> None:
        if (snapshot := self._inbox.take()) is None:
            return
        self.dashboard.take(snapshot)
        self._write(self._palette.text(attention.announcement(snapshot.news)))
        self._draw_in(self._drawn_at + _SECONDS_BETWEEN_FRAMES - time.monotonic())

    def _repaint(self) -> None:
        self._window_title = ""
        self._draw()
        self._surface.refresh()

    def _draw(self) -> None:
        dashboard = self.dashboard
        self._surface.show(dashboard.draw(max(1, self.size.width), max(1, self.size.height)))
        if (title := attention.title_of(dashboard.scene)) != self._window_title:
            self._window_title = title
            self._write(attention.title_escape(self._palette.text(title)))
        if dashboard.easel.wanted and not self._importing:
            self._importing = True
            self.call_after_refresh(threading.Thread(target=self._import_plotext, daemon=True).start)
        self._draw_in(
            0.001 if dashboard.easel.wanted and dashboard.easel.ready else dashboard.scene.redraw_in
        )

    def _draw_in(self, seconds: float) -> None:
        if self._next_frame:
            self._next_frame.cancel()
        if seconds < math.inf:
            self._next_frame = asyncio.get_running_loop().call_later(max(0, seconds), self._on_frame_due)

    def _on_frame_due(self) -> None:
        self._drawn_at = time.monotonic()
        self.call_next(self._draw)

    def _write(self, data: str) -> None:
        if data and self._driver and self.is_running and not self._exit:
            self._driver.write(data)

    def _import_plotext(self) -> None:
        plotter.load()
        self.dashboard.easel.ready = True
        self._from_thread(self._draw)

    def _await_refusal(self) -> None:
        """On a thread, since a hung mount may keep the monitor from ever saying."""
        try:
            self._hub.wait_started()
        except UsageError as error:
            refusal = error
            self._from_thread(lambda: self.exit(refusal))

    def _from_thread(self, callback: Callable[[], None]) -> None:
        with contextlib.suppress(RuntimeError):  # the app has ended
            self._events.call_soon_threadsafe(self.call_next, callback)


def run_screen(hub: Monitors, *, watching: str, ascii_only: bool = False, simulated: bool = False) -> None:
    """Returns when the user, a signal or a lost terminal ends it. Raises UsageError as the hub does."""
    app = RuntopApp(hub, Source(watching, simulated), detect(ascii_only=ascii_only))
    try:
        with whole_terminal():
            refusal = app.run()
    finally:
        app.lifeline.release()
    if refusal:
        raise refusal
    if app.return_code:
        raise SystemExit(app.return_code)
