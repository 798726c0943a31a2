"""Trackers' SQLite databases, read through a query function."""

from runtop.parsers.stores.store import Query, Store

__all__ = ["Query", "Store"]
