"""What the commands make of a scripted squeue's jobs."""

from runtop.cli.options import split_by_host
from runtop.model.options import Options
from tests.cluster.rows import row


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


def test_with_every_path_remote_slurm_is_asked_on_the_first_host():
    here, elsewhere = split_by_host(Options(paths=("n1:a", "n2:b"), slurm=True, jobs=("12",)))
    assert here is None
    assert [flags[:2] == ["--slurm", "--job=12"] for flags in elsewhere.values()] == [True, False]
