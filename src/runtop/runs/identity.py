"""Make a run of each group of families, with an id that lasts, a name and a home."""

import posixpath
from collections import Counter
from collections.abc import Callable, Iterator

from runtop.model.batch import Format
from runtop.model.machine import Job
from runtop.runs import attempts, names
from runtop.runs.family import Family
from runtop.runs.run import Run
from runtop.runs.track import Track

JobOf = Callable[[Track], Job | None]


def folders_above(folder: str) -> Iterator[str]:
    yield folder
    while (parent := posixpath.dirname(folder)) != folder:
        yield (folder := parent)


def named(groups: list[list[Family]], job_of: JobOf) -> list[Run]:
    members: dict[str, list[Track]] = {}
    options: dict[str, list[str]] = {}
    homes: dict[str, str] = {}
    for group in groups:
        attempts.number_launches(group)
        # The first console is there before all else, so an id taken from it lasts as the other files appear.
        group.sort(
            key=lambda each: (not each.is_console, each.leader.launch, -each.leader.format, each.label)
        )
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
    tenants = Counter(folder for home in homes.values() for folder in folders_above(home))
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
