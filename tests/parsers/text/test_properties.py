import math
import random
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runtop.model.config import Config
from runtop.parsers.text import parser
from runtop.parsers.text.following.placing import Placer
from runtop.parsers.text.lexing import bulk
from runtop.parsers.text.lexing.numbers import split_numbers
from tests.parsers.formats.outcome import cut
from tests.parsers.text.reading import Outcome, read
from tests.parsers.text.writers import WRITERS, eventful_log, pairs, ranks, redraws


@pytest.mark.parametrize("seed", range(2 * len(WRITERS)))
def test_any_split_gives_the_same_runs_and_looking_ahead_changes_nothing(seed):
    log = eventful_log(seed)
    reader, outcome = parser.TextParser(Config()), Outcome()
    for piece in cut(log, seed):
        outcome.add(reader.feed(piece))
        reader.pending(ended=seed % 2 == 0)
    whole = read(log)
    assert any(run.points for run in whole.runs.values())
    assert outcome.add(reader.pending(ended=True)).comparable() == whole.comparable()


@pytest.mark.parametrize("seed", range(100, 100 + 3 * len(WRITERS)))
def test_stretches_give_what_single_lines_give(seed, monkeypatch):
    log = eventful_log(seed)
    quick = read(log)
    monkeypatch.setattr(parser, "_FEWEST_FOR_STRETCHES", math.inf)
    assert quick.comparable() == read(log).comparable()


@pytest.mark.parametrize("write", [pairs, ranks, redraws])
def test_most_of_a_backlog_is_not_visited(write, monkeypatch):
    visits, place, chance = [], Placer.place, random.Random(1)
    monkeypatch.setattr(Placer, "place", lambda *arguments: visits.append(place(*arguments)))
    run = read("".join(write(chance, step) for step in range(3000))).run
    assert len(visits) < len(run.points["loss"]) / 4


@pytest.mark.parametrize("seed", range(len(WRITERS)))
def test_what_is_pending_in_a_live_log_is_what_its_end_would_give(seed):
    log = eventful_log(seed) + b"\nwall time: 12.5\n"
    assert read(log, ended=False).comparable() == read(log, ended=True).comparable()


NUMBER_LIKE = st.one_of(
    st.text("0123456789.,-+eE :x", max_size=30),
    st.floats().map(repr),
    st.integers(0, 10**30).map(str),
    st.decimals(0, 10, places=18).map(str),
)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from([8, 40, 1 << 18]),
    st.lists(st.lists(NUMBER_LIKE, max_size=4).map(" ".join), min_size=1, max_size=5),
)
def test_a_block_is_lexed_as_its_lines_are(piece_bytes, texts):
    with mock.patch.object(bulk, "_PIECE_BYTES", piece_bytes):
        skeletons, values, firsts, stops = bulk.split_block("".join(f"{text}\n" for text in texts).encode())
    found = [(s, values[a:b].tolist()) for s, a, b in zip(skeletons, firsts, stops, strict=True)]
    assert repr(found) == repr([split_numbers(text.encode()) for text in texts])


@pytest.mark.parametrize("seed", range(len(WRITERS)))
def test_a_damaged_log_is_still_read(seed):
    chance, log = random.Random(seed), bytearray(eventful_log(seed)[:20_000])
    for _ in range(300):
        at = chance.randrange(len(log))
        log[at : at + chance.randint(0, 9)] = chance.choice(
            [chance.randbytes(2), b"9" * 25, b"e999", b"-", b""]
        )
    assert any(run.points for run in read(bytes(log)).runs.values())
