"""Names and values in running text: the shape of most lines."""

from math import inf, nan

from msgspec.structs import replace

from runtop.parsers.text.reading.meaning import template_of
from runtop.parsers.text.reading.noise import without_noise
from runtop.parsers.text.reading.pairs import find_pairs
from runtop.parsers.text.reading.prefixes import Prefix
from runtop.parsers.text.reading.shapes.shape import Shape
from runtop.parsers.text.reading.sketch import Sketch, pattern
from runtop.parsers.text.template import Template, Weight

_SOURCE_CODE = pattern(
    r"[\s\x00]*(?:(?:def|class|return|import|from|if|elif|for|while|assert|raise|with|print|export|echo)"
    r"[ (].*[:)=]"
    r"|self\.|File \"|\+{1,3} \w|# [a-z]|\([\w\x01-]{1,60}\): [A-Z]\w*(?:\x01\w*)?\(|\(\x01-\x01\): )"
)
# Namespace(lr=0.1, ...) and Dropout(p=0.1) say how things were set up.
_CALL = pattern(r"(?:^|[\s\x00:=])(?:[A-Z][\w\x01]{2,60}|dict)\(\w{1,60}=")
_COMPARISON = pattern(r"[\w)\]] [=!]= [\w\x01]")
_ASSIGNMENT = pattern(r"\s*[\w.\x01]{1,80} = [^=]*[*(\[#]")


def read(sketch: Sketch, prefix: Prefix) -> list[Template]:
    if _SOURCE_CODE.match(sketch.text) or _COMPARISON.search(sketch.text):
        return [Template(stamp=prefix.stamp)]
    is_setup = _CALL.search(sketch.text) or _ASSIGNMENT.match(sketch.text)
    without_noise(sketch)
    template = template_of("pairs", find_pairs(sketch), prefix)
    if is_setup and not (template.step and template.weight is Weight.STRONG and len(template.settings) < 3):
        template = replace(template, weight=Weight.NONE, step=None, epoch=None)
    return [template]


SHAPE = Shape(
    "pairs",
    read,
    {
        "step=40 loss=2.5 lr=3e-4": {"step": 40, "loss": 2.5, "lr": 3e-4},
        "iter 7: loss 1.25, time 310.5ms, mfu -3.00%": {"step": 7, "loss": 1.25, "time": 310.5, "mfu": -3},
        "step 0030/900 | tok/sec: 1,204,311 | 88.5 ms/step": {
            "step": 30,
            "tok/sec": 1204311,
            "ms/step": 88.5,
        },
        "Epoch: [2][ 60/500]\tLoss 0.75 (0.81)\tAcc@1 71.5 (70.2)": {
            "epoch": 2,
            "step": 60,
            "Loss": 0.75,
            "Acc@1": 71.5,
        },
        "Test: [10/40]  loss: 0.5 (0.6)  eta: 0:01:12": {"step": 10, "test_loss": 0.5},
        "step:3 - actor/kl:-0.02 - reward/mean:0.4": {"step": 3, "actor/kl": -0.02, "reward/mean": 0.4},
        "step 9 loss nan gnorm -inf number of nan steps: 0": {
            "step": 9,
            "loss": nan,
            "gnorm": -inf,
            "number of nan steps": 0,
        },
        "Up. 80 : Cost 4.5 : 5120.5 words/s": {"step": 80, "Cost": 4.5, "words/s": 5120.5},
        "step 5 loss=tensor(0.25, device='cuda:0', grad_fn=<AddBackward0>)": {"step": 5, "loss": 0.25},
        "[rank1]:2031-05-06 07:08:09,123 - fit - INFO - step: 2  loss: 6.5": {"step": 2, "loss": 6.5},
        "I0506 07:08:09.123456 4711 fit.py:31] step 2, lr=[0.01, 0.1]": {"step": 2, "lr": 0.01},
        "Epoch 4 Train Loss: 0.5 Acc: 0.8 | Val Loss: 0.6 Acc: 0.7": {
            "epoch": 4,
            "Train Loss": 0.5,
            "Acc": 0.8,
            "Val Loss": 0.6,
            "val_Acc": 0.7,
        },
        "[12]\ttrain-rmse:0.5\tvalid-rmse:0.75": {"step": 12, "train-rmse": 0.5, "valid-rmse": 0.75},
        "[3,   400] loss: 1.5": {"epoch": 3, "step": 400, "loss": 1.5},
        "step 2K | 12.5k tok/s | accuracy: 30/40=0.75": {"step": 2000, "tok/s": 12500, "accuracy": 0.75},
        "第3轮 loss: train 0.5, val 0.75": {"epoch": 3, "train loss": 0.5, "val loss": 0.75},
        "Train: 2 [ 40/90]  Loss: 1.5 (1.7)  310.5/s": {
            "epoch": 2,
            "step": 40,
            "Loss": 1.5,
            "items/s": 310.5,
        },
        "4epoch:train:1-60batch: loss=2.5": {"epoch": 4, "step": 60, "loss": 2.5},
        "[Epoch: 5] Valid acc: 0.5 | loss: 0.75": {"epoch": 5, "Valid acc": 0.5, "val_loss": 0.75},
        "Learning rate for this epoch: 0.01": {"Learning rate for this epoch": 0.01},
        "Accuracy over all 500 test images: 54 %": {"Accuracy test images": 54},
        "轮次: 3，训练损失：0.5": {"epoch": 3, "训练损失": 0.5},
    },
)
