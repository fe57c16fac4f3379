"""From the table of runs to what is drawn: medians, spreads, and the run behind each point."""

import math
from collections.abc import Mapping, Sequence
from statistics import NormalDist
from typing import Any

import numpy as np

from pestolab.errors import InputError, look_up
from pestolab.experiments.measures import MEASURES
from pestolab.experiments.parameters import SWEEP_PARAMETERS
from pestolab.experiments.setting import Setting, family_of, setting
from pestolab.experiments.sweeps.plan import Runs, in_order, parse_values
from pestolab.fit_options import AUTO
from pestolab.inputs.parameters import Choice, Value
from pestolab.runtime.arrays import Indices

#: 1.4826, which makes the MAD of normal data their standard deviation, as in the paper.
MAD_SCALE = 1 / NormalDist().inv_cdf(0.75)
#: The layouts whose fill distance falls like n^(−1/d). Only a grid's separation does so too.
_EVEN_LAYOUTS = {"grid", "halton", "sobol"}
_NEED_SEPARATION = ("separation", "lebesgue", "condition")


#: Labels, by column of the table of runs.
METRICS = {
    "mse": "MSE",
    "ssim": "SSIM",
    "n_centers": "Centres",
    "best_step": "Best step",
    "mse_ratio": "MSE / best MSE",
    "seconds": "Seconds",
    **{name: measure.label for name, measure in MEASURES.items()},
}


def setting_of(runs: Runs, run: int) -> Setting:
    """The setting of the row labelled `run`. Running it gives that row's numbers."""
    if run not in runs.index:
        raise InputError(f"this sweep has no finished run {run}")
    # In a table read back from CSV, empty text is a gap.
    row = runs.loc[[run]].dropna(axis="columns")
    return setting(**{key: row[key].tolist()[0] for key in SWEEP_PARAMETERS if key in row})


def select(runs: Runs, where: Mapping[str, Any]) -> Runs:
    """The runs whose parameters have the given values, each a value, a list or their text."""
    for key, given in where.items():
        values = parse_values(look_up("a parameter", key, SWEEP_PARAMETERS), given)
        runs = runs[runs[key].isin(values)]
    return runs


def levels(runs: Runs, key: str, awaited: Sequence[Value] = ()) -> tuple[Value, ...]:
    """The values of a parameter in `runs`, and those `awaited`, in the order for an axis."""
    parameter = look_up("a parameter", key, SWEEP_PARAMETERS)
    found = [*awaited, *runs[key].unique().tolist()]
    listed = parameter.options if isinstance(parameter, Choice) else ()
    return in_order(dict.fromkeys([*(name for name in listed if name in found), *found]))


def places(runs: Runs, key: str, axis: Sequence[Value]) -> Indices:
    """Where each run lies on the `axis` of a parameter, which lists its values."""
    place = {value: number for number, value in enumerate(axis)}
    return np.array([place[value] for value in runs[key].tolist()], np.intp)


def _groups(runs: Runs, keys: Sequence[str]) -> list[Indices]:
    """For `groupby`: each run's place on the axis of each key."""
    return [places(runs, key, levels(runs, key)) for key in keys] or [np.zeros(len(runs), int)]


def summarize(runs: Runs, by: str | Sequence[str], metric: str = "mse") -> Runs:
    """One row for each combination of the parameters `by`, pooled over all others.

    Columns: those of `by`; the `median` and `mad` of the metric; the `count` of runs behind them;
    how many `failed`; and `run`, the label of the run that lies nearest the median.
    """
    keys = list(dict.fromkeys([by] if isinstance(by, str) else by))
    measured = runs.columns.drop([*SWEEP_PARAMETERS, "draw", "error"], errors="ignore")
    look_up("the metric", metric, dict.fromkeys(measured))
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


def quartiles(runs: Runs, by: Sequence[str], metric: str = "mse") -> Runs:
    """The rows of `summarize`, with the `lower` and the `upper` quartile."""
    grouped = runs[metric].astype("float64").groupby(_groups(runs, by))
    lower, upper = (grouped.quantile(share).to_numpy() for share in (0.25, 0.75))
    return summarize(runs, by, metric).assign(lower=lower, upper=upper)


def thinned(runs: Runs, by: Sequence[str], metric: str, most: int) -> Runs:
    """About `most` successful runs to draw: each group's extremes, and even ranks between them."""
    runs = runs[runs[metric].notna()]
    if len(runs) <= most:
        return runs
    grouped = runs[metric].astype("float64").groupby(_groups(runs, by))
    rank, size = grouped.rank(method="first"), grouped.transform("size")
    return runs[((rank - 1) % -(-len(runs) // most) == 0) | (rank == size)]


def early_and_late(runs: Runs) -> tuple[float, float]:
    """The shares of the successful runs that stop before their best step, and after it."""
    gaps = (runs["n_centers"] - runs["best_step"]).dropna()
    return float((gaps < 0).mean()), float((gaps > 0).mean())


def failures(runs: Runs) -> dict[str, int]:
    """How many runs failed for each reason, the commonest first."""
    counts = runs.loc[runs["error"].fillna("") != "", "error"].value_counts()
    return {str(cause): int(count) for cause, count in counts.items()}


def rate_against_n(runs: Runs, metric: str) -> float | None:
    """Theory's slope on log-log axes, if one holds for all these runs and a smooth truth."""
    kinds = runs[["method", "kernel", "dimension"]].drop_duplicates()
    layouts = {"grid"} if metric in _NEED_SEPARATION else _EVEN_LAYOUTS
    if len(kinds) != 1 or not set(runs["layout"]) <= layouts:
        return None
    method, kernel, d = kinds.to_dict("split")["data"][0]
    nu = math.nan if kernel == AUTO or method == "gp" else family_of(kernel).smoothness
    nu = 2 - d / 2 if method == "spline" else nu
    exact, noisy = (runs["noise"] == 0).all(), (runs["noise"] > 0).all()
    # Centres that stop early do not grow in step with n.
    all_nodes = (runs["n_centers"] >= 0.9 * runs["n"]).all()
    rate = math.nan
    if metric == "mse" and noisy and method in ("ridge", "spline"):
        rate = -(2 * nu + d) / (2 * nu + 2 * d)
    elif metric == "mse" and exact and all_nodes:
        rate = -(2 * nu + d) / d
    elif metric in MEASURES and all_nodes and (exact or not MEASURES[metric].needs_exact_values):
        rate = MEASURES[metric].exponent(nu, d)
    return float(rate) if math.isfinite(rate) else None
