import contextlib
import shlex

import pytest

from runtop.link import hub
from runtop.model.options import Options
from tests.link.scripted_monitor import COMMAND


@pytest.fixture
def open_hub(monkeypatch):
    """Opens hubs whose monitors are scripted."""
    monkeypatch.setattr(hub, "LOCAL_RUNTOP", COMMAND)
    with contextlib.ExitStack() as stack:
        yield lambda *paths, **options: stack.enter_context(
            contextlib.closing(hub.Hub(Options(paths=paths, **options)))
        )


@pytest.fixture
def fake_ssh(tmp_path, monkeypatch):
    """Installs an ssh that runs the remote command here, in a home of its own, after `prelude`."""

    def install(prelude=""):
        home = tmp_path / "home"
        home.mkdir(exist_ok=True)
        script = tmp_path / "ssh"
        script.write_text(f'for last; do :; done\nexport HOME={home}; cd\n{prelude}\nexec sh -c "$last"\n')
        monkeypatch.setenv("RUNTOP_SSH", f"sh {script}")
        monkeypatch.setenv("RUNTOP_REMOTE_COMMAND", shlex.join(COMMAND))
        return home

    return install
