import random
import re

import pytest
from msgspec.structs import replace

from runtop.model.alert import AlertChange
from runtop.model.snapshot import Snapshot
from runtop.tui import theme
from runtop.tui.inbox import Inbox
from runtop.tui.lines import put, text_of
from runtop.tui.terminal import attention
from runtop.tui.terminal.changes import changes
from runtop.tui.terminal.palette import Palette, detect
from tests.tui.cluster import NAN, SLOW, Cluster, healthy


def raised(alert, **more):
    return AlertChange(alert, "sft", "sft", **more)


@pytest.fixture
def plain_terminal(monkeypatch):
    for name in ("TMUX", "VTE_VERSION", "LC_ALL", "LC_CTYPE", "LANG"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TERM", "xterm")
    return monkeypatch


def test_the_changes_turn_one_frame_into_the_next(look):
    sitting = look(Cluster(2).add("a", healthy(300)).add("b", healthy(500)))
    noise, cells = random.Random(1), [list(text_of(line)) for line in sitting.dashboard.lines]
    for _ in range(30):
        before = sitting.dashboard.lines
        after = sitting.press(noise.choice([*"jklLiys?", "enter", "escape"])).dashboard.lines
        unstyled = re.sub(r"\x1b\[[\d;]*m", "", changes(before, after, Palette()))
        for row, column, text in re.findall(r"\x1b\[(\d+)(?:;(\d+)H|H\x1b\[K)([^\x1b]*)", unstyled):
            start = int(column or 1) - 1
            cells[int(row) - 1][start : start + len(text)] = text
        assert list(map("".join, cells)) == list(map(text_of, after))


def test_a_new_point_costs_few_bytes_and_only_the_16_colours(look):
    cluster = Cluster().add("job", healthy(1010))
    sitting = look(cluster, (160, 45))
    before = sitting.dashboard.lines
    cluster.add("job", healthy(1011))
    written = changes(before, sitting.settle().dashboard.lines, Palette())
    assert 0 < len(written.encode()) < 1000 and "38;" not in written


def test_one_bell_and_notification_name_the_worst_news(plain_terminal):
    escapes = attention.announcement([raised(SLOW), raised(NAN)])
    assert escapes == "\a\x1b]9;runtop: sft: NaN in grad_norm since step 540 (+1 more)\a"


def test_history_recovery_and_ctrl_c_ring_no_bell():
    quiet = [replace(NAN, active=False), replace(NAN, by_user=True), replace(NAN, severity="info")]
    assert attention.announcement([raised(NAN, history=True), *map(raised, quiet)]) == ""


def test_a_notification_passes_through_tmux_and_its_text_cannot_end_it(plain_terminal):
    plain_terminal.setenv("TMUX", "1")
    alert = replace(NAN, message="a\a\x1b\\\x9c;#(id)")
    assert attention.announcement([raised(alert)]) == "\a\x1bPtmux;\x1b\x1b]9;runtop: sft: a\\,(id)\a\x1b\\"


@pytest.mark.parametrize(
    ("variables", "ascii_only"),
    [
        ({"LANG": "en_GB.UTF-8"}, False),
        ({"LANG": "C", "LC_CTYPE": "C.UTF-8"}, True),
        ({"LANG": "en_US.UTF-8", "LC_ALL": "C"}, True),
        ({"LANG": "de_DE.ISO-8859-1"}, True),
    ],
)
def test_the_locale_chooses_ascii(plain_terminal, variables, ascii_only):
    for name, value in variables.items():
        plain_terminal.setenv(name, value)
    assert detect(ascii_only=False).ascii_only == ascii_only


def test_a_banner_stands_out_without_colour():
    style = Palette(colour=False).style(theme.ALARM)
    assert style.reverse and not style.color and not style.bgcolor


@pytest.mark.parametrize("number", ["1187", "2.046e-6", "1,200", "16.21k"])
def test_a_number_is_never_cut_short(number):
    for width in range(6, 6 + len(number)):
        assert put(f"good {number} at 30", "", width).text.strip() == "good …"


def test_a_slow_screen_skips_snapshots_but_no_news():
    inbox = Inbox()
    assert inbox.put(Snapshot(news=(raised(NAN),), loading=0.1))
    assert not inbox.put(Snapshot(news=(raised(SLOW),), loading=0.2))
    assert inbox.take() == Snapshot(news=(raised(NAN), raised(SLOW)), loading=0.2)
    assert inbox.take() is None
