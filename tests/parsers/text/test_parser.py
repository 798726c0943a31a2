import json
import re

import pytest

from runtop.model.config import Config, LinePattern
from runtop.parsers.limits import MAX_FACTS
from runtop.parsers.merging import merged
from runtop.parsers.text import limits
from runtop.parsers.text.parser import TextParser
from runtop.parsers.text.preview import preview
from tests.parsers.formats.outcome import Outcome
from tests.parsers.text.reading import lines, read, steps_of

LOG = "modèle: petit\nstep 1 loss 2.5 acc 0.5\nstep 2 loss 1.5 acc 0.75\n"


@pytest.mark.parametrize(
    "variant",
    [
        LOG.encode("utf-8-sig"),
        LOG.encode("latin-1"),
        LOG.replace("\n", "\r\n"),
        LOG.replace("\n", "\r"),
        LOG.replace("\n", "\n\n"),
        LOG.replace(" ", "\t"),
        LOG.replace(" ", "\u00a0"),
        LOG.replace("step 2", "\0\0\0step 2"),
        LOG.rstrip(),
    ],
)
def test_a_log_as_people_save_it(variant):
    run, clean = read(variant).run, read(LOG).run
    assert (run.all_series, run.facts) == (clean.all_series, {"modèle": "petit"})


@pytest.mark.parametrize(
    "log",
    [
        "step 1, loss 2.05, lr 2.5e-05, wd: 0.5\nstep 2, loss 1.125, lr 1e-05, wd: 1.250\n",
        "step=1 loss=2.125 acc=0.500\nstep=2 loss=2.025 acc=1.000\n",
        "2031-05-06 07:08:09,123 [1,200] loss 2.5 time 3.5ms\n",
        '{"step": 1, "loss": "2.5"}\n{"step": 2, "loss": "2.125"}\n',
        "epoch  loss  acc\n1  2.5  0.25\n2  1.125  0.5\n",
        " 50%|█ | 1/2 [00:01<00:01, 1.25it/s, loss=2.5]\n",
    ],
)
def test_decimal_commas_read_as_points_do(log):
    outcome = read(log.replace(".", ","))
    assert "loss" in outcome.run.points
    assert (outcome.run.all_series, outcome.problems) == (read(log).run.all_series, [])


def test_points_between_thousands_go_with_a_decimal_comma():
    assert read("step 1 loss 2,5 tok/s 1.204,5\n").run.series("tok/s") == [(1, 1204.5)]


def test_a_comma_that_could_be_either_is_reported():
    outcome = read("step 1 loss 2,125\n")
    assert outcome.run.points == {}
    assert outcome.problems == [
        "line 1: the comma in a value such as 2,125 could be a decimal one, so the line is not read"
    ]


def test_escapes_in_json_are_decoded():
    records = [{"memo": 'x "b"\tc \U0001f642'}, {"step": 1, "損失": 0.5, "train/f1": 0.25}]
    run = read(lines(*map(json.dumps, records)).replace("/", "\\/")).run
    assert run.all_series == {"損失": [(1, 0.5)], "train/f1": [(1, 0.25)]}
    assert run.facts == {"memo": 'x "b" c \U0001f642'}


def test_a_total_that_was_withdrawn_stays_so_when_batches_are_merged():
    parser = TextParser(Config())
    first, second = (parser.feed(b"batch %d/10 loss 1.5\n" % batch) for batch in (10, 1))
    assert [merged(batches)[0].total_steps for batches in (first, first + second)] == [10, 0]


def test_a_half_written_line_waits():
    assert read("step 1 loss 2.5\nstep 2 loss 1", ended=False).run.series("loss") == [(1, 2.5)]


def test_a_record_that_was_cut_short_gives_only_its_whole_values():
    run = read('{"step": 1, "loss": 2.5, "acc": 0.25}\n{"step": 2, "loss": 1.5, "acc": 0.').run
    assert run.all_series == {"loss": [(1, 2.5), (2, 1.5)], "acc": [(1, 0.25)]}


def test_too_long_a_line_costs_only_itself():
    long = b"x" * (3 * limits.MAX_LINE_BYTES)
    outcome = read(b"step 1 loss 2.5\n", long, long, b"\nstep 2 loss 1.5\n")
    assert outcome.run.column("loss", "offset") == [0, 17 + 2 * len(long)]
    assert outcome.problems == ["line 2: lines of more than 256 KiB are not read"]


def test_too_many_numbers_in_a_line_are_reported():
    outcome = read("loss " + "1.5 " * (limits.MAX_NUMBERS_IN_LINE + 1) + "\n")
    assert outcome.problems == ["line 1: a line with more than 4,096 numbers is not read"]


def test_facts_stop_at_their_limit():
    names = (re.sub(r"\d", lambda digit: "abcdefghij"[int(digit[0])], f"k{n}") for n in range(1500))
    assert len(read(lines(*(f"{name}: 3" for name in names))).run.facts) == MAX_FACTS


def test_a_step_too_large_to_count_is_passed_over():
    assert steps_of(read(f"step {'9' * 30} loss 1.5\nstep 1 loss 2.5\n").run, "loss") == [1]


def test_a_pattern_goes_before_the_guess():
    pattern = LinePattern(r"<(?P<step>\d+) of (?P<total_steps>\d+)> (?P<loss>\S+)(?: (?P<gain>\S+))?")
    run = read("<1 of 9> 2,5 7\n<2 of 9> nan\n", config=Config(patterns=(pattern,))).run
    assert (run.all_series, run.total_steps) == ({"loss": [(1, 2.5), (2, "nan")], "gain": [(1, 7)]}, 9)


def test_explain_shows_shapes_and_what_was_passed_over():
    parser = TextParser(Config(), explain=True)
    parser.feed(
        b"step 1 loss 2.5 dt 9.5ms wd 0.5\n~~ 7 ~~ 0.25\nstep 2 loss 1.5 dt 9.5ms wd 0.5\n~~ 8 ~~ 0.5\n"
    )
    assert parser.explain() == [
        "read as text",
        "pairs, 2 lines from line 1: step 1 loss 2.5 dt 9.5ms wd 0.5",
        "  step: its `step`",
        "  loss: loss",
        "  dt [ms]: step_time",
        "  wd: no role",
        "lines with numbers that gave no metric:",
        "  2 lines from line 2: ~~ 7 ~~ 0.25",
    ]


def ends_of(line):
    log = lines(*map(line, range(1, 1001))).encode()
    return Outcome().add(preview(log[:300], log[-70:], Config())), read(log).run


@pytest.mark.parametrize(
    "line",
    [lambda n: f"step {n}/2000 loss {n}.5", lambda n: f"epoch {n // 50} batch {n % 50}/50 loss {n}.5"],
)
def test_a_preview_has_the_newest_points_at_their_true_steps(line):
    ends, whole = ends_of(line)
    assert ends.run.series("loss")[-1] == (1000, 1000.5)
    assert set(ends.run.series("loss")) <= set(whole.series("loss")[-4:])


def test_there_is_no_preview_where_steps_would_have_to_be_counted():
    assert ends_of(lambda n: f"loss {n}.5")[0].runs == {}


def test_steps_worked_out_from_absurd_epochs_still_fit():
    huge = 9 * 10**15
    run = read(lines(f"epoch 1 batch 9/{huge} loss 1.5", f"epoch 900000000 batch 1/{huge} loss 2.5")).run
    assert steps_of(run, "loss")[-1] <= 2 * limits.MAX_STEP


def test_a_pattern_may_name_the_epoch_and_keeps_the_lines_time():
    config = Config(patterns=(LinePattern(r"<(?P<epoch>\d+)> (?P<loss>\S+)"),))
    run = read("2031-05-06 07:08:09Z <4> 2.5\n", config=config).run
    assert (run.series("loss"), run.column("loss", "time")) == ([(4, 2.5)], [1935817689])


@pytest.mark.parametrize(
    ("line", "seconds"),
    [
        ("eta: 1:02:03  iter: 19  loss: 1.5", 3723),
        ("step 19 | loss 1.5 | ETA 2 days, 0:00:05", 172805),
        ("step 19 | loss 1.5 | remaining: 1h 2m", 3720),
        ("step 19 | loss 1.5 | eta 12.5 min", 750),
        ("step 19 | loss 1.5 | eta 0.25", 0),
        ("step 19 | loss 1.5 | eta 1:05", 0),
        ("Epoch: [0] [19/90] eta: 0:01:12 loss: 1.5", 0),
        ("step 19 | loss 1.5 | eta 0:01:12\nstep 20 | loss 1.5", 0),
    ],
)
def test_a_printed_eta_counts_if_it_is_plain_and_the_whole_runs(line, seconds):
    assert TextParser(Config()).feed(f"{line}\n".encode())[-1].eta_seconds == seconds


@pytest.mark.parametrize(
    ("codec", "name"), [("gbk", "训练损失"), ("cp932", "損失"), ("cp949", "손실"), ("cp1251", "Потери")]
)
def test_a_windows_code_page_is_known_by_its_words(codec, name):
    log = lines(f"step 1 {name}: 2.5", f"step 2 {name}: 1.5").encode(codec)
    assert read(log).run.series(name) == [(1, 2.5), (2, 1.5)]


def test_a_table_may_have_a_row_for_each_metric_and_a_column_for_each_split():
    block = "Epoch {n}/9\nValidating\n         Training |  Validation\nloss   |   0.{n}  |   1.{n}\n"
    run = read("".join(block.format(n=n) for n in (1, 2))).run
    assert run.all_series == {"training loss": [(1, 0.1), (2, 0.2)], "validation loss": [(1, 1.1), (2, 1.2)]}


def test_a_perplexity_with_no_counter_is_a_series():
    run = read(lines(*(f"Progress: {n}%, Train Perplexity: {n}.5" for n in (1, 2, 3)))).run
    assert run.all_series == {"Train Perplexity": [(1, 1.5), (2, 2.5), (3, 3.5)]}


def test_a_configuration_printed_by_each_launch_gives_no_series():
    log = lines(*(f"cfg.HEAD.IOU_WEIGHTS: 0.{n}" for n in (1, 2)), "step 1 loss 0.5")
    assert list(read(log).run.all_series) == ["loss"]


def test_a_rows_closing_time_needs_no_heading():
    run = read(lines("epoch  loss  accuracy", "1  3.5  0.25  (26:05)", "2  2.5  0.5  (26:03)")).run
    assert run.series("loss") == [(1, 3.5), (2, 2.5)]


def test_a_header_may_take_two_lines():
    header = [
        "| Epoch | Iteration | Mini-batch | Validation |",
        "|       |           |    Loss    |    Loss    |",
    ]
    run = read(lines(*header, "|  1 |  50 |  1.5 |  2.5 |")).run
    assert run.all_series == {"Mini-batch Loss": [(50, 1.5)], "Validation Loss": [(50, 2.5)]}


def test_a_tables_last_column_may_be_the_time():
    run = read(lines("Step   MeanReward   MeanLoss   Time", "382   -8.5   0.25  2031-05-06T07:08:09")).run
    assert run.all_series == {"MeanReward": [(382, -8.5)], "MeanLoss": [(382, 0.25)]}


def test_a_record_may_carry_the_whole_configuration():
    config = {f"option_{name}": name for name in "abcdefghijklmnop"} | {"lr": 0.5}
    log = lines(*(json.dumps({"timesteps_total": n, "config": config, "reward": n + 0.5}) for n in (8, 16)))
    assert read(log).run.all_series == {"reward": [(8, 8.5), (16, 16.5)]}
