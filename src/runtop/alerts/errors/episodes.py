"""Groups the error lines of one file: those with no training between them tell of one failure."""

from msgspec import Struct
from msgspec.structs import replace

from runtop.model.batch import Notice, Place

ERROR_KINDS = frozenset({"oom", "comm_error", "device_error", "disk_full", "killed", "crash"})
# A dying process flushes its buffered output after the error, so this much of it is no sign of life.
BUFFERED_BYTES = 16_384
_DEATHS_KEPT = 20
_NOTICES_KEPT = 16
_LAUNCHER_REPORT_BYTES = 1 << 18
_UNRELATED_SECONDS = 3 * 3600.0


class Episode(Struct, frozen=True):
    file: str
    notices: tuple[Notice, ...]  # the first of each sort
    last: Place
    number: int  # deaths before it
    fatal: bool
    resumed: bool = False

    def ended_the_attempt(self, reached: int | None) -> bool:
        """Whether it is why the run started again, having reached a step."""
        return self.fatal or (self.last.step is not None and (reached or 0) <= self.last.step)


class Episodes:
    def __init__(self, file: str) -> None:
        self.deaths: list[Episode] = []  # each followed by a restart
        self.survived: dict[str, tuple[Notice, int]] = {}  # by kind: the first, and how many
        self.latest: Episode | None = None
        self._file = file
        self._died = 0

    def note(self, notice: Notice) -> None:
        latest = self.latest
        if notice.kind == "resumed" and latest and latest.ended_the_attempt(notice.place.step):
            self.latest = replace(latest, resumed=True)
        if notice.kind not in ERROR_KINDS and not notice.fatal:
            return
        if latest and _is_over(latest, notice):
            self._close(latest, notice.place)
            latest = None
        if latest is None:
            self.latest = Episode(self._file, (notice,), notice.place, self._died, notice.fatal)
            return
        notices = latest.notices
        if all(_sort(notice) != _sort(each) for each in notices):
            notices = (*notices[: _NOTICES_KEPT - 1], notice)
        self.latest = replace(latest, notices=notices, last=notice.place, fatal=latest.fatal or notice.fatal)

    def _close(self, episode: Episode, later: Place) -> None:
        if episode.fatal or episode.resumed or (later.step or 0) < (episode.last.step or 0):
            self._died += 1
            self.deaths = [*self.deaths[1 - _DEATHS_KEPT :], episode]
        else:
            notice = episode.notices[0]
            first, count = self.survived.get(notice.kind, (notice, 0))
            self.survived[notice.kind] = first, count + 1


def _sort(notice: Notice) -> tuple[object, ...]:
    return notice.kind, notice.detail, notice.echo


def _is_over(episode: Episode, notice: Notice) -> bool:
    last, place = episode.last, notice.place
    if episode.resumed:
        return True
    if place.step == last.step:
        return (
            last.time is not None and place.time is not None and place.time - last.time > _UNRELATED_SECONDS
        )
    if place.step is not None and last.step is not None and place.step < last.step:
        return not notice.echo or place.offset - last.offset > BUFFERED_BYTES  # ranks are not in step
    distance = place.offset - last.offset
    if episode.fatal:
        return distance > (_LAUNCHER_REPORT_BYTES if notice.echo else BUFFERED_BYTES)
    return not notice.echo or notice.kind == "killed" or distance > BUFFERED_BYTES
