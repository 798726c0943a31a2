"""Builds nvml_stub.c, and sets what its GPUs report. A process with `environment` sees them."""

import os
import subprocess
from pathlib import Path

GIB = 2**30
THERMAL, POWER_CAP = 0x20, 0x04
NO_PERMISSION, LOST = "!4", "!15"
SYSTEM = 999  # the device that holds the count, and whose fault is nvmlInit's


def build(folder, *flags):
    """Compile the library into `folder`, and return that."""
    source, library = Path(__file__).with_name("nvml_stub.c"), Path(folder, "libnvidia-ml.so.1")
    subprocess.run(["cc", "-shared", "-fPIC", *flags, source, "-o", library], check=True)
    return folder


def mig_instance(index, slot):
    return 100 * (index + 1) + slot


class StubGpus:
    def __init__(self, library_folder, state_folder, count):
        self._folder = Path(state_folder)
        self.environment = {"LD_LIBRARY_PATH": str(library_folder), "NVML_STUB": str(state_folder)}
        self.set(SYSTEM, count=count)
        for index in range(count):
            self.set(
                index,
                uuid=f"GPU-stub-{index}",
                name="Stub H100",
                utilization=97 - index,
                memory=(60 * GIB, 80 * GIB),
                temperature=66 + index,
                milliwatts=612_000,
                limit=700_000,
                sm_clock=1980,
                memory_clock=2619,
                reasons=0,
                ecc=0,
                processes="",
            )

    def set(self, device, **fields):
        """None makes a field unsupported. It may be called while the GPUs are being read."""
        folder = self._folder / str(device)
        folder.mkdir(parents=True, exist_ok=True)
        for field, value in fields.items():
            if value is None:
                (folder / field).unlink(missing_ok=True)
                continue
            text = " ".join(map(str, value)) if isinstance(value, tuple) else str(value)
            (folder / "next").write_bytes(os.fsencode(text))
            (folder / "next").replace(folder / field)
