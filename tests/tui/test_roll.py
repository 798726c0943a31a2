import random

import pytest
from msgspec.structs import replace

from runtop.model.snapshot import RunSummary
from runtop.tui.order import ORDERS
from runtop.tui.roll import Roll

CHANGES = {
    "step": (1, 2, 3),
    "last_write": (5.0, 6.0),
    "state": ("running", "stopped"),
    "name": ("a1", "a2", "b"),
    "stale": (False, True),
    "eta_seconds": (1.0, 2.0),
}


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("pattern", ["", "a running"])
def test_an_updated_roll_is_as_a_new_one(order, pattern):
    chance = random.Random(1)
    runs = [RunSummary(str(number), f"a{number}", "running") for number in range(6)]
    roll = Roll((), order, pattern)
    for _ in range(300):
        at, field = chance.randrange(len(runs)), chance.choice(list(CHANGES))
        runs[at] = replace(runs[at], **{field: chance.choice(CHANGES[field])})
        if chance.random() < 0.05:
            chance.shuffle(runs)
        roll, fresh = roll.updated(tuple(runs), order, pattern), Roll(tuple(runs), order, pattern)
        assert (roll.listed, roll.names, roll.states) == (fresh.listed, fresh.names, fresh.states)
        assert roll.row_of("3") == fresh.row_of("3")
