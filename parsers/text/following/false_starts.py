"""Whether a first line that comes twice is two launches, or the way this log counts. Later lines tell."""

from msgspec import Struct, field

from runtop.model.batch import Notice
from runtop.parsers.text.following.restarts import LINES_OF_A_LATE_START
from runtop.parsers.text.following.stream import Key, key_of
from runtop.parsers.text.template import Row

_RISES_TO_BE_SURE = 3
_MOST_FALSE_STARTS = 8
_MOST_HELD = 2000


class FalseStarts(Struct):
    """Holds back everything from the repeated line on, until the pacer's count has shown its habit."""

    key: Key
    position: list[float]
    held: list[Row | Notice] = field(default_factory=list)
    rises: int = 0
    repeats: int = 0
    stands_still: bool = False

    @property
    def is_decided(self) -> bool:
        return self.stands_still or self.rises >= _RISES_TO_BE_SURE or len(self.held) >= _MOST_HELD

    @property
    def were_launches(self) -> bool:
        """Far into a run, they were resumes from one checkpoint."""
        repeated = self.held[0]
        assert isinstance(repeated, Row)
        first = repeated.position()[-1]
        stride = (self.position[-1] - first) / max(1, self.rises)
        is_far_in = len(self.position) == 1 and first > LINES_OF_A_LATE_START * stride
        return self.rises >= _RISES_TO_BE_SURE and not is_far_in

    def hold(self, line: Row | Notice) -> None:
        self.held.append(line)
        if isinstance(line, Row) and key_of(line.template) == self.key:
            position = line.position()
            if position > self.position:
                self.rises += 1
            elif position < self.position:
                self.rises = 0  # yet another launch
            else:
                self.repeats += 1
                self.stands_still = self.rises > 0 or self.repeats > _MOST_FALSE_STARTS
            self.position = position
