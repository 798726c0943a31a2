"""Jobs that log through the real trackers: `python tracker_jobs.py JOB`, in the folder to write to.

Each stops half-way until a line arrives on standard input. Trackers are imported late, since the tests
import this file for the values, in an environment that has no tracker.
"""

import math
import sys

HALF_WAY, LAST_STEP = 100, 200
NAME = "tiny-run"
SETTINGS = {"lr": 0.001, "layers": 4, "optimizer": "adamw", "amp": True}


def logged_at(step):
    values = {"train/loss": 1 + 30 / (step + 9), "lr": step * 1e-6, "tokens": step * 4096}
    values["grad_norm"] = {140: math.inf, 150: math.nan, 160: -math.inf}.get(step, 1 + step % 7 / 10)
    return values | ({"eval/loss": 2 + 1 / step} if step % 25 == 0 else {})


def train(log, flush=lambda: None):
    for step in range(1, LAST_STEP + 1):
        log(logged_at(step), step)
        if step == HALF_WAY:
            flush()
            sys.stdin.readline()


def picture():
    import numpy as np

    return np.random.default_rng(0).integers(0, 255, (64, 64, 3), np.uint8)


def tensorboardx():
    """Simple values among other summaries, and a restart that purges steps gone wrong."""
    from tensorboardX import SummaryWriter

    writers = [SummaryWriter(NAME, filename_suffix=".1", flush_secs=1)]
    writers[0].add_hparams(SETTINGS, {})

    def log(values, step):
        if step == 120:
            for lost in range(step, 250):
                writers[-1].add_scalar("train/loss", 99.0, lost)
            writers[-1].close()
            writers.append(SummaryWriter(NAME, filename_suffix=".2", purge_step=step))
        for tag, value in values.items():
            writers[-1].add_scalar(tag, value, step)
        writers[-1].add_histogram("weights", picture(), step)
        writers[-1].add_image("sample", picture(), step, dataformats="HWC")

    train(log, writers[0].flush)
    writers[-1].close()


def tensorboard():
    """Tensor scalars."""
    from tensorboard.summary import Writer

    writer = Writer(NAME)
    train(lambda values, step: [writer.add_scalar(*each, step) for each in values.items()], writer.flush)
    writer.close()


def wandb():
    import wandb

    settings = wandb.Settings(
        x_transaction_log_flush_interval=0.2,
        # Nothing about the machine is wanted, and no cloud's metadata service is to be asked for it.
        x_disable_meta=True,
        x_disable_stats=True,
        x_disable_machine_info=True,
        x_stats_coreweave_metadata_base_url="http://127.0.0.1:9",
    )
    with wandb.init(project="tests", name=NAME, config=SETTINGS, settings=settings) as run:
        print("the job has started")

        def log(values, step):
            media = {"sample": wandb.Image(picture()), "weights": wandb.Histogram(picture())}
            run.log(values | (media if step % 50 == 0 else {}), step=step, commit=True)

        train(log)


def mlflow(store="sqlite:///mlflow.db"):
    import mlflow

    mlflow.set_tracking_uri(store)
    with mlflow.start_run(run_name=NAME):
        mlflow.log_params(SETTINGS)
        train(mlflow.log_metrics)


def mlruns():
    mlflow("mlruns")


def trackio():
    import trackio

    trackio.init("tests", NAME, config=SETTINGS, embed=False, auto_log_gpu=False, auto_log_cpu=False)
    train(trackio.log)
    trackio.finish()


if __name__ == "__main__":
    globals()[sys.argv[1]]()
