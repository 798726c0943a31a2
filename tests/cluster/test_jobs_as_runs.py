"""What the commands make of a scripted squeue's jobs."""

import contextlib

from runtop.cli.options import split_by_host
from runtop.model.options import Options
from tests.cluster.rows import row
from tests.real.watching import Watching
from tests.support import RUNTOP, eventually, steps


def states(outcome):
    return {run["name"]: run["state"] for run in outcome.json["runs"]}


def test_a_job_that_failed_at_launch_names_the_missing_folder(answer, runtop, tmp_path):
    answer(row(state="FAILED", out=f"{tmp_path}/logs/%j.out"))
    outcome = runtop("check", "--json", "--slurm")
    assert (outcome.status, states(outcome)) == (1, {"sft": "failed"})
    (alert,) = outcome.json["runs"][0]["alerts"]
    assert (alert["kind"], alert["detail"]) == ("crash", f"there is no folder {tmp_path}/logs")


def test_an_ended_shell_or_a_withdrawn_job_is_shown_only_if_asked_for(answer, runtop):
    answer(row("1", "TIMEOUT", batch="0", name="bash"), row("2", "CANCELLED", nodes=""))
    assert states(runtop("check", "--json", "--slurm")) == {}
    assert states(runtop("check", "--json", "--job=2")) == {"sft": "failed"}


def test_run_globs_apply_to_waiting_jobs(answer, runtop):
    answer(row("1", "PENDING"), row("2", "PENDING", name="eval"))
    assert states(runtop("check", "--json", "--slurm", "--run=sft*")) == {"sft": "pending"}


def test_a_jobs_two_streams_are_one_run_whatever_their_names(answer, runtop, old_log, tmp_path):
    old_log("o/12.txt", steps(1, 20))
    old_log("e/12.txt", "Traceback (most recent call last):\n  File \"t.py\", line 1\nKeyError: 'x'\n")
    answer(row(state="FAILED", out=f"{tmp_path}/o/%j.txt", err=f"{tmp_path}/e/%j.txt"))
    (run,) = runtop("check", "--json", "--slurm").json["runs"]
    assert (len(run["files"]), run["step"], run["state"]) == (2, 20, "failed")
    assert run["id"] == f"{tmp_path}/o/12.txt"
    assert [alert["file"] for alert in run["alerts"]] == [f"{tmp_path}/e/12.txt"]


def test_a_file_with_slurms_default_name_takes_the_jobs(answer, runtop, old_log, tmp_path):
    jobs = {"1": ("sft", "slurm-1.out"), "2": ("wrap", "slurm-2.out"), "3": ("sft", "mine.log")}
    answer(
        *(
            row(job, "COMPLETED", name=name, out=old_log(file, steps(1, 9)))
            for job, (name, file) in jobs.items()
        )
    )
    assert set(states(runtop("check", "--json", "--slurm"))) == {"sft-1", "slurm-2", "mine"}
    assert set(states(runtop("check", "--json", "--slurm", "--run=sft*"))) == {"sft-1"}


def test_until_done_waits_through_a_requeue(answer, old_log, tmp_path, monkeypatch):
    ending = "slurmstepd: error: *** JOB 12 ON g1 CANCELLED AT 2026-01-05T08:12:39 DUE TO JOB REQUEUE ***\n"
    log = old_log("train.log", steps(1, 20) + ending)
    answer(row(out=log))
    (tmp_path / "sitecustomize.py").write_text("from runtop.cluster import slurm; slurm.INTERVAL = 0.05")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    command = [*RUNTOP, "watch", "--json", "--until-done", "--job=12"]
    with contextlib.closing(Watching(command, tmp_path)) as watch:
        eventually(lambda: watch.alerts("killed"))
        for state in ("RUNNING", "PENDING"):
            answer(row(state=state, out=log))
            (tmp_path / "asked").write_text("")
            eventually(lambda: (tmp_path / "asked").read_text().count("--jobs") > 10)
        answer(row(state="CANCELLED", nodes=""))
        assert watch.process.wait(30) == 1


def test_with_every_path_remote_slurm_is_asked_on_the_first_host():
    here, elsewhere = split_by_host(Options(paths=("n1:a", "n2:b"), slurm=True, jobs=("12",)))
    assert here is None
    assert [flags[:2] == ["--slurm", "--job=12"] for flags in elsewhere.values()] == [True, False]
