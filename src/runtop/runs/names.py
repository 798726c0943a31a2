"""Short, distinct and meaningful names for runs."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import groupby

_GENERIC_WORDS = (
    "log|logs|logging|train|training|trainer|state|output|outputs|out|errors?|err|stdout|stderr|console|nohup|metrics|"
    "results?|progress|history|summary|scalars|main|runs?|runtime|files|checkpoints?|ckpts?|tb|tensorboard|"
    "events|lightning|wandb|mlruns|mlflow|trackio|vis|data|loss|csv|typescript"
)
_GENERIC = re.compile(rf"(?:(?:{_GENERIC_WORDS})[-_. ]?)+", re.IGNORECASE)
_EXTENSIONS = re.compile(
    r"(?:\.(?:log|txt|out|err|json|jsonl|ndjson|csv|tsv|md|gz|db|wandb))+$", re.IGNORECASE
)
_WANDB_FOLDER = re.compile(r"(?:offline-)?run-\d{8}_\d{6}-")
_DATED_FOLDER = re.compile(r"[A-Z][a-z]{2}\d\d_\d\d-\d\d-\d\d_.*")
_SERIAL_FOLDER = re.compile(r"version_\d+|none_\w{8}|\d{8}_\d{6}")  # Lightning, torchrun, OpenMMLab
_OPAQUE_ID = re.compile(r"[0-9a-f]{32}|\d{18}")  # of an MLflow run or experiment
_SLURM_DEFAULT = re.compile(r"slurm(?=-\d)")
_UNNAMED_JOBS = ("", "wrap", "sbatch")
_ENOUGH_FOLDERS = 6


def stem_of(name: str) -> str:
    return _WANDB_FOLDER.sub("", _EXTENSIONS.sub("", name)) or name


def is_generic(name: str) -> bool:
    """Whether any job might have used this file or folder name."""
    return bool(_GENERIC.fullmatch(stem_of(name)))


def is_dated(folder: str) -> bool:
    """Whether it has TensorBoard's default name, the date and the host."""
    return bool(_DATED_FOLDER.fullmatch(folder))


def is_serial(folder: str) -> bool:
    """Whether a framework made this folder for one launch, and only numbered it."""
    return bool(_SERIAL_FOLDER.fullmatch(folder))


def above_plumbing(folder: str) -> str:
    """The nearest folder that a person named, rather than a framework."""
    name = posixpath.basename(folder)
    is_plumbing = is_generic(name) or is_dated(name) or _WANDB_FOLDER.match(name)
    return above_plumbing(posixpath.dirname(folder)) if is_plumbing else folder


def candidates(location: str, depth: int, given: str | None, suffix: str) -> list[str]:
    """Names for a run, the shortest first. `depth` parts of `location` lie in the watched folder."""
    whole = [part for part in location.split("/") if part not in ("", ".")]
    parts = [stem_of(part) for part in whole[-depth - _ENOUGH_FOLDERS :]] or ["run"]
    # The watched folder's own name may say what the job is; those above it only tell twins apart.
    telling = [
        part for part in parts[-depth - 1 :] if not (is_generic(part) or _OPAQUE_ID.fullmatch(part))
    ] or parts[-1:]
    telling = [part for part, _ in groupby(telling)]  # a file named after its folder
    fewest = min(len(telling), 1 + is_serial(telling[-1]))
    paths = ["/".join(telling[-count:]) for count in range(fewest, len(telling) + 1)]
    paths += ["/".join(parts[-count:]) for count in range(1, len(parts) + 1)]
    paths.append(whole[-1] if whole else "")
    if given:
        return [given, *(f"{path}: {given}" for path in paths)]
    return [path + suffix for path in paths]


def after_job(choices: list[str], job_name: str) -> list[str]:
    """`slurm-12` says less than `sft-12`, where somebody has named the job."""
    if job_name in _UNNAMED_JOBS or not _SLURM_DEFAULT.match(choices[0]):
        return choices
    return [job_name + choices[0].removeprefix("slurm"), *choices]


def distinct(options: Mapping[str, list[str]]) -> dict[str, str]:
    """Give each run its first candidate that tells it from the runs it would be confused with."""
    names = {run: choices[0] for run, choices in options.items()}
    namesakes = defaultdict(list)
    for run, name in names.items():
        namesakes[name].append(run)
    for runs in namesakes.values():
        if len(runs) > 1:
            levels = range(max(len(options[run]) for run in runs))
            trials = ([options[run][min(level, len(options[run]) - 1)] for run in runs] for level in levels)
            names.update(zip(runs, max(trials, key=lambda trial: len(set(trial))), strict=True))
    totals, seen = Counter(names.values()), Counter[str]()
    for run, name in names.items():
        if totals[name] > 1:
            seen[name] += 1
            names[run] = f"{name} ({seen[name]})"
    return names
