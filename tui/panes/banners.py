"""Trouble, across the whole width of the screen."""

import re
from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

from runtop.model.alert import Alert
from runtop.model.kinds import LIVE_STATES, SEVERITY_RANK
from runtop.model.snapshot import RunSummary
from runtop.tui import theme
from runtop.tui.lines import Line, Target, aimed, put, spread, text_of, width_of, wrapped
from runtop.tui.names import snug_name
from runtop.tui.scene import Scene
from runtop.tui.state import BannerKey

_WHEN = re.compile(r" (?:since|at|after|from) step .*")
_LEAST_NAME = 10
_LEAST_DETAIL = 23


class Banner(NamedTuple):
    run: RunSummary | None
    alert: Alert

    @property
    def key(self) -> BannerKey:
        """With the severity, so that a dismissed warning returns if it turns critical."""
        return self.run.id if self.run else None, self.alert.key, self.alert.severity

    @property
    def target(self) -> Target:
        return Target("banner", repr(self.key))


def live_banners(scene: Scene) -> list[Banner]:
    """Of the machine, and of the runs that are live or ended while runtop watched."""
    snapshot = scene.store.latest
    banners = [
        (place, Banner(run, alert))
        for run in filter(attrgetter("alerts"), snapshot.runs)
        if _is_current(run)
        for place, alert in enumerate(run.alerts)
    ]
    banners += [(0, Banner(None, alert)) for alert in snapshot.alerts]
    # Every run's first cause comes before any run's second.
    banners.sort(key=lambda each: (each[0], -SEVERITY_RANK[each[1].alert.severity]))
    return _showing(scene, (banner for _, banner in banners))


def old_banners(scene: Scene) -> list[Banner]:
    """Last month's crash gets a banner only while its run is selected."""
    run = scene.run
    if run is None or _is_current(run):
        return []
    return _showing(scene, (Banner(run, alert) for alert in run.alerts))


def shown_banners(scene: Scene) -> list[Banner]:
    return live_banners(scene) + old_banners(scene)


def banner_lines(banners: list[Banner], width: int, room: int) -> list[Line]:
    """As many banners as fit, and then as much of their evidence."""
    heads: list[list[str]] = []
    for banner in banners[: max(0, room)]:
        head = _head(banner, width)[:room]
        if sum(map(len, heads)) + len(head) > room:
            break
        heads.append(head)
    spare = room - sum(map(len, heads))
    lines: list[Line] = []
    for banner, head in zip(banners, heads, strict=False):
        glyph, is_critical = theme.SEVERITIES[banner.alert.severity][0], banner.alert.severity == "critical"
        style = theme.ALARM if is_critical else theme.NOTICE
        loud = f"bold {style}" if is_critical else style
        rows = [[put(f" {' ' if at else glyph} {text}", loud)] for at, text in enumerate(head)]
        name = _name_unless_in(head, banner)
        evidence = _evidence(name, banner.alert, width - 3)
        left = width - width_of(rows[-1]) - 3
        if evidence and spare and left < min(len(evidence), 40):
            rows.append([put(f"   {evidence}", style)])
            spare -= 1
        elif evidence and left >= min(len(evidence), 8):
            rows[-1].append(put(f" · {_evidence(name, banner.alert, left)}", style))
        lines += [aimed(_filled(row, width), banner.target) for row in rows]
    if lines and (hidden := len(banners) - len(heads)):
        more = f" +{hidden} more "
        more = more if len(text_of(lines[-1]).rstrip()) + len(more) <= width else f" +{hidden}"
        lines[-1] = spread(_trimmed(lines[-1], width - len(more)), [put(more, lines[-1][0].style)], width)
    return lines


def outage_lines(scene: Scene, room: int) -> list[Line]:
    """What runtop itself cannot reach."""
    snapshot = scene.store.latest
    texts = [f"{problem.path}: {problem.reason}" for problem in snapshot.outages]
    lines = [line for text in texts for line in wrapped(text, theme.WARNING, scene.width - 3)[:3]]
    if len(lines) > room:
        lines = [[put(text, theme.WARNING)] for text in texts]
    return [[put("   " if at else " ▲ ", theme.WARNING), *line] for at, line in enumerate(lines[:room])]


def _is_current(run: RunSummary) -> bool:
    return run.watched_live or run.state in LIVE_STATES


def _showing(scene: Scene, banners: Iterable[Banner]) -> list[Banner]:
    return [
        banner
        for banner in banners
        if banner.alert.active and banner.alert.severity != "info" and banner.key not in scene.state.dismissed
    ]


def _head(banner: Banner, width: int) -> list[str]:
    """The message, on two lines rather than without its step."""
    message = banner.alert.message
    if banner.run and put(named := f"{banner.run.name}: {message}").width <= width - 4:
        return [named]
    lines = [text_of(line) for line in wrapped(message, "", width - 3)]
    if len(lines) == 2 and (when := _WHEN.search(message)) and when.start() <= len(lines[0]):
        together = [message[: when.start()], when[0].strip()]
        lines = together if len(together[1]) <= width - 3 else lines
    return (lines or [""]) if len(lines) <= 2 else [lines[0], " ".join(lines[1:])]


def _evidence(name: str, alert: Alert, room: int) -> str:
    """The run's name and the detail. Each gives up some of itself before the other is left out."""
    exception, colon, text = alert.detail.partition(": ")
    detail = text if colon and alert.message.split()[:1] == [exception] else alert.detail
    if alert.metric and put(f"{name} · {detail}").width > room:
        detail = detail.removeprefix(f"{alert.metric} ")
    if not name or not detail:
        return detail or snug_name(name, "", room).text
    whole = put(name).width
    if (for_name := room - 3 - put(detail).width) >= min(whole, _LEAST_NAME):
        return f"{snug_name(name, '', for_name).text} · {detail}"
    return f"{name} · {detail}" if room - whole >= _LEAST_DETAIL else snug_name(name, "", room).text


def _name_unless_in(head: list[str], banner: Banner) -> str:
    is_named = banner.run is None or head[:1] == [f"{banner.run.name}: {banner.alert.message}"]
    return "" if is_named or banner.run is None else banner.run.name


def _filled(row: Line, width: int) -> Line:
    return [*row[:-1], put(row[-1].text, row[-1].style, width - width_of(row[:-1]))]


def _trimmed(row: Line, width: int) -> Line:
    last = row[-1]
    return _filled([*row[:-1], put(last.text.rstrip(), last.style)], width)
