"""The names of a sweep's values and scores."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pestolab.experiments.setting import PARAMETERS, label_of
from pestolab.figures.words import number
from pestolab.inputs.parameters import Choice, Value


def describe(
    row: Mapping[str, Any], keys: Iterable[str], axes: Mapping[str, Sequence[Value]]
) -> str:
    """Such as "Gaussian, Size n = 289"."""
    return ", ".join(
        ("" if isinstance(PARAMETERS[key], Choice) else f"{PARAMETERS[key].label} = ")
        + label_of(key, row[key], axes.get(key, ()))
        for key in keys
    )


def score_text(metric: str, value: float | None) -> str:
    """A score as Explore prints it, or a dash for one that a run does not have."""
    if value is None or math.isnan(value):
        return "–"
    if metric in ("n_centers", "best_step"):
        return f"{value:,.1f}".removesuffix(".0")
    return f"{value:.3f}" if metric == "ssim" else number(value)
