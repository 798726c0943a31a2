"""Against a scripted squeue. tests/real/test_slurm.py has the real one."""

import pytest

from runtop.cluster import slurm, squeue
from runtop.model.machine import Job
from runtop.model.options import UsageError
from tests.cluster.rows import row
from tests.support import eventually


@pytest.fixture
def ask(request):
    def start(*job_ids):
        gateway = slurm.Slurm(job_ids, lambda: None)
        request.addfinalizer(gateway.close)
        gateway.start()
        assert gateway.wait_first(30)
        return gateway

    return start


@pytest.mark.parametrize(
    ("line", "outputs"),
    [
        (row(out="/w/slurm-12.out", err="/w/slurm-12.out"), ("/w/slurm-12.out",)),
        (row("12_3", raw="15", out="/w/slurm-15.out"), ("/w/slurm-12_3.out",)),
        (row("12_3", raw="15", out="/l/%A_%3a-%j.out", err="e%%"), ("/l/12_003-15.out", "/w/e%")),
        (row(out="logs/%x-%u-%N.log", err="/dev/null"), ("/w/logs/sft-ada-g1.log",)),
        (row(out=r"/l/a\%j"), ("/l/a%j",)),
        (row(state="PENDING", out="/w/train.log"), ()),
        (row(batch="0"), ()),
    ],
)
def test_output_files_are_named_as_sbatch_names_them(line, outputs):
    assert squeue.parse(line)[0].outputs == outputs


def test_times_and_odd_names():
    lefts = ("0:07", "1:02:03", "2-03:00:00", "UNLIMITED", "INVALID")
    jobs = squeue.parse("".join(row(left=left, name="a|b\n c") for left in lefts))
    assert [job.seconds_left for job in jobs] == [7, 3723, 183600, None, 0]
    assert {job.name for job in jobs} == {"a|b\n c"}


def test_one_query_covers_every_job_whatever_the_users_defaults(answer, ask, tmp_path, monkeypatch):
    monkeypatch.setenv("SQUEUE_STATES", "only-pending")
    answer(row("12_3", raw="15"), row("13", "PENDING"))
    gateway = ask("12", "13", "99")
    assert gateway.jobs() == (
        Job("13", "PENDING", "sft"),
        Job("12_3", "RUNNING", "sft", 296, "g[1-2]", ("/w/slurm-12_3.out",), "15"),
    )
    assert gateway.problem.startswith("no job 99 in the queue")
    (asked,) = (tmp_path / "asked").read_text().strip().split("\n")
    assert "--jobs=12,13,99" in asked and "only-pending" not in asked


def test_endings_and_requeued_files_are_remembered_through_outages(answer, ask, monkeypatch):
    monkeypatch.setattr(slurm, "INTERVAL", 0.02)
    answer(row("11", "TIMEOUT"), row("12"))
    gateway = ask()
    answer(then="echo 'Unable to contact slurm controller' >&2; exit 1")
    assert eventually(lambda: gateway.problem) == "Unable to contact slurm controller"
    assert [job.state for job in gateway.jobs()] == ["TIMEOUT", "RUNNING"]
    answer(row("12", "PENDING"))
    eventually(lambda: gateway.problem is None)
    assert [(job.state, job.outputs) for job in gateway.jobs()] == [
        ("TIMEOUT", ("/w/slurm-11.out",)),
        ("PENDING", ("/w/slurm-12.out",)),
    ]


def test_a_hung_or_strange_squeue_is_reported(answer, ask, monkeypatch):
    answer("JOBID PARTITION NAME")
    assert "other columns" in ask().problem
    monkeypatch.setattr(slurm, "TIMEOUT", 0.1)
    answer(then="exec sleep 600")
    assert ask().problem == "squeue gave no answer in 0.1 seconds"


def test_a_bad_id_or_no_slurm_is_one_clear_line(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UsageError, match="a job id looks like"):
        slurm.Slurm(["sft"], print)
    with pytest.raises(UsageError, match="squeue is not installed"):
        slurm.Slurm([], print)
