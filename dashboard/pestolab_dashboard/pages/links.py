"""Links between pages that carry a setting."""

from collections.abc import Mapping

from pestolab.experiments.setting import PARAMETERS, Setting, essentials, setting
from pestolab.experiments.sweeps.plan import Plan
from pestolab.inputs.parameters import Value
from pestolab_dashboard.framework.state import ON, State, address


def stated(state: State) -> dict[str, Value]:
    """The values of a setting that the address holds."""
    return {key: value for key, value in state.given.items() if key in PARAMETERS}


def setting_of(state: State) -> Setting:
    return setting(**stated(state))


def explore_link(chosen: Setting, view: Mapping[str, Value] | None = None) -> str:
    return address("/", essentials(chosen) | dict(view or {}))


def sweep_link(plan: Plan, view: Mapping[str, Value] | None = None) -> str:
    baselines = {"baselines": ON} if plan.baselines else {}
    return address("/sweep", {**plan.texts, **baselines, **(view or {})})
