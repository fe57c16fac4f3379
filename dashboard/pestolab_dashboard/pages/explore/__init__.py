"""The Explore page: one run on a test problem, live."""

from functools import partial

import numpy as np

from pestolab.errors import look_up
from pestolab.experiments.runs import run
from pestolab.experiments.setting import PARAMETERS, TUNABLE, essentials, prior_of
from pestolab.experiments.sweeps.presets import plan_around
from pestolab.figures.run_maps import nearest_center
from pestolab.fit_options import AUTO
from pestolab_dashboard.components.slots import STEP_PARAMETERS
from pestolab_dashboard.framework.page import Gesture, Outcome, Page, Workspace
from pestolab_dashboard.framework.state import State, address
from pestolab_dashboard.pages.explore import own
from pestolab_dashboard.pages.explore.layout import layout
from pestolab_dashboard.pages.explore.options import CENTER, HELD, OPTIONS
from pestolab_dashboard.pages.explore.script import script
from pestolab_dashboard.pages.explore.view import showing, step_view, view
from pestolab_dashboard.pages.links import setting_of, stated, sweep_link


def _new_noise(state: State, gesture: Gesture) -> Outcome:
    return Outcome({"seed": (state.whole("seed") + 1) % 2**31})


def _tune(state: State, gesture: Gesture) -> Outcome:
    """Leave a value to the data, while a truth that was drawn from its prior stays."""
    automatic = look_up("the value", gesture.argument, {key: {key: AUTO} for key in TUNABLE})
    return Outcome(prior_of(setting_of(state)) | automatic)


def _hold(state: State, gesture: Gesture) -> Outcome:
    """The method is always stated, so that the text of the opening setting is not empty."""
    chosen = setting_of(state)
    query = address("", {"method": chosen.method} | essentials(chosen))
    return Outcome({HELD.key: query.removeprefix("?")})


def _pick_center(state: State, gesture: Gesture) -> Outcome:
    shown = showing(state, run(setting_of(state)))
    place = np.array([gesture.x, gesture.y][: shown.run.setting.dimension])
    return Outcome({CENTER.key: nearest_center(shown.run, shown.step, place)})


def _sweep_this(state: State, gesture: Gesture) -> Outcome:
    """Open the Sweep page on this view, with one parameter spread out."""
    return Outcome(go_to=sweep_link(plan_around(setting_of(state), gesture.argument)))


def _open_kernel_lab(state: State, gesture: Gesture) -> Outcome:
    return Outcome(go_to=address("/kernels", {"view": "pesto", **stated(state)}))


def page(workspace: Workspace) -> Page:
    return Page(
        "explore",
        "/",
        "Explore",
        (*PARAMETERS.values(), *OPTIONS, *STEP_PARAMETERS),
        layout,
        view,
        step_view,
        actions={
            "new-noise": _new_noise,
            "tune": _tune,
            "hold": _hold,
            "center": _pick_center,
            "node": own.edit_node,
            "drag": partial(own.edit_node, drags=True),
            "sweep": _sweep_this,
            "kernels": _open_kernel_lab,
        },
        upload=own.upload,
        script=script,
        carries=tuple(PARAMETERS),
    )
