"""Against a real HTTP server on loopback, and a real shell."""

import base64
import json
import logging
import socket
import sys
import threading
import time
from dataclasses import replace
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from runtop.model.alert import Alert, AlertChange
from runtop.model.options import UsageError
from runtop.model.snapshot import Problem
from runtop.notify.courier import Pace
from runtop.notify.notifier import Notifier
from tests.support import eventually

QUICK = Pace(retry_waits=(0.01, 0.01), closing=30)


class Endpoint(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        server.requests.append((time.monotonic(), self.path, self.headers))
        server.bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        server.answering.wait()
        status, headers = server.script.pop(0) if server.script else (200, {})
        self.send_response(status)
        for name, value in {**headers, "Content-Length": "0"}.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
        server.requests, server.bodies, server.script, server.answering = [], [], [], threading.Event()
        server.answering.set()
        server.host = f"127.0.0.1:{server.server_port}"
        server.url = f"http://{server.host}/hooks/SECRET?key=SECRET"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.answering.set()
        server.shutdown()


def change(key="nan", history=False, run="sft/train.log", **fields):
    fields = {"kind": "nonfinite", "severity": "critical", "active": True, "message": "NaN in loss"} | fields
    return AlertChange(Alert(key, step=40, **fields), run, "sft", history, job="77")


def start(urls=(), commands=(), threshold="critical", **pace):
    reports = []
    return Notifier(urls, commands, threshold, reports.append, replace(QUICK, **pace)), reports


def deliver(changes, **options):
    notifier, reports = start(**options)
    for each in changes:
        notifier.send(each)
    notifier.close()
    return reports


def test_the_body_is_the_alert_with_a_text_for_slack(server):
    alert = change(file="train.log", line=9, detail="last good 2.5", evidence={"value": float("nan")})
    assert deliver([alert], urls=[server.url.replace("//", "//me:p%40ss@")]) == []
    text = "runtop: critical in sft\nNaN in loss\nlast good 2.5\ntrain.log:9"
    assert server.bodies == [{**alert.as_json(), "text": text}]
    _, path, headers = server.requests[0]
    assert (path, headers["Content-Type"]) == ("/hooks/SECRET?key=SECRET", "application/json")
    assert base64.b64decode(headers["Authorization"].removeprefix("Basic ")) == b"me:p@ss"


@pytest.mark.parametrize(("threshold", "sent"), [("critical", ["new"]), ("warning", ["warning", "new"])])
def test_only_new_incidents_are_sent_and_once(server, threshold, sent):
    changes = [
        change("a", history=True),
        change("b", active=False),
        change("c", by_user=True),
        change("d", severity="info"),
        change("e", severity="warning", message="warning"),
        *(change(message="new", active=active) for active in (True, False, True)),
    ]
    deliver(changes, urls=[server.url], threshold=threshold)
    assert [body["message"] for body in server.bodies] == sent


def test_a_later_incident_with_the_same_key_is_sent_too(server):
    deliver([change(), AlertChange(change().alert, "sft/train.log", "sft", occurrence=1)], urls=[server.url])
    assert len(server.bodies) == 2


def test_log_text_mentions_nobody(server):
    deliver([change(message="<!channel> @everyone <@U1> [a](b) \x1b[31m&")], urls=[server.url])
    text = server.bodies[0]["text"]
    assert not [active for active in ("<", ">", "@e", "@U", "](", "\x1b") if active in text]
    assert text.replace("\u200b", "").endswith("&lt;!channel&gt; @everyone &lt;@U1&gt; [a](b) &amp;")


def test_a_passing_failure_is_retried_and_then_forgotten(server):
    server.script += [(503, {}), (500, {})]
    reports = deliver([change()], urls=[server.url])
    assert len(server.bodies) == 3
    assert (reports[0], reports[-1]) == ([Problem(f"http://{server.host}", "HTTP 503; trying again")], [])


@pytest.mark.parametrize("retry_after", [lambda: "1", lambda: formatdate(time.time() + 2, usegmt=True)])
def test_429_is_honoured(server, retry_after):
    asked = time.monotonic()
    server.script.append((429, {"Retry-After": retry_after()}))
    deliver([change()], urls=[server.url])
    assert len(server.requests) == 2
    assert server.requests[1][0] - asked >= 0.99


@pytest.mark.parametrize(("status", "attempts"), [(500, 3), (404, 1), (302, 1)])
def test_retries_are_bounded(server, status, attempts):
    server.script += [(status, {"Location": server.url})] * 9
    reports = deliver([change()], urls=[server.url])
    assert len(server.bodies) == attempts
    assert reports[-1] == [Problem(f"http://{server.host}", f"HTTP {status}; 1 alert not delivered")]


def test_a_flood_is_summed_up_with_no_alert_left_uncounted(server):
    server.answering.clear()
    notifier, _ = start([server.url], burst=3, most_queued=300)
    notifier.send(change("first"))
    eventually(lambda: server.bodies)
    for number in range(500):
        notifier.send(change(run=f"run{number}"))
    server.answering.set()
    notifier.close()
    assert [body.get("count", 1) for body in server.bodies] == [1, 500]
    assert server.bodies[1]["text"].startswith("runtop: 500 alerts")
    assert server.bodies[1]["text"].endswith("and 490 more")


def test_past_the_rate_limit_alerts_wait_for_one_summary(server):
    notifier, _ = start([server.url], burst=2, refill=3600)
    for number in range(6):
        notifier.send(change(str(number)))
        eventually(lambda number=number: len(server.bodies) > min(number, 1))
    notifier.close()
    assert [body.get("count", 1) for body in server.bodies] == [1, 1, 4]


def test_a_silent_endpoint_holds_up_nothing_else(server, tmp_path):
    server.answering.clear()
    notifier, reports = start([server.url], [f"touch {tmp_path}/ran"], timeout=600, closing=0.1)
    notifier.send(change())
    eventually((tmp_path / "ran").exists)
    notifier.close()
    assert reports[-1][0] == Problem(f"http://{server.host}", "unfinished at exit; 1 alert not confirmed")


def test_a_silent_endpoint_times_out(server):
    server.answering.clear()
    reports = deliver([change()], urls=[server.url], timeout=0.05)
    assert reports[-1][0].reason == "timed out; 1 alert not delivered"


@pytest.mark.parametrize("scheme", ["http", "https", "json"])
def test_a_dead_endpoint_is_shown_without_its_secrets(server, scheme, caplog, capfd):
    caplog.set_level(logging.DEBUG)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"{scheme}://SECRET:SECRET@127.0.0.1:{deaf.getsockname()[1]}/SECRET é?SECRET"
        reports = deliver([change()], urls=[url], retry_waits=())
    assert reports[-1][0].reason.endswith("; 1 alert not delivered")
    assert "SECRET" not in f"{reports}{caplog.text}{capfd.readouterr()}"


@pytest.mark.parametrize(
    "url", ["SECRET", "http:///SECRET", "https://me:SECRET/x", "http://[SECRET", "nosuch://SECRET"]
)
def test_a_bad_url_is_refused_without_being_printed(url):
    with pytest.raises(UsageError, match="--notify") as refusal:
        start([url])
    assert "SECRET" not in str(refusal.value)


def test_other_schemes_go_through_apprise(server):
    assert deliver([change(message="NaN @here")], urls=[f"json://{server.host}/x"]) == []
    (body,) = server.bodies
    assert (body["title"], body["message"]) == ("runtop: critical in sft", "NaN @\u200bhere")


def test_without_apprise_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "apprise", None)
    with pytest.raises(UsageError, match="`notify` extra"):
        start(["json://127.0.0.1/x"])


def test_a_hook_gets_the_alert_as_data(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    alert = change(message="$(touch made) `touch made`; ' \"\0")
    command = 'cat > given; echo noise; echo "$RUNTOP_JOB|$RUNTOP_STEP|$RUNTOP_RANK|$RUNTOP_MESSAGE" > seen'
    assert deliver([alert], commands=[command]) == []
    assert json.loads((tmp_path / "given").read_text()) == alert.as_json()
    assert (tmp_path / "seen").read_text() == "77|40||$(touch made) `touch made`; ' \"\n"
    assert not (tmp_path / "made").exists()
    assert capfd.readouterr() == ("", "")


def test_a_hook_gets_every_alert_of_a_flood_and_is_never_retried(tmp_path):
    changes = [change(run=str(number)) for number in range(12)]
    command = f"echo $RUNTOP_RUN >> {tmp_path}/runs; echo no answer from https://SECRET >&2; exit 3"
    reports = deliver(changes, commands=[command])
    assert (tmp_path / "runs").read_text().split() == [each.run for each in changes]
    reason = "exit status 3: no answer from https://...; 12 alerts not delivered"
    assert reports[-1] == [Problem("--on-alert", reason)]


def test_a_hook_that_hangs_is_ended():
    reports = deliver([change()], commands=["true", "sleep 600"], hook_timeout=1)
    assert Problem("--on-alert #2", "killed after 1 s; 1 alert not delivered") in reports[-1]
