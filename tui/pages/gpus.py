"""Every reading of every GPU."""

from msgspec.structs import replace

from runtop.model.machine import Gpu
from runtop.tui import theme
from runtop.tui.lines import Line, flowed, gap, indented, put, width_of, wrapped
from runtop.tui.pages.document import document
from runtop.tui.panes import gpus
from runtop.tui.scene import Scene


def gpus_page(scene: Scene, height: int) -> list[Line]:
    lines: list[Line] = []
    for host in scene.snapshot.hosts:
        lines += (
            [put(f" {host.name}", theme.CHOSEN)],
            gpus.host_line(replace(host, name="", gpu_note=""), scene.width),
        )
        lines += indented(wrapped(host.gpu_note, theme.FAINT, scene.width - 2))
        for gpu in host.gpus:
            lines += [], *_card(scene, gpu)
        lines.append([])
    if scene.run and scene.run.job and scene.state.job_gpus is None:
        hint = f"J reads the GPUs of job {scene.run.job.id} on its nodes, which adds a job step."
        lines += indented(wrapped(hint, theme.FAINT, scene.width - 2))
    return document(scene, "GPUs", lines, height)


def _card(scene: Scene, gpu: Gpu) -> list[Line]:
    title = [put(f" GPU {gpu.index} ", theme.STRONG), put(gpu.name or "")]
    if trouble := gpus.trouble_of(gpu):
        title.insert(1, put(f"{trouble.text} ", trouble.style))
    if (room := min(60, scene.width - width_of(title) - 3)) >= 8:
        title += gap(2), gpus.history_of(gpu, min(room, len(gpu.history)))
    limit = "" if gpu.power_limit is None else f"/{gpu.power_limit:.0f}"
    readings = {
        "use": _with_unit(gpu.utilization, "%") or (gpu.mig and "not given under MIG"),
        "system memory" if gpu.unified_memory else "memory": gpus.memory_text(
            gpu.memory_used, gpu.memory_total
        ),
        "power": _with_unit(gpu.power, f"{limit}W"),
        "temp": _with_unit(gpu.temperature, "°C"),
        "clock": _with_unit(gpu.sm_clock, " MHz"),
        "memory clock": _with_unit(gpu.memory_clock, " MHz"),
        "ECC errors": _with_unit(gpu.ecc_errors, ""),
        "held back by": ", ".join(gpu.throttle_reasons),
    }
    users = [("run", run.name) for run in scene.snapshot.runs if gpu.uuid in run.gpus]
    for process in gpu.processes:
        memory = "" if process.memory_used is None else gpus.size_text(process.memory_used)
        users.append((f"pid {process.pid}", f"{process.name or ''} {memory}".strip()))
    lines = [title]
    for pairs in ([(name, value) for name, value in readings.items() if value], users):
        parts = ([put(f"{name} ", theme.FAINT), put(str(value))] for name, value in pairs)
        lines += indented(flowed(parts, gap(2), scene.width - 3), 3)
    return lines


def _with_unit(value: float | None, unit: str) -> str:
    return "" if value is None else f"{value:.0f}{unit}"
