"""Join the families that record one job in several ways.

A wrong join hides a job while a missed one only shows it twice, so every join needs evidence.
"""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from runtop.model.batch import Format
from runtop.runs import attempts, kinship, names
from runtop.runs.family import Family, families_of
from runtop.runs.identity import JobOf, folders_above, named
from runtop.runs.run import Run
from runtop.runs.track import Track

# Among more neighbours than this, only those whose first loss is nearest are compared.
_MOST_COMPARED = 6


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

    for family, sibling in _with_one_id(families, job_of):
        join(family, sibling)
    for neighbours in by_home.values():
        for earlier, later in _resumed_events(neighbours):
            join(earlier, later)
        for errors, console in _stray_errors(neighbours):
            join(errors, console)
    for family, twin in _twins(families, by_home):
        if not any(_rivals(one, other) for one in groups[family] for other in groups[twin]):
            join(family, twin)
    for neighbours in _by_job_folder(families).values():
        for console, store in _lone_consoles(neighbours, groups):
            join(console, store)
    distinct_groups = {id(group): group for group in groups.values()}.values()
    return named(
        [group for group in distinct_groups if any(family.is_job_output for family in group)], job_of
    )


def _with_one_id(families: list[Family], job_of: JobOf) -> Iterator[tuple[Family, Family]]:
    """A Slurm job's output and error files, whatever they are called, and the launches of a tracker's run."""
    by_job: dict[str, Family] = {}
    by_tracker_run: dict[tuple[str, str], Family] = {}
    for family in families:
        if not family.leader.is_followed and (job := job_of(family.leader)):
            yield family, by_job.setdefault(job.id, family)
        if tracker_run := attempts.tracker_run_of(family):
            yield family, by_tracker_run.setdefault((family.home, tracker_run), family)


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
        steps = (theirs if len(theirs.head) > 1 else ours).head.steps
        interval = steps[1] - steps[0] if len(steps) > 1 else steps[0]
        if (
            ours.name == theirs.name
            and theirs.first_step > ours.first_step
            and theirs.first_step >= 2 * interval
        ):
            yield earlier, later


def _stray_errors(neighbours: list[Family]) -> Iterator[tuple[Family, Family]]:
    """A bare `error.log` with no metrics belongs to the only other console in its folder."""
    consoles = [family for family in neighbours if family.is_console and family.is_job_output]
    strays = [
        family
        for family in consoles
        if family.leader.origin.is_error_stream and family.stem is None and not family.formats
    ]
    if len(consoles) == 2 and len(strays) == 1:
        (other,) = (family for family in consoles if family is not strays[0])
        if other.leader.origin.folder == strays[0].leader.origin.folder:
            yield strays[0], other


def _twins(families: list[Family], by_home: dict[str, list[Family]]) -> list[tuple[Family, Family]]:
    """Pairs with the same opening losses, one at or below the other's home. The closest come first."""
    found = []
    for family in families:
        if not family.losses:
            continue
        for distance, home in enumerate(folders_above(family.home)):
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
    if _rivals(one, other) or attempts.are_launches(one, other):
        return False  # two launches are joined only through a record that they share
    if kinship.agree(one.losses, other.losses):
        return True
    console, store = (one, other) if one.is_console else (other, one)
    if not console.is_console or store.is_console:
        return False
    return kinship.overlap(console.losses, store.latest_losses)


def _rivals(one: Family, other: Family) -> bool:
    """Two records of one kind are two jobs even with the same losses, as reruns with one seed are."""
    if one.leader.origin.family == other.leader.origin.family:
        return True
    if one.is_console and other.is_console:
        are_copies = not (one.stem and other.stem) and kinship.simultaneous(one.losses, other.losses)
        are_copies = are_copies or _are_two_handlers(one, other)
        return not are_copies and not attempts.are_launches(one, other)
    return not one.is_console and not other.is_console and bool(one.stores & other.stores)


def _are_two_handlers(one: Family, other: Family) -> bool:
    """A rerun would print as before, but only one of these has the time before each line."""
    ours, theirs = one.leader.origin, other.leader.origin
    are_generic = all(names.is_generic(posixpath.basename(each.location)) for each in (ours, theirs))
    are_side_by_side = ours.folder == theirs.folder and are_generic
    return are_side_by_side and kinship.only_one_is_stamped(one.losses, other.losses)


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
