"""Links between pages that carry a setting."""

from collections.abc import Mapping
from functools import lru_cache

from pestolab.experiments.setting import (
    PARAMETERS,
    Setting,
    essentials,
    function_of,
    layout_of,
    setting,
)
from pestolab.experiments.smoothers import BASELINES
from pestolab.experiments.sweeps.plan import MAX_SETTINGS, Plan, Runs
from pestolab.inputs.parameters import Value
from pestolab.problems import FUNCTIONS
from pestolab.problems.own import is_own
from pestolab_dashboard.framework.state import ON, State, address


def stated(state: State) -> dict[str, Value]:
    """The values of a setting that the address holds.

    A truth or nodes of the other dimension give way to the usual ones, as when a file is dropped.
    """
    given = {key: value for key, value in state.given.items() if key in PARAMETERS}
    for key, find in (("function", function_of), ("layout", layout_of)):
        name = str(given.get(key, ""))
        is_named = "dimension" in given and (name in FUNCTIONS or is_own(name))
        if is_named and given["dimension"] not in find(name).dimensions:
            del given[key]
    return given


def setting_of(state: State) -> Setting:
    return setting(**stated(state))


def explore_link(chosen: Setting, view: Mapping[str, Value] | None = None) -> str:
    return address("/", essentials(chosen) | dict(view or {}))


def sweep_link(plan: Plan, view: Mapping[str, Value] | None = None) -> str:
    baselines = {"baselines": ON} if plan.baselines else {}
    return address("/sweep", {**plan.texts, **baselines, **(view or {})})


@lru_cache(maxsize=MAX_SETTINGS)
def _run_link(*values: Value) -> str:
    given = dict(zip(PARAMETERS, values, strict=True))
    if given["method"] in BASELINES:
        return explore_link(setting(**given | {"method": "paper"}), {"baselines": ON})
    return explore_link(setting(**given))


def run_links(runs: Runs) -> list[str]:
    """Each run's address in Explore, which shows a baseline beside the paper's method."""
    return list(map(_run_link, *(runs[key].tolist() for key in PARAMETERS)))
