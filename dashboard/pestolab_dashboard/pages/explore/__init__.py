"""The Explore page: one run on a test problem, live."""

from pestolab.experiments.setting import PARAMETERS, essentials
from pestolab.experiments.sweeps.presets import plan_around
from pestolab_dashboard.components.slots import STEP_PARAMETERS
from pestolab_dashboard.framework.page import Gesture, Outcome, Page, Workspace
from pestolab_dashboard.framework.state import State, address
from pestolab_dashboard.pages.explore.layout import layout
from pestolab_dashboard.pages.explore.options import COMPARE, OPTIONS
from pestolab_dashboard.pages.explore.view import step_view, view
from pestolab_dashboard.pages.links import setting_of, stated, sweep_link


def _new_noise(state: State, gesture: Gesture) -> Outcome:
    return Outcome({"seed": (state.whole("seed") + 1) % 2**31})


def _sweep_this(state: State, gesture: Gesture) -> Outcome:
    """Open the Sweep page on this view, with one parameter spread out."""
    return Outcome(go_to=sweep_link(plan_around(setting_of(state), gesture.argument)))


def _open_kernel_lab(state: State, gesture: Gesture) -> Outcome:
    return Outcome(go_to=address("/kernels", {"view": "pesto", **stated(state)}))


def _script(state: State) -> str:
    values = "".join(f"    {key}={v!r},\n" for key, v in essentials(setting_of(state)).items())
    head = "from pestolab.experiments.runs import {}\n"
    head += "from pestolab.experiments.setting import setting\n\n"
    chosen = f"chosen = setting(\n{values})\n" if values else "chosen = setting()\n"
    if state.on(COMPARE.key):
        body = "for method, result in every_method(chosen).items():\n"
        body += "    print(method, result.score())\n"
        return head.format("every_method") + chosen + body
    body = (
        "result = run(chosen)  # result.problem holds the data, and result.fit the whole path\n"
        'print("pESTO", result.score())\n'
        'print("Best step", result.score(result.best_step))\n'
        'print("Last step", result.score(result.steps))\n'
    )
    return head.format("run") + chosen + body


def page(workspace: Workspace) -> Page:
    return Page(
        "explore",
        "/",
        "Explore",
        (*PARAMETERS.values(), *OPTIONS, *STEP_PARAMETERS),
        layout,
        view,
        step_view,
        actions={"new-noise": _new_noise, "sweep": _sweep_this, "kernels": _open_kernel_lab},
        script=_script,
    )
