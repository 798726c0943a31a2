import subprocess
import sys

import pytest

from runtop.model.alert_settings import AlertSettings
from runtop.model.batch import Place
from runtop.parsers.notices.clues import find_clues
from runtop.parsers.notices.reader import NoticeReader


def notices_in(text):
    """Read twice: every line, and only those that the reader says it needs."""
    readings = []
    for skipping in (False, True):
        reader, found = NoticeReader(AlertSettings()), []
        for number, line in enumerate(text.splitlines(), 1):
            if not skipping or reader.needs_next_line or len(find_clues(line.encode())):
                found.append(reader.read(line, Place(line=number)))
        readings.append([notice for notice in found if notice])
    assert readings[0] == readings[1]
    return readings[0]


def printed_by(tmp_path, code):
    (tmp_path / "job.py").write_text(code)
    return subprocess.run([sys.executable, "job.py"], cwd=tmp_path, capture_output=True, text=True).stderr


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("{}['lr']", [("crash", "KeyError")]),
        ("assert 1 == 2", [("crash", "AssertionError")]),
        ("import no_such_module", [("crash", "ModuleNotFoundError")]),
        ("def broken(:", [("crash", "SyntaxError")]),
        ("class Diverged(Exception): pass\nraise Diverged('x')", [("crash", "Diverged")]),
        ("raise KeyboardInterrupt", [("killed", "SIGINT")]),
        ("raise MemoryError", [("oom", "host")]),
        ("raise OSError(28, 'No space left on device')", [("disk_full", "")]),
        ("raise ValueError('loss is NaN')", [("nonfinite", "loss")]),
        ("raise ExceptionGroup('two', [ValueError(1), KeyError(2)])", [("crash", "ExceptionGroup")]),
        ("try: 1 / 0\nexcept Exception: raise KeyError(1)",
         [("crash", "ZeroDivisionError"), ("crash", "KeyError")]),
        ("class A:\n def __del__(self): 1 / 0\nA()", []),
        ("import logging\nlogging.warning('%d', 'x')", []),
        ("import atexit\natexit.register(lambda: 1 / 0)", []),
    ],
)  # fmt: skip
def test_what_python_prints(tmp_path, code, expected):
    printed = printed_by(tmp_path, code)
    assert printed
    assert [(each.kind, each.detail) for each in notices_in(printed)] == expected


def test_an_error_in_another_thread_is_taken_for_an_effect(tmp_path):
    code = "import threading\nt = threading.Thread(target=lambda: 1 / 0)\nt.start()\nt.join()\n{}[1]"
    assert [each.echo for each in notices_in(printed_by(tmp_path, code))] == [True, False]


def test_source_lines_in_a_traceback_are_not_errors():
    text = 'Traceback (most recent call last):\n  File "a.py"\n    fail("CUDA out of memory")\nKeyError: 1'
    assert [(each.kind, each.place.line) for each in notices_in(text)] == [("crash", 4)]


def test_interleaved_ranks_each_get_their_own_exception():
    lines = ["Traceback (most recent call last):", '  File "a.py", line 1, in <module>', "{}"]
    errors = ["ValueError: bad batch", "RuntimeError: CUDA out of memory."]
    text = "\n".join(f"[rank{rank}]: {line.format(errors[rank])}" for line in lines for rank in (0, 1))
    found = [(each.kind, each.place.rank, each.fatal) for each in notices_in(text)]
    assert found == [("crash", 0, True), ("oom", 1, True)]


def test_a_traceback_with_a_log_prefix_on_each_line():
    lines = ["Traceback (most recent call last):", '  File "a.py", line 1, in <module>', "KeyError: 1"]
    assert [
        each.detail for each in notices_in("\n".join(f"E0102 03:04:05.6 a.py:7] {x}" for x in lines))
    ] == ["KeyError"]
    assert notices_in("\n".join(f"W0102 03:04:05.6 a.py:7] {line}" for line in lines)) == []


def test_frames_without_a_header_are_an_error_only_if_one_is_named():
    frames = '  File "a.py", line 1, in <module>\n    main()\n'
    assert [each.detail for each in notices_in(frames + "KeyError: 1")] == ["KeyError"]
    assert notices_in(frames + "step 7\nKeyError: 1") == []


def test_a_traceback_in_a_box():
    text = "╭─ Traceback (most recent call last) ─╮\n│ a.py:1 in <module> │\n╰─────╯\nTypeError: no"
    assert [each.detail for each in notices_in(text)] == ["TypeError"]


def test_a_traceback_that_never_ends_is_given_up():
    reader = NoticeReader(AlertSettings())
    for line in ["Traceback (most recent call last):", *["more output"] * 3000]:
        reader.read(line, Place())
    assert not reader.needs_next_line
