"""From the processes that write a log to the GPUs that their job uses."""

from collections.abc import Collection, Sequence
from functools import lru_cache

from msgspec import Struct

from runtop.gpu import procfs
from runtop.gpu.holders import is_shell
from runtop.gpu.procfs import Process
from runtop.model.machine import Gpu

_RANK_VARIABLES = ("LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID")
_SCRIBES = ("wandb-core", "wandb-service")  # they write on behalf of their parent


class Family(Struct, frozen=True):
    """A job's processes: the roots and all that descend from them."""

    roots: frozenset[Process]
    slurm_jobs: frozenset[str]  # srun's tasks are started by Slurm, and are no descendants of it
    visible_devices: frozenset[str]
    in_bus_order: bool

    @classmethod
    def of(cls, writers: Collection[Process]) -> "Family":
        environments = {writer: procfs.environment(writer.pid) for writer in writers}
        return cls(
            roots=frozenset(_root(writer, environment) for writer, environment in environments.items()),
            slurm_jobs=frozenset(
                environment["SLURM_JOB_ID"]
                for writer, environment in environments.items()
                if writer.name == "srun" and "SLURM_JOB_ID" in environment
            ),
            visible_devices=frozenset(
                device.strip()
                for environment in environments.values()
                for device in environment.get("CUDA_VISIBLE_DEVICES", "").split(",")
            ),
            in_bus_order=any(each.get("CUDA_DEVICE_ORDER") == "PCI_BUS_ID" for each in environments.values()),
        )

    def gpus(self, gpus: Sequence[Gpu]) -> tuple[str, ...]:
        """UUIDs."""
        certain = [gpu for gpu in gpus if any(each.name and self._has(each.pid) for each in gpu.processes)]
        return tuple(gpu.uuid for gpu in certain or self._hinted(gpus))

    def _has(self, pid: int) -> bool:
        process = procfs.process(pid)
        if process is None:
            return False
        return not self.roots.isdisjoint(_lineage(process)) or procfs.slurm_job(process) in self.slurm_jobs

    def _hinted(self, gpus: Sequence[Gpu]) -> list[Gpu]:
        """A container's GPU processes have no names, so take the busy GPUs that the job was given."""
        busy = [gpu for gpu in gpus if any(process.name is None for process in gpu.processes)]
        if busy and len(gpus) == 1 and any(procfs.has_gpu_open(root.pid) for root in self.roots):
            return busy
        # CUDA numbers the fastest GPU first and NVML goes by the bus; among equals they agree.
        same_numbers = self.in_bus_order or len({gpu.name for gpu in gpus}) == 1
        uuids = tuple(device for device in self.visible_devices if device.startswith("GPU-"))
        return [
            gpu
            for gpu in busy
            if gpu.uuid.startswith(uuids) or (same_numbers and str(gpu.index) in self.visible_devices)
        ]


def _root(writer: Process, environment: dict[str, str]) -> Process:
    """One rank's log stands for every rank, so the root is the launcher that gave it its rank."""
    ancestors = list(procfs.lineage(writer.parent))
    variable = next((name for name in _RANK_VARIABLES if name in environment), None)
    # A lone task may be an interactive shell, and what is started from that are separate runs.
    if variable is None and environment.get("SLURM_STEP_NUM_TASKS", "1") != "1":
        variable = "SLURM_LOCALID"
    root: Process | None = None
    if variable:
        rank = environment[variable]
        root = next((each for each in ancestors if procfs.environment(each.pid).get(variable) != rank), None)
    elif writer.name.startswith(_SCRIBES):
        root = next(iter(ancestors), None)
    # A shell, or whatever adopted an orphan, is the parent of other jobs too.
    return writer if root is None or root.pid == 1 or root.name == "systemd" or is_shell(root) else root


@lru_cache(maxsize=512)
def _lineage(process: Process) -> frozenset[Process]:
    return frozenset(procfs.lineage(process.pid))
