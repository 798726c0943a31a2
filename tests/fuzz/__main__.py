"""Fuzz the parsers: `python -m tests.fuzz [TARGET...] [--seconds 600] [--folder DIR]`.

A finding does not end a run. The shortest input of each kind is saved, and the exit status is 1.
"""

import argparse
import subprocess
import sys
import tempfile
import traceback
import warnings
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["runtop"]):
    from tests.fuzz.seeds import SEEDS
    from tests.fuzz.targets import TARGETS


def fuzz(name, seconds, folder):
    corpus = folder / f"{name}-corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    with atheris.instrument_imports(include=["runtop"]):
        for number, seed in enumerate(SEEDS[name]):
            (corpus / f"seed-{number}").write_bytes(seed)
            attempt(name, seed, folder)
    # A warning would be printed over the screen.
    warnings.simplefilter("error")
    options = [
        f"-max_total_time={seconds}",
        "-max_len=4096",
        "-timeout=60",
        "-rss_limit_mb=6000",
        "-print_final_stats=1",
    ]
    atheris.Setup(
        [sys.argv[0], str(corpus), f"-artifact_prefix={folder}/{name}-finding-", *options],
        lambda data: attempt(name, data, folder),
    )
    atheris.Fuzz()


def attempt(name, data, folder):
    try:
        TARGETS[name](data)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        frame = next((frame for frame in reversed(frames) if "/parsers/" in frame.filename), frames[-1])
        saved = folder / f"{name}-finding-{type(error).__name__}-{Path(frame.filename).stem}-{frame.lineno}"
        if not saved.exists():
            traceback.print_exc()
        if not saved.exists() or len(data) < saved.stat().st_size:
            saved.write_bytes(data)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"of {', '.join(TARGETS)}; default all")
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("--folder", type=Path, default=Path(tempfile.gettempdir(), "runtop-fuzz"))
    parser.add_argument("--in-process", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.targets) - set(TARGETS):
        parser.error(f"no such target: {', '.join(unknown)}")
    if options.in_process:
        fuzz(options.targets[0], options.seconds, options.folder)
    failed = False
    for name in options.targets or TARGETS:
        # libFuzzer ends the process that it runs in.
        flags = ["--in-process", f"--seconds={options.seconds}", f"--folder={options.folder}"]
        status = subprocess.run([sys.executable, "-m", "tests.fuzz", name, *flags], check=False).returncode
        findings = sorted(options.folder.glob(f"{name}-finding-*"))
        print(f"{name}: {len(findings)} findings", *findings, sep="\n  ", flush=True)
        failed |= bool(status or findings)
    sys.exit(failed)


main()
