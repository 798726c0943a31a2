"""`runtop completion`"""

from argparse import ArgumentParser, Namespace

import shtab

from runtop.cli.arguments import COMMANDS, add_flags
from runtop.cli.usage import SUMMARIES


def run(arguments: Namespace) -> int:
    root = ArgumentParser(prog="runtop")
    commands = root.add_subparsers()
    parsers = {name: commands.add_parser(name, help=SUMMARIES[name]) for name in COMMANDS}
    for name, parser in {"screen": root, **parsers}.items():
        add_flags(parser, name)
        for action in parser._actions:
            if action.metavar in ("PATH", "FILE"):
                vars(action)["complete"] = shtab.FILE
    script = shtab.complete(root, arguments.shell)
    # The first word may be a path as well as a command, which argparse cannot express.
    print(script.replace("complete -o filenames", "complete -o default -o filenames"))
    return 0
