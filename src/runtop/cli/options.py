"""From the flags that all commands share to a monitor's options, and back."""

import os
from argparse import Namespace

import msgspec
from msgspec.structs import replace

from runtop.cli import debug_log
from runtop.config_file import load_config
from runtop.link import remote
from runtop.model.config import Config
from runtop.model.options import Options, UsageError

# To a monitor in another process these would be the link.
_STANDARD_INPUT = ("/dev/stdin", "/dev/fd/0", "/proc/self/fd/0")


def options_from(arguments: Namespace, *, follow: bool) -> Options:
    """Also starts the debug log."""
    debug_log.start(arguments.debug)
    config = _decoded(arguments.sent_config) if arguments.sent_config else load_config(arguments.config)
    if stall_after := getattr(arguments, "stall_after", None):
        config = replace(config, alerts=replace(config.alerts, stall_after=stall_after))
    asks_slurm = arguments.slurm or arguments.jobs
    paths = ["-" if path in _STANDARD_INPUT else path for path in arguments.paths]
    return Options(
        paths=tuple(dict.fromkeys(paths or (() if asks_slurm else (".",)))),
        include=tuple(arguments.include),
        exclude=tuple(arguments.exclude),
        runs=tuple(arguments.runs),
        since=arguments.since,
        slurm=arguments.slurm,
        jobs=tuple(arguments.jobs),
        follow=follow,
        config=config,
        debug_file=arguments.debug and os.path.abspath(arguments.debug),
    )


def split_by_host(options: Options) -> tuple[Options | None, dict[str, list[str]]]:
    """What to read here, if anything, and the arguments that ask each other host for its part."""
    local, by_host = remote.split_paths(options.paths)
    flags = [f"--sent-config={msgspec.json.encode(options.config).decode()}"]
    for flag, globs in (("include", options.include), ("exclude", options.exclude), ("run", options.runs)):
        flags += [f"--{flag}={glob}" for glob in globs]
    flags += [f"--since={options.since:f}"] if options.since else []
    elsewhere = {host: [*flags, *paths] for host, paths in by_host.items()}
    if local or not by_host:
        return replace(options, paths=tuple(local)), elsewhere
    # With every path remote, Slurm is the first host's, as it is for the screen.
    next(iter(elsewhere.values()))[:0] = [
        *["--slurm"] * options.slurm,
        *(f"--job={job}" for job in options.jobs),
    ]
    return None, elsewhere


def _decoded(sent: str) -> Config:
    try:
        return msgspec.json.decode(sent, type=Config)
    except msgspec.DecodeError as error:
        raise UsageError(f"the caller's configuration is not for this version of runtop ({error})") from None
