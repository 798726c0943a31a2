"""A user at a dashboard, with no terminal and no thread between it and a monitor."""

import time

from runtop.model.view import View
from runtop.tui.dashboard import Dashboard
from runtop.tui.lines import text_of
from runtop.tui.scene import Source


class Sitting:
    """`answer` turns a view into a snapshot."""

    def __init__(self, answer, size=(120, 40), clock=time.time):
        self.size = size
        self.view = View()
        self.answer = answer
        self.dashboard = Dashboard(Source("logs"), lambda view: setattr(self, "view", view), clock)
        self.dashboard.easel.ready = True
        self.settle()

    def settle(self):
        """Until the screen has nothing more to ask."""
        for _ in range(200):
            asked = self.view
            self.dashboard.take(self.answer(asked))
            self.dashboard.draw(*self.size)
            if self.view == asked and not self.dashboard.easel.wanted:
                return self
        raise AssertionError("the screen keeps changing its view")

    def press(self, *keys):
        for key in keys:
            self.dashboard.press(key, {"space": " "}.get(key, key if len(key) == 1 else ""))
            self.dashboard.draw(*self.size)
            self.settle()
        return self

    def click(self, text):
        row = next(row for row, line in enumerate(self.lines) if text in line)
        self.dashboard.click(self.lines[row].index(text), row)
        self.dashboard.draw(*self.size)
        return self.settle()

    @property
    def lines(self):
        return [text_of(line).rstrip() for line in self.dashboard.lines]

    @property
    def text(self):
        return "\n".join(self.lines)

    def line_with(self, text):
        found = [line for line in self.lines if text in line]
        assert found, f"no {text!r} in\n{self.text}"
        return found[0]

    @property
    def chosen(self):
        """The first line that has the pointer."""
        return self.line_with("▌")
