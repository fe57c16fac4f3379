"""Links between pages that carry a setting."""

from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING

from pestolab.experiments.setting import PARAMETERS, Setting, essentials, setting
from pestolab.experiments.sweeps.plan import MAX_SETTINGS, Plan
from pestolab.inputs.parameters import Value
from pestolab_dashboard.framework.state import ON, State, address

if TYPE_CHECKING:
    import pandas as pd


def stated(state: State) -> dict[str, Value]:
    """The values of a setting that the address holds."""
    return {key: value for key, value in state.given.items() if key in PARAMETERS}


def setting_of(state: State) -> Setting:
    return setting(**stated(state))


def explore_link(chosen: Setting, view: Mapping[str, Value] | None = None) -> str:
    return address("/", essentials(chosen) | dict(view or {}))


@lru_cache(maxsize=MAX_SETTINGS)
def _link(keys: tuple[str, ...], values: tuple[Value, ...]) -> str:
    return explore_link(setting(**dict(zip(keys, values, strict=True))))


def run_links(runs: "pd.DataFrame") -> list[str]:
    """The address of each run in Explore."""
    keys = tuple(key for key in PARAMETERS if key in runs)
    return [_link(keys, row) for row in zip(*(runs[key].tolist() for key in keys), strict=True)]


def sweep_link(plan: Plan, view: Mapping[str, Value] | None = None) -> str:
    baselines = {"baselines": ON} if plan.baselines else {}
    return address("/sweep", {**plan.texts, **baselines, **(view or {})})
