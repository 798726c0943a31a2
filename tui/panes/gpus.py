"""GPU and host readings, in as much detail as there is room for. What is unknown is blank, never zero."""

import math

from runtop.model.machine import Gpu, Host
from runtop.tui import theme
from runtop.tui.charts.sparkline import bar, level
from runtop.tui.lines import Line, Span, Target, aimed, beside, gap, joined, put, widest, width_of
from runtop.tui.names import put_name, snug_name
from runtop.tui.scene import Scene

_GIB = 2**30
_FULL_CELL = 30
_LEAST_CELL = 7
_LOW_DISK = 2 * _GIB


def gpus_of(scene: Scene) -> list[Gpu]:
    return [gpu for host in scene.snapshot.hosts for gpu in host.gpus]


def gpu_rows(scene: Scene, width: int, most_rows: int) -> list[Line]:
    """A line for each GPU; failing that several to a line; failing that a line for each host."""
    gpus = gpus_of(scene)
    if not gpus or most_rows < 1:
        return []
    hosts = [host for host in scene.snapshot.hosts if host.gpus]
    columns = math.ceil(len(gpus) / most_rows)
    if width // columns < (_LEAST_CELL if len(hosts) == 1 else _FULL_CELL + 8):
        lines = [_strip(host, width, named=len(hosts) > 1) for host in hosts[:most_rows]]
    else:
        rows, cell = math.ceil(len(gpus) / columns), width // columns
        hosts_width = min(12, widest(host.name for host in hosts)) if len(hosts) > 1 else 0
        owners = {uuid: run.name for run in scene.snapshot.runs for uuid in run.gpus}
        cells = [_row(gpu, cell, hosts_width, owners.get(gpu.uuid, "")) for gpu in gpus]
        lines = beside([(cells[first : first + rows], cell) for first in range(0, len(cells), rows)], rows)
    return [aimed(line, Target("key", "u")) for line in lines]


def host_line(host: Host, width: int) -> Line:
    readings = []
    if host.cpu_percent is not None:
        readings.append([put("CPU ", theme.FAINT), put(f"{host.cpu_percent:2.0f}%")])
    if memory := memory_text(host.memory_used, host.memory_total):
        readings.append([put("RAM ", theme.FAINT), put(memory)])
    if host.disk_free is not None:
        style = theme.BAD if host.disk_free < _LOW_DISK else ""
        free = put(" free" if width >= 44 else "", theme.FAINT)
        readings.append([put("disk ", theme.FAINT), put(size_text(host.disk_free), style), free])
    name = [snug_name(host.name, theme.ACCENT, 20)] if host.name and width >= 60 else []
    note = [put(host.gpu_note, theme.FAINT)] if host.gpu_note else []
    return [gap(), *joined([name, *readings, note], gap(2), width - 1)]


def size_text(size: int) -> str:
    gibs = size / _GIB
    return f"{gibs / 1024:.1f}T" if gibs >= 1000 else f"{gibs:.0f}G" if gibs >= 10 else f"{gibs:.1f}G"


def memory_text(used: int | None, total: int | None) -> str:
    if used is None:
        return ""
    if total is None:
        return size_text(used)
    return f"{used / _GIB:.{0 if used >= 9.95 * _GIB else 1}f}/{total / _GIB:.0f}G"


def trouble_of(gpu: Gpu) -> Span | None:
    if gpu.lost:
        return put("lost", theme.BAD)
    if gpu.stale:
        return put("stale", theme.WARNING)
    if gpu.throttled:
        return put("throttled", theme.WARNING)
    return put("ECC", theme.BAD) if gpu.ecc_errors else None


def history_of(gpu: Gpu, width: int) -> Span:
    recent = gpu.history[-width:] if width > 0 else ()
    return put(
        "".join(" " if use is None else level(use / 100) for use in recent), _colour(gpu), width, right=True
    )


def _colour(gpu: Gpu) -> str:
    return theme.FAINT if gpu.stale else theme.WARNING if gpu.throttled else theme.GOOD


def _row(gpu: Gpu, width: int, host_width: int, owner: str) -> Line:
    trouble = trouble_of(gpu)
    flag = put("✖" if gpu.lost else "▲", trouble.style) if trouble else gap()
    label = f"GPU {gpu.index}" if width >= 36 and not host_width else str(gpu.index)
    line = [flag, *([put_name(gpu.host, theme.FAINT, host_width), gap()] if host_width else [])]
    line.append(put(label, theme.FAINT))
    if gpu.lost:
        return [*line, put(" lost", theme.BAD)]
    use = "MIG" if gpu.mig and gpu.utilization is None else _reading(gpu.utilization, "%")
    line.append(put(use, theme.FAINT if gpu.stale else theme.STRONG, 5, right=True))
    memory = memory_text(gpu.memory_used, gpu.memory_total)
    readings = [
        [put(memory, "", 9 if (gpu.memory_total or 0) >= 99.5 * _GIB else 7, right=True)],
        [put(_reading(gpu.temperature, "°"), theme.WARNING if gpu.throttled else "", 4, right=True)],
        [put(_reading(gpu.power, "W"), "", 5, right=True)],
    ]
    tail = joined(readings, gap(0), width - width_of(line) - (width > _FULL_CELL))
    room = width - width_of(line) - width_of(tail) - 2
    note = 0 if room < 22 else max(11, min(24, room // 3))
    if room - note >= 10:
        line += gap(), history_of(gpu, room - note)
    elif room >= 3:
        line += (
            [gap(room + 1)]
            if gpu.utilization is None
            else [gap(), *bar(gpu.utilization / 100, room, _colour(gpu))]
        )
    if note:
        tail += (
            gap(2),
            put_name(trouble.text if trouble else owner, trouble.style if trouble else theme.FAINT, note - 2),
        )
    return line + tail


def _strip(host: Host, width: int, *, named: bool) -> Line:
    line = [
        gap(),
        put_name(host.name, theme.FAINT, min(12, width // 3)) if named else put("GPU", theme.FAINT),
        gap(),
    ]
    for gpu in host.gpus:
        glyph = "✖" if gpu.lost else "·" if gpu.utilization is None else level(gpu.utilization / 100)
        line.append(put(glyph, theme.BAD if gpu.lost else _colour(gpu)))
    uses = [gpu.utilization for gpu in host.gpus if gpu.utilization is not None]
    heats = [gpu.temperature for gpu in host.gpus if gpu.temperature is not None]
    summary = [
        [put(f"{sum(uses) / len(uses):.0f}%", theme.STRONG)] if uses else [],
        [put("max ", theme.FAINT), put(f"{max(heats)}°")] if heats else [],
    ]
    return [*line, gap(), *joined(summary, gap(), width - width_of(line) - 1)]


def _reading(value: float | None, unit: str) -> str:
    return "" if value is None else f"{value:.0f}{unit}"
