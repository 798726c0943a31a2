"""Seeded logs in which many things happen: restarts, evaluations, errors, odd numbers."""

import json
import random

from tests.parsers.text.reading import bar


def number(chance):
    value = chance.lognormvariate(0, 3)
    usual = [f"{value:.4f}"] * 40 + [f"{value:.3e}", repr(value), f"{-value:.2f}"] * 4
    return chance.choice([*usual, "nan", "inf", "7", f"{value * 1e4:,.1f}", "1.e-05", ".5"])


def stamp(step):
    return f"2031-05-06 {step // 3600 % 24:02}:{step // 60 % 60:02}:{step % 60:02},125"


def pairs(chance, step):
    return f"{stamp(step)} | INFO | step={step} loss={number(chance)} top5={number(chance)} dt=12.5ms\n"


def ranks(chance, step):
    order = chance.sample(range(3), 3)
    return "".join(f"[rank{rank}]: iter {step}/900 | loss {number(chance)}\n" for rank in order)


def epochs(chance, step):
    return f"Epoch: [{step // 70}][{step % 70:3}/70]\tLoss {number(chance)} (1.5)\n"


def epoch_headings(chance, step):
    heading = f"Epoch {step // 70 + 1}/20\n" if step % 70 == 0 else ""
    return f"{heading}batch {step % 70 + 1}/70 loss: {number(chance)}\n"


def json_lines(chance, step):
    extra = {"val_loss": chance.random()} if step % 41 == 0 else {}
    return json.dumps({"step": step, "loss": chance.random(), **extra}) + "\n"


def redraws(chance, step):
    draws = range(chance.randint(1, 2))
    return "".join(bar(step % 90, 89, f", loss={number(chance)}", f"Epoch {step // 90}: ") for _ in draws)


def dicts_beside_a_bar(chance, step):
    said = f"{{'loss': {chance.random()}, 'epoch': {step / 300}}}\n" * chance.choice([0] * 20 + [1, 3])
    return bar(step, 5000) + said


def uncounted(chance, step):
    return f"\x1b[32m损失\x1b[0m：{number(chance)}\r\n"


def false_starts(chance, step):
    lines = range(1 if step else chance.randint(1, 3))
    return "".join(f"step {step} train {chance.random():.3f} val {number(chance)}\n" for _ in lines)


def episodes(chance, step):
    return f"episode {step} reward {number(chance)} steps {chance.randint(1, 200)}\n"


WRITERS = (
    pairs,
    ranks,
    epochs,
    epoch_headings,
    json_lines,
    redraws,
    dicts_beside_a_bar,
    uncounted,
    false_starts,
    episodes,
)
INTERRUPTIONS = (
    "fetched object 9f3e2a for worker-3 in /data/part-7\n",
    "fetched nothing new from the other side\n",
    "val loss: 0.75\n",
    "Validation:\nloss: 0.5\n",
    "test accuracy:\n0.5\n",
    "val loss: 0.75\nval loss: 0.5\n",
    "Epoch 3 took 12.5s\n",
    "learning rate: 0.01\n",
    "model: small\nlayers: 4\n",
    "Resuming from checkpoint runs/last.pt\n",
    'Traceback (most recent call last):\n  File "fit.py", line 3, in fit\n    go()\nValueError: no\n',
    "| time/   |    |\n|    fps  | 30 |\n",
    "\n",
)


def eventful_log(seed):
    chance = random.Random(seed)
    write, step, text = WRITERS[seed % len(WRITERS)], 0, ["model: small\nlayers: 4\n"]
    for _ in range(700):
        text.append(write(chance, step))
        step = chance.choice([step + 1] * 400 + [0, step // 2, step, step + 9])
        if chance.random() < 0.04:
            text.append("\n" + chance.choice(INTERRUPTIONS))
    return "".join(text).encode()
