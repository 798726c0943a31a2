"""Which names count a run's progress."""

from runtop.model.regex import regex
from runtop.model.words import words_of

# The surest first.
_STEP_NAMES = (
    "time total timesteps",
    "total timesteps",
    "total time steps",
    "timesteps so far",
    "timestepsofar",
    "timesteps total",
    "total env steps",
    "total env interacts",
    "exploration num steps total",
    "number of env steps total",
    "global step",
    "global steps",
    "trainer global step",
    "train global step",
    "num updates",
    "total updates",
    "total train updates",
    "global iter",
    "acc iter",
    "accumulated iter",
    "t env",
    "current steps",
    "step",
    "train step",
    "steps",
    "iteration",
    "iter",
    "iters",
    "num iters",
    "round",
    "batch",
    "batch idx",
)
# These count only where there is no surer name.
FOREIGN_STEP_NAMES = (
    "эпизод", "итерация", "шаг", "episodio", "episódio", "iteración", "paso", "passo", "étape", "schritt",
    "回合", "ステップ", "イテレーション", "エピソード", "스텝", "에피소드", "步", "步数", "迭代", "批次",
    "迭代次数", "train 次数", "train 步数", "迭代的次数", "반복 횟수", "train 횟수", "train 回数", "反復回数",
    "langkah", "bước", "krok", "stap", "steg", "adım", "крок", "iteração", "iteracao", "iteracion",
    "itération", "iterazione", "iteracja", "iterasi", "iteratie", "ітерація", "epizod", "bölüm",
)  # fmt: skip
_STEP_RANK = {name: rank for rank, name in enumerate(_STEP_NAMES)}
_EPOCH_NAMES = frozenset(
    {"epoch", "epochs", "train epoch", "ep", "epo", "epch", "epoches", "i epoch", "cur epoch"}
    | {"epochs completed", "epochs done"}
    | {
        "época",
        "epoca",
        "эпоха",
        "époque",
        "epoque",
        "epoche",
        "epoka",
        "epocha",
        "epok",
        "епоха",
        "épocas",
        "epocas",
        "vòng",
        "エポック",
        "에폭",
        "에포크",
        "轮数",
        "轮次",
        "训练轮数",
    }
    | {f"epoch {index}" for index in ("num", "number", "no", "id", "idx", "index", "i")}
)
_TOTAL_NAMES = frozenset(
    {
        "total steps",
        "max steps",
        "max iters",
        "max iter",
        "max update",
        "train iters",
        "num training steps",
        "max train steps",
        "total training steps",
        "total optimization steps",
    }
)
_A_STAGE = regex(
    r"(?:^| )(?<!num )(?<!number )(?<!max )(?<!total )(?<!per )(?<!best )(?<!array )"
    r"(?:(?P<task>task|experience|training exp)|(?P<round>round)|(?P<client>client)"
    r"|(?P<peer>training network|party)"
    r"|(?P<phase>stage|session|phase))(?: id| idx| index| number| no)?$"
)


def step_rank(name: str) -> int | None:
    """How surely `name` is the step, 0 being the surest; None if it is not one."""
    return _STEP_RANK.get(" ".join(words_of(name)))


def is_epoch(name: str) -> bool:
    return " ".join(words_of(name)) in _EPOCH_NAMES or name.lower() in _EPOCH_NAMES


def is_a_counter(name: str) -> bool:
    return is_epoch(name) or step_rank(name) is not None


def is_total_steps(name: str) -> bool:
    return " ".join(words_of(name)) in _TOTAL_NAMES


def stage_named(name: str) -> str | None:
    """The kind of loop round the epochs that `name` counts: "task", "round", "client" or "phase".

    A "peer" is a client only within a round.
    """
    found = _A_STAGE.search(" ".join(words_of(name)))
    return found.lastgroup if found else None
