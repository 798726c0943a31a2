"""What a metric's name says about it."""

import re
from collections.abc import Mapping
from functools import lru_cache

from runtop.model.kinds import Role
from runtop.model.regex import regex
from runtop.model.words import (
    HELD_OUT,
    TRAINING,
    VALIDATION,
    is_training,
    is_validation,
    vocabulary,
    words_of,
)

OUTCOMES = frozenset({"loss", "val_loss", "accuracy", "reward"})
SECONDS_IN = {"us": 1e-6, "ms": 1e-3, "s": 1.0, "min": 60.0, "h": 3600.0}


_LOSS = vocabulary(
    "loss losses logloss mlogloss cost nll xent crossentropy ce bce objf criterion mse rmse deviance ctc cce "
    "xentropy losse"
)
_NOT_A_LOSS = vocabulary(
    "scale scaler scaling weight weights coef coeff coefficient lambda factor time reader best min max "
    "lowest std var count ratio tokens alpha beta patience threshold delta diff every interval num fn ppl"
)
_NOT_A_REWARD = vocabulary("std min minimum max maximum best scale code time timing counter cfg")
_SCORES = vocabulary(
    "acc accr accuracy accu acy accy accs accuracies auc auroc auprc aupr aucpr prauc rocauc map mar ap "
    "bleu sacrebleu rouge chrf cider meteor iou miou fwiou giou ciou macc mdice dice dsc jaccard "
    "prec precision recall sensitivity specificity hmean fscore fmeasure kappa qwk uar mcc em "
    "psnr pnsr ssim pesq stoi ndcg mrr srcc srocc plcc spearman spearmanr pearson pearsonr corrcoef nmi ari "
    "sdr sdri sisdr sisdri sisnr sisnri pcc kendall pck pckh hella hellaswag mmlu "
    "anls hits success winrate cindex minp snri gauc pauc aupro sens spec oa κ "
    "nsdr estoi hitrate mdsc bacc wacc jac fmax mof krcc ccc rsum bertscore mota idf vmaf "
    "roc prc aucroc aucs dices ndgc tpr tnr ppv npv fbeta smeasure emeasure fwavacc gmean spice bleurt "
    "msssim fsim uiqm purity silhouette concordance correctness pearsons hota succ lcc"
)
_LOSS_PHRASE = regex(r"cross ent|\bneg(?:ative)? (?:elbo|log ?lik)")
_OVERLAP_LOSS = regex(r"\bloss [gc]iou$")
_ERROR_RATE = regex(r"\b[cw]er ctc$")
_LOSS_TERM = regex(r"(?:(?:val|test)_)?(?:[lL]_[a-z]\w*|L1)|learn|err_?[DG]|avg_l")
_SCORE_PHRASE = regex(
    r"\b(?:f 1|fb 1|f (?:score|measure)|(?:ents|cats|sents|spans sc) [fpr]|[ul]as"
    r"|top \d+|exact match|pass \d+|r 2|mf 1|(?:ratio|percent) correct"
    r"|(?:hit|win|winning|correct|(?<!mis )classification|recognition|detection) rat(?:e|io)|reciprocal rank"
    r"|c index|r squared|(?:micro|macro) f|[sev] measure|g mean|mean iu|si snr|chr f)\b"
)
# Scores only where nothing but a split or an average stands beside them.
_SHORT_SCORES = vocabulary("sr spl spe mpa miu nds pq oks cmc nse kge ami corr correlation elo")
_OF_ANY_SCORE = HELD_OUT | TRAINING | vocabulary("avg average mean")
_RETRIEVAL = regex(
    r"(?<![a-z])(?:[RPHNMF]@|Rank[-_@]?|Hits?[@_]?|HR[@_]|Pre?@)\d|^(?-i:HR)$|^hit$|R²|(?-i:\bBLUE\b)",
    re.IGNORECASE,
)
_NOT_A_SCORE = vocabulary(
    "loss err error time steps grad threshold thr thre thres thresh mixed best norm std rms"
)
_MISSPELT_ACCURACY = regex(r"ac+u?r+[a-z]{0,3}(?:cy|cc|ry|acy)|accuarc?y|accur(?:ay|ac)?")
_LR = regex(
    r"\b(?:lrs?|lrate|l r|l rate|learn(?:ing)? rates?)\b"
    r"(?! (?:decay|scale|mult\w*|warmup|factor|gamma|steps?)\b)"
)
_GRAD_NORM = regex(
    r"^(?:train )?(?:total |global )?(?:norm|g ?n|grdn|grad)$|\bg ?norm\b"
    r"|\bgrad(?:ient)?s? (?:l 2 |total |global )?norms?\b"
    r"|^(?:grad(?:ient)? (?:l 2|mag|magnitude|nrm)|norm (?:of )?grad(?:ient)?s?)$"
)
_NORM_IN_BARS = regex(r"[|‖]+(?:g|g_param|grad|∇)[|‖]+|∇")
_THROUGHPUT = regex(
    r"\b(?:[wuitfsbq]ps|tokps|tgs|throughput|thpt|tput|speed)\b"
    r"|\w (?:per (?:gpu |device )?)?(?:sec|second)\b|\w per s\b"
    r"|\b(?:toks?|tokens|imgs?|images|it|iters|samples|words|steps|examples|seqs?|frames) s$"
)
_PER_SECOND = regex(r"[^\W\d]\s?/\s?(?:gpu/|device/)?s(?:ec(?:ond)?)?(?![a-z])", re.IGNORECASE)
_NO_PACE = ("%", "m/s", "km/h", "cm/s", "mm/s", "rad/s", "deg/s")
_A_STEP = r"(?:it|iter|iteration|step|batch|update|tick|loop)"
_TIME_PER_STEP = regex(
    rf"\b(?:[mu]?s|secs?|seconds?|time) (?:per |this )?{_A_STEP}(?: in)?(?: [mu]?s| sec\w*| avg| mean)?$"
)
_STEP_TIME = regex(
    rf"^(?:train |perf )?(?:timer?|dt|seconds|step avg|(?:avg )?batch cost|batch t|b ?time|bt|s b|updt s)$"
    rf"|^(?:avg )?{_A_STEP} (?:ms|secs?|seconds)$|^t {_A_STEP}$|^time (?:ms|consumption)$"
    rf"|\b{_A_STEP} (?:time|timing|duration)\b"
)
_NO_STEP_TIMES = ("train_time", "DT")  # the whole run's, and the data's
# Words that say how a loss was averaged, not which part of it this is.
_PLAIN = (
    _LOSS
    | TRAINING
    | vocabulary(
        "step batch minibatch mini iter avg average mean running moving mov current curr cur reduced s "
        "smoothed sum one per"
    )
)
_KIND_IN_BRACKETS = regex(r"[lL]oss ?\([A-Z]{2,8}\)$")
_SMOOTHED = vocabulary("avg average running moving mov smoothed")
_TOTAL = vocabulary("total tot all overall joint combined")
_OF_A_WHOLE_LOSS = _PLAIN | _TOTAL | HELD_OUT
_OF_A_WHOLE_REWARD = (
    _PLAIN
    | _TOTAL
    | vocabulary(
        "reward rewards rew return returns score scores r ep episode episodic "
        "rollout charts critic cumulative"
    )
)


@lru_cache(maxsize=8192)
def role_of(name: str, unit: str | None = None) -> Role | None:
    """The role that a name suggests. Every training loss gets `loss`; `choose_main_loss` picks among them."""
    words = words_of(name)
    phrase = " ".join(words)
    held_out = is_validation(name) and not ("cv" in words and is_training(name))
    if role := _role_in_training(name, phrase, unit):
        return None if held_out else role
    if "/" in name and role_of(name.rpartition("/")[2]) == "accuracy" and not _OVERLAP_LOSS.search(phrase):
        return "accuracy"  # loss/top-1
    if not _LOSS.isdisjoint(words) or _LOSS_PHRASE.search(phrase) or _LOSS_TERM.fullmatch(name):
        if not _NOT_A_LOSS.isdisjoint(words) or unit in SECONDS_IN or _ERROR_RATE.search(phrase):
            return None
        return "val_loss" if held_out else "loss"
    if not {"reward", "rewards", "rew", "return", "returns"}.isdisjoint(words):
        return "reward" if _NOT_A_REWARD.isdisjoint(words) else None
    is_score = not _SCORES.isdisjoint(words) or (held_out and "score" in words)
    return "accuracy" if (is_score or _sounds_like_a_score(name)) and _NOT_A_SCORE.isdisjoint(words) else None


def _sounds_like_a_score(name: str) -> bool:
    words = words_of(name)
    own = [word for word in words if word not in _OF_ANY_SCORE]
    is_short = len(own) == 1 and own[0] in _SHORT_SCORES and name not in ("sr", "pq")  # audio, parquet
    if is_short or any(map(_MISSPELT_ACCURACY.fullmatch, words)):
        return True
    return bool(_SCORE_PHRASE.search(" ".join(words)) or _RETRIEVAL.search(name))


def _role_in_training(name: str, phrase: str, unit: str | None) -> Role | None:
    """The roles that mean nothing for an evaluation."""
    if _LR.search(phrase) and not phrase.endswith(" loss") and name != "L_r":  # a residual's loss
        return "lr"
    if _GRAD_NORM.search(phrase) or _NORM_IN_BARS.fullmatch(name):
        return None if re.search(r"\b(?:max|clip)\b", phrase) else "grad_norm"
    if unit in _NO_PACE:
        return None
    if unit in ("s", "ms") and re.fullmatch(_A_STEP, phrase):
        return "step_time"
    is_per_step = _TIME_PER_STEP.search(phrase) or _TIME_PER_STEP.search(" ".join(words_of(unit or "")))
    is_a_time = _STEP_TIME.search(phrase) and not _PER_SECOND.search(name)  # it/sec
    if is_per_step or (is_a_time and unit not in ("min", "h") and name not in _NO_STEP_TIMES):
        return None if re.search(r"\b(?:data|load|loading|reader)\b", phrase) else "step_time"
    if _PER_SECOND.search(name) or _PER_SECOND.search(unit or ""):
        return "throughput"
    is_rate = _THROUGHPUT.search(phrase) and unit not in SECONDS_IN
    is_duration = re.search(r"(?<!per )(?<!tokens )(?<!samples )(?<!tok )(?<!gpu )\bsec(?:ond)?$", phrase)
    return (
        "throughput"
        if is_rate and not is_duration and "loss" not in phrase and not phrase.startswith("throughput total")
        else None
    )


def is_a_whole_loss(name: str) -> bool:
    """Rather than one of its terms."""
    return _OF_A_WHOLE_LOSS.issuperset(words_of(name))


def is_a_whole_reward(name: str) -> bool:
    return _OF_A_WHOLE_REWARD.issuperset(word for word in words_of(name) if not word.isdigit())


def choose_main_loss(counts: Mapping[str, int]) -> str | None:
    """The total rather than a term, per step rather than per epoch. `counts` is points by name."""
    most = max(counts.values(), default=0)
    are_errors = all(words_of(name)[-1:] in (("mae",), ("rmse",)) for name in counts)
    plain = _PLAIN | _TOTAL | {"l", "client"} | ({"mae"} if are_errors else set())
    has_the_models = any(is_a_whole_loss(name) or "global" in words_of(name) for name in counts)

    def preference(name: str) -> tuple[int, ...]:
        words = words_of(name)
        # What stands in brackets after the word says what kind the loss is, and not which part.
        named = words_of(name.partition("(")[0]) if _KIND_IN_BRACKETS.search(name) else words
        extra = [word for word in named if word not in plain]
        is_sparse = counts[name] * 2 <= most and most > 2
        is_a_part = _TOTAL.isdisjoint(words) or words.count("loss") > 1
        is_smoothed = not _SMOOTHED.isdisjoint(words)
        is_one_kind = len(_LOSS.intersection(words)) > 1
        return (
            "client" in words and has_the_models,
            is_sparse,
            len(extra),
            "loss" not in words,
            is_a_part,
            is_one_kind,
            is_smoothed,
            "rmse" in words,
            counts[name] * 3 < most * 2,
            len(words),
            -counts[name],
        )

    return min(counts, key=preference, default=None)


@lru_cache(maxsize=8192)
def series_key(name: str) -> str:
    """The same for the names that different files give one series: `loss`, `train/loss` and `Loss/train`."""
    words = words_of(name)
    rest = [word for word in words if word not in TRAINING and word not in VALIDATION]
    phrase = " ".join(rest).replace("learning rate", "lr")
    if not phrase:
        return " ".join(words) or name
    return phrase if VALIDATION.isdisjoint(words) else f"val {phrase}"
