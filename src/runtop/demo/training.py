"""The numbers of a training run that never happened."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    total_steps: int
    history: int  # steps that are already done when the demo starts
    step_seconds: float
    batch: int  # tokens or samples
    first_loss: float
    final_loss: float
    peak_lr: float
    eval_every: int
    slows_after: float = math.inf  # seconds into the demo
    breaks_after: float = math.inf
    spike_at: int | None = None  # a step
    ended_ago: float = 0.0  # seconds; such a run is all history
    last_words: str = ""


@dataclass(frozen=True)
class Step:
    number: int
    time: float  # Unix seconds, at its end
    seconds: float
    loss: float
    accuracy: float
    grad_norm: float
    lr: float
    val_loss: float | None


def train(recipe: Recipe, started: float, seed: str) -> Iterator[Step]:
    """Every step of the run, dated so that its history ends at `started`."""
    noise = random.Random(seed)
    clock = started - recipe.ended_ago - recipe.history * recipe.step_seconds
    wander = 0.0
    for number in range(1, (recipe.history if recipe.ended_ago else recipe.total_steps) + 1):
        slowdown = 3 if clock - started >= recipe.slows_after else 1
        seconds = recipe.step_seconds * slowdown * noise.gauss(1, 0.012)
        clock += seconds if number > recipe.history else recipe.step_seconds
        left = (1 + number / 60) ** -0.7
        level = recipe.final_loss + (recipe.first_loss - recipe.final_loss) * left
        wander = 0.96 * wander + noise.gauss(0, 0.003)
        broken = math.nan if clock - started >= recipe.breaks_after else 1.0
        spike = 0.6 ** (number - recipe.spike_at) if recipe.spike_at and number >= recipe.spike_at else 0
        evaluates = number % recipe.eval_every == 0
        yield Step(
            number=number,
            time=clock,
            seconds=seconds,
            loss=level * noise.gauss(1 + wander + spike, 0.022) * broken,
            accuracy=0.86 * (1 - left) * noise.gauss(1 - wander, 0.012),
            grad_norm=(0.5 + 2 * left + spike) * noise.lognormvariate(2 * wander, 0.07) * broken,
            lr=recipe.peak_lr * _schedule(number, recipe.total_steps),
            val_loss=(level + 0.1 * recipe.final_loss) * noise.gauss(1, 0.004) * broken
            if evaluates
            else None,
        )


def _schedule(step: int, total: int) -> float:
    """Linear warm-up, then a cosine."""
    return min(step / 200, 0.55 + 0.45 * math.cos(math.pi * step / total))
