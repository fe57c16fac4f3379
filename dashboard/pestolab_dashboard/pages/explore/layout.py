"""Where everything sits on the Explore page."""

from functools import partial

from dash import html

from pestolab.experiments.setting import ESTIMATED, PAPER_SIZES, PARAMETERS, TUNABLE
from pestolab.fit_options import AUTO
from pestolab_dashboard.components import controls as ui
from pestolab_dashboard.components import slots
from pestolab_dashboard.components.controls import Child, Native
from pestolab_dashboard.pages.explore.options import (
    ALL_RULES,
    COMPARE,
    CURVES,
    FIRST,
    FOCUS,
    NODES,
    THIRD,
)


def _sweep_this(key: str) -> Native:
    title = f"Sweep this: {PARAMETERS[key].label}"
    return ui.action_button("Sweep", "sweep", key, css="quiet", title=title)


def _select(key: str) -> Native:
    return ui.select(PARAMETERS[key], beside=[_sweep_this(key)])


def _slider(key: str, *beside: Child) -> Native:
    return ui.slider(PARAMETERS[key], [_sweep_this(key), *beside])


def _tunable(key: str) -> Native:
    auto = ui.set_button("Auto", {key: AUTO}, "Choose it from the data, by marginal likelihood")
    return _slider(key, slots.text_slot(f"chosen-{key}", css="note"), auto)


def _sidebar() -> list[Child]:
    sizes = [ui.set_button(str(n), {"n": n}, "A size from the paper") for n in PAPER_SIZES]
    method, seed = PARAMETERS["method"], PARAMETERS["seed"]
    new_noise = ui.action_button("New noise", "new-noise")
    return [
        ui.group(
            "Data",
            _select("function"),
            _select("layout"),
            _slider("n", *sizes),
            _slider("noise"),
            ui.labelled(seed, beside=[ui.text_input(seed, css="number"), new_noise]),
        ),
        ui.group(
            "Fit",
            ui.labelled(
                method,
                ui.tabs(method, resets=TUNABLE),
                beside=[_sweep_this("method"), ui.switch(COMPARE)],
            ),
            _select("kernel"),
            _tunable("shape"),
            _tunable("regularization"),
        ),
        ui.fold(
            "Advanced",
            _select("noise_model"),
            _slider("assumed_noise"),
            ui.element(
                "div",
                ui.set_button("Known σ", {"assumed_noise": 1}),
                ui.set_button("Estimate σ", {"assumed_noise": ESTIMATED}),
                css="tabs",
            ),
            _select("selection"),
            _select("stopping"),
            ui.switch(ALL_RULES),
            _select("trace"),
        ),
    ]


def _summary() -> Native:
    key = [
        html.Span(label, className=name)
        for name, label in (("node", "node"), ("centre", "centre, in order"), ("next", "next pick"))
    ]
    return slots.card(
        slots.part_slot("scores"),
        slots.text_slot("note", "p", "note"),
        ui.when("nodes", ui.element("div", *key, css="key")),
        css="summary",
    )


def layout() -> Native:
    single = partial(ui.when, "single")
    why = ui.action_button("Why this step?", "kernels", title="Why this step? Open the kernel lab")
    stop, last = slots.text_slot("stop"), slots.text_slot("last")
    jumps: dict[str, Child] = {"stop": stop, "best": "Best step", "last": last}
    return slots.screen(
        _sidebar(),
        slots.headline(),
        slots.strip(
            slots.figure_slot("first", heading=single(ui.bare_select(FIRST))),
            slots.figure_slot("fit", single(ui.switch(NODES))),
            slots.figure_slot("third", heading=single(ui.bare_select(THIRD))),
            grow=12,
        ),
        single(slots.step_bar(jumps, ui.bare_select(FOCUS))),
        ui.when(
            "!maps-only",
            slots.strip(
                slots.figure_slot("curves", single(why), heading=single(ui.bare_select(CURVES))),
                slots.figure_slot("bound"),
                _summary(),
                grow=10,
            ),
        ),
    )
