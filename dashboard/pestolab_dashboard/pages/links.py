"""Links between pages that carry a setting."""

from collections.abc import Mapping
from dataclasses import asdict

from pestolab.experiments.setting import PARAMETERS, Setting, setting
from pestolab.experiments.sweeps.plan import Plan
from pestolab.parameters import Value
from pestolab_dashboard.state import ON, State, address


def stated(state: State) -> dict[str, Value]:
    """The values of a setting that the address holds."""
    return {key: value for key, value in state.given.items() if key in PARAMETERS}


def setting_of(state: State) -> Setting:
    return setting(**stated(state))


def essentials(chosen: Setting) -> dict[str, Value]:
    """The fewest values from which `setting(...)` rebuilds this one."""
    usual = asdict(setting(method=chosen.method)) | {"method": PARAMETERS["method"].default}
    return {key: value for key, value in asdict(chosen).items() if value != usual[key]}


def explore_link(chosen: Setting, view: Mapping[str, Value] | None = None) -> str:
    return address("/", essentials(chosen) | dict(view or {}))


def sweep_link(plan: Plan, view: Mapping[str, Value] | None = None) -> str:
    baselines = {"baselines": ON} if plan.baselines else {}
    return address("/sweep", {**plan.texts, **baselines, **(view or {})})
