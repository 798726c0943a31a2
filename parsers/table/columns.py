"""What each column of a table is for."""

import os
import re
from collections.abc import Sequence

from runtop.model.regex import regex
from runtop.model.roles import OUTCOMES, role_of
from runtop.model.words import subject_of, words_of
from runtop.parsers.company import Header
from runtop.parsers.counters import FOREIGN_STEP_NAMES, is_epoch, is_total_steps, stage_named, step_rank
from runtop.parsers.facts import encodable
from runtop.parsers.limits import MAX_LABELS

TOO_MANY_LABELS = f"more than {MAX_LABELS:,} names of runs and metrics; rows with later ones are left out"

# The most exact first.
_TIME_NAMES = (
    "timestamp",
    "time stamp",
    "wall time",
    "walltime",
    "unix time",
    "datetime",
    "date time",
    "time",
    "date",
)
# Counters that are the step only when nothing surer is there.
_LOOSE_STEP_NAMES = (
    "timesteps", "timestep", "time steps", "env steps", "env step", "total frames", "frame", "frames",
    "update", "updates",
    "steps done", "cumulative steps", "total num steps", "iterations", "it", "itr", "episode", "episodes",
    "episode id", "episode num", "episode idx", "generation", "training iteration",
    *FOREIGN_STEP_NAMES,
)  # fmt: skip
# Beside an epoch these may be its length, and data sets have such columns too.
_A_TALLY = regex(
    r"(?:(?:train|training|total|num|n|current|cur|time|update) ){0,2}"
    r"(?:steps?|timesteps|it|iters?|iterations?|updates|batch|episodes?|game|gen|round)"
    r"(?: (?:number|num|no|idx|index|id|count))?|i"
)
_OF_EPISODES = regex(r"(?:episode|game)s?(?: (?:number|num|no|idx|index|id))?$")
_GYM_MONITOR = ["r", "l", "t"]
_SPLIT_NAMES = ("split", "phase", "mode", "stage", "set", "subset")
_METRIC_NAMES = ("metric", "metric name", "tag", "key", "name", "variable")
_RUN_NAMES = ("run", "run id", "run name", "experiment", "trial", "fold")
_RANK_NAMES = ("rank", "global rank")
_ID_NAMES = ("", "index", "unnamed 0", "id", "pid", "port", "seed", "job id", "v num")
_CLOCK_NAMES = ("passed", "passed time", "remaining", "remaining time")
# Under a group's name, a plain "step" may be its duration, so only the surest names count there.
_GROUPED_STEP = regex(r".+/(total_?timesteps|global_?step|total_env_steps)", re.IGNORECASE)
_LAST_RANK = 1000
_LOG_FILE = regex(r"log|metric|hist|progress|stats|result|summary|curve|loss", re.IGNORECASE)


class Columns:
    """Indices by purpose. Labels say which run or series a row belongs to, and travel as codes."""

    def __init__(self, names: Sequence[str], split: int | None = None, first_row: Sequence[str] = ()) -> None:
        """`split` is a column that is known by its cells to name the split."""
        self._is_a_monitors = list(names[:3]) == _GYM_MONITOR
        if self._is_a_monitors:
            names = ["reward", "length", "elapsed", *names[3:]]
        self.names = _distinct(names)
        self._phrases = [" ".join(words_of(name)) or name for name in names]
        lengths = self._episode_lengths()
        ranks = ((_rank_as_step(name), i) for i, name in enumerate(names) if i not in lengths)
        ranked = [i for _, i in sorted((rank, i) for rank, i in ranks if rank is not None)]
        self.step, self.epoch, self.total = self._counters(ranked, lengths)
        self._has_a_sure_counter = self.step is not None or self.epoch is not None
        if not self._has_a_sure_counter:
            self.step = next(
                (i for i, phrase in enumerate(self._phrases) if _A_TALLY.fullmatch(phrase)), None
            )
        self.task = next((i for i, name in enumerate(names) if stage_named(name) == "task"), None)
        self.time = self._find(_TIME_NAMES)
        self.value = self._find(["value"])
        self.metric = None if self.value is None else self._find(_METRIC_NAMES)
        if self.metric is None and self.value is not None:
            outcomes = (i for i, cell in enumerate(first_row) if role_of(cell.strip()) in OUTCOMES)
            self.metric = next(outcomes, None)
        self.run = self._find(_RUN_NAMES)
        self.split = self._find(_SPLIT_NAMES)
        if self.split is None and split not in (self.metric, self.run):
            self.split = split
        self.rank = self._find(_RANK_NAMES) if ranked else None
        self.labels = [i for i in (self.run, self.split, self.metric, self.rank) if i is not None]
        self.counters = [i for i in (self.step, self.epoch) if i is not None]
        spoken_for = {*self.labels, *self.counters, self.total, *ranked}
        self.metrics = [
            i for i, phrase in enumerate(self._phrases) if i not in spoken_for and phrase not in _ID_NAMES
        ]
        counts_episodes = any(_OF_EPISODES.match(phrase) for phrase in self._phrases)
        self.company = Header([self.names[i] for i in self.metrics], counts_episodes=counts_episodes)
        self.texts = [""]
        self._codes = {"": 0}

    @property
    def derives_steps(self) -> bool:
        return self.step is None or self._phrases[self.step].startswith("batch")

    def code_of(self, label: str) -> float | None:
        """The index of `label` in `texts`; None once there are too many."""
        if label not in self._codes and len(self.texts) <= MAX_LABELS:
            self._codes[label] = len(self.texts)
            self.texts.append(label)
        return self._codes.get(label)

    def are_of_a_log(self, path: str) -> bool:
        """Tells training logs from the data sets and predictions that lie beside them."""
        if self._is_a_monitors:
            return not _is_one_of_several_accounts(path)
        roles = {role_of(self.names[i]) or self.company.given.get(self.names[i]) for i in self.metrics} - {
            None
        }
        is_named_so = _LOG_FILE.search(os.path.basename(path)) is not None
        is_counted = self.counters and (self._has_a_sure_counter or roles or is_named_so)
        if is_counted and any(self._phrases[i] not in _CLOCK_NAMES for i in self.metrics):
            return True
        if roles & {"loss", "val_loss", "reward"}:
            return True
        return bool(roles) and is_named_so

    def name_lone_value_after(self, path: str) -> None:
        """A file of one series, such as TensorBoard's `run-NAME-tag-TAG.csv`, may head it just "Value"."""
        if self.value is not None and self.metric is None and set(self.metrics) <= {self.value, self.time}:
            name = (
                encodable(os.path.basename(path))
                .removesuffix(".gz")
                .rpartition(".")[0]
                .rpartition("-tag-")[2]
            )
            if role_of(name) and name not in self.names:
                self.names[self.value] = name

    def take_roles_from(self, file_name: str) -> None:
        """The `train` and `val` of `loss.csv`."""
        for name in (self.names[i] for i in self.metrics):
            if (
                words_of(name)
                and not subject_of(name)
                and (role := role_of(f"{name} {file_name}")) in OUTCOMES
            ):
                self.company.give(name, role)

    def describe(self) -> list[str]:
        purposes = {
            "step": self.step,
            "epoch": self.epoch,
            "total steps": self.total,
            "time, where it holds a date": self.time,
            "run": self.run,
            "split": self.split,
            "metric's name": self.metric,
            "rank": self.rank,
        }
        lines = [f"{purpose}: {self.names[i]}" for purpose, i in purposes.items() if i is not None]
        return [*lines, "metrics: " + ", ".join(self.names[i] for i in self.metrics)]

    def _counters(self, ranked: list[int], lengths: list[int]) -> tuple[int | None, int | None, int | None]:
        """The step, the epoch and the total."""
        loose = [name for name in _LOOSE_STEP_NAMES if self._find([name]) not in lengths]
        step = ranked[0] if ranked else self._find(loose)
        epoch = next((i for i, name in enumerate(self.names) if is_epoch(name)), None)
        total = next((i for i, name in enumerate(self.names) if is_total_steps(name)), None)
        episode = self._find(["episode"])
        if step is None and total is not None:
            # Beside no other counter, "total steps" means those taken so far.
            return (total, None, None) if epoch is None else (None, epoch, total)
        if epoch is None and step is not None and episode is not None:
            if self._phrases[step] == "step" and episode < step:
                epoch = episode  # the steps may begin again in each
            elif step == episode and total is not None and (lengths or total < episode):
                step, total = total, None  # those taken so far
            elif step == episode:
                total = None  # it is the episode's, or so far
        return step, epoch, total

    def _episode_lengths(self) -> list[int]:
        """After a column of episodes, a plain "steps" is more often each one's length than their sum."""
        episode = self._find(["episode"])
        later = () if episode is None else range(episode, len(self._phrases))
        return [i for i in later if self._phrases[i] in ("steps", "frames")]

    def _find(self, phrases: Sequence[str]) -> int | None:
        return next((self._phrases.index(phrase) for phrase in phrases if phrase in self._phrases), None)


def _is_one_of_several_accounts(monitor: str) -> bool:
    """Each environment has a monitor, and the trainer's own table sums them all up."""
    folder, name = os.path.split(monitor)
    return bool(re.match(r"[1-9]\d*\.monitor", name)) or os.path.exists(os.path.join(folder, "progress.csv"))


def _rank_as_step(name: str) -> int | None:
    if name == "_step":  # W&B's count of calls
        return _LAST_RANK
    rank = step_rank(name)
    grouped = _GROUPED_STEP.fullmatch(name)
    return step_rank(grouped[1]) if rank is None and grouped else rank


def _distinct(names: Sequence[str]) -> list[str]:
    distinct: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        while name in distinct:
            name = f"{name} (column {number})"
        distinct[name] = None
    return list(distinct)
