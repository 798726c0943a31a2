"""The one question that runtop asks Slurm, and how to read the answer."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, fields

from runtop.model.machine import Job

# Names and paths may hold any printable character, and even a newline.
_FIELD_END = "\x1f"
_RECORD_END = "\x1e"
_DURATION = re.compile(r"(?:(\d+)-)?(?:(\d+):)?(\d+):(\d+)")
_PLACEHOLDER = re.compile(r"%(\d{0,2})(.)")
_NOT_AN_ARRAY = "4294967294"  # what Slurm puts for %a
_WIDEST_PADDING = 10


@dataclass(frozen=True, slots=True)
class _Row:
    """Each field is named after its column in `squeue --Format`."""

    jobarrayid: str
    jobid: str
    arrayjobid: str
    arraytaskid: str
    state: str
    timeleft: str
    nodelist: str
    batchhost: str
    batchflag: str
    username: str
    workdir: str
    stdout: str
    stderr: str
    name: str


def command(job_ids: Sequence[str]) -> list[str]:
    """About those jobs, or all the user's. Slurm remembers an ended job for five minutes by default."""
    columns = ",".join(f"{field.name}:0{_FIELD_END}" for field in fields(_Row)) + _RECORD_END
    which = f"--jobs={','.join(job_ids)}" if job_ids else f"--user={os.getuid()}"
    return ["squeue", "--noheader", "--all", "--states=all", which, f"--Format={columns}"]


def parse(output: str) -> list[Job]:
    """Raises ValueError if it is not what `command` asked for."""
    jobs = []
    for record in filter(str.strip, output.split(_RECORD_END)):
        values = record.lstrip().split(_FIELD_END)[:-1]
        if len(values) != len(fields(_Row)):
            raise ValueError("squeue's answer has other columns than were asked for")
        jobs.append(_job(_Row(*values)))
    return jobs


def _job(row: _Row) -> Job:
    has_started = bool(row.nodelist) and row.state not in ("PENDING", "CONFIGURING")
    return Job(
        id=row.jobarrayid,
        state=row.state,
        name=row.name,
        seconds_left=_seconds(row.timeleft) if row.state == "RUNNING" else None,
        nodes=row.nodelist,
        # Until it starts, a file of that name is an earlier job's.
        outputs=_outputs(row) if has_started and row.batchflag != "0" else (),
        allocation=row.jobid if row.jobid != row.jobarrayid else "",
    )


def _seconds(duration: str) -> int | None:
    """None for UNLIMITED and NOT_SET."""
    if duration == "INVALID":  # past the limit, which Slurm enforces up to a minute late
        return 0
    found = _DURATION.fullmatch(duration)
    if found is None:
        return None
    days, hours, minutes, seconds = (int(part or 0) for part in found.groups())
    return ((days * 24 + hours) * 60 + minutes) * 60 + seconds


def _outputs(row: _Row) -> tuple[str, ...]:
    # For an array's task with no --output, squeue names a file that is never written.
    unset = ("", "N/A", "(null)", os.path.join(row.workdir, f"slurm-{row.jobid}.out"))
    default = "slurm-%A_%a.out" if row.arraytaskid.isdigit() else "slurm-%j.out"
    patterns = [default if row.stdout in unset else row.stdout]
    if row.stderr not in unset:
        patterns.append(row.stderr)
    paths = (os.path.normpath(os.path.join(row.workdir, _expand(pattern, row))) for pattern in patterns)
    return tuple(path for path in dict.fromkeys(paths) if path != os.devnull)


def _expand(pattern: str, row: _Row) -> str:
    """squeue gives the name as it was submitted. The rules are sbatch's "filename pattern"."""
    if "\\" in pattern:
        return pattern.replace("\\", "")
    task = row.arraytaskid if row.arraytaskid.isdigit() else _NOT_AN_ARRAY
    numbers = {
        "A": row.arrayjobid,
        "a": task,
        "b": task[-1],
        "j": row.jobid,
        "J": row.jobid,
        "n": "0",
        "t": "0",
    }
    words = {"%": "%", "N": row.batchhost.partition(".")[0], "s": "batch", "u": row.username, "x": row.name}

    def fill(found: re.Match[str]) -> str:
        width, letter = found.groups()
        if letter in numbers:
            return numbers[letter].zfill(min(int(width or 0), _WIDEST_PADDING))
        return words.get(letter, found[0])

    return _PLACEHOLDER.sub(fill, pattern)
