"""`runtop demo`"""

import os
import tempfile
from argparse import Namespace
from pathlib import Path

from runtop.cli import screen
from runtop.demo.jobs import simulate


def run(arguments: Namespace) -> int:
    if not os.isatty(1):
        print("These jobs are simulated.")
    with tempfile.TemporaryDirectory(prefix="runtop-demo-") as folder, simulate(Path(folder)):
        return screen.run(Namespace(**vars(arguments), paths=[folder], slurm=False, jobs=[]), simulated=True)
