"""Install the committed project as users do, away from the checkout, and put it to work."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support import missing, steps

pytestmark = pytest.mark.real
CHECKOUT = Path(__file__).parents[2]
UV = [sys.executable, "-m", "uv"]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=900, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", folder, CHECKOUT)  # the wheel is built from the sdist
    return next(folder.glob("*.whl"))


@pytest.fixture
def elsewhere(old_log, tmp_path, monkeypatch):
    old_log("logs/a.log", steps(1, 40) + "step=41 loss=nan tok_s=1000\n" + steps(42, 90))
    monkeypatch.chdir(tmp_path)
    return tmp_path


def assert_it_works(programs):
    assert json.loads(run(programs / "runtop", "check", "logs", "--json"))["runs"][0]["step"] == 90
    assert len(run(programs / "runtop", "export", "logs").splitlines()) == 181
    run(programs / "runtop", "watch", "logs", "--until-done")


def test_the_wheel_holds_one_typed_package(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.split("/")[0] for name in names if ".dist-info/" not in name} == {"runtop"}
    assert {"runtop/py.typed", "runtop/tui/app.py", "runtop/parsers/detect.py"} <= set(names)


def test_pip_installs_the_wheel_and_parquet_keeps_nan_apart_from_missing(wheel, elsewhere):
    programs = elsewhere / "venv/bin"
    run(sys.executable, "-m", "venv", "venv")
    run(programs / "pip", "install", f"{wheel}[parquet]")
    assert_it_works(programs)
    run(programs / "python", "-c", "import runtop.tui.app")
    show = "import pyarrow.parquet as p; print(p.read_table('out.parquet').slice(40, 1).to_pylist()[0])"
    run(programs / "runtop", "export", "logs", "-o", "out.parquet")
    assert "'role': 'loss', 'step': 41, 'time': None, 'value': nan" in run(programs / "python", "-c", show)
    run(programs / "runtop", "export", "logs", "--wide", "-o", "out.parquet")
    assert "'step': 41, 'time': None, 'loss': nan, 'tok_s': 1000.0" in run(programs / "python", "-c", show)


def test_uv_tool_installs_from_a_git_url(elsewhere):
    if not (CHECKOUT / ".git").exists():
        missing("this is not a git checkout")
    folders = {"UV_TOOL_DIR": str(elsewhere / "tools"), "UV_TOOL_BIN_DIR": str(elsewhere / "bin")}
    commit = run("git", "-C", CHECKOUT, "rev-parse", "HEAD").strip()
    url = f"git+{CHECKOUT.as_uri()}@{commit}"
    run(*UV, "tool", "install", "--python", sys.executable, url, env=os.environ | folders)
    assert os.listdir("bin") == ["runtop"]
    assert_it_works(elsewhere / "bin")
