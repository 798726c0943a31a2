"""GPUs as alerts name them."""

from collections.abc import Sequence

from runtop.model.machine import Gpu


def named(gpus: Sequence[Gpu]) -> str:
    return f"GPU{'s' if len(gpus) > 1 else ''} {', '.join(str(gpu.index) for gpu in gpus)}"


def throttled(gpus: Sequence[Gpu]) -> str:
    if all("thermal" in gpu.throttle_reasons for gpu in gpus):
        return f"{named(gpus)} thermally throttled"
    if all("power brake" in gpu.throttle_reasons for gpu in gpus):
        return f"{named(gpus)} throttled by the power brake"
    return f"{named(gpus)} throttled by the hardware"
