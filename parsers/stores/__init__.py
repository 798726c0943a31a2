"""Trackers' SQLite databases, read through a query function."""

from runtop.parsers.stores.store import Query, Store, open_store

__all__ = ["Query", "Store", "open_store"]
