"""The names of a sweep's values and scores."""

from collections.abc import Iterable, Mapping
from typing import Any

from pestolab.experiments.setting import PARAMETERS
from pestolab.figures.words import number
from pestolab.inputs.parameters import Choice, Value, as_text


def value_name(key: str, value: Value) -> str:
    parameter = PARAMETERS[key]
    names = parameter.options if isinstance(parameter, Choice) else {}
    return names.get(str(value), as_text(value))


def describe(row: Mapping[str, Any], keys: Iterable[str]) -> str:
    """Such as "Gaussian, Size n 289"."""
    return ", ".join(
        ("" if isinstance(PARAMETERS[key], Choice) else f"{PARAMETERS[key].label} = ")
        + value_name(key, row[key])
        for key in keys
    )


def score_text(metric: str, value: float) -> str:
    """A score as Explore prints it."""
    if metric in ("n_centers", "best_step"):
        return f"{value:,.1f}".removesuffix(".0")
    return f"{value:.3f}" if metric == "ssim" else number(value)
