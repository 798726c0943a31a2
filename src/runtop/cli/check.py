"""`runtop check`"""

from argparse import Namespace
from collections.abc import Iterator

from runtop.cli import check_json, check_text
from runtop.cli.options import options_from, split_by_host
from runtop.cli.output import no_runs, print_json, print_lines
from runtop.link import remote
from runtop.link.hub import read_once
from runtop.model.options import Options
from runtop.model.snapshot import Snapshot
from runtop.model.view import View
from runtop.monitor.monitor import Monitor
from runtop.monitor.once import read_everything

_EVERYTHING = View(all_details=True)


def run(arguments: Namespace) -> int:
    options = options_from(arguments, follow=False)
    snapshot = _explain(options) if arguments.explain else _read(options)
    if arguments.json:
        print_json(check_json.document(snapshot))
    elif not arguments.explain:
        print_lines(check_text.report(snapshot))
    if snapshot.has_active_alert(arguments.fail_on):
        return 1
    return 0 if snapshot.runs else no_runs(options.paths)


def _read(options: Options) -> Snapshot:
    if split_by_host(options)[1]:
        return read_once(options, _EVERYTHING)
    with read_everything(options, sample=True) as monitor:
        return monitor.snapshot(_EVERYTHING)


def _explain(options: Options) -> Snapshot:
    here, elsewhere = split_by_host(options)
    snapshot = Snapshot()
    if here:
        with read_everything(here, explain=True) as monitor:
            snapshot = monitor.snapshot(_EVERYTHING)
            print_lines(_explanations(monitor))
            print_lines(check_text.report(snapshot))
    for host, flags in elsewhere.items():
        said = remote.run(host, ["check", "--explain", *flags])
        print_lines([f"On {host}:", *(line.decode(errors="replace") for line in said)])
    return _read(options) if elsewhere else snapshot


def _explanations(monitor: Monitor) -> Iterator[str]:
    for path, source in sorted(monitor.sources.by_path.items()):
        if lines := source.explain():
            yield path
            yield from (f"  {line}" for line in lines)
            yield ""
