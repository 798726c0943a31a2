import json
import math
import random

import pytest

from runtop.model.batch import NotALogError, UnreadableError
from runtop.parsers.limits import MAX_EVENT_BYTES
from runtop.parsers.tensorboard import parser
from tests.parsers.formats.outcome import assert_any_split_agrees, read
from tests.parsers.formats.writers import (
    EVENTS_HEADER,
    START,
    event,
    field,
    flipped,
    framed,
    image,
    plugin,
    purge,
    simple,
    tensor,
)

NAME = "events.out.tfevents.1800000000.host"


def losses(steps):
    return b"".join(event(step, simple("loss", step / 4)) for step in steps)


def test_simple_and_tensor_scalars():
    first = event(0, simple("a", 1.5), tensor("b", 2.5))
    second = event(300, tensor("c", 0.1, double=True), tensor("b", -math.inf, as_content=True))
    run = read(NAME, EVENTS_HEADER + first + second + event(301, simple("a", math.nan))).run
    assert run.all_series == {
        "a": [(0, 1.5), (301, "nan")],
        "b": [(0, 2.5), (300, -math.inf)],
        "c": [(300, 0.1)],
    }
    assert run.column("b", "time") == [START, START + 300]


def test_images_and_larger_tensors_are_not_metrics():
    filled = field(1, "m") + field(8, field(1, 1), field(2, field(2, field(1, 3))), field(5, bytes(4)))
    video = event(1, image("video", bytes(MAX_EVENT_BYTES)))
    data = EVENTS_HEADER + event(1, filled, image("sample", losses([7]))) + video + losses([2])
    outcome = assert_any_split_agrees(NAME, data, [0])
    assert (outcome.run.all_series, outcome.problems) == ({"loss": [(2, 0.5)]}, [])


def test_hyperparameters_and_their_metrics_are_facts():
    settings = {
        "lr": field(2, 0.25),
        "layers": field(2, 4.0),
        "optimizer": field(3, "sgd"),
        "amp": field(4, 1),
    }
    start = field(3, *(field(1, field(1, name), field(2, value)) for name, value in settings.items()))
    metrics = field(2, *(field(5, field(1, field(2, tag))) for tag in ("best", "hp_metric")))
    data = b"".join(
        event(0, field(1, "_hparams_") + plugin("hparams", content)) for content in (metrics, start)
    )
    run = read(NAME, data + event(0, simple("best", 0.5), simple("hp_metric", -1)) + losses([1])).run
    assert run.facts == {"lr": 0.25, "layers": 4, "optimizer": "sgd", "amp": True, "best": 0.5}
    assert list(run.points) == ["loss"]


def test_a_trainers_arguments_give_the_total_and_its_summary_the_end():
    text = json.dumps({"max_steps": 20, "logging_steps": 10})
    arguments = field(1, "args/text_summary") + field(8, field(1, 7), field(8, text)) + plugin("text")
    summary = [simple(f"train/train_{name}", 2) for name in ("runtime", "steps_per_second", "loss")]
    run = read(
        NAME, event(0, arguments) + losses([10, 20]) + b"".join(event(20, value) for value in summary)
    ).run
    assert (run.total_steps, list(run.points), run.facts["train_loss"]) == (20, ["loss"], 2)
    assert [notice.kind for notice in run.notices] == ["finished"]


def test_a_purge_removes_only_what_came_before_it():
    run = read(NAME, losses([1, 2, 3, 4]) + purge(3) + event(3, simple("loss", 9))).run
    assert run.series("loss") == [(1, 0.25), (2, 0.5), (3, 9)]


def test_points_without_a_step_are_numbered_unless_steps_follow():
    stepless = b"".join(event(0, simple("loss", value)) for value in (3, 2, 1))
    assert assert_any_split_agrees(NAME, stepless).run.series("loss") == [(0, 3), (1, 2), (2, 1)]
    by_epoch = assert_any_split_agrees(NAME, stepless + losses([1]), range(20))
    assert by_epoch.run.series("loss") == [(0, 3), (0, 2), (0, 1), (1, 0.25)]


def test_a_record_cut_short_waits_without_complaint():
    data = losses([1, 2])
    for length in range(len(data) // 2, len(data)):
        outcome = read(NAME, data[:length])
        assert (outcome.run.series("loss"), outcome.problems) == ([(1, 0.25)], [])


def test_damage_to_any_byte_of_a_record_costs_that_record_alone():
    before, victim, after = losses(range(200, 700)), losses([700]), losses(range(701, 900))
    for index in range(len(victim)):
        outcome = read(NAME, before + flipped(victim, index) + after)
        assert outcome.problems == [f"bad checksum at offset {len(before)}; that record is left out"]
        assert outcome.run.series("loss") == [(step, step / 4) for step in range(200, 900) if step != 700]


@pytest.mark.parametrize("gap", [losses([2])[:20], bytes(5000)], ids=["torn record", "hole"])
def test_reading_goes_on_after_a_gap(gap):
    outcome = assert_any_split_agrees(NAME, losses([1]) + gap + losses([3, 4]))
    assert [step for step, _ in outcome.run.series("loss")] == [1, 3, 4]
    assert len(outcome.problems) == 1


def test_events_are_known_by_content_and_data_sets_are_not():
    assert assert_any_split_agrees("renamed", EVENTS_HEADER + losses([4])).run.series("loss") == [(4, 1)]
    with pytest.raises(NotALogError):
        read("shard-00001", framed(field(1, bytes(range(30)))) * 200)
    with pytest.raises(UnreadableError, match="holds none"):
        read(NAME, b"x" * (2 << 20))


def mixed_events(seed):
    chance = random.Random(seed)
    first = chance.choice([0, 16_200, 1 << 40, -200])
    records = [EVENTS_HEADER]
    for step in range(first, first + 400):
        records += [event(step, simple(tag, chance.random())) for tag in ("loss", "top1", "top5", "lr")]
        records.append(event(step, tensor("a", chance.random(), double=True), simple("b", math.nan)))
        if chance.random() < 0.1:
            records.append(event(step, tensor(f"rare{chance.randrange(5)}", chance.random())))
        if chance.random() < 0.02:
            records.append(event(step, image("holds records", b"".join(records[-3:])[:2000])))
        if chance.random() < 0.005:
            records.append(purge(step - 5))
    data = b"".join(records)
    return flipped(data, chance.randrange(len(data))) if seed % 2 else data


@pytest.mark.parametrize("seed", range(6))
def test_any_split_and_either_path_give_the_same(seed, monkeypatch):
    data = mixed_events(seed)
    whole = assert_any_split_agrees(NAME, data, [seed])
    monkeypatch.setattr(parser, "BULK_FROM_BYTES", math.inf)
    assert read(NAME, data) == whole


def test_familiar_records_are_not_read_one_by_one(monkeypatch):
    singles, read_event = [], parser.read_event
    monkeypatch.setattr(parser, "read_event", lambda record: singles.append(record) or read_event(record))
    assert len(read(NAME, losses(range(200, 5200))).run.series("loss")) == 5000
    assert len(singles) < 500
