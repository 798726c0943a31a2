import gzip
import random

import pytest

from runtop.model.view import LogRequest
from runtop.watch.logview import LogReader
from runtop.watch.logview.levels import holds_trouble, level_of
from tests.watch.following import append, lines

TENSOR = """\
weights tensor([[[ 0.1100, -0.2200,  ...,  0.3300],
         [ 0.4400,     nan,  ..., -6.6e-05]],

        [[ 0.7700,  0.8800,  ...,  0.9900],
         ...,
         [ 0.1200,  0.1300,  ...,  0.1400]]], device='cuda:0',
       grad_fn=<AddBackward0>)
"""


class Pane:
    def __init__(self, path):
        self.path = path
        self.reader = LogReader()
        self.turns = 0

    def of(self, data):
        self.path.write_bytes(data if isinstance(data, bytes) else data.encode())
        return self

    def window(self, height=20, **request):
        for self.turns in range(1, 10_000):
            window = self.reader.window(str(self.path), LogRequest("run", height, **request), 0.0)
            if not window.searching:
                return window
        raise AssertionError("the search never ends")

    def texts(self, height=20, **request):
        return [row.text for row in self.window(height, **request).rows]


@pytest.fixture
def pane(tmp_path):
    return Pane(tmp_path / "train.log")


def texts(first, last):
    return lines(first, last).decode().splitlines()


def test_it_follows_the_end_and_shows_an_unfinished_line(pane):
    assert pane.of("").texts() == []
    assert pane.of(lines(0, 9000)).texts(3) == texts(8997, 9000)
    append(pane.path, b"step 90")
    assert pane.texts(2) == [*texts(8999, 9000), "step 90"]
    assert pane.of(lines(7, 9)).texts() == texts(7, 9)


def test_scrolling_stops_at_both_ends(pane):
    pane.of(lines(0, 9000))
    middle = len(lines(0, 4000)) + 5
    assert pane.texts(3, scroll=-2) == texts(8995, 8998)
    assert pane.texts(3, anchor=middle, scroll=2500) == texts(6500, 6503)
    assert pane.texts(3, anchor=middle, scroll=-4500) == texts(0, 3)
    assert not pane.window(3, anchor=middle).at_end
    for last in (pane.window(3, anchor=1 << 40), pane.window(3, anchor=len(lines(0, 8990)), scroll=99)):
        assert ([row.text for row in last.rows], last.at_end) == (texts(8997, 9000), True)


def test_only_the_pages_on_show_are_read(pane):
    with open(pane.path, "wb") as file:
        file.seek(50 << 30)
        file.write(lines(0, 9000))
    assert (pane.texts(2), pane.turns) == (texts(8998, 9000), 1)


@pytest.mark.parametrize("encode", [gzip.compress, lambda data: data.decode().encode("utf-16")])
def test_gzip_and_utf16_have_the_offsets_of_their_text(pane, encode):
    data = b"".join(b"%d %s\n" % (number, b"x" * 400) for number in range(24_000))
    pane.of(encode(data))
    assert pane.texts(1)[0].startswith("23999 ")
    for number in (7, 15_000, 3000):
        assert pane.texts(1, anchor=data.index(b"\n%d " % number) + 1)[0].startswith(f"{number} ")


def test_a_search_goes_on_over_many_turns(pane):
    before = lines(0, 10) + b"a \x1b[1mNeedle\x1b[0m\there\n" + lines(0, 150_000)
    pane.of(before + "another needle here, É\n".encode() + lines(0, 50))
    second = pane.window(search="NEEDLE here", seek=-1)
    assert (second.match, second.rows[0].offset) == (len(before), len(before))
    first = pane.window(search="NEEDLE here", seek=-1, anchor=second.match)
    assert first.rows[0].text == "a Needle here"
    assert pane.turns > 5
    assert pane.window(search="é", seek=1, anchor=0).match == second.match
    missing = pane.window(search="needle", seek=1, anchor=second.match)
    assert (missing.match, missing.note) == (None, "no match")


def test_problems_only(pane):
    pane.of(
        lines(0, 10) + b"UserWarning: slow\n" + lines(0, 60_000) + b"ValueError: bad\n" + lines(0, 60_000)
    )
    rows = pane.window(problems_only=True).rows
    assert [(row.text, row.level) for row in rows] == [
        ("UserWarning: slow", "warning"),
        ("ValueError: bad", "error"),
    ]
    assert pane.of(lines(0, 9)).window(problems_only=True).note == "no warnings or errors"


@pytest.mark.parametrize(
    ("level", "line"),
    [
        ("error", "[rank2]: torch.OutOfMemoryError: CUDA out of memory."),
        ("error", "Traceback (most recent call last):"),
        ("error", "KeyError: 7"),
        ("error", "KeyError"),
        ("error", "2026-01-02 10:00:00 | ERROR | 3 workers died"),
        ("error", "ERROR 2026-01-02 10:00:00 lost the store"),
        ("error", "ERROR:root:lost the store"),
        ("error", '{"level": "error", "msg": "lost the store"}'),
        ("error", "slurmstepd: error: *** JOB 7 ON n1 CANCELLED ***"),
        ("error", "E0102 10:00:00.123 77 api.py:9] worker gone"),
        ("error", "run.sh: line 3: 99 Killed python train.py"),
        ("warning", "WARNING: failed to import apex"),
        ("warning", "WARNING:root:slow"),
        ("warning", "W0102 10:00:00.123 77 run.py:9] slow"),
        ("warning", "n1:7:7 [0] NCCL WARN no route"),
        ("warning", "step 9 loss=nan lr=0.1"),
        ("warning", "{'loss': 1.0, 'grad_norm': -inf}"),
        ("warning", '{"loss": "nan"}'),
        ("plain", "step 9 error: 0.03 top1_error=0.2 error rate 4.5%"),
        ("plain", "{'error': 0.03, 'mean_squared_error': 1.5}"),
        ("plain", "iteration 9 | number of nan iterations:   0 | overflow: 0"),
        ("plain", "INFO inference on banana, a skilled tenant"),
        ("plain", "error_file=None, warning_steps=3"),
        ("plain", "12 passed, 0 failed"),
    ],
)
def test_levels(level, line):
    assert level_of(line.encode()) == level
    assert holds_trouble(b"before\n" + line.encode() + b"\n7 after\n") == (level != "plain")


def bar(count, label="train"):
    return f"{label}: {count:3}%|###  | {count}/100 [00:0{count % 10}<00:09, 9.5it/s]"


@pytest.mark.parametrize(
    "redraw",
    ["\r{}", "{}\r", "{}\n", "\r{}\x1b[A\n", "\b" * 60 + "{}", "\r" + " " * 60 + "\r{}", "\r\x1b[K\n{}\n"],
)
def test_redraws_collapse_to_the_last(pane, redraw):
    pane.of("start\r\n" + "".join(redraw.format(bar(count)) for count in range(60)))
    assert pane.texts() == ["start", bar(59)]


def test_other_bars_and_text_glued_to_one_stay(pane):
    shown = [bar(1), bar(2) + "{'loss': 0.5}", bar(3), bar(4, "eval")]
    assert pane.of("\n".join(shown)).texts() == shown


def test_a_bar_of_megabytes_shows_whole_redraws(pane):
    rows = pane.of("".join(f"\r{bar(count % 100)}" for count in range(50_000))).texts()
    assert rows[-1] == bar(99)
    assert set(rows) <= {bar(count) for count in range(100)}


@pytest.mark.parametrize("prefix", ["[rank{}]: ", "{}: ", "[default{}]:", "10:00:0{0}.12{0} rank={0} "])
def test_ranks_fold_even_when_interleaved(pane, prefix):
    said = [(0, "loading"), (1, "loading"), (0, "ready"), (2, "loading"), (1, "ready"), (0, "loading")]
    data = "".join(f"{prefix.format(rank)}{text}\n" for rank, text in said)
    rows = pane.of(data).window().rows
    assert [(row.text[-5:], row.repeats) for row in rows] == [("ading", 3), ("ready", 2), ("ading", 1)]
    assert pane.window(1, anchor=data.index(prefix.format(2))).rows == rows[:1]
    assert pane.texts(expanded=(0, rows[1].offset)) == data.splitlines()


def test_repeats_fold_across_pages(pane):
    pane.of("".join(f"step {step} of a long enough line\n" * 8 for step in range(2000)))
    assert [row.repeats for row in pane.window(3000).rows] == [8] * 2000


def test_a_tensor_folds_and_expands(pane):
    pane.of(f"before\n{TENSOR}after\n")
    _, folded, _ = pane.window().rows
    assert (folded.folded, folded.level) == (True, "warning")
    assert folded.text.startswith("weights tensor([[[ 0.1100")
    assert folded.text.endswith("(7 lines, 1 NaN)")
    assert pane.window(search="addbackward", seek=1).match == folded.offset
    opened = pane.window(expanded=(folded.offset,)).rows
    assert [row.text for row in opened[1:-1]] == TENSOR.splitlines()
    assert [row.opened_from for row in opened] == [None, *[folded.offset] * 7, None]


def test_a_table_of_numbers_is_no_tensor(pane):
    table = [f"   {epoch}   0.{epoch}5   0.{epoch}7" for epoch in range(9)]
    assert pane.of("\n".join(table)).texts() == table


def test_a_giant_line_folds_and_expands_wrapped(pane):
    line = ", ".join(f"Size([{number}])" for number in range(5000))
    (row,) = pane.of(line + "\n").window().rows
    assert row.folded
    assert row.text.endswith(f"({len(line):,} characters)")
    assert "".join(pane.texts(5000, expanded=(0,), width=50)) == line
    assert pane.texts(1, anchor=0, scroll=900, expanded=(0,), width=50) == [line[45_000:45_050]]


def test_text_is_inert_and_readable(pane):
    pane.of(
        b"\xef\xbb\xbf\x1b]0;title\x07a\x1b[31m[b]\xc2\x9b\xe2\x80\xaec\n" + "Größe é\n".encode("latin-1")
    )
    assert pane.texts() == ["a[b]c", "Größe é"]


def test_a_missing_file_says_so(pane):
    assert pane.window().note == "no such file or directory"


@pytest.mark.parametrize("seed", range(3))
def test_rows_are_the_same_however_they_are_reached(pane, seed):
    chance = random.Random(seed)
    pieces = [
        lambda: lines(0, chance.randrange(200)).decode(),
        lambda: TENSOR,
        lambda: "x" * chance.choice([10, 40_000, 300_000]) + "\n",
        lambda: "".join(f"[rank{rank}]: ValueError: no\n" for rank in range(chance.choice([2, 2000]))),
        lambda: f"\r{bar(chance.randrange(99))}" * chance.choice([1, 900]),
        lambda: "\n",
    ]
    pane.of("")
    for _ in range(40):
        append(pane.path, chance.choice(pieces)().encode())
        pane.window(5, problems_only=chance.random() < 0.5)
    whole = Pane(pane.path).window(5000, anchor=0).rows
    assert pane.window(5000).rows == whole
    assert pane.window(5000, problems_only=True).rows == tuple(row for row in whole if row.level != "plain")
    for _ in range(12):
        start, end = (chance.randrange(len(whole) - 7) for _ in range(2))
        assert pane.window(7, anchor=whole[start].offset, scroll=end - start).rows == whole[end : end + 7]
