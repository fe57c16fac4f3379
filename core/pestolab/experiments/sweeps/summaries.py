"""From the table of runs to what is drawn: medians, spreads, and the run behind each point."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import ndtri

from pestolab.errors import InputError, look_up
from pestolab.experiments.measures import MEASURES
from pestolab.experiments.parameters import SWEEP_PARAMETERS
from pestolab.experiments.setting import Setting, setting
from pestolab.experiments.sweeps.values import in_order, parse_values
from pestolab.inputs.parameters import Choice, Value
from pestolab.runtime.arrays import Indices

if TYPE_CHECKING:
    import pandas as pd

#: 1.4826, which makes the MAD of normal data their standard deviation, as in the paper.
MAD_SCALE = float(1 / ndtri(0.75))


@dataclass(frozen=True)
class Metric:
    #: A column of the table of runs.
    key: str
    label: str
    #: Whether it is best drawn on a logarithmic scale.
    log: bool = False


METRICS = {
    metric.key: metric
    for metric in (
        Metric("mse", "MSE", log=True),
        Metric("ssim", "SSIM"),
        Metric("n_centers", "Centres"),
        Metric("best_step", "Best step"),
        Metric("mse_ratio", "MSE / best MSE", log=True),
        Metric("seconds", "Seconds", log=True),
        *(Metric(name, measure.label, log=True) for name, measure in MEASURES.items()),
    )
}


def setting_of(runs: pd.DataFrame, run: int) -> Setting:
    """The setting of the row labelled `run`. Running it gives that row's numbers."""
    if run not in runs.index:
        raise InputError(f"this sweep has no finished run {run}")
    # In a table read back from CSV, empty text is a gap.
    row = runs.loc[[run]].dropna(axis="columns")
    return setting(**{key: row[key].tolist()[0] for key in SWEEP_PARAMETERS if key in row})


def select(runs: pd.DataFrame, where: Mapping[str, Any]) -> pd.DataFrame:
    """The runs whose parameters have the given values, each a value, a list or their text."""
    for key, given in where.items():
        values = parse_values(look_up("a parameter", key, SWEEP_PARAMETERS), given)
        runs = runs[runs[key].isin(values)]
    return runs


def levels(runs: pd.DataFrame, key: str, awaited: Sequence[Value] = ()) -> tuple[Value, ...]:
    """The values of a parameter in `runs`, and those `awaited`, in the order for an axis."""
    parameter = look_up("a parameter", key, SWEEP_PARAMETERS)
    found = [*awaited, *runs[key].unique().tolist()]
    listed = parameter.options if isinstance(parameter, Choice) else ()
    return in_order(dict.fromkeys([*(name for name in listed if name in found), *found]))


def _groups(runs: pd.DataFrame, keys: Sequence[str]) -> list[Indices]:
    """For `groupby`: each run's place on the axis of each key."""
    import pandas as pd

    ranks = [pd.Index(levels(runs, key), dtype=object).get_indexer(runs[key]) for key in keys]
    return ranks or [np.zeros(len(runs), int)]


def summarize(runs: pd.DataFrame, by: str | Sequence[str], metric: str = "mse") -> pd.DataFrame:
    """One row for each combination of the parameters `by`, pooled over all others.

    Columns: those of `by`; the `median` and `mad` of the metric; the `count` of runs behind them;
    how many `failed`; and `run`, the label of the run that lies nearest the median.
    """
    keys = list(dict.fromkeys([by] if isinstance(by, str) else by))
    measured = dict.fromkeys(
        name for name in runs if name not in {*SWEEP_PARAMETERS, "draw", "error"}
    )
    look_up("the metric", metric, measured)
    groups = _groups(runs, keys)
    values = runs[metric].astype("float64")
    grouped = values.groupby(groups)
    gaps = (values - grouped.transform("median")).abs()
    nearest = gaps.fillna(np.inf).groupby(groups).idxmin().to_numpy()
    return (
        runs.loc[nearest, keys]
        .reset_index(drop=True)
        .assign(
            median=grouped.median().to_numpy(),
            mad=MAD_SCALE * gaps.groupby(groups).median().to_numpy(),
            count=grouped.count().to_numpy(),
            failed=runs.get("mse", values).isna().groupby(groups).sum().to_numpy(),
            run=nearest,
        )
    )


def quartiles(runs: pd.DataFrame, by: Sequence[str], metric: str = "mse") -> pd.DataFrame:
    """The rows of `summarize`, with the `lower` and the `upper` quartile."""
    grouped = runs[metric].astype("float64").groupby(_groups(runs, by))
    lower, upper = (grouped.quantile(share).to_numpy() for share in (0.25, 0.75))
    return summarize(runs, by, metric).assign(lower=lower, upper=upper)


def thinned(runs: pd.DataFrame, by: Sequence[str], metric: str, most: int) -> pd.DataFrame:
    """About `most` successful runs to draw: each group's extremes, and even ranks between them."""
    runs = runs[runs[metric].notna()]
    if len(runs) <= most:
        return runs
    grouped = runs[metric].astype("float64").groupby(_groups(runs, by))
    rank, size = grouped.rank(method="first"), grouped.transform("size")
    return runs[((rank - 1) % -(-len(runs) // most) == 0) | (rank == size)]


def early_and_late(runs: pd.DataFrame) -> tuple[float, float]:
    """The shares of the successful runs that stop before their best step, and after it."""
    gaps = (runs["n_centers"] - runs["best_step"]).dropna()
    return float((gaps < 0).mean()), float((gaps > 0).mean())


def failures(runs: pd.DataFrame) -> dict[str, int]:
    """How many runs failed for each reason, the commonest first."""
    counts = runs.loc[runs["error"].fillna("") != "", "error"].value_counts()
    return {str(cause): int(count) for cause, count in counts.items()}
