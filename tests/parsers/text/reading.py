"""Runs the text parser over a log."""

from runtop.model.config import Config
from runtop.parsers.text.parser import TextParser
from tests.parsers.formats.outcome import Outcome


def read(*pieces, config=None, ended=True):
    parser, result = TextParser(config or Config()), Outcome()
    for piece in pieces:
        result.add(parser.feed(piece.encode() if isinstance(piece, str) else piece))
    return result.add(parser.pending(ended=ended))


def lines(*texts):
    return "".join(f"{text}\n" for text in texts)


def series_of(*texts):
    return read(lines(*texts)).run.all_series


def steps_of(run, metric):
    return [step for step, _ in run.series(metric)]


def bar(count, total, postfix="", label=""):
    return f"\r{label}{100 * count // total:3}%|██  | {count}/{total} [00:09<00:09,  2.00it/s{postfix}]"
