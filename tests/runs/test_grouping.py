import pytest

from tests.support import loss_at, steps, trainer_state


@pytest.fixture
def runs_in(runtop, old_log):
    def check(files):
        for name, text in files.items():
            old_log(f"logs/{name}", text)
        return runtop("check", "logs", "--json").json["runs"]

    return check


@pytest.mark.parametrize(
    "files",
    [
        {"job.out": steps(1, 20), "job.err": "a warning\n"},
        {"slurm-7.out": steps(1, 20), "slurm-7.err": "a warning\n"},
        {"stdout.log": steps(1, 20), "stderr.log": "a warning\n"},
        {"out/7.out": steps(1, 20), "err/7.err": "a warning\n"},
        {"job.log": steps(1, 20), "job.out": steps(1, 20)},
        {f"rank{rank}.log": steps(1, 20, offset=rank - 4) for rank in (4, 5, 6, 7)},
        {
            f"sft/{folder}trainer_state.json": trainer_state(20)
            for folder in ("", "best/", "last-checkpoint/")
        },
        {"train.log": steps(1, 20), "error.log": "a warning\n"},
        {"train.log.1": steps(1, 10), "train.log": steps(11, 20)},
        {"rank0.log": steps(1, 20), "rank1.log": steps(1, 20, offset=1)},
        {f"x/attempt_0/{rank}/stdout.log": steps(1, 20, offset=rank) for rank in (0, 1)},
        {f"sft/checkpoint-{last}/trainer_state.json": trainer_state(last) for last in (10, 20)},
        {
            f"20260101_120000/vis_data/{name}.json": "".join(
                f'{{"step": {step}, "loss": {loss_at(step)}}}\n' for step in range(1, 21)
            )
            for name in ("scalars", "20260101_120000")
        },
    ],
)
def test_the_files_of_one_job_are_one_run(runs_in, files):
    (run,) = runs_in(files)
    assert sorted(run["files"]) == sorted(f"logs/{name}" for name in files)
    assert (run["metrics"][0]["count"], run["metrics"][0]["last"]) == (20, loss_at(20))


def test_the_console_extends_the_exact_source_and_no_point_stands_twice(runs_in, runtop):
    (run,) = runs_in(
        {"sft/checkpoint-20/trainer_state.json": trainer_state(20), "sft/train.log": steps(1, 27)}
    )
    losses = [row["step"] for row in runtop("export", "--format=jsonl").rows if row["role"] == "loss"]
    assert (run["step"], run["total_steps"], losses) == (27, 100, list(range(1, 28)))


@pytest.mark.parametrize(
    "files",
    [
        {"seed1.log": steps(1, 20), "seed1-again.log": steps(1, 20)},
        {"rank1.log": steps(1, 20), "rank2.log": steps(1, 20, offset=1)},
        {"num_worker0.log": steps(1, 20), "num_worker1.log": steps(1, 20, offset=1)},
        {"version_1/a.log": steps(1, 20), "version_1/b.log": steps(1, 20, offset=1)},
        {"train.log": steps(1, 20), "train.out": steps(1, 20, offset=1)},
        {"rank8.log": steps(1, 20), "rank16.log": steps(1, 20, offset=1)},
        {"sft/trainer_state.json": trainer_state(20), "sft/train.log": steps(1, 20, offset=1)},
        {
            "sft/metrics.csv": "step,loss,val_loss\n0,,4.125\n"
            + "".join(f"{s},{loss_at(s)},\n" for s in range(1, 21)),
            "sft/train.log": "step=0 val_loss=4.125\n" + steps(1, 20, offset=1),
        },
    ],
)
def test_two_jobs_in_one_folder_stay_two(runs_in, files):
    assert len(runs_in(files)) == 2


def test_names_are_short_distinct_and_meaningful(runs_in):
    files = ["llama/logs/train.log", "vit/seed1/train.log", "bert/seed1/train.log", "sweep/lr-3e-4.log"]
    names = {run["name"] for run in runs_in(dict.fromkeys(files, steps(1, 5)))}
    assert names == {"llama", "vit/seed1", "bert/seed1", "lr-3e-4"}


@pytest.mark.parametrize(
    ("training", "held_out", "split"),
    [
        ("train.csv", "eval.csv", "eval"),
        ("log_train.csv", "log_val.csv", "val"),
        ("training_log.csv", "test_log.csv", "test"),
    ],
)
def test_a_validation_table_belongs_to_the_training_table_beside_it(runs_in, training, held_out, split):
    table = "step,loss\n" + "".join(f"{step},{loss_at(step)}\n" for step in range(20))
    (run,) = runs_in({f"vit/{training}": table, f"vit/{held_out}": table})
    assert run["id"] == f"vit/{training}"
    assert [(each["name"], each["role"]) for each in run["metrics"]] == [
        ("loss", "loss"),
        (f"{split}/loss", "val_loss"),
    ]


def test_notes_are_no_run(runs_in):
    assert runs_in({"notes.txt": "try a smaller batch\n", "todo.md": "# Later\n"}) == []


@pytest.mark.parametrize(
    ("versions", "names"), [(1, ["vit/version_0"]), (2, ["vit", "vit/version_0", "vit/version_1"])]
)
def test_a_quiet_console_belongs_to_the_only_numbered_launch_beside_it(runs_in, versions, names):
    table = "step,train_loss\n" + "".join(f"{step},{loss_at(step)}\n" for step in range(20))
    files = {f"vit/lightning_logs/version_{number}/metrics.csv": table for number in range(versions)}
    runs = runs_in(files | {"vit/train.log": "Starting\n"})
    assert sorted(run["name"] for run in runs) == names


def test_a_table_of_nothing_but_clock_readings_is_no_run(runs_in):
    assert runs_in({"time_left.tsv": "iter\tPassed\tRemaining\n0\t5\t90\n1\t9\t85\n2\t14\t81\n"}) == []


def roles_of(run):
    return {each["name"]: each["role"] for each in run["metrics"]}


@pytest.mark.parametrize(
    ("folder", "beside", "row"),
    [
        ("ddpg/scalars", "ddpg/texts/a ddpg/videos/b", "{},{}\n"),
        ("d3rlpy_logs/DQN", "d3rlpy_logs/DQN/params.json", "1,{},{}\n"),
    ],
)
def test_a_frameworks_folder_of_one_file_for_each_metric_is_one_run(runs_in, folder, beside, row):
    rows = "".join(row.format(step, loss_at(step)) for step in range(1, 5))
    (run,) = runs_in(
        {f"{folder}/loss.csv": rows, f"{folder}/td_gap.csv": rows} | dict.fromkeys(beside.split(), "{}")
    )
    assert roles_of(run) == {"loss": "loss", "td_gap": None}


def test_tables_in_anybodys_folder_of_scalars_stay_apart(runs_in):
    table = "step,loss\n1,2.5\n2,1.5\n"
    files = {"scalars/small.csv": table, "scalars/large.csv": table, "scalars/prices.csv": "1,2.5\n2,1.5\n"}
    assert len(runs_in(files)) == 2


@pytest.mark.parametrize(("name", "count"), [("train_log.txt", 1), ("rerun.txt", 2), ("slurm-7.out", 2)])
def test_the_same_lines_with_and_without_their_times_are_one_run(runs_in, name, count):
    plain = steps(1, 20)
    stamped = "".join(f"2031-05-06 07:08:09,123 - INFO - {line}\n" for line in plain.splitlines())
    assert len(runs_in({"log.txt": stamped, name: plain})) == count


@pytest.mark.parametrize(("name", "role"), [("validations.txt", "val_loss"), ("test.log", "loss")])
def test_the_loss_in_a_log_of_validations_is_held_out(runs_in, name, role):
    (run,) = runs_in({name: "Steps: 20\tloss: 2.5\nSteps: 40\tloss: 1.5\n"})
    assert roles_of(run) == {"loss": role}
