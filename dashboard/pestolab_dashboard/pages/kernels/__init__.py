"""The Kernels page: why the kernel of Explore's setting behaves as it does."""

from dataclasses import asdict
from importlib import import_module

from pestolab.experiments.runs import run
from pestolab.experiments.setting import PARAMETERS
from pestolab.fit_options import AUTO
from pestolab_dashboard.framework.page import Gesture, Outcome, Page, View, Workspace
from pestolab_dashboard.framework.state import State
from pestolab_dashboard.pages.explore.own import menus, typeset
from pestolab_dashboard.pages.explore.words import choice, shape_text
from pestolab_dashboard.pages.kernels import space
from pestolab_dashboard.pages.kernels.chosen import LEAST_NOISE, chosen_kernel, chosen_setting
from pestolab_dashboard.pages.kernels.layout import layout
from pestolab_dashboard.pages.kernels.options import DRAW, LENGTHSCALE, OPTIONS, VIEW
from pestolab_dashboard.pages.links import explore_link

#: Each view is the module of its name, with FORMULAS in LaTeX, WORDS, `view` and `script`.
TOPICS = {name: import_module(f"{__name__}.{name}") for name in VIEW.options}


def view(state: State) -> View:
    name, setting = state.text(VIEW.key), chosen_setting(state)
    shown: View = TOPICS[name].view(state)
    nodes = ["1-D"] * (setting.dimension == 1) + ["edited"] * bool(setting.edits)
    texts = {"tuned": "", "nodes": ", ".join(nodes)}
    if AUTO in (setting.kernel, setting.shape):
        fitted = run(setting)
        texts["tuned"] = f"As fitted to the data: r = {shape_text(fitted)}. {choice(fitted)}"
    if name != "pesto" and setting.noise < LEAST_NOISE:
        texts["noise"] = f"taken as {LEAST_NOISE}"
    # Of the shape and the lengthscale, one follows from the other.
    follows = "shape" if LENGTHSCALE.key in state.given else LENGTHSCALE.key
    values = asdict(setting) | {follows: float(f"{getattr(chosen_kernel(state), follows):.4g}")}
    formulas = {slot: typeset(setting)[slot] for slot in ("typeset-kernel", "typeset-function")}
    return View({}, texts, formulas, [name], values, options=menus(setting)) | shown


def _new_draw(state: State, gesture: Gesture) -> Outcome:
    return Outcome({DRAW.key: (state.whole(DRAW.key) + 1) % 2**31})


def _open_explore(state: State, gesture: Gesture) -> Outcome:
    return Outcome(go_to=explore_link(chosen_setting(state)))


def page(workspace: Workspace) -> Page:
    return Page(
        "kernels",
        "/kernels",
        "Kernels",
        (*PARAMETERS.values(), *OPTIONS, space.POINTS),
        lambda: layout(TOPICS),
        view,
        actions={
            "point": space.add_or_remove,
            "remove-last": space.remove_last,
            "new-draw": _new_draw,
            "explore": _open_explore,
        },
        script=lambda state: TOPICS[state.text(VIEW.key)].script(state),
        carries=tuple(PARAMETERS),
    )
