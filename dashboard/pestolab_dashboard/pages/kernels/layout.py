"""Where everything sits on the Kernels page."""

from types import ModuleType

from dash import html

from pestolab.experiments.setting import PARAMETERS
from pestolab.fit_options import AUTO
from pestolab.inputs.parameters import Parameter
from pestolab.kernels import KERNELS
from pestolab_dashboard.components import controls as ui
from pestolab_dashboard.components import slots
from pestolab_dashboard.components.controls import Native
from pestolab_dashboard.pages.kernels import options
from pestolab_dashboard.pages.kernels.options import DRAW, LENGTHSCALE, VIEW
from pestolab_dashboard.pages.kernels.space import NONE, POINTS


def _formula(parameter: Parameter, example: str) -> Native:
    typeset = slots.part_slot(f"typeset-{parameter.key}")
    return ui.choice_or_text(parameter, example=example, below=typeset)


def _kernel() -> Native:
    return ui.group(
        "Kernel",
        _formula(PARAMETERS["kernel"], "1/(1+d^2)"),
        ui.resetting(["shape"], ui.slider(LENGTHSCALE)),
        ui.resetting([LENGTHSCALE.key], ui.slider(PARAMETERS["shape"])),
        slots.text_slot("tuned", "p", "note"),
    )


def _experiment() -> Native:
    edits = ui.row(
        ui.action_button("Remove last", "remove-last", repeats=True),
        ui.set_button("Clear", {POINTS.key: NONE}),
        ui.set_button("Reset", {POINTS.key: None}),
    )
    kernels = ui.ticks(options.OVERLAY.key, {name: one.label for name, one in KERNELS.items()})
    terms = ui.slider(options.TERMS), ui.select(options.WEIGHTING)
    data = _formula(PARAMETERS["function"], "sin(6*x)"), ui.select(PARAMETERS["layout"])
    noise = ui.slider(PARAMETERS["noise"], [slots.text_slot("noise", css="note")])
    new_draw = ui.action_button("New draw", "new-draw", repeats=True)
    auto = ui.set_button("Auto", {"regularization": AUTO})
    ridge = ui.slider(PARAMETERS["regularization"], [auto])
    return ui.group(
        "Experiment",
        ui.when("fourier", _formula(options.SIGNAL, "x*(1-x)"), ui.slider(options.HARMONICS)),
        ui.when("space", ui.text_box(POINTS), edits),
        ui.when("band", ui.slider(options.NORM_BOUND), ui.slider(options.DELTA)),
        ui.when("mercer", *terms, ui.labelled(options.OVERLAY, kernels), ui.switch(options.CIRCLE)),
        ui.when("sampler", ui.slider(options.FEATURES)),
        ui.when("information", ui.slider(options.EVALUATIONS)),
        ui.when("pesto", *data, ui.slider(PARAMETERS["n"], [slots.text_slot("nodes", css="note")])),
        ui.when("!noiseless", noise),
        ui.when("random", ui.labelled(DRAW, beside=[ui.text_input(DRAW, css="number"), new_draw])),
        ui.when("pesto", ui.labelled(PARAMETERS["method"], ui.tabs(PARAMETERS["method"])), ridge),
    )


def _explanation(topics: dict[str, ModuleType]) -> Native:
    texts = [
        ui.when(
            name,
            ui.element("div", *map(slots.math, topic.FORMULAS), css="formulas"),
            html.P(topic.WORDS, className="words"),
        )
        for name, topic in topics.items()
    ]
    return slots.card(*texts, slots.text_slot("note", "p", "note"), css="summary")


def layout(topics: dict[str, ModuleType]) -> Native:
    back = ui.action_button("Open in Explore", "explore")
    hint = ui.when("space", html.Span("Click to add or remove a point", className="note"))
    guarantee = ui.when("space", ui.bare_select(options.GUARANTEE))
    first, second = slots.figure_slot("first", hint), slots.figure_slot("second", heading=guarantee)
    return slots.screen(
        [_kernel(), _experiment()],
        ui.element("div", ui.tabs(VIEW), back, css="views"),
        slots.headline(),
        slots.strip(first, second),
        slots.strip(slots.figure_slot("third"), slots.figure_slot("fourth"), _explanation(topics)),
    )
