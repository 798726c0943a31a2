"""Which names count a run's progress."""

from runtop.model.roles import words_of

# The surest first.
_STEP_NAMES = (
    "time total timesteps",
    "total timesteps",
    "global step",
    "trainer global step",
    "train global step",
    "num updates",
    "current steps",
    "step",
    "steps",
    "iteration",
    "iter",
    "round",
    "batch",
)
_STEP_RANK = {name: rank for rank, name in enumerate(_STEP_NAMES)}


def step_rank(name: str) -> int | None:
    """How surely `name` is the step, 0 being the surest; None if it is not one."""
    return _STEP_RANK.get(" ".join(words_of(name)))


def is_epoch(name: str) -> bool:
    return " ".join(words_of(name)) in ("epoch", "epochs", "train epoch", "ep")


def is_total_steps(name: str) -> bool:
    return " ".join(words_of(name)) in ("total steps", "max steps", "max iters", "num training steps")
