"""What must hold for any bytes, one function for each parser."""

from contextlib import ExitStack
from unittest.mock import patch
from zlib import crc32

from runtop.model.batch import Batch, Format, Place, UnreadableError
from runtop.model.config import Config
from runtop.parsers.delimited import parser as delimited_parser
from runtop.parsers.detect import AutoParser, could_be_log, preview
from runtop.parsers.notices.reader import NoticeReader
from runtop.parsers.tensorboard import parser as events_parser
from tests.parsers.formats import writers
from tests.parsers.formats.outcome import Outcome, cut

BETWEEN_RECORDS = b"\xfe\xfe\xfe"
_MLFLOW_RUN = f"mlruns/0/{'a' * 32}/"
_NAMES = ("train.log", "metrics.csv", "state.json", "metrics.jsonl", "events.out.tfevents.1", "run.wandb")


class _Echo:
    """Stands in for the text parser, which has a target of its own, and shows what it was given."""

    format = Format.TEXT

    def feed(self, data):
        return [Batch("text", console=data)]

    def pending(self, *, ended):
        return []

    def explain(self):
        return []


class _WithoutText(AutoParser):
    def _text_parser(self):
        return _Echo()


def _outcome(parser, pieces):
    """What the parser makes of the pieces; None if it refuses them, which is its right."""
    outcome = Outcome()
    try:
        for piece in pieces:
            outcome.add(parser.feed(piece))
        if pieces:
            parser.pending(ended=False)
        outcome.add(parser.pending(ended=True))
        "".join([*parser.explain(), *outcome.problems]).encode()
    except UnreadableError:
        return None
    return outcome.comparable()


def _agrees_with_itself(path, data, *fast_path):
    """Whole and through the fast path, or in pieces through the general one."""
    with ExitStack() as patches:
        for module, threshold in fast_path:
            patches.enter_context(patch.object(module, threshold, 0))
        whole = _outcome(_WithoutText(path, Config()), [data])
    in_pieces = _outcome(_WithoutText(path, Config()), cut(data, crc32(data)))
    assert whole == in_pieces, f"{whole}\n{in_pieces}"


def _damaged(file, how):
    """Random bytes never pass a checksum, so records are framed first and then harmed as `how` says."""
    if len(how) < 3:
        return file
    at = int.from_bytes(how[:2]) % len(file)
    return file[:at] + how[3:] + file[at + how[2] :]


def delimited(data):
    _agrees_with_itself("metrics.csv", data, (delimited_parser, "BULK_FROM_BYTES"))


def documents(data):
    _agrees_with_itself("history.json", data)


def tensorboard(data):
    damage, *events = data.split(BETWEEN_RECORDS)
    # Twice over, so that the fast path meets records that it has learnt.
    file = writers.EVENTS_HEADER + b"".join(map(writers.framed, events)) * 2
    with patch.object(events_parser, "_PATIENCE", 1):
        _agrees_with_itself(
            "events.out.tfevents.1", _damaged(file, damage), (events_parser, "BULK_FROM_BYTES")
        )


def wandb(data):
    damage, *records = data.split(BETWEEN_RECORDS)
    # A first record that nearly fills a block makes the others cross its edge.
    filler = writers.field(3, bytes(32768 - 32 - len(data) // 2 % 32000))
    _agrees_with_itself("run.wandb", _damaged(writers.wandb_file([filler, *records]), damage))


def mlflow(data):
    _agrees_with_itself(_MLFLOW_RUN + "metrics/loss", data)


def settings(data):
    for path in ("hparams.yaml", _MLFLOW_RUN + "meta.yaml", _MLFLOW_RUN + "params/lr"):
        _agrees_with_itself(path, data)


def detect(data):
    could_be_log(data.decode(errors="surrogateescape"))
    path, data = _NAMES[sum(data[:1]) % len(_NAMES)], data[1:]
    _agrees_with_itself(path, data)
    preview(path, data[: len(data) // 2], data[len(data) // 2 :], Config())


def notices(data):
    reader = NoticeReader(Config().alerts)
    for number, line in enumerate(data.decode(errors="replace").split("\n"), 1):
        if notice := reader.read(line, Place(number, number)):
            assert notice.text.encode()


def text(data):
    from runtop.parsers.text.parser import TextParser

    whole = _outcome(TextParser(Config(), is_named_a_log=True), [data])
    in_pieces = _outcome(TextParser(Config(), is_named_a_log=True), cut(data, crc32(data)))
    assert whole == in_pieces, f"{whole}\n{in_pieces}"


TARGETS = {
    target.__name__: target
    for target in (delimited, documents, tensorboard, wandb, mlflow, settings, detect, notices, text)
}
