"""An early line that tells of the launch. Where one like it comes, the job may have been launched again."""

from msgspec import Struct

from runtop.model.regex import regex
from runtop.parsers.text.lexing.lines import Lines
from runtop.parsers.text.lexing.numbers import decoded
from runtop.parsers.text.reading.library import Entry
from runtop.parsers.text.reading.prefixes import take_prefix
from runtop.parsers.text.reading.sketch import Sketch
from runtop.parsers.text.template import Template, Weight

_OF_A_LAUNCH = regex(
    r"\b(?:start|begin|launch|run|load|init|using|device|namespace|arg|config|param|hyperparam|nohup|python"
    r"|version|seed|creat|build|setting|session|fold|trial|experiment)|开始|加载|初始化"
)
_OF_A_LOOP = regex(
    r"\b(?:epoch|step|iter|iteration|batch|episode|round|generation(?= \x01)"
    r"|eval\w*|valid\w*|test\w*|sav\w+)\b"
)
_LINES_SEARCHED = 8
_WORDS_SEARCHED = 6  # further along, a dump of settings names everything


class Opening(Struct):
    _skeleton: bytes = b""
    _lines_left: int = _LINES_SEARCHED

    def marked(self, lines: Lines, entries: list[Entry]) -> list[Entry]:
        """`entries` are those of the block's skeletons."""
        for kind in lines.kinds[: self._lines_left].tolist():
            self._lines_left -= 1
            if any(part.is_counted or part.weight is Weight.STRONG for part in entries[kind].parts):
                self._lines_left = 0
            elif _tells_of_a_launch(lines.skeletons[kind], entries[kind]):
                self._skeleton, self._lines_left = lines.skeletons[kind], 0
            if not self._lines_left:
                break
        if not (self._skeleton and self._skeleton in lines.skeletons):
            return entries
        entry = entries[lines.skeletons.index(self._skeleton)]
        marked = Entry((Template("opening"), *entry.parts), entry.pinned, entry.may_hold_a_notice)
        return [
            marked if skeleton == self._skeleton else other
            for skeleton, other in zip(lines.skeletons, entries, strict=True)
        ]


def _tells_of_a_launch(skeleton: bytes, entry: Entry) -> bool:
    first = entry.parts[0]
    if first.kind not in ("text", "values", "command", "heading") or first.commas or first.may_wrap:
        return False
    sketch = Sketch(decoded(skeleton))
    take_prefix(sketch)
    words = " ".join(sketch.text.lower().replace("\x00", " ").split()[:_WORDS_SEARCHED])
    return _OF_A_LAUNCH.search(words) is not None and not _OF_A_LOOP.search(words)
