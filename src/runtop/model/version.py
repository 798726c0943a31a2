"""The version is kept here, since importlib.metadata takes 25 ms to import in each process."""

__version__ = "0.8.0"
