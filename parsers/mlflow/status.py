"""How MLflow says that a run has ended."""

from runtop.model.batch import Notice, Place

_BY_NUMBER = {"3": "FINISHED", "4": "FAILED", "5": "KILLED"}
SYSTEM_PREFIX = "system/"  # readings of the machine, with a counter of their own


def ending_of(status: str, place: Place) -> list[Notice]:
    status = _BY_NUMBER.get(status, status)
    text = f"MLflow marked the run {status}"
    if status == "FINISHED":
        return [Notice("finished", text, place)]
    if status in ("FAILED", "KILLED"):
        return [Notice("crash" if status == "FAILED" else "killed", text, place, fatal=True, echo=True)]
    return []
