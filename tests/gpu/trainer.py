"""A job to be found in /proc. `trainer.py NAME [LOG]` writes its process id to NAME.pid and logs steps;
`trainer.py launch COUNT` starts that many as ranks, of which the first logs to rank0.log."""

import itertools
import os
import subprocess
import sys
import time
from pathlib import Path


def launch(count):
    ranks = [
        subprocess.Popen(
            [sys.executable, "-S", __file__, f"rank{rank}", os.devnull if rank else "rank0.log"],
            env=os.environ | {"LOCAL_RANK": str(rank)},
        )
        for rank in range(int(count))
    ]
    for rank in ranks:
        rank.wait()


def train(name, path=None):
    driver = "/dev/nvidiactl"  # where there is one, only a process that has it open is taken for a GPU's
    with open(driver if os.path.exists(driver) else os.devnull), open(path or 1, "a") as log:
        for step in itertools.count(1):
            print(f"step {step}/900000 loss={2 + 1 / step:.4f}", file=log, flush=True)
            if step == 3:
                Path(f"{name}.next").write_text(str(os.getpid()))
                os.rename(f"{name}.next", f"{name}.pid")
            time.sleep(0.1 if step > 3 else 0)


if __name__ == "__main__":
    launch(sys.argv[2]) if sys.argv[1] == "launch" else train(*sys.argv[1:])
