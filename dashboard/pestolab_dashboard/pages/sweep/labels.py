"""The names of a sweep's values, and the link from each run to Explore."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from pestolab.experiments.setting import PARAMETERS, setting
from pestolab.experiments.sweeps.plan import MAX_SETTINGS
from pestolab.figures.words import number
from pestolab.inputs.parameters import Choice, Value, as_text
from pestolab_dashboard.pages.links import explore_link

if TYPE_CHECKING:
    import pandas as pd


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


@lru_cache(maxsize=MAX_SETTINGS)
def _link(keys: tuple[str, ...], values: tuple[Value, ...]) -> str:
    return explore_link(setting(**dict(zip(keys, values, strict=True))))


def run_links(runs: "pd.DataFrame") -> list[str]:
    """The address of each run in Explore."""
    keys = tuple(key for key in PARAMETERS if key in runs)
    return [_link(keys, row) for row in zip(*(runs[key].tolist() for key in keys), strict=True)]
