"""A parser that can give an account of itself."""

from typing import Protocol

from runtop.model.batch import Parser


class Reader(Parser, Protocol):
    def explain(self) -> list[str]:
        """The lines for `check --explain`."""
