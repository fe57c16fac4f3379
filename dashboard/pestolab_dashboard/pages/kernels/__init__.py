"""The Kernels page: why the kernel of Explore's setting behaves as it does."""

from dataclasses import asdict

from pestolab.experiments.runs import run
from pestolab.experiments.setting import PARAMETERS, Setting
from pestolab.fit_options import AUTO
from pestolab.inputs.parameters import Value
from pestolab_dashboard.framework.page import Gesture, Outcome, Page, View, Workspace
from pestolab_dashboard.framework.state import State
from pestolab_dashboard.pages.explore.own import menus, typeset
from pestolab_dashboard.pages.explore.words import choice, shape_text
from pestolab_dashboard.pages.kernels import points
from pestolab_dashboard.pages.kernels.chosen import LEAST_NOISE, chosen_kernel, chosen_setting
from pestolab_dashboard.pages.kernels.layout import layout
from pestolab_dashboard.pages.kernels.options import DRAW, LENGTHSCALE, OPTIONS, VIEW
from pestolab_dashboard.pages.kernels.topics import TOPICS
from pestolab_dashboard.pages.links import explore_link


def _tuned_sentence(setting: Setting) -> str:
    if AUTO not in (setting.kernel, setting.shape):
        return ""
    fitted = run(setting)
    return f"As fitted to the data: r = {shape_text(fitted)}. {choice(fitted)}"


def _shown_values(state: State, setting: Setting) -> dict[str, Value]:
    """The setting, with whichever of shape and lengthscale follows from the other."""
    kernel = chosen_kernel(state)
    if LENGTHSCALE.key in state.given:
        return asdict(setting) | {"shape": float(f"{kernel.shape:.4g}")}
    return asdict(setting) | {LENGTHSCALE.key: float(f"{kernel.lengthscale:.4g}")}


def view(state: State) -> View:
    name, setting = state.text(VIEW.key), chosen_setting(state)
    shown: View = TOPICS[name].view(state)
    texts = {"tuned": _tuned_sentence(setting)}
    if name != "pesto" and setting.noise < LEAST_NOISE:
        texts["noise"] = f"taken as {LEAST_NOISE}"
    texts["nodes"] = ", ".join(
        ["1-D"] * (setting.dimension == 1) + ["edited"] * bool(setting.edits)
    )
    values = _shown_values(state, setting)
    formulas = {slot: typeset(setting)[slot] for slot in ("typeset-kernel", "typeset-function")}
    return View({}, texts, formulas, [name], values, options=menus(setting)) | shown


def _script(state: State) -> str:
    return str(TOPICS[state.text(VIEW.key)].script(state))


def _new_draw(state: State, gesture: Gesture) -> Outcome:
    return Outcome({DRAW.key: (state.whole(DRAW.key) + 1) % 2**31})


def _open_explore(state: State, gesture: Gesture) -> Outcome:
    return Outcome(go_to=explore_link(chosen_setting(state)))


def page(workspace: Workspace) -> Page:
    return Page(
        "kernels",
        "/kernels",
        "Kernels",
        (*PARAMETERS.values(), *OPTIONS, points.POINTS),
        layout,
        view,
        actions={
            "point": points.add_or_remove,
            "remove-last": points.remove_last,
            "new-draw": _new_draw,
            "explore": _open_explore,
        },
        script=_script,
        carries=tuple(PARAMETERS),
    )
