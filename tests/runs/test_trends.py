import pytest

LEARNING = [round(0.9 - 0.6 * 0.7**n, 4) for n in range(12)]
FALLING = [round(1 + 4 * 0.7**n, 4) for n in range(12)]
SCHEDULE = [round(0.05 + n / 15, 4) for n in range(12)]


@pytest.fixture
def report(runtop, old_log):
    def of(columns, *arguments):
        rows = (",".join(map(str, row)) for row in zip(range(99), *columns.values(), strict=False))
        old_log("log.csv", "\n".join([",".join(["epoch", *columns]), *rows, ""]))
        (run,) = runtop("check", "log.csv", "--json", *arguments).json["runs"]
        return {metric["name"]: metric["role"] for metric in run["metrics"]}, run["alerts"]

    return of


def test_an_unknown_held_out_value_that_rises_as_learning_does_is_a_score(report):
    percentages = [100 * value for value in LEARNING]
    roles, _ = report({"loss": FALLING, "val_csi": LEARNING, "test_pod": percentages})
    assert roles == {"loss": "loss", "val_csi": "accuracy", "test_pod": "accuracy"}


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("val_gate", SCHEDULE),
        ("val_time", LEARNING),
        ("val_wer", LEARNING),
        ("val_gate", [0.5, 0.6] * 6),
        ("val_gate", LEARNING[:4]),
        ("gate", LEARNING),
    ],
)
def test_other_values_get_no_role(report, name, values):
    assert report({"loss": FALLING, name: values})[0][name] is None


def test_where_nothing_is_named_a_loss_what_falls_is_one(report):
    roles, _ = report({"train_bpd": FALLING, "val_bpd": FALLING, "entropy": FALLING})
    assert roles == {"train_bpd": "loss", "val_bpd": "val_loss", "entropy": None}
    assert report({"bpd": FALLING, "loss": FALLING})[0]["bpd"] is None
    assert set(report({"a": LEARNING, "b": FALLING, "c": FALLING})[0].values()) == {None}


def test_a_guess_settles_and_raises_no_alert(report):
    roles, alerts = report({"bpd": [*FALLING, *[1.05] * 52, *[40.5] * 30]})
    assert (roles, alerts) == ({"bpd": "loss"}, [])


def test_the_configuration_can_refuse_a_guess(report, old_log):
    config = old_log("runtop.toml", '[metrics.bpd]\nrole = "none"\n')
    assert report({"bpd": FALLING}, "--config", config)[0] == {"bpd": None}


def test_a_named_score_comes_before_a_guessed_one(report):
    assert list(report({"loss": FALLING, "val_csi": LEARNING, "val_acc": LEARNING})[0])[1] == "val_acc"


def test_what_rises_beside_nothing_but_scores_is_one(report):
    assert report({"auc": LEARNING, "mbo": LEARNING})[0] == {"auc": "accuracy", "mbo": "accuracy"}


def test_one_spike_does_not_make_a_percentage(report):
    term = [2.1, 4.2, 5.1, 15.5, 5.6, 5.7, 5.8, 5.8, 5.9, 5.9, 6.0, 6.1]
    assert report({"loss": FALLING, "val_adv": term})[0]["val_adv"] is None


def test_the_whole_reward_comes_before_its_terms(report):
    assert next(iter(report({"reward_format": LEARNING, "reward_total": LEARNING})[0])) == "reward_total"


def test_what_rises_in_training_is_a_score_on_the_held_out_data_too(report):
    roles, _ = report({"loss": FALLING, "csi": LEARNING, "val_csi": [0.85, 0.86] * 6})
    assert roles == {"loss": "loss", "csi": "accuracy", "val_csi": "accuracy"}


@pytest.mark.parametrize(("others", "role"), [({}, "val_loss"), ({"test_loss": FALLING}, None)])
def test_a_bare_val_that_falls_beside_a_loss_is_the_validation_loss(report, others, role):
    assert report({"loss": FALLING, "val": FALLING} | others)[0]["val"] == role


@pytest.mark.parametrize("name", ["mean_fitness_gap", "ll_change"])
def test_some_things_fall_and_are_no_loss(report, name):
    assert report({name: FALLING})[0][name] is None
