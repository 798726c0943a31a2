import pytest

from runtop.model.config import Config
from runtop.model.roles import choose_main_loss, role_of, series_key
from runtop.parsers.merging import merged
from runtop.parsers.text.parser import TextParser

NAMES = {
    "loss": ["loss", "lm loss", "train/CrossEntropyLoss", "Cost", "l_pix", "train CE", "L1", "训练损失"],
    "val_loss": ["eval_loss", "Loss/valid", "testloss"],
    "lr": ["lr", "learning_rate", "L.r."],
    "grad_norm": ["gnorm", "grad norm", "norm"],
    "throughput": ["wps", "tok_s", "it/s", "Tokens per second", "samples_per_sec"],
    "step_time": ["dt", "ms/batch", "elapsed time per iteration", "timing_s/step"],
    "accuracy": ["Acc@1", "mAP50", "val_bleu", "loss/top-5"],
    "reward": ["ep_rew_mean", "episodic_return"],
    None: [
        "loss_scale",
        "data_time",
        "train_time",
        "lr_decay",
        "lr_multiplier",
        "reward_std",
        "eval_samples_per_second",
    ],
}


@pytest.mark.parametrize(("name", "role"), [(name, role) for role, names in NAMES.items() for name in names])
def test_role(name, role):
    assert role_of(name) == role


def test_a_unit_can_give_or_take_a_role():
    assert [role_of("it/s", "it/s"), role_of("speed", "s/iter"), role_of("tokens per second", "%")] == [
        "throughput",
        "step_time",
        None,
    ]


def test_the_main_loss_is_the_total_and_the_more_frequent():
    assert choose_main_loss({"loss_cls": 90, "loss": 90, "total_loss": 90}) == "total_loss"
    assert choose_main_loss({"loss": 3, "batch loss": 90}) == "batch loss"
    assert choose_main_loss({"mse": 90, "train_loss": 90}) == "train_loss"


def test_spellings_of_one_series_share_a_key():
    assert (
        series_key("Loss/train") == series_key("loss") == series_key("train/loss") != series_key("val_loss")
    )
    assert series_key("val_loss") == series_key("eval/loss")


@pytest.mark.parametrize(("others", "roles"), [("", ["loss", "val_loss"]), ("loss 2.5", [None, None])])
def test_perplexity_stands_in_where_there_is_no_loss(others, roles):
    parser = TextParser(Config())
    log = "".join(f"step {n} ppl 9.5 {others}\nstep {n} valid perplexity 9.75\n" for n in (1, 2))
    given = {points.metric: points.role for points in merged(parser.feed(log.encode()))[0].points}
    assert [given["ppl"], given["valid perplexity"]] == roles


def test_bare_splits_beside_a_perplexity_are_losses():
    (batch,) = TextParser(Config()).feed(
        b"".join(b"epoch %d train=2.5 val=2.75 ppl=9.5\n" % n for n in (1, 2))
    )
    assert [points.role for points in batch.points] == ["loss", "val_loss", None]
