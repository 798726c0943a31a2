"""Simulated training jobs that write real log files, for `runtop demo`."""
