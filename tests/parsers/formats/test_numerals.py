import random

from hypothesis import given
from hypothesis import strategies as st

from runtop.parsers.numerals import read_numerals

CELLS = st.one_of(
    st.text("0123456789.eE+- nx", max_size=7),
    st.from_regex(r"[-+]?0{0,9}[0-9]{0,22}\.?0{0,9}[0-9]{0,22}([eE][-+]?[0-9]{1,4})?", fullmatch=True),
    st.floats().map(repr),
)


def assert_as_float(cells, text):
    values, others = read_numerals(text.encode(), b",")
    left = set(others.tolist())
    for index, (cell, value) in enumerate(zip(cells, values.tolist(), strict=True)):
        assert index in left or repr(value) == repr(float(cell or "nan")), cell
    return left


@given(st.lists(CELLS, min_size=1, max_size=30))
def test_a_cell_is_read_as_float_would_or_left_alone(cells):
    assert_as_float(cells, ",".join(cells) + "\n")


def test_short_jumbles_are_not_taken_for_numbers():
    chance = random.Random(1)
    cells = ["".join(chance.choices("0019..eE+-", k=chance.randrange(7))) for _ in range(60_000)]
    assert_as_float(cells, "\n".join(cells) + "\n")


def test_the_usual_numbers_are_hardly_ever_left():
    chance = random.Random(1)
    numbers = [chance.gauss(0, 1) * 10 ** chance.randint(-8, 9) for _ in range(10_000)]
    cells = [format(number, style) for number in numbers for style in ("", ".6g", ".3E", ".0f")]
    assert len(assert_as_float(cells, "\n".join(cells) + "\n")) < 100
