"""The named values of history and config records."""

import json
import math
from collections.abc import Iterator

from runtop.parsers.facts import encodable, leaves
from runtop.parsers.history import History
from runtop.parsers.limits import MAX_COLUMNS
from runtop.parsers.protobuf import MalformedError, Message, varint
from runtop.parsers.wandb.bulk import ITEM, JSON_FOLLOWS, Keys, read_table

BULK_FROM_ROWS = 64
_ROWS_AT_ONCE = 1500
_MOST_BULKS_SKIPPED = 32


def read_item(item: Message) -> tuple[str, object]:
    keys: list[str] = []
    value: object = None
    for number, field in item.items():
        if number in (1, 2):
            keys.append(field.text())
        elif number in (8, 16):
            try:
                value = json.loads(field.text())
            except (ValueError, RecursionError):
                value = None
        elif number == 5:
            zigzag = varint(field.data, field.start)[0]
            value = (zigzag >> 1) ^ -(zigzag & 1)
        elif number == 6:
            value = field.real()
        elif number == 7:
            value = field.text()
    return ".".join(keys), value


class HistoryReader:
    def __init__(self, history: History) -> None:
        self._history = history
        self._code_by_key: dict[bytes, int] = {}  # the bytes of an item up to its value's length
        self._keys: Keys | None = None
        self._bulks_to_skip = self._bulks_skipped = 0

    def read_many(self, messages: list[bytes], offsets: list[int]) -> list[int]:
        """Returns the offsets of those that are malformed."""
        malformed, start = [], 0
        while start < len(messages):
            part = slice(start, start + (_ROWS_AT_ONCE if self._code_by_key else BULK_FROM_ROWS))
            for message, offset in self._read_plain(messages[part], offsets[part]):
                try:
                    self._read(message, offset)
                except MalformedError:
                    malformed.append(offset)
            start = part.stop
        return malformed

    def _read_plain(self, messages: list[bytes], offsets: list[int]) -> Iterator[tuple[bytes, int]]:
        """Yields each of the others when its turn has come."""
        if not self._is_worth_bulk(len(messages)):
            yield from zip(messages, offsets, strict=True)
            return
        if self._keys is None or self._keys.count != len(self._code_by_key):
            self._keys = Keys(self._code_by_key)
        table, start = read_table(messages, self._keys), 0
        others = (~table.is_plain).nonzero()[0].tolist()
        # Where most rows hold text or images, ever fewer attempts are made.
        is_futile = 2 * len(others) > len(messages)
        self._bulks_to_skip = self._bulks_skipped = (
            min(2 * self._bulks_skipped + 1, _MOST_BULKS_SKIPPED) * is_futile
        )
        for stop in (*others, len(messages)):
            if start < stop:
                cells = table.edges[start : stop + 1], table.codes, table.values
                self._history.add_rows(*cells, table.steps[start:stop], offsets[start:stop])
            if stop < len(messages):
                yield messages[stop], offsets[stop]
            start = stop + 1

    def _is_worth_bulk(self, count: int) -> bool:
        if count < BULK_FROM_ROWS or not self._code_by_key:
            return False
        self._bulks_to_skip -= 1
        return self._bulks_to_skip < 0

    def _read(self, record: bytes, offset: int) -> None:
        history, end = self._history, len(record)
        try:
            position = self._read_familiar(record, 0, end)
            step = 0
            while position < end:
                number, field = next(Message(record, position, end).items())
                if number == 1:
                    self._read_item(field)
                    position = self._read_familiar(record, field.end, end)
                    continue
                if number == 2 and len(field) > 1:
                    step = varint(record, field.start + 1)[0]
                    break
                position = field.end
        except (MalformedError, IndexError) as error:
            history.drop_row()
            raise MalformedError from error
        history.end_row(step, math.nan, offset)

    def _read_familiar(self, record: bytes, position: int, end: int) -> int:
        """The hot loop: items that are a known key and a number. Returns where it met something else."""
        known, codes, values = self._code_by_key.get, self._history.codes, self._history.values
        try:
            while position < end and record[position] == ITEM:
                item_end = position + 2 + record[position + 1]
                length_at = record.index(JSON_FOLLOWS, position + 2, item_end) + 2
                code = known(record[position + 2 : length_at])
                if code is None or length_at + 1 + record[length_at] != item_end:
                    break
                values.append(float(record[length_at + 1 : item_end]))
                codes.append(code)
                position = item_end
        except ValueError:
            pass
        return position

    def _read_item(self, item: Message) -> None:
        name, value = read_item(item)
        if isinstance(value, dict):
            for leaf, number in () if "_type" in value else leaves(value, f"{name}."):
                self._history.add_cell(encodable(leaf), number)
        elif name.endswith("._type"):
            self._history.hide(name.removesuffix("_type"))
        elif self._history.add_cell(name, value) and len(self._code_by_key) < 2 * MAX_COLUMNS:
            json_at = item.at(16).start
            if json_at and len(item) < 128:
                self._code_by_key[item.data[item.start : json_at - 1]] = self._history.codes[-1]
