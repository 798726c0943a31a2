"""What a file's name alone says about it."""

from runtop.model.regex import regex
from runtop.parsers.facts import encodable

_NEVER_SUFFIXES = (
    # Weights and data
    "pt pth ckpt safetensors bin onnx h5 hdf5 keras pb gguf ggml distcp msgpack pkl pickle joblib "
    "npy npz mat arrow parquet feather tfrecord tfrecords index idx mdb model vocab spm tiktoken engine "
    "pdparams pdopt "
    # Media and office files
    "png jpg jpeg gif bmp tif tiff webp svg ico pdf eps mp3 mp4 wav flac ogg avi mov mkv webm "
    "ttf otf woff woff2 doc docx xls xlsx ppt pptx "
    # Archives
    "zip tar tgz tar.gz bz2 xz zst 7z rar whl egg jar deb rpm iso sif "
    # Source, settings and what is built from them
    "py pyc pyi pyx ipynb c cc cpp cu cuh h hpp rs go java js ts css html htm xml sh bash zsh slurm sbatch "
    "yaml yml toml ini cfg conf gin jinja proto prototxt tex bib rst patch diff so a dll dylib exe "
    # What editors, locks and SQLite leave beside a file
    "lock pid swp swo tmp db-wal db-shm db-journal sqlite-wal sqlite-shm sqlite-journal wandb.synced"
)
_NEVER_ENDINGS = (*(f".{suffix}" for suffix in _NEVER_SUFFIXES.split()), "~")
_NEVER_EXTENSIONS = frozenset(_NEVER_SUFFIXES.split()) - {"yaml"}
_NEVER_NAMES = regex(
    r"(?:.*[_-])?(?:config|args|hparams|params|metadata|tokenizer|vocab|tokens_map|added_tokens)\.json"
    r"|.*\.(?:index|trace|pt\.trace)\.json(?:\.gz)?|(?:all|train|eval|test|predict)_results\.json"
    r"|wandb-summary\.json|package(?:-lock)?\.json|dataset_info\.json"
    r"|(?:merges|vocab|cmakelists|requirements[\w-]*)\.txt|.*\.data-\d+-of-\d+"
    r"|(?:readme|license|licence|changelog|contributing)(?:\.\w+)?|makefile|dockerfile|\.git\w+|\.ds_store|\.env"
)
_WANDB_INTERNAL = regex(
    r"(?:^|/)(?:debug-(?:internal|core|cli)[^/]*\.log"
    r"|wandb/debug\.log"
    r"|(?:(?:offline-)?run-\d{8}_\d{6}-[^/]+|latest-run)/(?:logs|tmp|files/(?:code|media))/.*)$"
)
# Its JSON file has all that these have, and says which values are the test set's.
_CATBOOST_COPIES = regex(r"(?:^|/)catboost_info/(?:(?:learn|test\d*|tmp)/|\w+\.tsv$)")
_LOG_NAME = regex(
    r"(?<![a-z])logs?(?![a-z])|\.out$|loss|history|curve|progress"
    r"|train(?:ing)?[_-]?(?:log|result|record|metric|process)"
)
_MLFLOW_RUN_FILE = regex(r"(?:^|/)[0-9a-f]{32}/(meta\.yaml|(?:metrics|params)/.+)$")
_MLFLOW_OTHER = regex(
    r"(?:^|/)(?:(?:m-)?[0-9a-f]{32}/(?:artifacts|tags|inputs|outputs|metrics/system)"
    r"|mlruns/(?:[^/]+/)?(?:\.trash|models|datasets|traces|tags))/"
)


def could_be_log(path: str) -> bool:
    name = base_name(path)
    stem, _, extension = name.rpartition(".")
    may_be_a_trackers = "tfevents" in name or "/metrics/" in path or "/params/" in path
    if stem and extension in _NEVER_EXTENSIONS and not may_be_a_trackers:
        return False  # most of a large tree, at a tenth of the patterns' cost
    if _MLFLOW_OTHER.search(path) or _CATBOOST_COPIES.search(path):
        return False
    if mlflow_part(path) or name == "hparams.yaml" or "tfevents" in name:
        return True
    return not (name.endswith(_NEVER_ENDINGS) or _NEVER_NAMES.fullmatch(name) or _WANDB_INTERNAL.search(path))


def is_named_a_log(path: str) -> bool:
    """As opposed to a file that could as well be a data set."""
    return _LOG_NAME.search(base_name(path)) is not None


def mlflow_part(path: str) -> str | None:
    """For a file of a run in MLflow's file store, its path within the run's folder."""
    found = _MLFLOW_RUN_FILE.search(path)
    return found[1] if found else None


def base_name(path: str) -> str:
    return path.rpartition("/")[2].lower()


def stem_of(path: str) -> str:
    return encodable(path.rpartition("/")[2]).partition(".")[0]
