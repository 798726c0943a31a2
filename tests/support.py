"""Helpers that tests of every part share."""

import os
import sys
import time

import pytest

RUNTOP = [sys.executable, "-m", "runtop"]


def missing(reason):
    """Skip for want of a program. CI installs them all, so there it is a failure."""
    if os.environ.get("RUNTOP_REQUIRE_REAL"):
        pytest.fail(reason)
    pytest.skip(reason)


def eventually(probe, timeout=30):
    """Poll until `probe` returns something true, and return that."""
    deadline = time.monotonic() + timeout
    while not (result := probe()):
        assert time.monotonic() < deadline, f"still false after {timeout} s: {probe}"
        time.sleep(0.05)
    return result
