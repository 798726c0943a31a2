import json
import shlex
import sys

import pytest

from runtop.link import remote
from runtop.link.hub import read_once
from runtop.link.job_nodes import node_names
from runtop.model.options import Options, UsageError
from runtop.model.view import CurveRequest, LogRequest, View
from tests.link.listener import Listener


def test_paths_are_split_by_host(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "run-12:30.log").touch()
    local = ["logs", "-", "run-12:30.log", "./a:b", "/x/a:b", "s3://bucket/x"]
    paths = [*local, "n1:/runs", "me@n2:", "n1:a:b", "[::1]:-x"]
    by_host = {"n1": ["/runs", "a:b"], "me@n2": ["."], "[::1]": ["./-x"]}
    assert remote.split_paths(paths) == (local, by_host)


@pytest.mark.parametrize("path", ["-oProxyCommand=x:/runs", "me@-x:/runs", "a b:/runs", "$(x):/runs"])
def test_a_host_must_be_a_plain_name(path):
    with pytest.raises(UsageError, match="nor a host name"):
        remote.split_paths([path])


def test_without_ssh_there_is_one_clear_line(open_hub, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("RUNTOP_SSH", raising=False)
    with pytest.raises(UsageError, match="n1: ssh is not installed"):
        open_hub("n1:/runs")


def test_arguments_arrive_word_for_word(fake_ssh, monkeypatch):
    home = fake_ssh()
    echo = "import json, sys; print(json.dumps(sys.argv[1:])); sys.exit(3)"
    monkeypatch.setenv("RUNTOP_REMOTE_COMMAND", shlex.join([sys.executable, "-c", echo]))
    words = ["a b", "it's; $(touch x) *", "", "~;x"]
    (line,) = remote.run("n1", [*words, "~/my runs", "~"])
    assert json.loads(line) == [*words, f"{home}/my runs", str(home)]


def test_a_remote_refusal_names_its_host(fake_ssh):
    fake_ssh("echo 'runtop: /gone: no such folder' >&2; exit 2")
    with pytest.raises(UsageError, match=r"^n1: /gone: no such folder$"):
        list(remote.run("n1", ["export", "/gone"]))


def test_hosts_are_merged_and_each_gets_its_part_of_the_view(open_hub, fake_ssh):
    home = fake_ssh("printf 'Welcome to the cluster'")
    (home / "log").write_text("boom\n")
    there = f"me@n1:{home}/log"
    hub = open_hub("a", "me@n1:~/log", slurm=True)
    listener = Listener(hub)
    view = View(
        details=("a", there),
        curves=(CurveRequest(there, "loss", 40),),
        log=LogRequest(there, 5, file="me@n1:err.log"),
    )
    hub.send(view)
    snapshot = listener.latest(lambda snapshot: len(snapshot.details) == 2)
    assert [(run.id, run.name) for run in snapshot.runs] == [("a", "a"), (there, there)]
    assert [(each.files, each.facts["slurm"]) for each in snapshot.details] == [
        (("a",), True),
        ((there,), False),
    ]
    assert [curve.request for curve in snapshot.curves] == list(view.curves)
    assert (snapshot.log.request, snapshot.log.file) == (view.log, "me@n1:err.log")
    assert [host.name for host in snapshot.hosts] == ["box", "n1"]
    assert [(change.run, change.alert.file) for change in listener.news] == [(there, there)]


@pytest.mark.parametrize(
    ("prelude", "message"),
    [
        ("exec sh -c no-such-program", "was not found there; install it"),
        ("echo 'runtop-link 99.1'; exec cat >/dev/null", "runtop is 99.1 there"),
        ("echo 'me@n1: Permission denied (password).' >&2; exit 255", "needs a key"),
        ("echo 'Host key verification failed.' >&2; exit 255", "log in once with ssh"),
        (r"printf 'no \033]0;title\007route\n' >&2; exit 255", "no route$"),
    ],
)
def test_a_host_that_fails_says_why(fake_ssh, prelude, message):
    fake_ssh(prelude)
    with pytest.raises(UsageError, match=f"^n1: .*{message}"):
        read_once(Options(paths=("n1:runs",)), View())


def test_a_host_that_is_down_leaves_the_others_working(open_hub, fake_ssh):
    fake_ssh("exit 255")
    snapshot = Listener(open_hub("a", "n1:runs")).latest(lambda snapshot: snapshot.runs and snapshot.outages)
    assert snapshot.outages[0].path == "n1"
    assert snapshot.loading is None and not snapshot.stale


def test_a_path_that_another_host_refuses_is_a_usage_error(open_hub, fake_ssh):
    fake_ssh()
    with pytest.raises(UsageError, match=r"^n1: refuse: no such folder$"):
        open_hub("a", "n1:refuse").wait_started()


def test_following_gives_up_only_if_no_host_can_come_up_by_itself(open_hub, fake_ssh):
    fake_ssh("exit 255")
    open_hub("n1:runs").wait_started()
    fake_ssh("exit 127")
    open_hub("a", "n1:runs").wait_started()
    with pytest.raises(UsageError, match="was not found there"):
        open_hub("n1:runs").wait_started()


def test_node_lists_are_expanded():
    names = ["g08", "g09", "g10", "g3", "login", "r1n5", "r1n6", "r2n5", "r2n6"]
    assert list(node_names("g[08-10,3],login,r[1-2]n[5,6]")) == names
