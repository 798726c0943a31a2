"""Sound inputs for each target, from which the fuzzer sets out."""

import json

from tests.fuzz.targets import BETWEEN_RECORDS
from tests.parsers.formats import writers as w

_TABLES = [
    b"step,loss,lr\n1,2.5,1e-3\n2,nan,\n3,inf,NA\nRuntimeError: CUDA out of memory\n1,3,0.1\n",
    b"# title\nEpoch;Batch;Loss;Time\r\n1;1;2,5;25.12.2026 10:00\r\n1;2;1.234,5;12ms\r\n2;1;5%;-\r\n",
    b"run\tstep\tmetric\tvalue\tsplit\trank\na\t1\tloss\t2\tval\t0\nb\t1\tloss\t3\ttrain\t1\n",
    b'timestamp,epoch,loss,max_steps\n2026-01-02T03:04:05,1/9,"1,234",50\n1800000000,2,tensor(0.5),50\n'
    b"epoch,acc,loss\n3,0.5,1\n",
    b"loss,train_runtime,train_steps_per_second\n1,,\n2,,\nloss,train_runtime,train_steps_per_second\n3,4,5",
]
_ROWS = [{"step": 1, "epoch": 0.5, "loss": 2.5}, {"step": 2, "loss": float("nan"), "eval": {"acc": "0.5"}}]
_DOCUMENTS = [
    json.dumps(document, indent=indent).encode()
    for indent in (None, 1)
    for document in (
        {"global_step": 2, "log_history": [*_ROWS, {"step": 2, "train_runtime": 3}], "max_steps": 2},
        {"train": {"loss": [3, 2, None], "epoch": [1, 2, 3]}, "val": {"loss": {"0": 1, "1": 2}}, "a": '\\"'},
        {"loss": [[1, 3], [2, 2]], "acc": {"1": 1, "2": 2}, "a": {"epoch_1": {"loss": 1}, "2": {"loss": 2}}},
        [{"run": "a", "time": "2026-01-02 03:04", "loss": 1, "split": "val"}, {"run": "b", "loss": 2}],
    )
]
_SETTING = w.field(1, w.field(1, "lr"), w.field(2, w.field(2, 0.5)))
_EVENTS = [
    w.event(0, w.field(1, "hp") + w.plugin("hparams", w.field(3, _SETTING))),
    w.event(0, w.field(1, "args") + w.field(8, w.field(8, '{"max_steps": 9}')) + w.plugin("text")),
    *(w.event(step, w.simple("loss", 1 / step), w.tensor("lr", 0.1, double=True)) for step in (1, 2, 300)),
    w.purge(2),
    w.event(2, w.image("sample", b"pixels"), w.simple("train/train_runtime", 3.0)),
]
_RECORDS = [
    w.field(17, w.field(8, "name"), w.field(4, w.item("lr", 0.1))),
    *(w.history(step, loss=1 / step, global_step=step * 10, sample={"a": 1}) for step in (1, 2, 3)),
    w.console("RuntimeError: CUDA out of memory\n"),
    w.field(18, w.field(1, 1)),
]
_LOGS = [
    b"2026-01-02 03:04:05 | INFO | step=1 loss=2 lr=1e-3\n[rank0]: step 2/9 | loss: nan | 12.5ms | 9 it/s\n",
    b"\r 10%|#  | 1/10 [00:01<00:09, 1.00it/s, loss=2]\r 20%|## | 2/10 [00:02<00:08, 1.10s/it, loss=1]",
    b"{'loss': '3.9', 'epoch': tensor(0.5)}\n"
    + b'{"step": 1, "loss": NaN}\nepoch  loss\n1      2.5\n2      2\n',
    b'Traceback (most recent call last):\n  File "a.py", line 1\ntorch.OutOfMemoryError: CUDA out of memory\n'
    b"slurmstepd: error: *** JOB 1 ON a CANCELLED AT 2026-01-02T03:04:05 DUE TO TIME LIMIT ***\nKilled\n",
]
_WHOLE_FILES = [*_TABLES, *_DOCUMENTS[:2], w.EVENTS_HEADER + b"".join(_EVENTS), w.wandb_file(_RECORDS)]

SEEDS = {
    "delimited": _TABLES,
    "documents": _DOCUMENTS,
    "tensorboard": [BETWEEN_RECORDS.join([how, *(e[12:-4] for e in _EVENTS)]) for how in (b"", b"\0\x99\1a")],
    "wandb": [BETWEEN_RECORDS.join([how, *_RECORDS]) for how in (b"", b"\x7f\xf0\1a")],
    "mlflow": [b"1800000000000 2.5 0\n1800000001000 nan 0\n1800000002000 -inf 2 data 1f\n1800000003000 1 3"],
    "settings": [
        b"run_name: 'a''b'\nstatus: 4\nend_time: 1800000000000\nmodel:\n  lr: 1e-3\n  sizes:\n  - 1\n"
    ],
    "detect": [bytes([name]) + file for name in range(6) for file in _WHOLE_FILES],
    "notices": _LOGS,
    "text": _LOGS,
}
