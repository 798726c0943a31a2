"""An alert, or a flood of them, in words for a chat."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from runtop.model.alert import AlertChange
from runtop.model.formatting import inert

_LISTED = 10
_LONGEST_LINE = 300
_BREAK = "\u200b"  # invisible, but ends a mention or a link
_ACTIVE = re.compile(r"@|<(?=[!#])|\](?=\()")


@dataclass(frozen=True, slots=True)
class Message:
    changes: Sequence[AlertChange]
    left_out: int = 0  # alerts for which the queue had no room

    @property
    def count(self) -> int:
        return len(self.changes) + self.left_out

    @property
    def foremost(self) -> AlertChange:
        return self._by_severity()[0]

    @property
    def title(self) -> str:
        if self.count > 1:
            kinds = Counter(change.alert.kind for change in self.changes).most_common()
            return f"runtop: {self.count:,} alerts ({', '.join(f'{n:,} {kind}' for kind, n in kinds)})"
        change = self.foremost
        where = f" in {change.run_name}" if change.run_name else ""
        return _harmless(f"runtop: {change.alert.severity}{where}")

    @property
    def body(self) -> str:
        if self.count > 1:
            listed = self._by_severity()[:_LISTED]
            lines = [f"{each.run_name or 'machine'}: {each.alert.message}" for each in listed]
            lines.append(f"and {self.count - len(listed):,} more" if self.count > len(listed) else "")
        else:
            alert = self.foremost.alert
            place = f"{alert.file}:{alert.line}" if alert.file and alert.line else alert.file
            lines = [alert.message, alert.detail, place or ""]
        return "\n".join(_harmless(line) for line in lines if line)

    def as_json(self) -> dict[str, Any]:
        """One alert object. A summary is its foremost alert's, with the count and all that it stands for."""
        if self.count == 1:
            return self.foremost.as_json()
        alerts = [change.as_json() for change in self.changes]
        return {**self.foremost.as_json(), "count": self.count, "alerts": alerts}

    def _by_severity(self) -> list[AlertChange]:
        return sorted(self.changes, key=lambda change: change.alert.severity != "critical")


def _harmless(line: str) -> str:
    return _ACTIVE.sub(rf"\g<0>{_BREAK}", inert(line)[:_LONGEST_LINE])
