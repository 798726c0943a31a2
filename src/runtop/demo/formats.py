"""How each simulated job prints a step."""

import json
from datetime import datetime

from runtop.demo.training import Recipe, Step

OUT_OF_MEMORY = """Traceback (most recent call last):
  File "train.py", line 212, in <module>
    loss.backward()
torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 3.50 GiB.
"""


def console(step: Step, recipe: Recipe) -> str:
    prefix = f"{datetime.fromtimestamp(step.time).isoformat(' ', 'milliseconds')} INFO"
    text = (
        f"{prefix} step {step.number}/{recipe.total_steps} | loss {step.loss:.4f} | acc {step.accuracy:.4f}"
        f" | grad_norm {step.grad_norm:.3f} | lr {step.lr:.3e} | tok/s {recipe.batch / step.seconds:.0f}"
        f" | step_time {step.seconds * 1000:.1f}ms\n"
    )
    if step.val_loss is not None:
        text += f"{prefix} step {step.number}/{recipe.total_steps} | val_loss {step.val_loss:.4f}\n"
    return text + (recipe.last_words if step.number == recipe.history else "")


def json_lines(step: Step, recipe: Recipe) -> str:
    record = {
        "step": step.number,
        "total_steps": recipe.total_steps,
        "timestamp": round(step.time, 3),
        "loss": round(step.loss, 4),
        "accuracy": round(step.accuracy, 4),
        "grad_norm": round(step.grad_norm, 3),
        "lr": float(f"{step.lr:.3e}"),
        "samples_per_sec": round(recipe.batch / step.seconds, 1),
    }
    if step.val_loss is not None:
        record["val_loss"] = round(step.val_loss, 4)
    return json.dumps(record) + "\n"


def csv_rows(step: Step, recipe: Recipe) -> str:
    header = "step,train_loss,val_loss,iou,lr,images_per_sec\n" if step.number == 1 else ""
    val_loss = "" if step.val_loss is None else f"{step.val_loss:.5f}"
    return (
        f"{header}{step.number},{step.loss:.5f},{val_loss},{step.accuracy:.4f},{step.lr:.3e},"
        f"{recipe.batch / step.seconds:.1f}\n"
    )


def progress_bar(step: Step, recipe: Recipe) -> str:
    share = step.number / recipe.total_steps
    spent = _clock(step.number * recipe.step_seconds)
    left = _clock((recipe.total_steps - step.number) * recipe.step_seconds)
    return (
        f"\rtrain: {share:4.0%}|{'█' * int(share * 10):10}| {step.number}/{recipe.total_steps}"
        f" [{spent}<{left}, {1 / step.seconds:5.2f}it/s, loss={step.loss:.4f}, lr={step.lr:.3e}]"
    )


def _clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02d}:{rest:02d}" if minutes >= 60 else f"{minutes:02d}:{rest:02d}"
