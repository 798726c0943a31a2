import math
import random

import pytest

from runtop.parsers.wandb import items, records
from tests.parsers.formats.outcome import assert_any_split_agrees, read
from tests.parsers.formats.writers import START, console, field, flipped, history, item, wandb_file

NAME = "run-abc.wandb"


def run_of(*messages):
    return read(NAME, wandb_file(messages)).run


def test_history_name_config_and_console():
    run = run_of(
        field(
            17,
            field(8, "brisk-owl"),
            field(4, item("lr", 0.5), item("_wandb", {}), item("net", {"depth": 3})),
        ),
        field(5, item("seed", 7)),
        history(0, loss=2.5, note="warm", done=False, **{"val.acc": 1}),
        field(3, item("loss", 2.5)),
        console("step one\n"),
        history(5, loss=math.nan, grad="Infinity"),
    )
    assert run.all_series == {"loss": [(0, 2.5), (5, "nan")], "val.acc": [(0, 1)], "grad": [(5, math.inf)]}
    assert run.column("loss", "time") == [START, START + 5]
    assert (run.name, run.console) == ("brisk-owl", b"step one\n")
    assert run.facts == {"lr": 0.5, "net.depth": 3, "seed": 7}


def test_a_logged_global_step_outranks_the_count_of_calls():
    rows = [history(0, loss=3, **{"train/global_step": 50}), history(1, acc=0.5)]
    run = run_of(*rows, history(2, loss=2, **{"train/global_step": 100}))
    assert run.all_series == {"loss": [(50, 3), (100, 2)], "acc": [(50, 0.5)]}


def test_the_sizes_of_images_are_not_metrics():
    flat = {"photo.width": 64, "photo._type": "image-file"}
    run = run_of(history(1, table={"_type": "table-file", "nrows": 3}, parts={"kl": 0.5}, **flat))
    assert run.all_series == {"parts.kl": [(1, 0.5)]}


def test_typed_values():
    items = field(1, field(1, "n"), field(5, 5)), field(1, field(1, "x"), field(6, 0.25))
    assert run_of(field(2, *items, field(2, field(1, 9)))).all_series == {"n": [(9, -3)], "x": [(9, 0.25)]}


@pytest.mark.parametrize(("code", "kind"), [(0, "finished"), (1, "crash"), (255, "killed")])
def test_exit_codes(code, kind):
    run = run_of(history(8, loss=1), field(18, field(1, code)))
    assert [(notice.kind, notice.place.step) for notice in run.notices] == [(kind, 8)]
    assert run.facts["exit_code"] == code


def test_trouble_in_the_console_is_dated_to_its_step():
    halves = console("torch.OutOfMemoryError: CUDA out "), console("of memory. Tried to allocate 3.00 GiB\n")
    run = run_of(history(3, loss=1), *halves, history(4, loss=1))
    assert [(notice.kind, notice.place.step) for notice in run.notices] == [("oom", 3)]


def test_damage_to_any_byte_of_a_record_costs_that_record_alone():
    rows = [history(step, loss=step / 2) for step in range(400)]
    start, end, data = len(wandb_file(rows[:20])), len(wandb_file(rows[:21])), wandb_file(rows)
    for offset in [*range(start, start + 12), end - 1]:
        outcome = read(NAME, flipped(data, offset))
        assert outcome.problems == [f"bad checksum at offset {start}; that record is left out"]
        assert outcome.run.series("loss") == [(step, step / 2) for step in range(400) if step != 20]


def test_a_record_cut_short_waits_without_complaint():
    outcome = read(NAME, wandb_file([history(1, loss=1), history(2, loss=2)])[:-3])
    assert (outcome.run.series("loss"), outcome.problems) == ([(1, 1)], [])


def test_a_malformed_or_oversized_record_is_left_out(monkeypatch):
    monkeypatch.setattr(records, "MAX_RECORD_BYTES", 1 << 16)
    malformed = field(2, item("loss", 5), b"\x0a\x7f")
    outcome = read(NAME, wandb_file([malformed, console("x" * 200_000), history(1, loss=1)]))
    assert (outcome.run.series("loss"), outcome.run.console, len(outcome.problems)) == ([(1, 1)], b"", 2)


@pytest.mark.parametrize("seed", range(6))
def test_any_split_gives_the_values_logged(seed):
    chance = random.Random(seed)
    names = ["loss", "a.b", "Ł\x82\x01", *("n" * length for length in (100, 118, 125, 300))]
    logged, messages = {name: [] for name in names}, []
    for step in range(300):
        row = {name: chance.choice([chance.random(), step, 1e-30]) for name in chance.sample(names, 4)}
        for name, value in row.items():
            logged[name].append((step, value))
        messages += [history(step, **row), console("." * chance.choice([1] * 99 + [70_000]) + "\n")]
    data = wandb_file(messages)
    assert assert_any_split_agrees("renamed", data, [seed]).run.all_series == logged
    assert_any_split_agrees(NAME, flipped(data, chance.randrange(len(data))), [seed])


def untidy_history(seed):
    chance = random.Random(seed)
    odd_values = [math.nan, "NaN", "warm", "a\nb", True, None, {"a": 1}, [1], 10**40, 1e-320, ""]
    odd_names = ["x" * 100, "y" * 200, "\u2082\x01", "img._type", "global_step", "los", "loss2"]
    for step in range(700):
        values = {"loss": chance.gauss(0, 1), "lr": chance.random() / 1e5, "val/top-1 accuracy": step}
        if chance.random() < 0.05:
            values[chance.choice(list(values))] = chance.choice(odd_values)
        if chance.random() < 0.05:
            values[chance.choice(odd_names[: 2 + seed])] = step
        row = history(step << chance.choice([0, 0, 0, 20, 44, 53]), **dict(list(values.items())[step % 2 :]))
        if chance.random() < 0.05:
            row = field(2, item("loss", 1.5), *chance.choice([(), (field(2),), (field(2, field(1, step)),)]))
        if chance.random() < 0.05:
            row = flipped(row, chance.randrange(3, len(row)))
        yield row
        if chance.random() < 0.01:
            yield console(chance.choice(["hello\n", "CUDA out of memory\n"]))


@pytest.mark.parametrize("seed", range(8))
def test_rows_read_together_are_as_rows_read_singly(seed, monkeypatch):
    data = wandb_file(untidy_history(seed))
    monkeypatch.setattr(items, "BULK_FROM_ROWS", 10**9)
    singly = read(NAME, data)
    monkeypatch.setattr(items, "BULK_FROM_ROWS", 4)
    assert read(NAME, data) == singly
