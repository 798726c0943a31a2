import contextlib
import http.client
import json
import shutil
import subprocess
import urllib.parse

import pytest

from tests.real.watching import Watching, free_port
from tests.support import RUNTOP, eventually, missing

pytestmark = pytest.mark.real
ODD_NAME = 'sft "v2" \\ {x}.log'


def get(port, path):
    """The body, or nothing while the server is starting."""
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        with contextlib.suppress(ConnectionError):
            connection.request("GET", path)
            response = connection.getresponse()
            return response.read() if response.status == 200 else b""
        return b""


@pytest.fixture
def exporter(tmp_path):
    """The port of a runtop that follows one log."""
    if not (shutil.which("prometheus") and shutil.which("promtool")):
        missing("prometheus is not installed")
    (tmp_path / "runs").mkdir()
    (tmp_path / "runs" / ODD_NAME).write_text("".join(f"step={n} loss={3 - n / 8}\n" for n in range(1, 11)))
    port = free_port()
    with contextlib.closing(
        Watching([*RUNTOP, "watch", tmp_path / "runs", f"--prometheus={port}"], tmp_path)
    ):
        eventually(lambda: b"runtop_run_metric" in get(port, "/metrics"), 60)
        yield port


@pytest.fixture
def query(exporter, tmp_path):
    """Asks a Prometheus that scrapes it, and gives the labels of the series found."""
    job = {
        "job_name": "runtop",
        "scrape_interval": "1s",
        "static_configs": [{"targets": [f"127.0.0.1:{exporter}"]}],
    }
    (tmp_path / "prometheus.yml").write_text(json.dumps({"scrape_configs": [job]}))
    port = free_port()

    def ask(expression):
        body = get(port, f"/api/v1/query?query={urllib.parse.quote(expression)}")
        return body and [series["metric"] for series in json.loads(body)["data"]["result"]]

    flags = [
        "--config.file=prometheus.yml",
        "--storage.tsdb.path=data",
        f"--web.listen-address=127.0.0.1:{port}",
    ]
    with subprocess.Popen(["prometheus", *flags], cwd=tmp_path) as server:
        yield ask
        server.terminate()


def test_promtool_finds_no_fault(exporter):
    done = subprocess.run(
        ["promtool", "check", "metrics"], input=get(exporter, "/metrics"), capture_output=True
    )
    assert done.returncode == 0, done.stderr


def test_prometheus_sees_metrics_state_age_and_alerts(query, tmp_path):
    (loss,) = eventually(lambda: query('runtop_run_metric{role="loss"} == 1.75'), 60)
    assert (loss["run"], loss["metric"], loss["job"]) == (ODD_NAME, "loss", "runtop")
    assert query("runtop_run_age_seconds < 600") and not query("runtop_alerts_active")
    with (tmp_path / "runs" / ODD_NAME).open("a") as log:
        log.writelines(f"step={step} loss=nan\n" for step in range(11, 21))
    eventually(lambda: query('runtop_alerts_active{kind="nonfinite",severity="critical"} == 1'))
    eventually(lambda: query("runtop_run_step == 20"))
    assert len(query("runtop_run_state == 1")) == 1
