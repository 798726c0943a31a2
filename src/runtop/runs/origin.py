"""What a file's path says about the job that wrote it. Only the frameworks' own layouts count here."""

import posixpath
import re
from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from runtop.model.batch import Format
from runtop.model.metric_files import folder_and_metric

_CHECKPOINT_STATE = re.compile(
    r"(?:^|(?<=/))(?:(?:tmp-)?checkpoint[-_][^/]+|last-checkpoint)/(?=trainer_state\.json$)"
)
_SAVED_MODEL_STATE = re.compile(r"(?<=/)(?:best|final|last|latest)(?:[-_][^/]+)?/(?=trainer_state\.json$)")
_RUN_FOLDER = re.compile(
    r"(?:.*/)?(?:offline-)?run-\d{8}_\d{6}-[^/]+(?=/)"
    r"|(?:.*/)?version_\d+(?=/(?:metrics\.csv|hparams\.yaml|events\.out\.[^/]+)$)"
)
_MLFLOW_RUN = re.compile(r".*?(?=/(?:metrics/|params/|tags/|meta\.yaml$))")
_TORCHRUN = re.compile(r"(.*)/attempt_(\d+)/(\d+)/(?:std(?:out|err)\.log|error\.json)$")
_SUBMITIT_TASK = re.compile(r"(?<=\d)_(\d+)(?=_log\.(?:out|err)$)")
_RANK = re.compile(
    r"[-_.]?(?<![a-z])(?<!lora[-_])(?<!num[-_])(?:(?:global|local)[-_]?)?(?:rank|workerlog|worker)[-_.=]?(\d{1,5})(?!\d)",
    re.IGNORECASE,
)
_ERROR_STREAM = re.compile(r"(?<![a-z])(std)?err(?:or)?(?=(?:\.(?:log|txt)|[-_.]\d+(?:\.\w+)?)?$)")
_OUTPUT_STREAM = re.compile(r"(?<![a-z])(std)?out(?:put)?(?=(?:\.(?:log|txt)|[-_.]\d+(?:\.\w+)?)?$)")
_PBS_STREAM = re.compile(r"\.([oe])(\d+(?:[-.]\d+)?)$")
_ERROR_FOLDER = re.compile(r"err(?:or)?(?=s?$)")
_HELD_OUT = ("validation", "valid", "val", "eval", "test", "dev")
_VALIDATION_TABLE = re.compile(rf"((?:.*[-_])??)({'|'.join(_HELD_OUT)})((?:[-_].*)?\.[ct]sv)")
_VALIDATION_LOG = re.compile(r"val(?:id|idations?)?(?:[-_]logs?)?\.(?:txt|log)")
_CATBOOST_COPY = re.compile(r"(.*)/(learn|test\d*)(?:_error\.tsv|/events\.out\.tfevents)")
_HPARAMS_FOLDER = re.compile(r"\d{10}\.\d+")

Exists = Callable[[str], bool]


class Origin(Struct, frozen=True):
    path: str  # as the user would type it
    label: str  # relative to the watched folder; run ids are made from it
    location: str  # absolute
    named: bool = False  # given on the command line
    family: str = ""  # the same for files that the layout shows to be one job's
    rank: int | None = None
    attempt: int = 0
    is_error_stream: bool = False
    prefix: str = ""  # for its metrics' names

    @property
    def is_named_for_validation(self) -> bool:
        """`test.log` and `eval.log` may as well be of a training."""
        return _VALIDATION_LOG.fullmatch(posixpath.basename(self.location)) is not None

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.location)


def placed(origin: Origin, kind: Format, exists: Exists) -> Origin:
    """Fill in what the layout says."""
    location = origin.location
    if kind is Format.MLFLOW and (run := _MLFLOW_RUN.match(location)) and not location.endswith(".db"):
        return replace(origin, family=run[0])
    if run := _RUN_FOLDER.match(location):
        return replace(origin, family=run[0])
    if (copy := _CATBOOST_COPY.fullmatch(location)) and exists(whole := f"{copy[1]}/catboost_training.json"):
        return replace(origin, family=whole, prefix=f"{copy[2]} ")
    if kind is Format.TENSORBOARD:
        return _placed_events(origin, exists)
    if origin.folder.endswith("/vis_data") and location.endswith(".json"):  # MMEngine writes two copies
        return replace(origin, family=f"{origin.folder}/scalars.json")
    if worker := _TORCHRUN.match(location):
        is_error = not location.endswith("stdout.log")
        return replace(
            origin, family=worker[1], attempt=int(worker[2]), rank=int(worker[3]), is_error_stream=is_error
        )
    if kind is not Format.TEXT:
        return _placed_document(origin, exists)
    family, rank = _without_rank(location, exists)
    family, is_error = _without_stream(family)
    family = _beside_the_output(family, exists) if is_error else family
    return replace(origin, family=family, rank=rank, is_error_stream=is_error)


def scalars_group(origin: Origin, tag: str) -> tuple[str, str] | None:
    """For an events file that `add_scalars` wrote: its run's folder, and its key within the tag."""
    parent, name = posixpath.split(origin.folder)
    if name.startswith(stem := tag.replace("/", "_") + "_"):
        return parent, name.removeprefix(stem)
    if parent.endswith(f"/{tag}"):
        return parent.removesuffix(f"/{tag}"), name
    return None


def _placed_events(origin: Origin, exists: Exists) -> Origin:
    parent, name = posixpath.split(origin.folder)
    if _HPARAMS_FOLDER.fullmatch(name):
        return replace(origin, family=parent)
    if name in _HELD_OUT and exists(f"{parent}/train"):
        return replace(origin, family=parent, prefix=f"{name}/")
    if name == "train" and any(exists(f"{parent}/{sibling}") for sibling in _HELD_OUT):
        return replace(origin, family=parent)
    return replace(origin, family=origin.folder)


def _placed_document(origin: Origin, exists: Exists) -> Origin:
    location = origin.location
    if (own := _SAVED_MODEL_STATE.sub("", location)) != location and exists(own):
        return replace(origin, family=own)
    if within := folder_and_metric(location, exists):
        folder, metric = within
        group = metric if metric.endswith("_grad") else posixpath.dirname(metric)  # a gradient's statistics
        return replace(origin, family=folder, prefix=group and f"{group}/")
    name = posixpath.basename(location)
    if held_out := _VALIDATION_TABLE.fullmatch(name):
        for word in ("train", "training"):
            if exists(training := f"{origin.folder}/{held_out[1]}{word}{held_out[3]}"):
                return replace(origin, family=training, prefix=f"{held_out[2]}/")
    return replace(origin, family=_CHECKPOINT_STATE.sub("", location))


def _without_rank(location: str, exists: Exists) -> tuple[str, int | None]:
    last_two_parts = len(posixpath.dirname(posixpath.dirname(location)))
    tag = _RANK.search(location, last_two_parts) or _SUBMITIT_TASK.search(location, last_two_parts)
    if not tag:
        return location, None
    rank, untagged = int(tag[1]), location[: tag.start()] + location[tag.end() :]

    def sibling(number: int) -> str:
        digits = str(number).zfill(len(tag[1]) if tag[1].startswith("0") else 1)
        return location[: tag.start(1)] + digits + location[tag.end(1) :]

    # Ranks come in unbroken rows, from 0 unless on a later node; 1, 2, 4 and 8 are a sweep over another rank.
    row = "".join("x" if exists(sibling(rank + shift)) else " " for shift in range(-2, 3))
    has_first = exists(sibling(0)) or exists(untagged)
    if rank == 0 or "xxx" in row or (has_first and (rank == 1 or "xx" in row[1:4])):
        return posixpath.normpath(untagged), rank
    return location, None


def _beside_the_output(family: str, exists: Exists) -> str:
    """Errors may have a folder of their own: `err/12.err` goes with `out/12.out`."""
    folder, name = posixpath.split(family)
    parent, errors = posixpath.split(folder)
    others = (f"{parent}/{_ERROR_FOLDER.sub(word, errors)}" for word in ("out", "output"))
    return posixpath.join(
        next((other for other in others if other != folder and exists(other)), folder), name
    )


def _without_stream(location: str) -> tuple[str, bool]:
    folder, name = posixpath.split(location)
    if stream := _PBS_STREAM.search(name):
        return f"{folder}/{name[: stream.start()]}.{stream[2]}", stream[1] == "e"
    name, errors = _ERROR_STREAM.subn("out", name)
    name = _OUTPUT_STREAM.sub("out", name)
    return f"{folder}/{re.sub(r'[.](?:out|log)$', '', name)}", bool(errors)
