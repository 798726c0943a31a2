import os

import pytest


@pytest.fixture
def answer(tmp_path, monkeypatch):
    """Sets what squeue does next."""
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    (tmp_path / "squeue").write_text(
        f'#!/bin/sh\necho "$SQUEUE_STATES$*" >> {tmp_path}/asked\n. {tmp_path}/then\n'
    )
    (tmp_path / "squeue").chmod(0o755)

    def script(*rows, then=""):
        (tmp_path / "next").write_text(f"printf %s '{''.join(rows)}'\n{then}\n")
        (tmp_path / "next").replace(tmp_path / "then")

    return script
