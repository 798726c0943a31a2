"""The same points give the same alerts, however they are cut into batches."""

from itertools import pairwise

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from runtop.alerts.judge import Judge
from runtop.model.alert_settings import AlertSettings, CustomRule
from runtop.model.batch import Batch
from tests.alerts.judging import changed, falling, judge_of, noisy, series, verdict

SETTINGS = AlertSettings(custom=(CustomRule("high", metric="loss", above=9),))
FACTORS = (0, 0.3, 1.5, 2, 3, 50, 2000, 1e300, -1, np.nan, np.inf)
FAULTS = st.lists(
    st.tuples(
        st.integers(0, 3), st.floats(0, 1), st.sampled_from([0, 1, 4, 30, 999]), st.sampled_from(FACTORS)
    ),
    max_size=8,
)


def run_with(count, seed, faults, restart):
    columns = [
        falling(count, seed=seed),
        noisy(count, noise=0.2, seed=seed),
        noisy(count, 3, seed=seed),
        np.ones(count),
    ]
    steps = np.arange(1, count + 1)
    with np.errstate(all="ignore"):
        for column, share, length, factor in faults:
            first = 1 + int(share * (count - 1))
            columns[column] = changed(columns[column], first, first + length, times=factor)
        loss, norm, seconds, scale = columns
        elapsed = np.nan_to_num(seconds, nan=0, posinf=0).clip(0, 1e5).cumsum()
        measures = [("tokens/s", 1 / seconds), ("step_avg", elapsed / steps), ("train_time", elapsed)]
        steps = np.where(steps > restart, steps - restart // 2, steps)
        return [
            series("loss", loss, steps=steps, times=elapsed),
            series("grad_norm", norm, steps=steps),
            series("loss_scale", 65536 / scale, steps=steps),
            series(*measures[seed % 3], steps=steps, rank=0),
            series("tokens/s", noisy(count, 1 / 3), steps=steps, rank=1),
        ][: 4 + seed % 2 - seed % 5 // 4]


@settings(max_examples=60, deadline=None)
@given(st.integers(1, 500), st.integers(0, 99), FAULTS, st.integers(1, 1500), st.sampled_from([1, 2, 7, 60]))
def test_alerts_do_not_depend_on_the_batches(count, seed, faults, restart, size):
    run = run_with(count, seed, faults, restart)
    judge = Judge(SETTINGS, "train.log")
    cuts = np.random.default_rng(seed).integers(1, size + 1, count).cumsum()
    for start, stop in pairwise([0, *cuts[cuts < count], count]):
        judge.observe(Batch(points=[points[start:stop] for points in run]))
    whole = judge_of(*run, settings=SETTINGS)
    assert repr(verdict(judge, settings=SETTINGS)) == repr(verdict(whole, settings=SETTINGS))
