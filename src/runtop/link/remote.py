"""Reach another machine through the system's ssh, with the user's own config, keys and jump hosts."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence

from runtop.link.target import Failure, describe_exit, last_line
from runtop.model.formatting import inert
from runtop.model.options import UsageError

_REMOTE_PATH = re.compile(r"(?P<host>(?:[^/:@]+@)*(?:\[[\w:.%]+\]|[^/:@]+)):(?!//)(?P<path>.*)", re.DOTALL)
# ssh hands these names to the shell of a ProxyCommand, so they must be plain.
_PLAIN_HOST = re.compile(r"(?:\w[\w.+-]*@)*(?:\w[\w.+-]*|\[[\w:.%]+\])", re.ASCII)
_HOME = re.compile(r"~[\w.-]*(?:/|\Z)", re.ASCII)
_SSH_OPTIONS = (
    "BatchMode=yes",  # a password prompt would fight the screen for the terminal
    "ConnectTimeout=15",
    "ServerAliveInterval=10",
    "ServerAliveCountMax=3",
    "ClearAllForwardings=yes",
    "RemoteCommand=none",
)
# A command's shell reads no profile, so it often lacks the folder that pipx and uv install into.
_FIND_AND_RUN = 'PATH="$PATH:$HOME/.local/bin"; exec "$@"'
_SSH_FAILED = 255
_NOT_FOUND = 127
_ANSWERS = (0, 1, 3)  # fine, an alert is active, no run was found


def split_paths(paths: Iterable[str]) -> tuple[list[str], dict[str, list[str]]]:
    """The local paths, and the others by host. Whatever exists here is local, colon or not."""
    local: list[str] = []
    by_host: dict[str, list[str]] = {}
    for path in paths:
        found = _REMOTE_PATH.fullmatch(path)
        if found is None or os.path.lexists(path):
            local.append(path)
            continue
        _check_host(found["host"])
        there = found["path"] or "."
        by_host.setdefault(found["host"], []).append(f"./{there}" if there.startswith("-") else there)
    return local, by_host


def remote_runtop() -> list[str]:
    return _command_from_environment("RUNTOP_REMOTE_COMMAND", "runtop")


def ssh_command(host: str, command: Sequence[str]) -> tuple[str, ...]:
    """The local command that runs `command` on `host`, word for word but for a leading `~`."""
    _check_host(host)
    ssh = _command_from_environment("RUNTOP_SSH", "ssh")
    if shutil.which(ssh[0]) is None:
        raise UsageError(f"{host}: {ssh[0]} is not installed, and a host:path needs it")
    options = [f"-o{option}" for option in _SSH_OPTIONS]
    words = ["exec", "sh", "-c", _FIND_AND_RUN, "sh", *command]
    return (*ssh, "-T", *options, "--", re.sub(r"[][]", "", host), " ".join(map(_quote, words)))


def describe_ssh_exit(status: int, stderr: bytes) -> Failure:
    said = last_line(stderr).rstrip(".")
    if status == _NOT_FOUND:
        advice = "install it, or set RUNTOP_REMOTE_COMMAND to its path"
        return Failure(f"{remote_runtop()[0]} was not found there; {advice}", lasting=True)
    if status != _SSH_FAILED:
        return describe_exit(status, stderr)
    if b"Host key verification failed" in stderr:
        return Failure(
            "its host key is unknown or has changed; log in once with ssh to check it", lasting=True
        )
    if b"Permission denied (" in stderr or b"Too many authentication failures" in stderr:
        return Failure(f"ssh needs a key or an open ControlMaster, as it cannot prompt: {said}", lasting=True)
    return Failure(said or "the connection dropped")


def run(host: str, arguments: list[str]) -> Iterator[bytes]:
    """The output lines of `runtop ARGUMENTS` on `host`. Raises UsageError if it fails."""
    command = ssh_command(host, [*remote_runtop(), *arguments])
    with (
        tempfile.TemporaryFile() as stderr,
        subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=stderr) as process,
    ):
        assert process.stdout
        try:
            yield from process.stdout
            status = process.wait()
        finally:
            process.kill()  # the reader may have stopped early
        if status not in _ANSWERS:
            stderr.seek(0)
            said = stderr.read()
            refusal = last_line(said).removeprefix("runtop: ") if status == 2 else ""
            raise UsageError(f"{host}: {refusal or describe_ssh_exit(status, said).reason}")


def _check_host(host: str) -> None:
    if not _PLAIN_HOST.fullmatch(host):
        raise UsageError(f"{inert(host)}: neither a file here nor a host name")


def _quote(word: str) -> str:
    home = _HOME.match(word)
    if home is None:
        return shlex.quote(word)
    rest = word[home.end() :]
    return home[0] + (rest and shlex.quote(rest))


def _command_from_environment(name: str, default: str) -> list[str]:
    try:
        return shlex.split(os.environ.get(name, "")) or [default]
    except ValueError as error:
        raise UsageError(f"{name}: {error}") from error
