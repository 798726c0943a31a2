"""The real binding against the C stub, in a process of its own, since a library cannot be unloaded."""

import contextlib
import os
import subprocess
import sys

import msgspec
import psutil
import pytest

from runtop.model.machine import Gpu, GpuProcess, Host
from tests.gpu import stub
from tests.gpu.stub import GIB, LOST, NO_PERMISSION, POWER_CAP, SYSTEM, THERMAL
from tests.support import eventually

_READ_ON_EACH_LINE = """
import sys, msgspec
from runtop.gpu import devices, host
reader = host.HostReader(".")
for patience in sys.stdin:
    devices.PATIENCE = devices.OPEN_PATIENCE = float(patience)
    print(msgspec.json.encode(reader.read()).decode(), flush=True)
"""


@contextlib.contextmanager
def reading(gpus):
    with subprocess.Popen(
        [sys.executable, "-c", _READ_ON_EACH_LINE],
        env=os.environ | gpus.environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:

        def read(patience=30):
            print(patience, file=process.stdin, flush=True)
            return msgspec.json.decode(process.stdout.readline(), type=Host)

        yield read
    assert process.returncode == 0  # even with a call still hanging


def read_once(gpus):
    with reading(gpus) as read:
        return read()


@pytest.mark.parametrize("flags", [(), ("-DOLD_DRIVER",)], ids=["new driver", "old driver"])
def test_every_field_is_read(library, tmp_path, flags):
    gpus = stub.StubGpus(stub.build(tmp_path, *flags) if flags else library, tmp_path, 2)
    gpus.set(1, reasons=THERMAL | POWER_CAP, ecc=3, processes=(2**22 + 1, 5 * GIB))
    host = read_once(gpus)
    assert host.gpus[1] == Gpu(
        host.name,
        1,
        "GPU-stub-1",
        "Stub H100",
        utilization=96,
        memory_used=60 * GIB,
        memory_total=80 * GIB,
        temperature=67,
        power=612.0,
        power_limit=700.0,
        sm_clock=1980,
        memory_clock=2619,
        throttle_reasons=("thermal", "power cap"),
        throttled=True,
        ecc_errors=3,
        processes=(GpuProcess(2**22 + 1, None, 5 * GIB),),  # no such process here, as in a container
        history=(96,),
    )
    assert host.memory_total == psutil.virtual_memory().total and host.disk_free > 0


def test_what_the_driver_cannot_give_is_blank_and_costs_nothing_else(gpus):
    gpus.set(0, milliwatts=None, temperature=NO_PERMISSION, ecc=None, name="\udcff", reasons=POWER_CAP)
    gpus.set(1, processes=(0, 1, 2**32 - 1, 1, 77, 2**64 - 1), utilization=2**32 - 1)
    gpus.set(2, fault=NO_PERMISSION)  # another job's
    first, second = read_once(gpus).gpus
    assert (first.power, first.temperature, first.ecc_errors, first.name) == (None, None, None, None)
    assert (first.utilization, first.throttle_reasons, first.throttled) == (97, ("power cap",), False)
    assert [(each.pid, each.memory_used) for each in second.processes] == [(77, None)]
    assert (second.utilization, second.power) == (None, 612)


def test_mig_and_unified_memory(gpus):
    gpus.set(0, mig=1, utilization=None, memory=NO_PERMISSION, processes=NO_PERMISSION)
    gpus.set(stub.mig_instance(0, 0), memory=(GIB, 10 * GIB), processes=(77, GIB))
    gpus.set(stub.mig_instance(0, 3), memory=(2 * GIB, 20 * GIB), processes="")
    gpus.set(1, memory=None)
    mig, unified, plain = read_once(gpus).gpus
    assert (mig.mig, mig.utilization, mig.memory_used, mig.memory_total) == (True, None, 3 * GIB, 30 * GIB)
    assert [each.pid for each in mig.processes] == [77]
    assert (unified.unified_memory, unified.memory_total) == (True, psutil.virtual_memory().total)
    assert not plain.mig and not plain.unified_memory


def test_a_lost_gpu_leaves_the_rest_working(gpus):
    gpus.set(0, fault="!999")
    with reading(gpus) as read:
        assert [gpu.lost for gpu in read().gpus] == [True, False, False]
        gpus.set(2, fault=LOST)
        _, fine, lost = read().gpus
    assert (lost.lost, lost.uuid, lost.utilization, lost.history) == (True, "GPU-stub-2", None, (95, None))
    assert fine.history == (96, 96)


def test_a_hanging_call_leaves_the_rest_working(gpus):
    with reading(gpus) as read:
        read()
        gpus.set(0, temperature="hang")
        gpus.set(1, utilization=12)
        hung, _, _ = eventually(lambda: (now := read(0.3).gpus)[1].utilization == 12 and now)
        assert (hung.stale, hung.temperature, hung.history[-1]) == (True, 66, None)
        gpus.set(0, temperature=50)
        eventually(lambda: (gpu := read().gpus[0]).temperature == 50 and not gpu.stale)


@pytest.mark.parametrize(
    ("count", "note"),
    [
        ("!9", "NVIDIA driver not loaded"),
        ("!18", "NVIDIA driver and library versions differ"),
        (0, "no GPU"),
        ("hang", "NVIDIA driver not answering"),
    ],
)
def test_with_no_readings_a_few_words_say_why(gpus, count, note):
    gpus.set(SYSTEM, count=count)
    with reading(gpus) as read:
        host = read(0.2 if count == "hang" else 30)
    assert (host.gpus, host.gpu_note) == ((), note)
    assert host.memory_total
