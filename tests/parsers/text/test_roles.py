import pytest

from runtop.model.config import Config
from runtop.model.roles import choose_main_loss, role_of, series_key
from runtop.parsers.merging import merged
from runtop.parsers.text.parser import TextParser

NAMES = {
    "loss": [
        "loss",
        "lm loss",
        "train/CrossEntropyLoss",
        "Cost",
        "l_pix",
        "train CE",
        "L1",
        "cross ent",
        "preloss",
        "LR loss",
        "训练损失",
        "TLOSS",
        "tr_l",
        "Dloss",
        "Loss/giou",
        "cv_agg's train rmse",
        "Verlust",
    ],
    "val_loss": [
        "eval_loss",
        "test_L1",
        "Loss/valid",
        "testloss",
        "loss_te",
        "va_loss",
        "perte validation",
        "va_l",
        "Ev_Loss",
        "vld_ls",
        "ValidDeviance",
        "Doğrulama Kaybı",
    ],
    "lr": ["lr", "lr/te", "learning_rate", "L.r.", "學習率"],
    "grad_norm": ["gnorm", "gN", "grad norm", "norm"],
    "throughput": ["wps", "bps", "tok_s", "it/s", "Tokens per second", "samples_per_sec"],
    "step_time": ["dt", "BT", "ms/batch", "sec/tick", "elapsed time per iteration", "timing_s/step"],
    "accuracy": [
        "Acc@1",
        "HR",
        "CIDEr",
        "val_SI-SNRi",
        "R²",
        "success_rate",
        "正解率",
        "mAP50",
        "val_bleu",
        "loss/top-5",
        "Train_accy",
        "Accurancy",
        "acuracy",
        "F-measure",
        "nDCG@10",
        "SISDRi",
    ],
    "reward": ["ep_rew_mean", "episodic_return"],
    None: [
        "loss_scale",
        "data_time",
        "train_time",
        "lr_decay",
        "lr_multiplier",
        "reward_std",
        "Std AUC",
        "accumulated",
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
    assert choose_main_loss({"CE loss": 9, "Train loss (one batch)": 9}) == "Train loss (one batch)"
    assert choose_main_loss({"平均分类损失": 9, "平均总损失": 9}) == "平均总损失"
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


def roles_in(log):
    parser = TextParser(Config())
    batches = [*parser.feed(log.encode()), *parser.pending(ended=True)]
    return {
        points.metric: points.role or role_of(points.metric) for batch in batches for points in batch.points
    }


@pytest.mark.parametrize(
    ("values", "roles"),
    [
        ((0.9, 0.7, 0.8, 0.5), ["loss", "val_loss"]),
        ((0.5, 0.7, 0.6, 0.9), ["accuracy", "accuracy"]),
        ((150.5, 170.5, 180.5, 190.5), [None, None]),
    ],
)
@pytest.mark.parametrize("counter", ["Epoch {} |", "step {}0", "{}"])
def test_bare_splits_are_told_by_their_trend(counter, values, roles):
    log = "".join(f"{counter.format(n)} train {value} val 0.5\n" for n, value in enumerate(values, 1))
    assert roles_in(log) == dict(zip(("train", "val"), roles, strict=True))


def test_a_vague_name_is_the_loss_if_it_falls():
    falling, rising = (
        "".join(f"iter {n}0 J = 0.{sign * n % 10}5\n" for n in range(1, 6)) for sign in (-1, 1)
    )
    assert (roles_in(falling), roles_in(rising)) == ({"J": "loss"}, {"J": None})


def test_a_critics_value_is_no_loss():
    log = "".join(f"step {n}0 policy 0.5 value 0.{9 - n}5\n" for n in range(1, 6))
    assert roles_in(log) == {"policy": None, "value": None}


def test_splits_that_rise_beside_a_loss_are_scores():
    log = "".join(f"Epoch: {n}, Loss: 1.5, Train: 0.{n}, Val: 0.{n}\n" for n in (1, 2))
    assert roles_in(log) == {"Loss": "loss", "Train": "accuracy", "Val": "accuracy"}


def test_a_bare_val_that_falls_is_a_loss():
    log = "".join(f"it {n}0 loss 2.5\nit {n}0 VAL {9 - n}.5\n" for n in range(1, 6))
    assert roles_in(log) == {"loss": "loss", "VAL": "val_loss"}


def test_splits_need_no_counter():
    log = "".join(f"Train:{9 - n}.5 | Val:3.5\n" for n in range(6))
    assert roles_in(log) == {"Train": "loss", "Val": "val_loss"}


def test_a_robots_speed_is_no_throughput():
    assert role_of("speed", "m/s") is None


def test_a_kind_of_error_stands_in_for_the_loss():
    log = "".join(f"epoch {n} MSError=0.5, MSTestError=0.75\n" for n in (1, 2))
    assert roles_in(log) == {"MSError": "loss", "MSTestError": "val_loss"}


def test_p_r_and_f_are_scores_only_together():
    log = "".join(f"epoch {n} p 0.{n} r 0.5 f 0.5\n" for n in (1, 2))
    assert set(roles_in(log).values()) == {"accuracy"}
    assert set(roles_in(log.replace(" f ", " q ")).values()) == {None}


def test_a_falling_total_among_unknown_terms_is_the_loss():
    log = "".join(f"step {n}0 mel 1.5 dur 0.5 total 2.{9 - n}\n" for n in range(1, 6))
    assert roles_in(log) == {"mel": None, "dur": None, "total": "loss"}


def test_values_under_the_name_of_a_score_are_scores():
    log = "".join(f"step {n} loss 1.5\nAccuracies: All 0.{n} | Old 0.5 | std 0.1\n" for n in range(1, 5))
    assert list(roles_in(log).values()) == ["loss", "accuracy", "accuracy", None]


def test_the_main_loss_is_the_current_one_rather_than_its_average():
    assert choose_main_loss({"average_loss": 9, "step_loss": 9}) == "step_loss"


@pytest.mark.parametrize("names", [("Loss (NLL)", "RMSE"), ("Train MSE-Loss", "RMSE-Loss")])
def test_a_root_of_the_error_is_not_the_main_loss_beside_another(names):
    assert choose_main_loss(dict.fromkeys(reversed(names), 9)) == names[0]


@pytest.mark.parametrize(("second", "role"), [(1.625, "loss"), (3.25, None)])
def test_a_total_may_rise_a_little_and_still_be_the_loss(second, role):
    parser = TextParser(Config())
    (batch,) = merged(
        parser.feed(
            b"iter 1 total: 1.5\n" + b"".join(b"iter %d total: %f\n" % (n, second) for n in (2, 3, 4))
        )
    )
    assert [points.role for points in batch.points] == [role]


def test_a_share_with_no_name_that_keeps_rising_is_a_score():
    log = "".join(f"{n} {20 - n}.5 0.{n + 50}\n" for n in range(12))
    batches = TextParser(Config(), is_named_a_log=True).feed(log.encode())
    assert [points.role for points in merged(batches)[0].points] == ["loss", "accuracy"]


@pytest.mark.parametrize(("name", "role"), [("inception score", "accuracy"), ("FID score", None)])
def test_a_named_score_beside_an_epoch(name, role):
    assert roles_in("".join(f"epoch {n} loss 0.5 {name}: 1.{n}\n" for n in (1, 2)))[name] == role


@pytest.mark.parametrize(("name", "role"), [("hinge", "loss"), ("epsilon", None)])
def test_the_only_value_beside_a_learning_rate_is_the_loss_if_it_falls(name, role):
    assert roles_in("".join(f"step {n}0 lr 0.1 {name} 0.{9 - n}5\n" for n in range(1, 6)))[name] == role


@pytest.mark.parametrize(
    ("name", "role"),
    [("accuarcy", "accuracy"), ("valdation loss", "val_loss"), ("BLUE", "accuracy"), ("blue", None)],
)
def test_slips_of_the_keyboard(name, role):
    assert role_of(name) == role


@pytest.mark.parametrize(
    ("role", "names"),
    [
        (
            "accuracy",
            [
                "P@1",
                "H@10",
                "classification rate",
                "SR",
                "val corr",
                "devf1",
                "R-squared",
                "识别率",
            ],
        ),
        ("loss", ["errD", "crossentropyloss", "costo", "ロス"]),
        ("val_loss", ["testmse", "vald loss"]),
        ("lr", ["l_rate", "curlr"]),
        ("grad_norm", ["grad_l2", "norm of gradient", "grad_total_norm"]),
        ("reward", ["avgreward", "rwd"]),
        ("step_time", ["step_ms"]),
        ("throughput", ["QPS"]),
        (None, ["misclassification rate", "sr", "SR factor", "bestacc", "Sen"]),
    ],
)
def test_rarer_names(role, names):
    assert {name: role_of(name) for name in names} == dict.fromkeys(names, role)


@pytest.mark.parametrize(
    ("line", "roles"),
    [
        ("epoch {n} T_loss {v} V_loss {v}", {"T_loss": "loss", "V_loss": "val_loss"}),
        ("epoch {n} pi_loss {v} V_loss {v}", {"pi_loss": "loss", "V_loss": "loss"}),
        ("epoch {n} RMSE {v} MAE {v}", {"RMSE": "loss", "MAE": None}),
        ("epoch {n} Total {v} BCE {v}", {"Total": "loss", "BCE": "loss"}),
        ("epoch {n} loss {v} total {v}", {"loss": "loss", "total": None}),
        ("step {n} loss {v} Rate {v} GlobalRate {v}", {"loss": "loss", "Rate": None, "GlobalRate": None}),
        ("epoch {n} rec {v} Total {v}", {"rec": None, "Total": "loss"}),
        ("epoch {n} ce {v} fwd 0.5 total {v}", {"ce": "loss", "fwd": None, "total": None}),
        ("epoch {n} loss_a {v} loss_v {v} loss_t {v}", dict.fromkeys(("loss_a", "loss_v", "loss_t"), "loss")),
        ("epoch {n} loss {v} score {v} epsilon 0.5", {"loss": "loss", "score": "accuracy", "epsilon": None}),
        ("epoch {n} loss {v}\nGot 5 / 9 correct ({v})", {"loss": "loss", "correct": "accuracy"}),
        ("epoch {n} loss {v} correct: 5{n}", {"loss": "loss", "correct": None}),
        ("epoch {n} rec {v} kl {v}", {"rec": "loss", "kl": None}),
        ("[{n}] training's l2: {v} valid_1's l2: {v}", {"training's l2": "loss", "valid_1's l2": "val_loss"}),
        ("epoch {n} loss {v} cost time {v}", {"loss": "loss", "cost time": "step_time"}),
        ("step {n} loss {v} epoch time {v}", {"loss": "loss", "epoch time": None}),
        ("EP {n} Score {v} Eps {v}", {"Score": "reward", "Eps": None}),
        ("Episode {n}: {n}.5", {"value": "reward"}),
        ("Episode {n} score {v}\nEval score {v}", {"score": "reward", "Eval score": "reward"}),
        (
            "Episode {n} reward {v}\nEvaluation over 9 episodes: {v}",
            {"reward": "reward", "Evaluation": "reward"},
        ),
        ("Generation {n} mean fitness {v}", {"mean fitness": "reward"}),
        ("epoch {n} train {v} 0.{n}5", {"train": "loss", "train 2": "accuracy"}),
    ],
)
def test_roles_by_company(line, roles):
    assert roles_in("".join(line.format(n=n, v=9.5 - n) + "\n" for n in range(1, 8))) == roles


def test_an_mae_that_is_printed_before_the_rmse_is_the_main_loss():
    roles = roles_in("Epoch 1\ntrain_MAE: 3.5, train_RMSE: 8.5\nEpoch 2\ntrain_MAE: 2.5, train_RMSE: 6.5\n")
    assert choose_main_loss({name: 2 for name in reversed(roles) if roles[name] == "loss"}) == "train_MAE"


@pytest.mark.parametrize(
    "counts",
    [
        {"client loss": 90, "avg loss": 9},
        {"kl_loss": 9, "client loss": 9},
        {"Loss": 55, "training loss": 100},
        {"mae_loss": 9, "avg_loss": 9},
    ],
)
def test_the_main_loss_is_the_models_and_the_more_frequent(counts):
    assert choose_main_loss(counts) == list(counts)[-1]


@pytest.mark.parametrize(
    ("name", "role"),
    [
        ("val_cer_ctc", None),
        ("val_rms_score", None),
        ("pq", None),
        ("lcc", "accuracy"),
        ("s/loop", "step_time"),
        ("It/sec", "throughput"),
        ("Loss Validasi", "val_loss"),
        ("Loss xác thực", "val_loss"),
        ("PQ", "accuracy"),
        ("hit10", "accuracy"),
        ("time_this_iter_s", "step_time"),
        ("val_loss_cer", "val_loss"),
    ],
)
def test_names_that_resemble_those_of_another_role(name, role):
    assert role_of(name) == role


def test_beside_a_policys_loss_vloss_is_the_critics_and_r_the_reward():
    log = "".join(f"step {n} r={n}.5 ploss=0.{n}5 vloss={n}.25\n" for n in range(1, 4))
    (batch,) = merged(TextParser(Config()).feed(log.encode()))
    roles = {points.metric: points.role or role_of(points.metric) for points in batch.points}
    assert roles == {"r": "reward", "ploss": "loss", "vloss": "loss"}


def test_a_bare_l_beside_its_terms_is_the_loss():
    log = "".join(f"iter {n}: L=0.{9 - n}5 L_r=0.{9 - n}2 L_b=0.03\n" for n in range(1, 6))
    (batch,) = merged(TextParser(Config()).feed(log.encode()))
    roles = {points.metric: points.role or role_of(points.metric) for points in batch.points}
    assert choose_main_loss({name: 5 for name, role in roles.items() if role == "loss"}) == "L"
    assert roles["L_r"] == "loss"


@pytest.mark.parametrize(
    ("line", "name", "role"),
    [
        ("ep {0} | tr 1.{1}5 | va 2.{1}5", "va", "val_loss"),
        ("ep {0} L:1.{1}5 VL:2.{1}5", "VL", "val_loss"),
        ("Ep {0} | R={0}.5 | eps=0.{1} | loss=1.{1}", "R", "reward"),
        ("Episode {0} | Avg(100): {0}.5 | Loss: 1.{1}", "Avg(100)", "reward"),
    ],
)
def test_a_short_name_has_its_role_from_its_line(line, name, role):
    log = "".join(f"{line.format(n, 9 - n)}\n" for n in range(1, 8))
    (batch,) = merged(TextParser(Config()).feed(log.encode()))
    assert {points.metric: points.role for points in batch.points}[name] == role


@pytest.mark.parametrize(("other", "role"), [("macro", "accuracy"), ("size", None)])
def test_micro_is_a_score_only_beside_macro(other, role):
    log = "".join(f"step {n} loss 0.5 micro 0.75 {other} 0.25\n" for n in (1, 2))
    assert roles_in(log).get("micro") == role


@pytest.mark.parametrize(("terms", "role"), [(("loss", "kl", "recon"), "val_loss"), (("loss",), "loss")])
def test_a_v_before_several_of_a_lines_names_is_validations(terms, role):
    values = " ".join(f"{side}{term} 0.5" for term in terms for side in ("", "v_"))
    assert roles_in(f"step 1 {values}\nstep 2 {values}\n")["v_loss"] == role
