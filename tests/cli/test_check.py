import gzip

import pytest

from tests.support import loss_at, steps

GONE_NAN = steps(1, 40) + "".join(f"step={step} loss=nan tok_s=1000\n" for step in range(41, 50))


def test_the_document_of_a_healthy_run(runtop, old_log):
    old_log("logs/sft/train.log", steps(1, 40))
    outcome = runtop("check", "logs", "--json")
    (run,) = outcome.json["runs"]
    assert (outcome.status, outcome.json["schema"]) == (0, 1)
    assert outcome.json.keys() == {"schema", "runs", "gpus", "alerts", "skipped"}
    expected = {"id": "sft/train.log", "name": "sft", "files": ["logs/sft/train.log"], "state": "stopped"}
    expected |= {"step": 40, "total_steps": None, "eta_seconds": None, "gpus": [], "job": None, "alerts": []}
    assert run.items() >= expected.items()
    losses = [loss_at(step) for step in range(1, 41)]
    assert run["metrics"][0] == {
        "name": "loss", "role": "loss", "unit": None, "count": 40,
        "last": losses[-1], "min": min(losses), "max": max(losses),
    }  # fmt: skip


def test_nan_is_a_string_an_alert_and_status_1(runtop, old_log):
    old_log("a.log", GONE_NAN)
    outcome = runtop("check", "--json")
    (run,) = outcome.json["runs"]
    (alert,) = run["alerts"]
    assert (outcome.status, run["metrics"][0]["last"]) == (1, "nan")
    assert alert.items() >= {"kind": "nonfinite", "active": True, "step": 41, "line": 41}.items()
    assert "NaN in loss" in runtop("check").out


def test_a_warning_fails_only_when_asked_to(runtop, old_log):
    old_log("a.log", steps(1, 100) + steps(101, 200, speed=300))
    assert (runtop("check").status, runtop("check", "--fail-on", "warning").status) == (0, 1)


def test_no_run_is_status_3_with_the_document(runtop):
    outcome = runtop("check", "--json")
    assert (outcome.status, outcome.json["runs"]) == (3, [])


def test_a_job_dead_at_import_is_a_failed_run(runtop, old_log):
    old_log("job.out", 'Traceback (most recent call last):\n  File "t.py", line 1\nImportError: no torch\n')
    (run,) = runtop("check", "--json").json["runs"]
    assert (run["state"], run["metrics"], run["alerts"][0]["kind"]) == ("failed", [], "crash")


def test_an_unreadable_file_is_listed_and_the_rest_carry_on(runtop, old_log):
    old_log("good.log", steps(1, 5))
    old_log("cut.log.gz", gzip.compress(steps(1, 500).encode())[:12] + b"\xff" * 200)
    report = runtop("check", "--json").json
    assert "good" in [run["name"] for run in report["runs"]]
    assert any("cut.log" in problem["path"] for problem in report["skipped"])


@pytest.mark.parametrize(
    ("flags", "names"),
    [
        (["--run", "lr-*"], ["lr-1", "lr-2"]),
        (["--run", "base", "--run", "lr-2.log"], ["base", "lr-2"]),
        (["--include", "lr-1*"], ["lr-1"]),
        (["--exclude", "lr-*"], ["base"]),
        (["--since", "2h"], ["lr-2"]),
    ],
)
def test_choosing_runs(runtop, old_log, flags, names):
    for name, age in (("base", 86400), ("lr-1", 86400), ("lr-2", 3600)):
        old_log(f"{name}.log", steps(1, 5), age)
    assert [run["name"] for run in runtop("check", "--json", *flags).json["runs"]] == names


def test_explain_shows_the_fields_taken(runtop, old_log):
    old_log("a.log", steps(1, 20))
    explanation = runtop("check", "--explain").out.partition("\n\n")[0]
    assert all(word in explanation for word in ("a.log", "step=", "tok_s", "throughput"))


@pytest.mark.parametrize(
    "command",
    ["check", "check --json", "check --explain", "export", "export --format=jsonl", "compare", "status"],
)
def test_no_output_can_act_on_a_terminal(runtop, old_log, command):
    nasty = "\x1b]0;title\x07\x9b31m\u202e"
    old_log(f"job{nasty}.log", steps(1, 9) + f"Traceback (most recent call last):\nValueError: {nasty}\n")
    old_log("table.csv", f"step,loss{nasty}\n1,2.5\n2,2.4\n")
    outcome = runtop(*command.split())
    assert outcome.out
    assert not set(outcome.out + outcome.err) & set("\x1b\x07\x9b\u202e")


def test_a_total_that_the_steps_have_passed_is_not_shown(runtop, old_log):
    old_log("a.log", "max_steps: 10\n" + steps(1, 50))
    (run,) = runtop("check", "--json").json["runs"]
    assert (run["step"], run["total_steps"]) == (50, None)


@pytest.mark.filterwarnings("error")
def test_infinite_values_set_off_no_numpy_warning(runtop, old_log):
    old_log("a.log", "".join(f"step={step} loss=inf data=inf s forward=1e308 s\n" for step in range(1, 30)))
    assert runtop("check", "--json").json["skipped"] == []
    assert runtop("compare").status == 0
