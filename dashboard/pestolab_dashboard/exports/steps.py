"""A page's figures at other steps than the current one."""

from dataclasses import replace

import numpy as np

from pestolab.errors import InputError
from pestolab.figures.specs import Figure
from pestolab.inputs.parameters import Value
from pestolab.runtime.progress import stop_if_cancelled
from pestolab_dashboard.components.slots import STEP
from pestolab_dashboard.framework.page import Page, Steps, View
from pestolab_dashboard.framework.state import State


def steps_of(view: View) -> Steps:
    if view.steps is None:
        raise InputError("this view has no steps to play")
    return view.steps


def spread(steps: Steps, most: int) -> list[int]:
    """The current step and about `most` others, dense at the start where the fit changes fast."""
    if steps.count <= most:
        return list(range(1, steps.count + 1))
    evenly = np.rint(np.linspace(1, np.sqrt(steps.count), most) ** 2).astype(int)
    return sorted({*evenly.tolist(), steps.current})


def _view_at(page: Page, state: State, step: Value) -> View:
    stop_if_cancelled()
    return (page.step_view or page.view)(replace(state, given={**state.given, STEP.key: step}))


def named_steps(page: Page, state: State) -> dict[str, int]:
    """Where the stop, the best step and the last one are. A page without a truth has no best."""
    found = {name: steps_of(_view_at(page, state, name)).current for name in STEP.words}
    return {name: step for name, step in found.items() if name != "best" or step != found["stop"]}


def figures_at(page: Page, state: State, step: int) -> dict[str, Figure]:
    """Only those that change with the step."""
    return _view_at(page, state, step).in_view(state)
