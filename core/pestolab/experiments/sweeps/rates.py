"""The slope against n, on log-log axes, that theory gives for some runs of a sweep."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from pestolab.experiments.measures import MEASURES
from pestolab.experiments.setting import family_of
from pestolab.fit_options import AUTO

if TYPE_CHECKING:
    import pandas as pd

#: The layouts whose fill distance falls like n^(−1/d). Only a grid's separation does so too.
_EVEN_LAYOUTS = {"grid", "halton", "sobol"}
_NEED_SEPARATION = ("separation", "lebesgue", "condition")


def rate_against_n(runs: pd.DataFrame, metric: str) -> float | None:
    """None unless one rate holds for all these runs. Errors take the truth to be smooth enough."""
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
