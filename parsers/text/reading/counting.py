"""Which of a line's numbers count its step and its epoch."""

import re

from msgspec import Struct, field

from runtop.model.regex import regex
from runtop.model.roles import role_of
from runtop.model.words import is_training, is_validation, vocabulary, words_of
from runtop.parsers.counters import FOREIGN_STEP_NAMES, is_epoch, is_total_steps, step_rank
from runtop.parsers.text.reading.counter_names import name_counters
from runtop.parsers.text.reading.findings import Pair
from runtop.parsers.text.reading.sketch import DECIMAL, INTEGER, generic
from runtop.parsers.text.template import BATCH, FRACTION, NUMBER, Counter

# Names that are the step only when the line has no surer one, the likeliest first.
_LOOSE = (
    "global t", "global it",
    "total t", "num timesteps", "timesteps", "timestep", "env steps", "env step", "num steps", "n steps",
    "total num steps", "total num timesteps", "total num frames", "total frames", "total numsteps", "gstep",
    "updates", "update", "upd", "up", "iterations", "n iter", "num iter", "itr", "ite", "it", "stp",
    "steps done", "batches", "minibatch", "mini batch", "batch id", "step id", "iter id", "iter num",
    "iteration num", "step num", "step count", "batch count", "iter count", "batch num", "batch no",
    "batch number", "batch index", "step number", "step no", "iteration number", "episode number",
    "nb steps", "optim step", "optimizer step", "opt step", "update step", "grad step", "episode",
    "episodes", "episode num", "generation", "gen", "cycle", "round number", "loop", "n episode",
    "i episode", "épisode", "nupdates", "eit",
    "samples count", "tick", *FOREIGN_STEP_NAMES,
)  # fmt: skip
# Or else the steps so far.
_EPISODE_LENGTH = regex(r"(?:time)?steps?|frames?|t|tick|step[ _](?:number|no)")
_FRAMES = ("frames", "frame", "frame count", "frame_count", "frame_idx")
_INITIALS = vocabulary("s i t u b S B game Game No.")  # only at the start of a line
_EPOCH_WORDS = vocabulary("e pass 轮 第")
_FILLERS = vocabulary("current cur of at in on after for the no num number idx index id")
_NOT_COUNTING = vocabulary(
    "per max min total skipped warmup warm best of nan accumulation accum every last next remaining "
    "micro decay save eval log logging ppo inner sub data avg average patience first start fps episode"
)
_OF_A_COUNTER = regex(r"(?:^|(?:end|loss|accuracy|results?|summary) )of $", re.IGNORECASE)
_ROUNDS = vocabulary("round generation gen cycle")
_OUTER_LOOPS = vocabulary("fold run trial seed gpu")
_OF_A_CLOSING_SUMMARY = vocabulary("train_runtime train_samples_per_second total_flos")
_UNNAMED_RANK = 1000


class Counting(Struct):
    step: Counter | None = None
    episode: Counter | None = None
    epoch: Counter | None = None
    total: int | None = None
    others: list[Pair] = field(default_factory=list)


def sort_out(pairs: list[Pair]) -> Counting:
    """Takes the counters out of `pairs`. The words before a counter's name pass to the next pair's lead."""
    counting = Counting()
    steps: list[tuple[int, Counter]] = []
    unnamed: list[Counter] = []
    lead = kind = ""
    opening = True
    name_counters(pairs)
    for pair in pairs:
        pair.lead = f"{lead} {pair.lead}".strip()
        opening |= pair.name.lower() == "batch" and kind == "epoch" and not counting.others[1:]
        kind, rank, before = _kind_of(pair, opening=opening, more=pair is not pairs[-1])
        as_printed = {generic(word): word for word in pair.name.split()}
        before = " ".join(as_printed.get(word, word) for word in before.split())
        lead = f"{pair.lead} {before}".strip() if kind else ""
        counter = Counter(kind, pair.slot, pair.total if (pair.total or 0) >= 0 else None, pair.scale)
        if not kind:
            counting.others.append(pair)
            opening = (
                opening
                and (not pair.is_decimal or (pair.unit == "%" and not role_of(generic(pair.name))))
                and (
                    not pair.name
                    or (pair.is_bracketed and not pair.name.endswith(" of"))
                    or is_training(pair.name)
                )
            )
        elif kind == "total":
            counting.total = pair.slot
        elif kind == "epoch":
            counting.epoch = counting.epoch or (
                counter._replace(name=FRACTION) if pair.is_decimal else counter
            )
        elif rank == _UNNAMED_RANK:
            unnamed.append(counter)
        elif kind != "fraction":
            steps.append((rank, counter))
    if not (steps or unnamed) and _closes_with_a_count(counting.others):
        last = counting.others.pop()
        unnamed.append(Counter(BATCH, last.slot, last.total))
    if lead:
        counting.others.append(Pair("", -1, INTEGER, lead=lead))
    _choose(counting, steps, unnamed)
    _count_past_an_episode(counting, pairs)
    _doubt_an_episodes_steps(counting, [counter for _, counter in steps], pairs)
    _count_the_steps_of_all_episodes(counting, pairs)
    _doubt_closing_steps(counting, pairs)
    _try_the_frames(counting)
    if _OF_A_CLOSING_SUMMARY.issubset(pair.name for pair in counting.others):
        counting.step = None  # it is no further step
    return counting


def _closes_with_a_count(pairs: list[Pair]) -> bool:
    """As `loss: 0.5 [64/600]` does, but not `acc: 90% (45/50)`."""
    if len(pairs) < 2 or not any(role_of(generic(pair.name)) == "loss" for pair in pairs):
        return False
    before, last = pairs[-2:]
    is_a_share = last.is_bracketed and role_of(generic(before.name)) != "loss"
    return not (last.name or last.lead or last.is_decimal or is_a_share) and (last.total or -1) >= 0


def _choose(counting: Counting, steps: list[tuple[int, Counter]], unnamed: list[Counter]) -> None:
    if len(steps) == 2 and not counting.epoch and _is_around(steps[0][1], steps[1][1]):
        counting.epoch, counting.step = steps[0][1]._replace(name="epoch"), steps[1][1]
    elif steps:
        counting.step = min(steps, key=lambda ranked: ranked[0])[1]
        if unnamed and not counting.epoch and _is_an_epoch_of(unnamed[0], counting.step):
            counting.epoch = unnamed[0]._replace(name="epoch")
    elif len(unnamed) > 1 and not counting.epoch:
        counting.epoch, counting.step = unnamed[0]._replace(name="epoch"), unnamed[1]
    elif unnamed:
        # With neither a total nor an epoch, nothing says that [100] would start again.
        # Nor is a validation loss printed for each batch.
        is_validated = {"loss", "val_loss"} <= {role_of(generic(pair.name)) for pair in counting.others}
        is_global = (unnamed[0].total is None or is_validated) and not counting.epoch
        counting.step = unnamed[0]._replace(name="count") if is_global else unnamed[0]
    elif counting.total is not None and (counting.epoch or sum(p.is_decimal for p in counting.others) > 1):
        counting.step, counting.total = Counter("total steps", counting.total), None  # the steps taken so far


def _count_past_an_episode(counting: Counting, pairs: list[Pair]) -> None:
    """As in `350/9000: episode: 12`. In brackets it is more often one run of several."""
    step, first = counting.step, next(iter(pairs), None)
    if not (step and first) or step.name != "episode" or step.total is not None:
        return
    is_bare = not (first.name or first.is_bracketed or first.is_decimal or (pairs[1:] and pairs[1].lead))
    if (first.total or -1) >= 0 and is_bare:
        counting.step, counting.episode = Counter("count", first.slot, first.total), step


def _is_an_epoch_of(unnamed: Counter, step: Counter) -> bool:
    """As in `[3/50] step 10/400`."""
    is_within = step.total is not None and unnamed.slot < step.slot
    return unnamed.total is not None and (step.name == BATCH or is_within)


def _is_around(outer: Counter, inner: Counter) -> bool:
    """As in `round 3, step 5/40`."""
    if inner.name not in ("step", BATCH):
        return False
    return outer.name in _ROUNDS or (outer.name == "iteration" and inner.total is not None)


def _doubt_an_episodes_steps(counting: Counting, steps: list[Counter], pairs: list[Pair]) -> None:
    """In `episode 5, steps 200`, only later lines tell whether the steps are the run's or the episode's."""
    episode = next((counter for counter in steps if counter.name.startswith("episode")), None)
    lengths = (p for p in pairs if _EPISODE_LENGTH.fullmatch(p.name.lower().rpartition(" at ")[2]))
    if episode is None and len(steps) > 1 and steps[0].name in ("iteration", "iter", *_ROUNDS):
        episode, lengths = (
            steps[0],
            (p for p in pairs if words_of(p.name) in (("steps",), ("train", "steps"), ("env", "steps"))),
        )
    count = next((pair for pair in lengths if not pair.is_decimal), None)
    if episode and count and counting.step and counting.step.slot in (episode.slot, count.slot):
        counting.step, counting.episode = Counter(NUMBER, count.slot, count.total, count.scale), episode
        counting.others = [pair for pair in counting.others if pair is not count]


def _count_the_steps_of_all_episodes(counting: Counting, pairs: list[Pair]) -> None:
    """Beside an episode, `total steps` are those taken so far if they keep rising."""
    total = next((pair for pair in pairs if pair.slot == counting.total), None)
    step, episode = counting.step, counting.episode or counting.step
    if not (total and step and episode and episode.name.startswith("episode") and total.name[0] in "tT"):
        return
    if counting.episode:
        counting.others.append(Pair("episode steps", step.slot, INTEGER, is_explicit=True))
    counting.step, counting.episode, counting.total = Counter(NUMBER, total.slot), episode, None


def _doubt_closing_steps(counting: Counting, pairs: list[Pair]) -> None:
    """At the end of a line, or in an epoch's summary, `steps 200` may be how many went into its values."""
    step = counting.step
    if not step or step.name != "steps" or step.total is not None:
        return
    sums_up_an_epoch = counting.epoch and any(role_of(generic(p.name)) == "val_loss" for p in pairs)
    if sums_up_an_epoch or (len(pairs) > 2 and step.slot == pairs[-1].slot):
        counting.step = step._replace(name=NUMBER)


def _try_the_frames(counting: Counting) -> None:
    """Beside a reward or a frame rate they count the environment's steps, if they keep rising."""
    frames = next(
        (p for p in counting.others if (p.name == "F" or p.name.lower() in _FRAMES) and not p.is_decimal),
        None,
    )
    names = [generic(pair.name) for pair in counting.others]
    if (
        frames
        and not counting.step
        and any(
            role_of(name) == "reward" or not {"fps", "score"}.isdisjoint(words_of(name)) for name in names
        )
    ):
        counting.step = Counter(NUMBER, frames.slot, frames.total, frames.scale)
        counting.others.remove(frames)


def _kind_of(pair: Pair, *, opening: bool, more: bool) -> tuple[str, int, str]:
    """What `pair` counts, how surely, and the words that stood before the counter's own name."""
    name = generic(pair.name)
    if (
        pair.slot < 0
        or pair.unit not in (None, "th", "st", "nd", "rd")
        or (pair.is_decimal and role_of(name))
    ):
        return "", 0, ""
    is_whole = pair.marker != DECIMAL or pair.scale > 1
    if is_whole and is_total_steps(name):
        return "total", 0, ""
    if is_whole and name.lower() == "epoch step":
        return BATCH, _rank(BATCH, first=opening) or 0, ""
    for before, own in _endings(name):
        if not is_whole and role_of(before):
            break  # learning rate for this epoch: 0.1
        if is_epoch(own) or (
            own.lower() in _EPOCH_WORDS and is_whole and (opening or pair.total is not None)
        ):
            is_setting = own.lower() == "epochs" and not pair.total and not (opening and more)
            return ("", 0, "") if is_setting else ("epoch", 0, before)
        if (rank := _rank(own, first=opening and is_whole)) is not None:
            kind, rank = (
                _kind_of_step(pair, own, rank, opening=opening) if is_whole else _kind_of_decimal(pair, own)
            )
            return kind, rank, before if kind else ""
    if is_whole and opening and name == "count":
        return NUMBER, _UNNAMED_RANK - 1, ""
    is_counted = pair.total is not None or (pair.is_bracketed and not pair.is_explicit)
    is_label = (
        not name
        or is_training(name)
        or is_validation(name)
        or (pair.is_bracketed and not pair.is_explicit and pair.total is not None)
    ) and name.lower() not in _OUTER_LOOPS
    if is_whole and opening and is_counted and (is_label or name.lower() == "progress"):
        return BATCH, _UNNAMED_RANK, pair.name
    return "", 0, ""


def _kind_of_step(pair: Pair, name: str, rank: int, *, opening: bool) -> tuple[str, int]:
    is_batch = "batch" in name.lower() or name.lower() in ("b", "lote")
    if (is_batch and not opening and pair.total is None) or (pair.name_follows and pair.lead):
        return "", 0  # a size, or the 12 of `900 samples in 12 batches`
    return BATCH if is_batch else name.lower(), rank + 100 * pair.name_follows


def _kind_of_decimal(pair: Pair, name: str) -> tuple[str, int]:
    """Some print their step as 794.0."""
    if " ".join(words_of(name)) in ("global step", "step") and pair.is_explicit:
        return (NUMBER, _UNNAMED_RANK - 1) if name.lower() == "step" else ("step", step_rank(name) or 0)
    return "fraction" if name.lower() == "update" else "", 0


def _endings(name: str) -> list[tuple[str, str]]:
    """The ways to read `name` as some words and then a counter: "completed step", "valid_num_updates"."""
    endings = [("", name)]
    if qualified := re.fullmatch(r"(.+?) ?\((\w+)\)", name):
        return [(qualified[2], qualified[1])]
    parts = re.split(r"(?<=[ _/.])(?=.)", name.removeprefix("当前"))
    endings += [("", "".join(parts))] if name.startswith("当前") else []
    for cut in range(max(1, len(parts) - 3), len(parts)):
        before, last = "".join(parts[:cut]), words_of(parts[cut - 1])
        is_split = len(words_of(before)) == 1 and (is_training(before) or is_validation(before))
        is_phrase = before.endswith(" ") and (
            _NOT_COUNTING.isdisjoint(last) or _OF_A_COUNTER.search(before) is not None
        )
        is_group = before.lower() in (
            "trainer/",
            "time/",
            "global/",
            "misc/",
            "progress/",
            "current_",
            "cur_",
        )
        if is_split or is_phrase or is_group:
            words = [word for word in before.strip(" _/.").split() if word.lower() not in _FILLERS]
            endings.append(("" if is_group else " ".join(words), "".join(parts[cut:])))
    return endings


def _rank(name: str, *, first: bool) -> int | None:
    phrase = name.lower() if name.lower() in _LOOSE else " ".join(words_of(name))
    if phrase in _LOOSE:
        return 30 + _LOOSE.index(phrase)
    if first and name in _INITIALS:
        return 90
    rank = step_rank(name)
    return 45 if rank is not None and phrase.startswith("batch") else rank
