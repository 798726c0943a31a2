"""The time that a line says is left."""

from runtop.parsers.text.reading.sketch import Sketch, pattern
from runtop.parsers.text.template import Field

_NAME = pattern(r"(?i)(?<![a-z_])(?:eta|remaining|remain|time[ _]left)[\"']?[ :=]+[\"']?")
_CLOCK = pattern(r"(?:\x01 days?, )?\x01:\x01:<n>")  # 1:05 could be hours or minutes
_PART = pattern(r"<n> ?(d|h|m|s)(?:ays?|ours?|rs?|in(?:ute)?s?|ec(?:ond)?s?)?(?![A-Za-z/])[ ,:]*")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


def eta_in(sketch: Sketch) -> tuple[Field, ...]:
    """Its parts, which add up to seconds."""
    name = _NAME.search(sketch.text)
    if not name:
        return ()
    if clock := _CLOCK.match(sketch.text, name.end()):
        slots = reversed(sketch.slots(*clock.span()))
        return tuple(
            Field("eta", slot, "s", scale) for slot, scale in zip(slots, _SECONDS.values(), strict=False)
        )
    parts, at = [], name.end()
    while part := _PART.match(sketch.text, at):
        parts.append(Field("eta", sketch.slot(at), "s", _SECONDS[part[1]]))
        at = part.end()
    return tuple(parts)
