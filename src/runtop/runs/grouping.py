"""Join the families that record one job in several ways.

A wrong join hides a job while a missed one only shows it twice, so every join needs evidence.
"""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from runtop.model.batch import Format
from runtop.model.machine import Job
from runtop.runs import kinship, names
from runtop.runs.family import Family, families_of
from runtop.runs.run import Run
from runtop.runs.track import Track

# Among more neighbours than this, only those whose first loss is nearest are compared.
_MOST_COMPARED = 6
JobOf = Callable[[Track], Job | None]


def group_into_runs(tracks: Iterable[Track], job_of: JobOf = lambda _: None) -> list[Run]:
    families = families_of(tracks)
    by_home: dict[str, list[Family]] = defaultdict(list)
    for family in families:
        by_home[family.home].append(family)
    groups = {family: [family] for family in families}

    def join(one: Family, other: Family) -> None:
        if groups[one] is not groups[other]:
            merged = groups[one] + groups[other]
            groups.update(dict.fromkeys(merged, merged))

    by_job: dict[str, Family] = {}
    for family in families:  # a job's output and error files, whatever they are called
        if not family.leader.is_followed and (job := job_of(family.leader)):
            join(family, by_job.setdefault(job.id, family))
    for neighbours in by_home.values():
        for earlier, later in _resumed_events(neighbours):
            join(earlier, later)
    for family, twin in _twins(families, by_home):
        if not any(_rivals(one, other) for one in groups[family] for other in groups[twin]):
            join(family, twin)
    for neighbours in _by_job_folder(families).values():
        for console, store in _lone_consoles(neighbours, groups):
            join(console, store)
    distinct_groups = {id(group): group for group in groups.values()}.values()
    return _named(
        [group for group in distinct_groups if any(family.is_job_output for family in group)], job_of
    )


def _resumed_events(neighbours: list[Family]) -> Iterator[tuple[Family, Family]]:
    """Hugging Face opens a new `runs/<date>_<host>` on a resume, which begins later than a fresh start."""
    dated = [
        family
        for family in neighbours
        if family.formats == {Format.TENSORBOARD}
        and family.losses
        and names.is_dated(posixpath.basename(family.leader.origin.family))
    ]
    dated.sort(key=lambda family: posixpath.basename(family.leader.origin.location))
    for earlier, later in pairwise(dated):
        ours, theirs = earlier.losses[0], later.losses[0]
        interval = theirs.head.steps[1] - theirs.first_step if len(theirs.head) > 1 else ours.first_step
        if ours.name == theirs.name and theirs.first_step > max(ours.first_step, interval):
            yield earlier, later


def _twins(families: list[Family], by_home: dict[str, list[Family]]) -> list[tuple[Family, Family]]:
    """Pairs with the same opening losses, one at or below the other's home. The closest come first."""
    found = []
    for family in families:
        if not family.losses:
            continue
        for distance, home in enumerate(_folders_above(family.home)):
            others = [other for other in by_home.get(home, ()) if other is not family and other.losses]
            first = family.losses[0].head.values[0]
            if len(others) > _MOST_COMPARED:
                others.sort(key=lambda other: abs(other.losses[0].head.values[0] - first))
            found += [
                (distance, family, other) for other in others[:_MOST_COMPARED] if _same_job(family, other)
            ]
    return [(family, other) for _, family, other in sorted(found, key=lambda pair: pair[0])]


def _same_job(one: Family, other: Family) -> bool:
    if one.stem and other.stem and one.stem != other.stem:
        return False
    return not _rivals(one, other) and bool(kinship.agree(one.losses, other.losses))


def _rivals(one: Family, other: Family) -> bool:
    """Two records of one kind are two jobs even with the same losses, as reruns with one seed are."""
    if one.leader.origin.family == other.leader.origin.family:
        return True
    if one.is_console and other.is_console:
        return bool(one.stem and other.stem) or not kinship.simultaneous(one.losses, other.losses)
    return one.is_console == other.is_console and bool(one.formats & other.formats)


def _by_job_folder(families: list[Family]) -> dict[str, list[Family]]:
    by_folder: dict[str, list[Family]] = defaultdict(list)
    for family in families:
        by_folder[family.home].append(family)
        if names.is_serial(posixpath.basename(family.home)):
            by_folder[names.above_plumbing(posixpath.dirname(family.home))].append(family)
    return by_folder


def _lone_consoles(
    neighbours: list[Family], groups: dict[Family, list[Family]]
) -> Iterator[tuple[Family, Family]]:
    """A folder's only console belongs to its only other record, unless their losses differ."""
    consoles = [family for family in neighbours if family.is_console and family.is_job_output]
    stores = [family for family in neighbours if not family.is_console and family.formats]
    if len(consoles) != 1 or len({id(groups[store]) for store in stores}) != 1:
        return
    console, store = consoles[0], stores[0]
    beside = store.leader.origin.location.startswith(console.leader.origin.folder + "/")
    named_alike = console.stem == store.stem or (
        store.stem is None and not console.losses and store.is_folder
    )
    if beside and named_alike and kinship.agree(console.losses, store.losses) is None:
        yield console, store


def _folders_above(folder: str) -> Iterator[str]:
    yield folder
    while (parent := posixpath.dirname(folder)) != folder:
        yield (folder := parent)


def _named(groups: list[list[Family]], job_of: JobOf) -> list[Run]:
    members: dict[str, list[Track]] = {}
    options: dict[str, list[str]] = {}
    homes: dict[str, str] = {}
    for group in groups:
        # The console is there first, so an id taken from it lasts as the other files appear.
        group.sort(key=lambda family: (not family.is_console, -family.leader.format, family.label))
        group.sort(key=lambda family: _is_error_file(family.leader, job_of))
        run_id = group[0].id
        while run_id in members:
            run_id += "+"
        members[run_id] = [track for family in group for track in family.tracks]
        options[run_id] = _name_candidates(group, members[run_id])
        if job := job_of(group[0].leader):
            options[run_id] = names.after_job(options[run_id], job.name)
        homes[run_id] = max((family.folder for family in group), key=len)
    chosen = names.distinct(options)
    tenants = Counter(folder for home in homes.values() for folder in _folders_above(home))
    own_homes = {run_id: home for run_id, home in homes.items() if tenants[home] == 1}
    return [Run(run_id, chosen[run_id], tracks, own_homes.get(run_id)) for run_id, tracks in members.items()]


def _is_error_file(track: Track, job_of: JobOf) -> bool:
    job = job_of(track)
    return job is not None and track.origin.location in job.outputs[1:]


def _name_candidates(group: list[Family], tracks: list[Track]) -> list[str]:
    given = next((track.name for track in sorted(tracks, key=lambda track: track.format) if track.name), None)
    family = max(group, key=lambda family: (family.stem is not None, len(family.home)))
    leader = family.leader
    suffix = f" #{leader.key or 1}" if leader.key or leader.is_followed else ""
    location = leader.origin.family if len(group) == 1 or family.stem else family.home
    if not family.is_folder and len(family.tracks) == 1 and len(group) == 1 and leader.format is Format.TEXT:
        location = leader.origin.location
    depth = max(
        0, location.count("/") - leader.origin.location.count("/") + leader.origin.label.count("/") + 1
    )
    return names.candidates(location, depth, given, suffix)
