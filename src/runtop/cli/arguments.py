"""The commands and their flags. `--help` must stay quick, so nothing heavy is imported here."""

import argparse
import re
import sys
from collections.abc import Callable
from typing import NoReturn

from runtop.cli import usage
from runtop.model.version import __version__

_SECONDS_IN = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_LEVELS = ("critical", "warning")
_Flags = Callable[[argparse.ArgumentParser], None]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        plain = "".join(filter(str.isprintable, message))  # the shell may have put a file's name in it
        self.exit(2, f"runtop: {plain} (see {self.prog} --help)\n")


def parse(argv: list[str]) -> tuple[str, argparse.Namespace]:
    """The module of `runtop.cli` to run, and its arguments."""
    if argv == ["_serve"]:
        return "serve", argparse.Namespace()
    command, rest = (argv[0], argv[1:]) if argv and argv[0] in COMMANDS else ("screen", argv)
    parser = _Parser(
        prog="runtop" if command == "screen" else f"runtop {command}",
        description=usage.SUMMARIES[command],
        epilog=usage.epilog(command),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,  # a later flag must not break a script's abbreviation
    )
    add_flags(parser, command)
    # Flags may stand between paths, but before Python 3.13 that loses a "--".
    arguments = parser.parse_args(rest) if "--" in rest else parser.parse_intermixed_args(rest)
    if getattr(arguments, "version", False):
        print(f"runtop {__version__}")
        sys.exit(0)
    return command, arguments


def add_flags(parser: argparse.ArgumentParser, command: str) -> None:
    for add in COMMANDS.get(command, _SCREEN):
        add(parser)


def duration(text: str) -> float:
    """Seconds, from 90, 90s, 1.5h or 1h30m."""
    spelled = text.strip().lower()
    spelled += "s" if re.fullmatch(r"[\d.]+", spelled) else ""
    part = r"(\d+(?:\.\d+)?)([smhdw])"
    seconds = sum(float(number) * _SECONDS_IN[unit] for number, unit in re.findall(part, spelled))
    if not re.fullmatch(f"(?:{part})+", spelled) or not 0 < seconds < 1e12:
        raise argparse.ArgumentTypeError(f"{text!r} is not a duration such as 90s, 15m, 2h or 3d")
    return seconds


def _paths(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        metavar="PATH",
        help="a folder, a file, - for standard input, or host:path (default: .)",
    )
    add = parser.add_argument_group("Slurm").add_argument
    add("--slurm", action="store_true", help="add the output of all your jobs")
    add("--job", dest="jobs", action="append", default=[], metavar="ID", help="add the output of this job")


def _choice(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("what to read").add_argument
    add("--include", action="append", default=[], metavar="GLOB", help="only these files")
    add("--exclude", action="append", default=[], metavar="GLOB", help="not these files or folders")
    add(
        "--run", dest="runs", action="append", default=[], metavar="GLOB", help="only runs of this name or id"
    )
    add("--since", type=duration, metavar="DURATION", help="only runs written to within, say, 2h")
    add("--config", metavar="FILE", help="instead of ~/.config/runtop/config.toml")
    add("--debug", metavar="FILE", help="write a log for a bug report")
    add("--sent-config", help=argparse.SUPPRESS)  # the caller's, when this runtop was started through ssh


def _alerting(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("alerts").add_argument
    add("--stall-after", type=duration, metavar="SECONDS", help="silence that is a stall (default: by pace)")
    add("--notify", action="append", default=[], metavar="URL", help="a webhook or an Apprise URL")
    add("--on-alert", action="append", default=[], metavar="COMMAND", help="run by sh -c for each new alert")
    add("--notify-on", choices=_LEVELS, default="critical", help="for both of those (default: critical)")


def _drawing(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--ascii", action="store_true", help="draw with ASCII characters only")


def _version(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--version", action="store_true", help="print the version and exit")


def _json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def _fail_on(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--fail-on",
        choices=_LEVELS,
        default="critical",
        help="active alerts that give exit status 1 (default: critical)",
    )


def _check(parser: argparse.ArgumentParser) -> None:
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print JSON")
    form.add_argument("--explain", action="store_true", help="show how each file's lines were read")


def _export(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--format", choices=("csv", "jsonl", "parquet"), help="default: the ending of FILE, or else csv")
    add("--wide", action="store_true", help="one row a step and one column a metric")
    add("--ranks", action="store_true", help="every rank's points, with a rank column")
    add("-o", "--output", metavar="FILE", help="replaced only once the export is complete")


def _status(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--tmux", action="store_true", help="with colours for tmux's status line")


def _watch(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--until-done", action="store_true", help="exit when there are runs and none is live")
    add("--prometheus", metavar="[HOST:]PORT", help="serve metrics, on loopback unless a host is given")


def _completion(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "tcsh"))


_SCREEN: tuple[_Flags, ...] = (_choice, _alerting, _paths, _drawing, _version)
COMMANDS: dict[str, tuple[_Flags, ...]] = {
    "check": (_choice, _paths, _check, _fail_on),
    "export": (_choice, _paths, _export),
    "compare": (_choice, _paths, _json),
    "status": (_choice, _paths, _status),
    "watch": (_choice, _alerting, _paths, _json, _watch, _fail_on),
    "demo": (_choice, _alerting, _drawing),
    "completion": (_completion,),
}
