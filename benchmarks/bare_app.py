"""The least that a Textual program can do: the yardstick for the first frame."""

from textual.app import App, ComposeResult
from textual.widgets import Static


class Bare(App[None]):
    def compose(self) -> ComposeResult:
        yield Static("first frame")


if __name__ == "__main__":
    Bare().run()
