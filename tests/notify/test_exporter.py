import contextlib
import http.client
import math
import socket
import sys
import time

import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

from runtop.model.alert import Alert
from runtop.model.machine import Gpu, Host
from runtop.model.options import UsageError
from runtop.model.snapshot import Metric, RunDetail, RunSummary, Snapshot
from runtop.notify.prometheus import LONGEST_LABEL, MOST_METRICS, MOST_RUNS, Exporter


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def scraped(snapshot):
    """The samples of each name, as pairs of labels and value."""
    port = free_port()
    with contextlib.closing(Exporter(str(port))) as exporter:
        listening = {each.laddr for each in psutil.Process().net_connections() if each.status == "LISTEN"}
        assert ("127.0.0.1", port) in listening
        exporter.update(snapshot)
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
            connection.request("GET", "/metrics")
            families = text_string_to_metric_families(connection.getresponse().read().decode())
    return {
        family.name.removeprefix("runtop_"): [(sample.labels, sample.value) for sample in family.samples]
        for family in families
    }


def test_runs_alerts_and_gpus_are_exposed_and_the_unknown_is_absent():
    alerts = tuple(Alert(key, "nonfinite", "critical", True, "NaN") for key in "xy")
    samples = scraped(
        Snapshot(
            runs=(RunSummary("a", "sft", "stalled", step=40, last_write=time.time() - 600, alerts=alerts),),
            details=(RunDetail("a", metrics=(Metric("loss", 4, math.nan, 40, role="loss"),)),),
            hosts=(Host("h", (Gpu("h", 0, "GPU-0", utilization=0),)),),
            alerts=(Alert("z", "gpu_lost", "critical", False, "back"),),
        )
    )
    assert [labels["state"] for labels, value in samples["run_state"] if value] == ["stalled"]
    assert samples["run_step"] == [({"run": "a"}, 40)]
    assert samples["run_age_seconds"][0][1] >= 600
    assert math.isnan(samples["run_metric"][0][1]) and samples["run_metric"][0][0]["role"] == "loss"
    assert samples["alerts_active"] == [({"run": "a", "kind": "nonfinite", "severity": "critical"}, 2)]
    assert samples["gpu_utilization_percent"] == [({"host": "h", "gpu": "0", "uuid": "GPU-0"}, 0)]
    assert not {"gpu_power_watts", "run_eta_seconds"} & samples.keys()


def test_labels_are_bounded_inert_and_distinct():
    odd = ['q"} 1\\', "a\x1b[31m\nb", "a b", "\udcff", "x" * 999 + "1", "x" * 999 + "2"]
    metrics = tuple(Metric(name, 1, 1.0, 1) for name in [*odd, *map(str, range(MOST_METRICS))])
    runs = [RunSummary(f"old{number}", "old", "finished", last_write=number) for number in range(MOST_RUNS)]
    runs.append(RunSummary("live", "live", "running"))
    samples = scraped(Snapshot(runs=tuple(runs), details=(RunDetail("live", metrics=metrics),)))
    names = {labels["metric"] for labels, _ in samples["run_metric"]}
    assert len(names) == MOST_METRICS and odd[0] in names
    assert all(name.isprintable() and len(name) <= LONGEST_LABEL for name in names)
    assert {run.id for run in runs} - {labels["run"] for labels, _ in samples["run_info"]} == {"old0"}
    assert (samples["runs_omitted"], samples["metrics_omitted"]) == ([({}, 1)], [({}, len(odd))])


@pytest.mark.parametrize("address", ["", "nine", "0", "70000", "localhost:", ":9100"])
def test_a_bad_address_is_refused(address):
    with pytest.raises(UsageError, match="give PORT or HOST:PORT"):
        Exporter(address)


def test_a_taken_port_or_a_missing_extra_is_one_clear_line(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(UsageError, match="already in use"):
        Exporter(f"127.0.0.1:{taken.getsockname()[1]}")
    monkeypatch.setitem(sys.modules, "prometheus_client", None)
    with pytest.raises(UsageError, match="`prometheus` extra"):
        Exporter(str(free_port()))
