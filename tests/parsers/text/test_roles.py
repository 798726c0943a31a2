import pytest

from runtop.model.roles import choose_main_loss, role_of, series_key

NAMES = {
    "loss": ["loss", "lm loss", "train/CrossEntropyLoss", "Cost", "l_pix", "训练损失"],
    "val_loss": ["eval_loss", "Loss/valid", "testloss"],
    "lr": ["lr", "learning_rate", "L.r."],
    "grad_norm": ["gnorm", "grad norm", "norm"],
    "throughput": ["wps", "tok_s", "it/s", "Tokens per second", "samples_per_sec"],
    "step_time": ["dt", "ms/batch", "elapsed time per iteration", "timing_s/step"],
    "accuracy": ["Acc@1", "mAP50", "val_bleu", "loss/top-5"],
    "reward": ["ep_rew_mean", "episodic_return"],
    None: ["loss_scale", "data_time", "train_time", "lr_decay", "reward_std", "eval_samples_per_second"],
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


def test_spellings_of_one_series_share_a_key():
    assert (
        series_key("Loss/train") == series_key("loss") == series_key("train/loss") != series_key("val_loss")
    )
    assert series_key("val_loss") == series_key("eval/loss")
