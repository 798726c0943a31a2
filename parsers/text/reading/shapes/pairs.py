"""Names and values in running text: the shape of most lines."""

from math import inf, nan

from msgspec.structs import replace

from runtop.parsers.text.reading.eta import eta_in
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
    r"|self\.|File \"|(?:\+{1,3} \w|# [a-z])(?![\w ]{0,40}: +<d>)"
    r"|\([\w\x01-]{1,60}\): [A-Z]\w*(?:\x01\w*)?\(|\(\x01-\x01\): )"
)
# Namespace(lr=0.1, ...) and Dropout(p=0.1) say how things were set up.
_CALL = pattern(r"(?:^|[\s\x00:=])(?:[A-Z][\w\x01]{2,60}|dict)\(\w{1,60}=")
_COMPARISON = pattern(r"[\w)\]] [=!]= [\w\x01]")
_ASSIGNMENT = pattern(r"\s*[\w.\x01]{1,80} = [^=]*[*(\[#]")
# Libraries' chatter: scikit-learn's report, the COCO tools' timings.
_CHATTER = pattern(r"[\s\x00]*(?:(?:macro|micro|weighted) avg  |(?:DONE|Done) \(t=)")


def read(sketch: Sketch, prefix: Prefix) -> list[Template]:
    if _SOURCE_CODE.match(sketch.text) or _COMPARISON.search(sketch.text) or _CHATTER.match(sketch.text):
        return [Template(stamp=prefix.stamp)]
    eta, is_assignment = eta_in(sketch), _ASSIGNMENT.match(sketch.text)
    without_noise(sketch)
    is_setup = is_assignment or _CALL.search(sketch.text)
    template = template_of("pairs", find_pairs(sketch), prefix)
    if eta and template.step:
        template = replace(template, eta=eta)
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
        "Loss after 40 iterations: 0.5": {"step": 40, "Loss": 0.5},
        "Train loss 40 1.25 Grad Norm 2.5": {"step": 40, "Train loss": 1.25, "Grad Norm": 2.5},
        "Validation loss 40: 1.25": {"step": 40, "Validation loss": 1.25},
        "Epoch 7: 0.25": {"epoch": 7, "value": 0.25},
        "global_step=64, episodic_return=[41.]": {"step": 64, "episodic_return": 41},
        "loss: 0.5  [  640/ 6000]": {"step": 640, "loss": 0.5},
        "Tot: 3s200ms | Loss: 0.5 | Acc: 90.0% (45/50) 7/30": {"step": 7, "Loss": 0.5, "Acc": 90},
        "Loss: 0.5 | Acc: 90.0% (45/50)": {"Loss": 0.5, "Acc": 90},
        "Train Acc: 0.5 Loss: 1.5 | Val Acc: 0.25 loss: 2.5": {
            "Train Acc": 0.5,
            "Loss": 1.5,
            "Val Acc": 0.25,
            "val_loss": 2.5,
        },
        "[Epoch 2] loss=0.5 (val)": {"epoch": 2, "val_loss": 0.5},
        "\t # psnr: 31.5": {"psnr": 31.5},
        "INFO - fit.callbacks.console - loss | 1.5": {"loss": 1.5},
        "Mean test loss of 25 batches: 1.25": {"Mean test loss": 1.25},
        "step 3 [Losses: x 0.25, total 0.75]": {"step": 3, "x": 0.25, "total loss": 0.75},
        "E=1 B=50 ppl=3.5": {"epoch": 1, "step": 50, "ppl": 3.5},
        "Epoch 4 K-means: NMI = 0.5": {"epoch": 4, "NMI": 0.5},
        "Epoch[5] Batch [0-20] loss=0.5": {"epoch": 5, "step": 20, "loss": 0.5},
        "box accuracy (IoU=0.7): 0.625": {"box accuracy (IoU=0.7)": 0.625},
        "Train 79, loss: 1.5": {"step": 79, "loss": 1.5},
        "Train loss 0.5 f1 0.75 | Val loss 1.5 f1 0.25": {
            "Train loss": 0.5,
            "f1": 0.75,
            "Val loss": 1.5,
            "val_f1": 0.25,
        },
        "第3个epoch的训练损失为0.5": {"epoch": 3, "训练损失": 0.5},
        "Accuracy on test set: 85 %": {"Accuracy on test set": 85},
        "[2 :  100] loss G : 6.5": {"epoch": 2, "step": 100, "loss G": 6.5},
        "Node[0] Epoch[1] Batch [20] loss=0.5": {"epoch": 1, "step": 20, "loss": 0.5},
        "Test HITS@10 at step 90: 0.5": {"step": 90, "Test HITS@10": 0.5},
        "Loss for epoch 3 is 0.5": {"epoch": 3, "Loss": 0.5},
        "OrderedDict([('step', 4), ('loss', 0.5)])": {"step": 4, "loss": 0.5},
        "step,4,loss,0.5": {"step": 4, "loss": 0.5},
        "optim_step 4 loss: <tf.Tensor: shape=(), dtype=float32, numpy=0.5>": {"step": 4, "loss": 0.5},
        "loss: Tensor(shape=[1], place=Place(gpu:0), stop_gradient=False, [0.5])": {"loss": 0.5},
        "Epoch2-train_step130-loss=1.5": {"epoch": 2, "step": 130, "loss": 1.5},
        "fold[2/5] epoch[4/90] loss: 2.5": {"epoch": 4, "loss": 2.5},
        "count: 270, loss:4.5": {"step": 270, "loss": 4.5},
        "train loss: 50%[*****->.....]0.75": {"train loss": 0.75},
        "epoch: {2/30}, step: {1/8}, loss : {1.5}, speed=~20.5 img/s": {
            "epoch": 2,
            "step": 1,
            "loss": 1.5,
            "speed": 20.5,
        },
        "9: 2.5, 2.75 avg, 0.001 rate, 0.5 seconds": {
            "step": 9,
            "loss": 2.5,
            "avg": 2.75,
            "rate": 0.001,
            "time": 0.5,
        },
        "round:2 step:16/60, loss:9.5": {"epoch": 2, "step": 16, "loss": 9.5},
        "3/10 epoch G_loss : 4.5": {"epoch": 3, "G_loss": 4.5},
        "Fold 1 Epoch 3 Batch 10 Loss 0.5": {"epoch": 3, "step": 10, "Loss": 0.5},
        "step 1.5k/10k loss 0.5": {"step": 1500, "loss": 0.5},
        "iter: 7, time (data): 0.25 (0.01) G/loss_id: 1.5": {"step": 7, "time": 0.25, "G/loss_id": 1.5},
        "epoch: 0/3, acc_iter=50, cur_iter=49/90, loss=6.5": {"epoch": 0, "step": 50, "loss": 6.5},
        "+ Validation accuracy: 0.25": {"Validation accuracy": 0.25},
        "The result of the small net with Adam is test acc: 76.5%": {"test acc": 76.5},
        "The loss of epoch 3 is 0.5": {"epoch": 3, "loss": 0.5},
        "Epoch 3: loss 0.5 -> val 0.75": {"epoch": 3, "loss": 0.5, "val loss": 0.75},
        "epoch 3 : 0.5 0.75": {"epoch": 3, "value 1": 0.5, "value 2": 0.75},
        "Epoch 3/10 - 45s - loss: 0.5": {"epoch": 3, "loss": 0.5},
        "05/06 07:08:09 PM valid_acc 49.5": {"valid_acc": 49.5},
        "2031-05-06 07:08:09 INFO  Fitter$:251 - [Iteration 12] loss is 0.25": {"step": 12, "loss": 0.25},
        "2031-05-06 07:08:09,123 INFO [fit.py:9] (0/4) Epoch 1, validation: loss=0.5": {
            "epoch": 1,
            "val_loss": 0.5,
        },
        "step 4 loss: 2.5 /env/optim.py:82: UserWarning: call 2 came before call 1": {"step": 4, "loss": 2.5},
        "第 3 次迭代, loss: 0.5": {"step": 3, "loss": 0.5},
        "当前Batch：10/60 | 当前epoch:0/5 | 当前损失值：9.5": {"epoch": 0, "step": 10, "当前损失值": 9.5},
        "epoch 2 | loss 0.5 (train), 0.75 (dev) | mean_rank 7.5": {
            "epoch": 2,
            "train loss": 0.5,
            "dev loss": 0.75,
            "mean_rank": 7.5,
        },
        "This epoch took 90.5 s": {"epoch time": 90.5},
        "Iteration: 8, samples / sec: 420.5": {"step": 8, "samples / sec": 420.5},
        "epoch 0 | D^2=+0.5 | |g|=1.5": {"epoch": 0, "D^2": 0.5, "|g|": 1.5},
        "Val result: mIoU/mAcc/allAcc 0.25/0.5/0.75.": {
            "val_mIoU": 0.25,
            "val_mAcc": 0.5,
            "val_allAcc": 0.75,
        },
        "step: 10 (total: 900) - loss: 0.5": {"step": 10, "loss": 0.5},
        "Эпизод 2 завершён, награда: 0.5": {"step": 2, "награда": 0.5},
        "net.Listener - Score at iteration 40 is 0.25": {"step": 40, "Score": 0.25},
        "ITERATION 01: LOSS 2.5, (lrate0.008)": {"step": 1, "LOSS": 2.5, "lrate": 0.008},
        "fps total: 5200 epoch: 2/10 frames: 1024": {"epoch": 2, "step": 1024, "fps total": 5200},
        "Epoch 1 | Test: 10.5% | (450 samples/s)": {"epoch": 1, "Test": 10.5, "samples/s": 450},
        "7:\tlearn: 0.5\ttest: 0.75": {"step": 7, "learn": 0.5, "test": 0.75},
        "batch 3/9 metrics=accuracy:0.5,f1:0.25": {"step": 3, "accuracy": 0.5, "f1": 0.25},
        "PSNR: 29.5 (Best: 29.75 @epoch 1)": {"PSNR": 29.5},
        "[step=2] return=-9.5 global_step=34.0000": {"step": 34, "return": -9.5},
        "Test samples=900 cost=1.5": {"Test samples": 900, "test_cost": 1.5},
        "轮次: 3，训练损失：0.5": {"epoch": 3, "训练损失": 0.5},
    },
)
