"""Roles guessed from the way values move, where names say nothing. No alert rests on them."""

from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from runtop.model.batch import Floats
from runtop.model.kinds import Role
from runtop.model.words import is_validation, subject_of, vocabulary, words_of

if TYPE_CHECKING:
    from runtop.runs.series import Series

_BySubject = dict[tuple[str, ...], list["Series"]]

POINTS_JUDGED = 64  # the first, so that a guess settles
_FEWEST_POINTS, _FEWEST_UNSCOPED = 5, 8
_SHARE_BEYOND_THE_START = 0.9
_EARLY_SHARE_OF_LEARNING = 0.6  # a schedule moves as much in its second half
_FALL_OF_A_LOSS = 0.9
_LEAST_GAIN, _GAIN_OVER_NOISE = 0.03, 3
# They rise or fall in most trainings, and are no outcome.
_OTHER_THINGS = vocabulary(
    "time times runtime elapsed took duration sec secs seconds second ms s cost consumes eta speed data "
    "mem memory gb mb gpu cpu vram ram mfu util flops tflops size bsz len length count num step steps epoch "
    "iter progress lr rate eps epsilon ε temp temperature tau alpha beta gamma lambda momentum mom weight "
    "weights scale decay entropy ent kl kld norm std var variance variation sigma min max ratio frac "
    "fraction prob probs q reward bp grad gradient sparsity threshold thr noise coef change changes "
    "loss losses diff delta exploration explore dropout fitness"
)
_LOWER_IS_BETTER = vocabulary("err error mae mape mse rmse ppl perplexity wer cer eer fid far fpr fnr hd ece")


class Trend(Enum):
    FALLS = auto()
    RISES_AS_A_SHARE = auto()  # up to 1
    RISES_AS_A_PERCENTAGE = auto()


@lru_cache(maxsize=8192)
def could_be_an_outcome(name: str, unit: str | None) -> bool:
    is_a_rank = subject_of(name) in (("rank",), ("mean", "rank"))
    return unit in (None, "%") and _OTHER_THINGS.isdisjoint(words_of(name)) and not is_a_rank


def trend_of(values: Floats) -> Trend | None:
    values = values[np.isfinite(values)]
    if len(values) < _FEWEST_POINTS or values.min() < 0 or (values == values.round()).all():
        return None
    half = len(values) // 2
    start, middle, end = (
        float(np.median(part))
        for part in (values[: 1 + len(values) // 12], values[half - 1 : half + 2], values[-3:])
    )
    direction = np.sign(end - start)
    is_a_schedule = (np.diff(values) * direction >= 0).all() and abs(middle - start) < (
        _EARLY_SHARE_OF_LEARNING * abs(end - start)
    )
    if is_a_schedule or (np.sign(values[half:] - start) == direction).mean() < _SHARE_BEYOND_THE_START:
        return None
    if direction < 0:
        return Trend.FALLS if end < _FALL_OF_A_LOSS * start else None
    highest = values.max()
    if end - start < max(_LEAST_GAIN * end, _GAIN_OVER_NOISE * float(np.median(np.abs(np.diff(values))))):
        return None
    if highest <= 1:
        return Trend.RISES_AS_A_SHARE
    return Trend.RISES_AS_A_PERCENTAGE if end > 10 and highest <= 100 else None


def guessed_roles(metrics: Sequence["Series"]) -> dict["Series", Role]:
    """For the metrics of one run."""
    unnamed = [series for series in metrics if series.is_open_to_a_guess]
    if not unnamed:
        return {}
    trained = [series for series in metrics if series.role in ("loss", "reward")]
    held_out = _held_out_by_subject(unnamed)
    roles = {} if trained else _losses_among(unnamed, held_out)
    most = max(map(len, [*trained, *roles]), default=0)
    only_scores = not most and any(series.role == "accuracy" for series in metrics)
    for series in unnamed:
        is_apart = len(series) >= _FEWEST_UNSCOPED and (len(series) < most / 2 or only_scores)
        if series not in roles and _is_a_score(series, is_apart=is_apart):
            roles[series] = "accuracy"
    return _with_their_twins(unnamed, held_out, metrics) | roles


def _held_out_by_subject(unnamed: list["Series"]) -> _BySubject:
    held_out: _BySubject = {}
    for series in unnamed:
        if is_validation(series.name):
            held_out.setdefault(subject_of(series.name), []).append(series)
    return held_out


def _with_their_twins(
    unnamed: list["Series"], held_out: _BySubject, metrics: Sequence["Series"]
) -> dict["Series", Role]:
    """What is measured on both splits is an outcome, and the training side shows best of which kind."""
    roles: dict[Series, Role] = {}
    for series in unnamed:
        twins = [] if is_validation(series.name) else held_out.get(subject_of(series.name), [])
        if twins and _is_a_score(series, is_apart=True):
            roles |= dict.fromkeys([series, *twins], "accuracy")
    if any(series.role == "loss" for series in metrics) and all(s.role != "val_loss" for s in metrics):
        roles |= {series: "val_loss" for series in held_out.get((), []) if series.trend is Trend.FALLS}
    return roles


def _losses_among(unnamed: list["Series"], held_out: _BySubject) -> dict["Series", Role]:
    training = [each for each in unnamed if not is_validation(each.name)]
    falling = [each for each in training if each.trend is Trend.FALLS]
    loss = max(falling, key=len, default=None)
    # One of several terms is the loss only if it is printed first.
    if loss is None or (loss is not training[0] and sum(len(each) == len(loss) for each in falling) > 1):
        return {}
    subject = subject_of(loss.name)
    twins = held_out.get(subject, [])
    # Alone, a bare `train` is as likely its time.
    return {loss: "loss", **dict.fromkeys(twins, "val_loss")} if subject or twins else {}


def _is_a_score(series: "Series", *, is_apart: bool) -> bool:
    is_held_out = is_validation(series.name)
    if not ((is_held_out or is_apart) and _LOWER_IS_BETTER.isdisjoint(words_of(series.name))):
        return False
    if series.trend is Trend.RISES_AS_A_PERCENTAGE:
        return is_held_out or series.unit == "%"
    return series.trend is Trend.RISES_AS_A_SHARE
