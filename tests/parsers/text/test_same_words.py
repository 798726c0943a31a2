import pytest

from tests.parsers.text.reading import bar, lines, read, series_of, steps_of


def epochs(*texts):
    return [text.replace("#", str(n)) for n in (1, 2, 3) for text in ("Epoch #", *texts)]


TRAINING, VALIDATION = bar(9, 9, label="Training: "), bar(2, 2, label="Validation: ")


def test_trainings_words_again_after_an_evaluations_bar_are_its_result():
    series = series_of(*epochs(TRAINING, "Loss: 1.#", VALIDATION, "Loss: 2.#"))
    assert series["Loss"] == [(9, 1.1), (18, 1.2), (27, 1.3)]
    assert series["val_Loss"] == [(9, 2.1), (18, 2.2), (27, 2.3)]


def test_an_epochs_only_summary_after_both_bars_is_trainings():
    assert series_of(*epochs(TRAINING, VALIDATION, "Loss: 1.#"))["Loss"] == [(9, 1.1), (18, 1.2), (27, 1.3)]


def test_a_second_evaluation_is_named_after_its_announcement():
    log = epochs("loss 1.#", "Evaluating the model:", "acc 0.#", "Evaluating the EMA model:", "acc 0.#5")
    series = series_of(*log)
    assert series["val_acc"] == [(1, 0.1), (2, 0.2), (3, 0.3)]
    assert series["val_acc (ema)"] == [(1, 0.15), (2, 0.25), (3, 0.35)]


def test_an_announcement_may_name_its_data():
    assert "val_Loss" in series_of(*epochs("Loss = 1.#", "Validating on speech_dev", "Loss = 2.#"))


def test_a_tests_bar_does_not_take_the_last_validations_point():
    log = epochs(bar(9, 9, ", loss=1.#", "Training: "), bar(2, 2, ", loss=2.#", "Validation: "))
    run = read(lines(*log, bar(4, 4, ", loss=3.5", "Testing: "))).run
    assert steps_of(run, "val_loss") == [9, 18, 27]


def test_an_evaluation_in_mid_epoch_does_not_take_trainings_next_line():
    series = series_of(*epochs("loss: 1.#1", "loss: 1.#2", VALIDATION, "loss: 1.#3"))
    assert {name: len(points) for name, points in series.items()} == {"loss": 9}


@pytest.mark.parametrize("heading", ["[Epoch: #]", "[Epoch: #, numImages: 90]"])
def test_an_evaluation_may_repeat_its_epochs_heading(heading):
    record = (heading, "Loss: 1.#", "Validation:", heading, "Loss: 2.#")
    series = series_of(*(text.replace("#", str(n)) for n in (1, 2, 3) for text in record))
    assert (series["Loss"], series["val_Loss"]) == (
        [(1, 1.1), (2, 1.2), (3, 1.3)],
        [(1, 2.1), (2, 2.2), (3, 2.3)],
    )


def test_a_remark_that_names_a_validation_loss_announces_nothing():
    assert list(series_of(*epochs("No improvement in val_loss", "loss: 1.#"))) == ["loss"]


def evaluated(*scores_at_each_step, name="acc"):
    return [
        text
        for step, scores in enumerate(scores_at_each_step, 1)
        for text in (f"step {step} loss 1.5", *(f"{name} {score}" for score in scores))
    ]


@pytest.mark.parametrize("steps", [2, 3, 4, 9])
@pytest.mark.parametrize("name", ["acc", "val_loss"])
def test_two_results_at_each_step_are_two_series(steps, name):
    series = series_of(*evaluated(*((f"0.7{n}", f"0.2{n}") for n in range(1, steps + 1)), name=name))
    assert series[name] == [(n, float(f"0.7{n}")) for n in range(1, steps + 1)]
    assert series[f"{name} (2)"] == [(n, float(f"0.2{n}")) for n in range(1, steps + 1)]


@pytest.mark.parametrize(
    "scores",
    [
        [(0.1, 0.2), (0.3, 0.4), (0.5, 0.6), (0.7, 0.8)],
        [(0.5, 0.2), (0.3,), (0.5, 0.4), (0.7, 0.2)],
        [(0.5,), (0.3, 0.2), (0.5, 0.4), (0.7, 0.2)],
        [(0.5, 0.2, 0.6, 0.3, 0.4)] * 4,
        [(0.5, 0.5), (0.4, 0.4), (0.6, 0.6), (0.7, 0.7)],
        [(0.5, 0.2), (0.3, 0.4), (0.6, 0.5), (0.7, 0.2)],
    ],
    ids=["one after another", "irregular", "alone at first", "batches", "ranks", "noise"],
)
def test_other_results_at_one_step_stay_one_series_in_their_order(scores):
    expected = [(step, score) for step, each in enumerate(scores, 1) for score in each]
    series = series_of(*evaluated(*scores))
    assert set(series) == {"loss", "acc"}
    assert series["acc"] == expected


@pytest.mark.parametrize("name", ["micro loss", "val batch loss", "train accuracy"])
def test_the_values_of_batches_stay_one_series(name):
    assert len(series_of(*evaluated(*[(2.5, 1.5)] * 5, name=name))[name]) == 10


def test_results_that_wait_for_their_habit_show_meanwhile():
    assert read(lines(*evaluated((0.7, 0.2), (0.8, 0.3))), ended=False).run.series("acc (2)") == [
        (1, 0.2),
        (2, 0.3),
    ]
