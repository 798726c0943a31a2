"""The fuzzer's targets on their seeds, and on inputs that once broke them. This needs no atheris."""

import pytest

from tests.fuzz.seeds import SEEDS
from tests.fuzz.targets import TARGETS

FINDINGS = {
    "a problem among points with no step was said twice": ("mlflow", b"x\n1 2 0\n2 3 0\n3 1 3"),
    "rows before the first epoch got steps by block": ("delimited", b"epoch,loss\n" + b",1\n" * 20),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", TARGETS)
def test_seeds(name):
    for seed in SEEDS[name]:
        TARGETS[name](seed)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("finding", FINDINGS)
def test_findings(finding):
    name, data = FINDINGS[finding]
    TARGETS[name](data)
