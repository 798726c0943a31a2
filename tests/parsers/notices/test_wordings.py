import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from runtop.model.alert_settings import AlertSettings, CustomRule
from runtop.model.batch import Place
from runtop.parsers.notices.activities import ACTIVITIES
from runtop.parsers.notices.clues import find_clues
from runtop.parsers.notices.failures import FAILURES
from runtop.parsers.notices.reader import NoticeReader
from tests.parsers.notices.wordings import DOINGS, HARMLESS, TROUBLE

LABELS = ("", "[rank3]: ", "[default3]:", "3: ", "(Worker pid=77) ", "2030-01-02T03:04:05.678Z ")


def read(line, *custom):
    return NoticeReader(AlertSettings(custom=custom)).read(line, Place(5, 2, 40))


@pytest.mark.parametrize("line", TROUBLE)
def test_trouble_is_known_behind_any_launchers_label(line):
    for label in LABELS:
        notice = read(label + line)
        assert notice, label
        assert (notice.kind, notice.detail) == TROUBLE[line]
        assert (notice.place.offset, notice.place.line, notice.place.step) == (5, 2, 40)


@pytest.mark.parametrize("line", DOINGS)
def test_activities(line):
    assert read(f"2030-01-02 03:04:05 | INFO | {line}").kind == DOINGS[line]


@pytest.mark.parametrize("line", HARMLESS)
def test_lines_that_only_look_alarming(line):
    assert read(line) is None


def test_the_rank_comes_from_the_label_or_the_launchers_report():
    assert read("[rank3]: RuntimeError: CUDA error: unknown error").place.rank == 3
    assert read("failed (exitcode: -11) local_rank: 5 (pid: 7)").place.rank == 5


def test_the_quote_leaves_out_the_log_prefix():
    assert read("E0102 03:04:05.6 7 api.py:7] failed (exitcode: -9)").text == "failed (exitcode: -9)"


def test_an_error_at_the_end_of_a_huge_line_is_found_and_quoted_briefly():
    notice = read("x" * 1_000_000 + " OSError: [Errno 28] No space left on device")
    assert notice.kind == "disk_full"
    assert "No space left" in notice.text
    assert len(notice.text) <= 400


def test_a_custom_rule_matches_alone_or_beside_an_error():
    rule = CustomRule("shard", regex=r"shard \d+")
    assert (read("bad shard 7", rule).kind, read("bad shard 7", rule).detail) == ("custom", "shard")
    both = read("shard 7: No space left on device", rule)
    assert (both.kind, both.custom) == ("disk_full", "shard")
    assert read("bad shard", rule) is None


@given(st.lists(st.sampled_from([*TROUBLE, *DOINGS]), min_size=1, max_size=30), st.integers(0, 70_000))
def test_the_search_of_a_block_finds_every_line_that_is_a_notice(lines, padding):
    block = ("." * padding + "\n".join(lines)).encode()
    ends = padding + np.cumsum([len(line) + 1 for line in lines])
    assert set(ends.searchsorted(find_clues(block), "right")) == set(range(len(lines)))


def test_the_search_of_a_block_passes_over_ordinary_lines():
    assert len(find_clues(b"INFO reading the financial reports of 7 tenants\n" * 3000)) == 0
    assert len(find_clues(b"")) == 0


@pytest.mark.parametrize("sign", [*FAILURES, *ACTIVITIES], ids=lambda sign: sign.clues)
def test_signs_are_well_formed(sign):
    assert all(re.fullmatch(r"[^A-Z\d]{3,}", clue) for clue in sign.clue_set)
    # A repeated group that repeats within is what makes a search exponential.
    assert not re.search(r"[+*]\)[+*]", sign.pattern)
