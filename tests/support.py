"""Helpers that tests of every part share."""

import json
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


def loss_at(step):
    return round(1 + 3 / (1 + step / 50) + step * 7 % 11 / 1000, 4)


def steps(first, last, *, offset=0.0, speed=1000):
    """A healthy job's lines, for both of these steps and all between."""
    return "".join(
        f"step={step} loss={loss_at(step) + offset:.4f} tok_s={speed}\n" for step in range(first, last + 1)
    )


def trainer_state(last, *, offset=0.0, offset_from=1):
    """What Hugging Face's Trainer saves with a checkpoint."""
    history = [
        {"step": step, "loss": loss_at(step) + (offset if step >= offset_from else 0)}
        for step in range(1, last + 1)
    ]
    return json.dumps({"global_step": last, "max_steps": 100, "log_history": history}, indent=2)
