"""Seeded runs shaped like healthy training, and the faults that the alert benchmark puts into them."""

from dataclasses import dataclass, replace

import numpy as np

from runtop.model.batch import Batch, Points

START = 1.7e9


@dataclass(frozen=True)
class Run:
    steps: np.ndarray
    loss: np.ndarray
    grad_norm: np.ndarray
    seconds: np.ndarray  # that each step took
    pauses: np.ndarray  # seconds before each point that no step accounts for
    companion: tuple[str, str] | None = None  # a metric's name and role that gives the kind of run away
    prints_speed: bool = True

    def batch(self) -> Batch:
        times = np.floor(START + np.cumsum(self.seconds * self.steps[0] + self.pauses))
        lines = np.arange(1, len(self.steps) + 1)
        series = [("loss", "loss", self.loss), ("grad_norm", "grad_norm", self.grad_norm)]
        series += [("tokens/s", "throughput", 4096 / self.seconds)] * self.prints_speed
        series += [(*self.companion, self.loss)] if self.companion else []
        return Batch(
            points=[
                Points(name, self.steps, values, times, lines * 80, lines, role=role)
                for name, role, values in series
            ]
        )


def _wander(random, count, size, memory):
    """Noise that stays on one side for about `memory` points."""
    kernel = np.exp(-np.arange(5 * memory) / memory)
    noise = np.convolve(random.normal(size=count + len(kernel) - 1), kernel, "valid")
    return size * noise / np.sqrt((kernel**2).sum())


def _descent(random, count, first, last):
    knee = count * random.uniform(0.005, 0.05)
    return last + (first - last) * (1 + np.arange(count) / knee) ** -random.uniform(0.6, 1.2)


def _pretraining(random, count):
    noise = random.normal(0, random.uniform(0.005, 0.04), count) + _wander(random, count, 0.01, 30)
    return _descent(random, count, 11, random.uniform(1.8, 3.5)) * np.exp(noise)


def _fine_tuning(random, count):
    noise = random.standard_t(6, count) * random.uniform(0.05, 0.15) + _wander(random, count, 0.03, 15)
    return _descent(random, count, 2.2, random.uniform(0.5, 1.1)) * np.exp(noise)


def _small_batch(random, count):
    shape = random.uniform(1.5, 6)
    return _descent(random, count, 2.3, random.uniform(0.02, 0.3)) * random.gamma(shape, 1 / shape, count)


def _diffusion(random, count):
    """Each batch draws its noise levels, and the loss depends on them far more than on the model."""
    timesteps = random.uniform(size=(count, random.choice([1, 4, 16])))
    return _descent(random, count, 3, 1) * (0.003 + 0.5 * np.exp(-5 * timesteps)).mean(axis=1)


def _sawtooth(random, count):
    """The loss steps down at each epoch and creeps up within it."""
    epoch, within = np.divmod(np.arange(count) * random.integers(3, 12) / count, 1)
    level = 1.6 * random.uniform(0.6, 0.85) ** epoch * (1 + random.uniform(0.05, 0.25) * within * (epoch > 0))
    return level * np.exp(random.normal(0, 0.05, count))


def _epoch_mean(random, count):
    """The mean since the epoch began, as Keras prints it: wild at first, then smooth."""
    batches = _descent(random, count, 2.3, 0.3) * random.gamma(12, 1 / 12, count)
    epochs = np.array_split(batches, random.integers(3, 12))
    return np.concatenate([np.cumsum(epoch) / np.arange(1, len(epoch) + 1) for epoch in epochs])


def _gan(random, count):
    return np.exp(_wander(random, count, 0.5, 40) + random.normal(0, 0.4, count))


def _reinforcement(random, count):
    growth = np.linspace(0, random.uniform(0, 4), count)
    return np.exp(growth + _wander(random, count, 0.8, 10) + random.normal(0, 0.5, count))


SHAPES = {
    "pretraining": _pretraining,
    "fine-tuning": _fine_tuning,
    "sawtooth": _sawtooth,
    "epoch mean": _epoch_mean,
    "small batch": _small_batch,
    "diffusion": _diffusion,
    "GAN": _gan,
    "RL": _reinforcement,
}
_COMPANIONS = {"GAN": ("d_loss", "loss"), "RL": ("reward", "reward")}


def healthy(shape: str, seed: int, count: int | None = None) -> Run:
    """With a slow first step, slow evaluation steps, brief hiccups, and a few skipped fp16 steps."""
    random = np.random.default_rng([seed, list(SHAPES).index(shape)])
    count = count or int(np.exp(random.uniform(np.log(150), np.log(8000))))
    grad_norm = _descent(random, count, 4, 0.6) * np.exp(
        random.standard_t(5, count) * random.uniform(0.05, 0.3)
    )
    grad_norm[random.uniform(size=count) < 0.002] = np.inf
    jitter = random.normal(0, random.uniform(0.005, 0.12), count) + _wander(random, count, 0.02, 50)
    seconds = random.uniform(0.1, 2) * np.exp(jitter)
    seconds[0] *= 40
    seconds[:: int(random.integers(25, 200))] *= random.uniform(2, 12)
    for start in random.integers(0, count, count // 400):
        seconds[start : start + random.integers(1, 4)] *= random.uniform(1.5, 4)
    steps = np.arange(1, count + 1) * random.choice([1, 10])
    loss = SHAPES[shape](random, count)
    return Run(steps, loss, grad_norm, seconds, np.zeros(count), _COMPANIONS.get(shape), seed % 3 > 0)


def _since(run, at):
    return np.arange(len(run.steps)) - at


def _burst(run, at, size):
    since = _since(run, at)
    return 1 + (size - 1) * np.exp(-np.maximum(since - 2, 0) / 8) * (since >= 0)


def spike(run, at, size):
    """The loss jumps to `size` times its level for three points, then decays back."""
    return replace(run, loss=run.loss * _burst(run, at, size))


def grad_spike(run, at, size):
    return replace(run, grad_norm=run.grad_norm * _burst(run, at, size))


def drift(run, at, size):
    """The loss stops falling, and climbs to `size` times its level over a quarter of the run."""
    count = len(run.steps)
    width = max(count // 20, 10)
    padded = np.pad(run.loss, width, "edge")
    trend = np.convolve(padded, np.ones(2 * width + 1) / (2 * width + 1), "valid")
    climbing = run.loss / trend * trend[at] * size ** np.clip(_since(run, at) / (count / 4), 0, 1)
    return replace(run, loss=np.where(_since(run, at) > 0, climbing, run.loss))


def slowdown(run, at, size):
    return replace(run, seconds=run.seconds * np.where(_since(run, at) >= 0, size, 1))


def gap(run, at, minutes):
    return replace(run, pauses=run.pauses + 60 * minutes * (_since(run, at) == 0))


def nan(run, at, _size):
    return replace(run, loss=np.where(_since(run, at) >= 0, np.nan, run.loss))


def zero(run, at, _size):
    return replace(run, loss=np.where(_since(run, at) >= 0, 0.0, run.loss))
