"""One row a step and one column a metric."""

from typing import Any

import pandas as pd

KEYS = ("run", "rank", "step", "time")


def widen(points: pd.DataFrame, cells: "pd.Series[Any]") -> pd.DataFrame:
    """`cells` is what stands for each point. A step that was logged twice has a second row."""
    owners = [key for key in ("run", "rank") if key in points]
    rows = points.assign(
        order=pd.factorize(points["run"])[0],
        repeat=points.groupby([*owners, "metric", "step"], sort=False).cumcount(),
        cell=cells,
    )
    index = ["order", *owners, "step", "repeat"]
    names = list(points["metric"].unique())
    table = rows.pivot(index=index, columns="metric", values="cell").reindex(columns=names)
    table.columns = pd.Index([f"{name} (metric)" if name in KEYS else name for name in names])
    table.insert(0, "time", rows.groupby(index)["time"].min())
    return table.reset_index([*owners, "step"]).reset_index(drop=True)
