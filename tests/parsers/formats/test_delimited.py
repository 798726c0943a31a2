import json
import math
import random
from datetime import datetime
from unittest import mock

import pytest

from runtop.model.batch import NotALogError, UnreadableError
from runtop.model.config import Config
from runtop.parsers.delimited import parser
from runtop.parsers.delimited.layout import Layout
from runtop.parsers.detect import AutoParser
from runtop.parsers.limits import MAX_COLUMNS, MAX_ROW_BYTES
from runtop.parsers.table import columns
from runtop.parsers.text.lexing import stencil
from tests.parsers.formats.outcome import assert_any_split_agrees, read

CLEAN = "step,loss,lr\n1,2.5,0.125\n2,1.75,0.25\n3,1.5,0.5\n"
EXPECTED = {"loss": [(1, 2.5), (2, 1.75), (3, 1.5)], "lr": [(1, 0.125), (2, 0.25), (3, 0.5)]}
SAVED_AS = {
    "clean": CLEAN,
    "BOM": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR CR LF": CLEAN.replace("\n", "\r\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "padded": CLEAN.replace(",", "  ,   "),
    "quoted": '"' + CLEAN.replace(",", '","').replace("\n", '"\n"')[:-1],
    "title": "Monday's run\n,,\n\n" + CLEAN,
    "separator hint": "sep=,\n" + CLEAN,
    "commented header": "# seed 3\n#" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n,,\n\n"),
    "trailing commas": CLEAN.replace("\n", ",\n"),
    "no final newline": CLEAN.rstrip(),
    "repeated header": CLEAN.replace("\n2", "\nstep,loss,lr\n2"),
    "index column": ",step,loss,lr\n0,1,2.5,0.125\n1,2,1.75,0.25\n2,3,1.5,0.5\n",
    "tensors": CLEAN.replace("1.75", "tensor(1.75)"),
    "full-width digits": CLEAN.replace("2.5", "２．５"),
    "totals row": CLEAN + "Total,5.75,0.875\n",
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_as_people_save_it(form):
    outcome = assert_any_split_agrees("m.csv", SAVED_AS[form].encode())
    assert (outcome.run.all_series, outcome.problems) == (EXPECTED, [])


def test_a_table_is_known_by_content_too():
    assert read("progress.txt", SAVED_AS["tabs"]).run.all_series == EXPECTED


def test_latin_1_and_upper_case_names():
    assert read("m.csv", "STEP,PÉRDIDA\n4,0.5\n".encode("latin-1")).run.all_series == {"PÉRDIDA": [(4, 0.5)]}


def test_absent_cells_are_not_nan():
    run = read("m.csv", "epoch,step,loss,val_loss\n0,9,1,\n,9,,NA\n0,19,nan,\n0,19,,-inf\n").run
    assert run.all_series == {"loss": [(9, 1), (19, "nan")], "val_loss": [(19, -math.inf)]}
    assert run.column("loss", "line") == [2, 4]


def test_a_later_header_moves_the_columns():
    run = read("m.csv", "step,loss\n1,3\nacc,loss,step\n0.5,2,2\n").run
    assert run.all_series == {"loss": [(1, 3), (2, 2)], "acc": [(2, 0.5)]}


def test_a_half_written_row_is_held_back():
    assert read("m.csv", CLEAN + "4,1.2", ended=True).run.all_series == EXPECTED
    assert read("m.csv", CLEAN + "4,1.25,0.", ended=False).run.all_series == EXPECTED


def test_steps_rise_through_epochs_and_a_fresh_start_is_a_new_run():
    rows = "0,1,4\n0,2,3\n1,1,2\n1,2,1\n0,1,9\n"
    outcome = assert_any_split_agrees("m.csv", f"epoch,batch,loss\n{rows}".encode())
    assert [run.series("loss") for run in outcome.runs.values()] == [
        [(1, 4), (2, 3), (3, 2), (4, 1)],
        [(1, 9)],
    ]


def test_a_resume_stays_in_its_run():
    assert [step for step, _ in read("m.csv", CLEAN + "2,1,1\n").run.series("loss")] == [1, 2, 3, 2]


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("run-a-tag-loss.csv", "Wall time,Step,Value\n1900000000.5,40,2\n"),
        ("m.csv", "loss,misc/total_timesteps\n2,40\n"),
        ("m.csv", "_step,train/step,loss\n1,40,2\n"),
        ("m.csv", "step,pid,seed,loss\n40,4711,3,2\n"),
        ("m.csv", 'step,time,hist/reward,loss\n40,00:12,"[1.0, 2.0]",2\n'),
    ],
)
def test_the_step_and_the_metric_among_other_columns(name, table):
    outcome = read(name, table)
    assert (outcome.run.all_series, outcome.problems) == ({"loss": [(40, 2)]}, [])


def test_long_form():
    outcome = read(
        "m.csv", "run,step,split,metric,value\na,1,train,loss,3\na,1,val,loss,4\nb,1,train,loss,5\n"
    )
    assert outcome.runs["a"].all_series == {"loss": [(1, 3)], "val loss": [(1, 4)]}
    assert outcome.runs["b"].all_series == {"loss": [(1, 5)]}


@pytest.mark.parametrize(
    "date", ["2031-03-25T14:05:00", "25.03.2031 14:05", "3/25/2031 2:05 PM", "25 Mar 2031 14:05:00"]
)
def test_dates(date):
    run = read("m.csv", f"time,step,loss\n{date},1,2\n").run
    assert list(run.points) == ["loss"]
    assert run.column("loss", "time") == [datetime(2031, 3, 25, 14, 5).timestamp()]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("date,step,loss\n03/04/2031,1,2\n", "day or its month"),
        ('step,loss,tokens\n1,2,"1,234"\n', "decimal"),
        ("step,loss\n1,2\n2,1,5\n", "3 cells under 2 names"),
        ("step,loss\n1,2\n2,oops\n", "not a number"),
        ("step,loss,lr\n1,2,#DIV/0!\n", "not a number"),
        ("step,loss\n" + "x" * (MAX_ROW_BYTES + 1) + "\n1,2\n", "longer than"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_read_is_named_and_costs_nothing_else(rows, cause):
    outcome = read("m.csv", rows)
    assert outcome.run.all_series == {"loss": [(1, 2)]}
    assert [cause in problem for problem in outcome.problems] == [True]


@pytest.mark.parametrize("rows", [2, 1000])
def test_a_total_under_the_dates_is_no_row(rows):
    table = "date,step,loss\n" + "".join(f"2031-03-25,{step},2\n" for step in range(rows)) + "Total,9999,7\n"
    assert read("m.csv", table).run.series("loss") == [(step, 2) for step in range(rows)]


def test_a_name_may_hold_an_equals_sign_and_a_number():
    assert read("m.csv", "step,recall@k=5\n1,0.5\n").run.all_series == {"recall@k=5": [(1, 0.5)]}


def test_a_table_of_many_runs_keeps_each_whole():
    lengths = [3, 5000, 2, 1024, 1025]
    outcome = read("m.csv", "step,loss\n" + "".join(f"{step},2\n" for n in lengths for step in range(n)))
    assert [len(run.series("loss")) for run in outcome.runs.values()] == lengths


def test_regular_rows_are_not_read_one_by_one(monkeypatch):
    rows = "".join(f",2031-03-25 10:00,{step},val,nan,,,1e-3,\r\nsaved\n" for step in range(1000))
    layout_read, singly = Layout.read, []
    monkeypatch.setattr(Layout, "read", lambda *given: singly.append(given) or layout_read(*given))
    run = read("m.csv", "epoch,time,step,split,loss,a,b,lr,c\n" + rows).run
    assert {name: len(points) for name, points in run.points.items()} == {"val loss": 1000, "val lr": 1000}
    assert len(singly) < 10


@pytest.mark.parametrize("name", ["m.csv", "m.json"])
def test_rows_past_the_limit_on_names_join_no_other_series(name, monkeypatch):
    monkeypatch.setattr(columns, "MAX_LABELS", 1)
    records = [{"step": 1, "metric": metric, "value": 2} for metric in "ab"]
    outcome = read(name, json.dumps(records) if name == "m.json" else "step,metric,value\n1,a,2\n1,b,2\n")
    assert outcome.run.all_series == {"a": [(1, 2)]}
    assert ["left out" in problem for problem in outcome.problems] == [True]


def test_tables_that_are_refused():
    with pytest.raises(NotALogError):
        read("houses.csv", "id,rooms,price\n1,3,250\n")
    with pytest.raises(UnreadableError, match="no header"):
        read("m.csv", "1,2.5\n2,2.25\n")
    with pytest.raises(UnreadableError, match="columns; the limit"):
        read("m.csv", "step" + ",x" * MAX_COLUMNS + "\n1" + ",1" * MAX_COLUMNS + "\n")


def test_an_error_between_rows_is_dated_to_the_row_before():
    run = read("m.csv", CLEAN + "OSError: [Errno 28] No space left on device\n").run
    assert [(notice.kind, notice.place.step, notice.place.line) for notice in run.notices] == [
        ("disk_full", 3, 5)
    ]


def untidy_table(seed, *, numbers_only=False):
    chance = random.Random(seed)
    odd_cells = ["", "nan", "NaN", "inf", "-inf", "NA", " 1.5 ", "-", "1e-320", '"2.5"', "tensor(1.5)", "5%"]
    odd_cells += [
        "True",
        "+nan",
        "1_0",
        "NaN ",
        "N/A",
        "Infinity",
        "12345678901234567890123",
        "-0.0",
        "NAN",
        "1e999",
    ]
    odd_lines = [
        "",
        "saving checkpoint",
        "a,b,c,d,e,f",
        ",,,,,",
        "1,2",
        "caf\xe9, 1, 2, 3, 4, 5",
        "1,2,3,4,5,6,7",
    ]
    lines, epoch, step = [f"epoch,step,time,{'reward' if numbers_only else 'split'},loss,lr"], 0, 0
    for row in range(1200):
        step += 1
        if chance.random() < 0.01:
            epoch, step = chance.choice(
                [(epoch + 1, 1), (epoch + 1, step), (epoch, max(1, step - 9)), (0, 1)]
            )
        time = f"2031-03-25 10:{row // 60:02}:{row % 60:02}" if seed % 2 else 1.9e9 + row
        cells = [
            epoch,
            step,
            time,
            chance.choice(["train", "train", "val"]),
            chance.random(),
            chance.random() / 1e5,
        ]
        if row and chance.random() < 0.03:
            cells[chance.choice([0, 1, 4, 5])] = chance.choice(odd_cells[: 6 + seed * 3])
        if numbers_only:
            cells[2:4] = 1.9e9 + row, chance.choice(["", -row / 7, row])
        lines.append(",".join(map(str, cells)))
        if chance.random() < 0.05:
            lines.append(chance.choice(odd_lines))
    return chance.choice(["\n", "\r\n"]).join(lines).encode("latin-1")


@pytest.mark.parametrize("numbers_only", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_any_split_and_either_path_give_the_same(seed, numbers_only, monkeypatch):
    data = untidy_table(seed, numbers_only=numbers_only)
    monkeypatch.setattr(parser, "BULK_FROM_BYTES", math.inf)
    singly = read("m.csv", data)
    monkeypatch.setattr(parser, "BULK_FROM_BYTES", 500)
    assert assert_any_split_agrees("m.csv", data, [seed]) == singly


@pytest.mark.parametrize("seed", range(24))
def test_dense_rows_are_read_as_single_ones_are(seed, monkeypatch):
    chance, between = random.Random(seed), ",;\t"[seed % 3]
    lines = [between.join(("step", "loss", "count", "lr", "reward"))]
    for step in range(900, 1300):
        cells = [str(step), f"{chance.uniform(1, 3):.6g}", "250", f"{step / 1e7:.3e}", repr(chance.gauss())]
        if step > 910 and chance.random() < 0.1:
            cells[chance.randrange(5)] = chance.choice(["", "nan", "-7", "1e999", "1.", "1.5.2", " 4", "x"])
        lines += [between.join(cells), *["Killed", "", "saved, at last"][: chance.randrange(60) // 57 * 3]]
    data = chance.choice(["\n", "\r\n"]).join(lines).encode()
    monkeypatch.setattr(parser, "BULK_FROM_BYTES", math.inf)
    singly = read("m.csv", data)
    monkeypatch.setattr(parser, "BULK_FROM_BYTES", 500)
    monkeypatch.setattr(stencil, "FEWEST_LINES", 0)
    with mock.patch.object(stencil, "fit", wraps=stencil.fit) as fit:
        assert assert_any_split_agrees("m.csv", data, [seed]) == singly
    assert fit.called


@pytest.mark.parametrize(
    ("text", "steps"),
    [("2.5\n1.5\n", (1, 2)), ("10 2.5\n20 1.5\n", (10, 20)), ("10, 2.5\r\n20, 1.5\r\n", (10, 20))],
)
def test_bare_numbers_are_named_by_their_file(text, steps):
    assert read("val_loss.txt", text).run.all_series == {
        "val_loss": list(zip(steps, (2.5, 1.5), strict=True))
    }
    assert not any(run.points for run in read("weights.txt", text).runs.values())


@pytest.mark.parametrize("between", [",", "\t", "    "])
def test_several_bare_values_are_numbered_columns(between):
    text = "".join(between.join(row) + " \n" for row in (("10", "2.5", "0.5"), ("20", "1.5", "0.25")))
    assert read("loss.out", text).run.all_series == {
        "column 2": [(10, 2.5), (20, 1.5)],
        "column 3": [(10, 0.5), (20, 0.25)],
    }


def test_a_lone_column_of_losses_is_a_table_under_any_name():
    assert read("fit.log", "Loss\t\n 6.5e-01\t\n 2.5e-01\t\n").run.all_series == {
        "Loss": [(1, 0.65), (2, 0.25)]
    }


def test_the_steps_of_each_episode_are_a_metric():
    run = read("log.csv", "episode,return,steps\n1,2.5,13\n2,3.5,9\n").run
    assert run.all_series == {"return": [(1, 2.5), (2, 3.5)], "steps": [(1, 13), (2, 9)]}


def test_frames_count_the_steps():
    assert read("log.csv", "reward,frame\n2.5,640\n3.5,1280\n").run.all_series == {
        "reward": [(640, 2.5), (1280, 3.5)]
    }


def test_a_traceback_among_many_rows_is_read_to_its_end():
    rows = "".join(f"{step},2.5\nidle\n" for step in range(1, 2001))
    error = 'Traceback (most recent call last):\n  File "a.py", line 1\n    go()\npkg.Halted\n'
    (notice,) = read("m.csv", f"step,loss\n{rows}{error}").run.notices
    assert (notice.kind, notice.text, notice.place.step) == ("crash", "pkg.Halted", 2000)


@pytest.mark.parametrize(
    ("name", "table", "series"),
    [
        ("a.csv", "training_steps,loss\n50,2.5\n100,1.5\n", {"loss": [(50, 2.5), (100, 1.5)]}),
        ("log.csv", "50,2.5\n100,1.5\n", {"value": [(50, 2.5), (100, 1.5)]}),
        ("loss.csv", ",0\n0,2.5\n1,1.5\n", {"loss": [(0, 2.5), (1, 1.5)]}),
        ("a.txt", "step\t1\tloss\t2.5\nstep\t2\tloss\t1.5\n", {"loss": [(1, 2.5), (2, 1.5)]}),
    ],
)
def test_tables_with_an_unusual_header_or_none(name, table, series):
    assert read(name, table).run.all_series == series


def test_a_column_is_known_for_the_split_by_its_cells():
    series = read(
        "a.csv", "epoch,data,loss\n1,train,2.5\n1,val,3.5\n2,train,1.5\n2,val,3.25\n"
    ).run.all_series
    assert sorted(series.values()) == [[(1, 2.5), (2, 1.5)], [(1, 3.5), (2, 3.25)]]


def test_a_gym_monitors_initials_are_spelled_out():
    run = read("monitor.csv", '#{"t_start": 5.5}\nr,l,t\n9.5,20,0.5\n12.5,30,0.75\n').run
    assert [value for _, value in run.series("reward")] == [9.5, 12.5]


def test_a_header_before_every_row_starts_no_new_run():
    table = "".join(f"loss,acc\n{4.5 - n},0.5\n" for n in range(4)).encode()
    assert len(assert_any_split_agrees("a.csv", table).run.series("loss")) == 4


def test_the_steps_done_count_before_the_episodes():
    table = "episode,reward,steps_done\n1,2.5,40\n2,3.5,90\n"
    assert read("a.csv", table).run.series("reward") == [(40, 2.5), (90, 3.5)]


@pytest.mark.parametrize("counter", ["Iteration Number", "step_idx", "Time Step", "train_iter", "game", "i"])
def test_other_names_for_the_only_counter(counter):
    assert read("a.csv", f"{counter},loss\n50,2.5\n90,1.5\n").run.all_series == {
        "loss": [(50, 2.5), (90, 1.5)]
    }


def test_steps_may_begin_again_in_each_episode():
    run = read("a.csv", "episode,step,reward\n1,1,0.5\n1,2,1.5\n2,1,2.5\n2,2,3.5\n").run
    assert run.series("reward") == [(1, 0.5), (2, 1.5), (3, 2.5), (4, 3.5)]


def test_total_steps_beside_an_episode_are_a_metric():
    run = read("a.csv", "episode,total_steps,reward\n1,40,0.5\n2,90,1.5\n").run
    assert (run.total_steps, run.series("total_steps")) == (None, [(1, 40), (2, 90)])


@pytest.mark.parametrize(
    ("header", "roles"),
    [
        ("episode,score,epsilon", ["reward", None]),
        ("epoch,train_err,val_err,mae", ["loss", "val_loss", None]),
        ("epoch,loss,mae,score", [None, None, "accuracy"]),
        ("epoch,P,R,F", ["accuracy"] * 3),
        ("steps,episodes,mean,median,stdev", [None, "reward", None, None]),
    ],
)
def test_a_column_may_take_its_role_from_the_others(header, roles):
    row = ",".join(["1"] * len(header.split(",")))
    (batch,) = AutoParser("a.csv", Config()).feed(f"{header}\n{row}\n".encode())
    assert [points.role for points in batch.points] == roles


def test_numpys_count_is_the_step_and_the_first_value_is_what_the_file_is_named_for():
    rows = "".join(f"{step:.18e} {loss:.18e} 5.0e-01\n" for step, loss in ((0, 2.5), (1000, 1.5)))
    (batch,) = AutoParser("loss.dat", Config()).feed(f"# step, terms\n{rows}".encode())
    assert [(each.role, each.steps.tolist()) for each in batch.points] == [
        ("loss", [0, 1000]),
        (None, [0, 1000]),
    ]


def test_a_gym_monitor_is_passed_over_where_another_file_tells_of_the_run(tmp_path):
    table = "r,l,t\n9.5,20,0.5\n"
    assert read(str(tmp_path / "0.monitor.csv"), table).run.points
    with pytest.raises(NotALogError):
        read(str(tmp_path / "1.monitor.csv"), table)
    (tmp_path / "progress.csv").touch()
    with pytest.raises(NotALogError):
        read(str(tmp_path / "0.monitor.csv"), table)


def test_a_doubtful_counter_makes_no_log_of_a_data_set():
    with pytest.raises(NotALogError):
        read("matches.csv", "game_id,goals\n1,2\n2,0\n")


@pytest.mark.parametrize(
    "row",
    [
        "{} {} {}",
        "{},tensor({}, device='cuda:0', grad_fn=<MeanBackward0>),{}",
        "Step {},{},{}",
        "[{}/3],{},{}",
        "{},{},{},best",
    ],
)
def test_rows_as_scripts_write_them_by_hand(row):
    rows = "".join(row.format(*line.split(",")) + "\n" for line in CLEAN.splitlines()[1:])
    assert read("log.csv", "step,loss,lr\n" + rows).run.all_series == EXPECTED


def test_a_commented_header_names_the_rows_that_numpy_saved():
    text = "# step, loss, lr\n" + CLEAN.partition("\n")[2].replace(",", " ")
    assert read("loss.dat", text).run.all_series == EXPECTED


@pytest.mark.parametrize(
    ("name", "roles"), [("loss.csv", ["loss", "val_loss"]), ("acc.csv", ["accuracy"] * 2)]
)
def test_bare_splits_take_their_roles_from_the_files_name(name, roles):
    (batch,) = AutoParser(name, Config()).feed(b"epoch,train,val\n1,0.5,0.25\n2,0.5,0.75\n")
    assert [points.role for points in batch.points] == roles


def test_lines_with_lists_of_values_are_no_table():
    text = "".join(f"Epoch {n} losses [0.{n}, 1.5, 2.5]\n" for n in (1, 2))
    assert read("train.log", text).run.all_series == {"losses": [(1, 0.1), (2, 0.2)]}


@pytest.mark.parametrize(
    "text",
    [
        "model,small\nrate,0.5\n\n" + CLEAN,
        CLEAN.replace(",", " "),
        CLEAN.replace(",", " ", 2),
        CLEAN.replace("step", "Iteración"),
        CLEAN.replace("step", "轮次"),
    ],
)
def test_headers_as_scripts_write_them_by_hand(text):
    assert read("log.csv", text).run.all_series == EXPECTED


def test_total_steps_beside_an_episodes_length_are_those_so_far():
    text = "episode,steps,total_steps,reward\n1,20,20,0.5\n2,10,30,1.5\n"
    assert read("log.csv", text).run.series("reward") == [(20, 0.5), (30, 1.5)]


@pytest.mark.parametrize("name", ["Time Steps", "TimestepsSoFar", "timestepsofar"])
def test_the_environments_steps_under_other_names(name):
    assert read("progress.csv", f"Epoch,reward,{name}\n1,0.5,500\n").run.series("reward") == [(500, 0.5)]


def test_columns_may_be_named_by_numbers_after_those_of_a_log():
    run = read("log.csv", "step,loss,lr,1,5,10\n1,2.5,0.5,0.1,0.2,0.3\n").run
    assert (run.series("loss"), run.series("5")) == ([(1, 2.5)], [(1, 0.2)])


def test_epochs_count_on_through_tasks_until_the_first_task_comes_again():
    rows = (f"{task},{epoch},1.5\n" for task in (0, 1, 2, 0, 1) for epoch in (0, 1))
    runs = assert_any_split_agrees("log.csv", f"task,epoch,loss\n{''.join(rows)}".encode()).runs
    assert [[step for step, _ in run.series("loss")] for run in runs.values()] == [[*range(6)], [*range(4)]]


def test_beside_a_value_the_column_that_names_a_loss_names_the_metric():
    run = read("log.csv", "Epoch,Term,Value\n0,kl_loss,0.5\n0,loss,2.5\n1,kl_loss,0.25\n1,loss,1.5\n").run
    assert run.all_series == {"kl_loss": [(0, 0.5), (1, 0.25)], "loss": [(0, 2.5), (1, 1.5)]}


def test_a_launch_of_one_row_ends_at_the_next_header():
    table = "epoch,loss\n0,9.5\n" * 2 + "epoch,loss\n0,2.5\n1,1.5\n"
    runs = assert_any_split_agrees("m.csv", table.encode()).runs.values()
    assert [run.series("loss") for run in runs] == [[(0, 9.5)], [(0, 9.5)], [(0, 2.5), (1, 1.5)]]


def test_a_header_above_each_splits_row_begins_no_run():
    rows = (f"epoch,split,loss\n{n},{split},1.5\n" for n in (0, 1) for split in ("train", "val"))
    assert len(assert_any_split_agrees("m.csv", "".join(rows).encode()).runs) == 1


@pytest.mark.parametrize(
    ("epochs", "lengths"),
    [("1231123", [3, 1, 3]), ("12311123", [3, 1, 1, 3]), ("1122331122", [6, 4]), ("123111112", [3, 1, 1, 4])],
)
def test_a_first_count_that_comes_twice_is_two_launches_where_each_has_had_one_row(epochs, lengths):
    table = "epoch,loss\n" + "".join(f"{epoch},1.5\n" for epoch in epochs)
    runs = assert_any_split_agrees("m.csv", table.encode()).runs.values()
    assert [len(run.series("loss")) for run in runs] == lengths


def test_a_doubled_tab_shifts_no_column():
    table = "epoch\tloss\tacc\tval_loss\n0\t2.5\t\t_\t3.5\n1\t1.5\t\t_\t2.5\n2\t0.5\t\t1.5\n"
    assert assert_any_split_agrees("loss.tsv", table.encode()).run.all_series == {
        "loss": [(0, 2.5), (1, 1.5), (2, 0.5)],
        "val_loss": [(0, 3.5), (1, 2.5), (2, 1.5)],
    }


@pytest.mark.parametrize(
    ("last", "validations"),
    [
        ("0,,3.25", [[(2, 3.5), (3, 3.25)]]),
        ("0,,3.25\n0,,3.2", [[(2, 3.5), (3, 3.25), (3, 3.2)]]),
        ("0,,3.25\n,,3.2", [[(2, 3.5), (3, 3.25), (3, 3.2)]]),
        ("0,,9.5", [[(2, 3.5)], [(0, 9.5)]]),
        ("0,2.5,3.25", [[(2, 3.5)], [(0, 3.25)]]),
    ],
)
def test_an_evaluation_at_step_0_that_is_like_the_last_closes_its_run(last, validations):
    table = f"step,loss,val_loss\n1,2.5,\n2,1.5,\n2,,3.5\n3,0.5,\n{last}\n"
    runs = assert_any_split_agrees("m.csv", table.encode()).runs.values()
    assert [run.series("val_loss") for run in runs] == validations


def test_a_relaunch_may_have_an_evaluations_row_where_the_launch_before_had_none():
    table = "step,loss,val_loss\n0,2.5,\n1,1.5,\n2,0.5,\n0,2.5,\n0,,3.5\n1,1.5,\n"
    assert len(assert_any_split_agrees("m.csv", table.encode()).runs) == 2


def test_a_row_with_an_empty_cell_and_one_too_many_is_not_shifted():
    table = "epoch\tloss\tval_loss\n0\t2.5\t3.5\n1\t\t2.5\t0.01\n2\t0.5\t1.5\n"
    assert assert_any_split_agrees("loss.tsv", table.encode()).run.series("loss") == [(0, 2.5), (2, 0.5)]
