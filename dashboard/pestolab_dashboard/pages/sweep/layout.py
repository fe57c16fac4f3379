"""Where everything sits on the Sweep page."""

from dash import html

from pestolab.experiments.parameters import SWEEP_PARAMETERS
from pestolab.experiments.setting import ESTIMATED, PAPER_SIZES, PARAMETERS, functions_in
from pestolab.experiments.sweeps.presets import PRESETS, Preset
from pestolab.figures.words import counted
from pestolab.fit_options import AUTO
from pestolab.inputs.parameters import Choice, OpenChoice, Value, as_text
from pestolab_dashboard.components import controls as ui
from pestolab_dashboard.components import slots
from pestolab_dashboard.components.controls import Child, Native
from pestolab_dashboard.pages.run_bar import run_bar
from pestolab_dashboard.pages.sweep.options import BASELINES, DRAWS, LISTS, PAGE, VIEW

_GROUPS = {
    "Data": ("function", "layout", "n", "noise"),
    "Fit": ("method", "kernel", "shape", "regularization"),
}
FOLDED = [key for key in PARAMETERS if not any(key in keys for keys in _GROUPS.values())]
_OFFERED: dict[str, tuple[Value, ...]] = {
    "n": (49, 100, *PAPER_SIZES, 784),
    "noise": (0, 0.02, 0.05, 0.1, 0.2, 0.4),
    "shape": (1, 2, 5, 10, 20, 40, AUTO),
    "regularization": (1e-8, 1e-6, 1e-4, 0.01, 1, AUTO),
    "assumed_noise": (0.5, 0.8, 1, 1.5, 2, ESTIMATED),
    "dimension": (1, 2),
    "patience": (AUTO, 10, 30, 100),
}


def _values(key: str) -> Native:
    parameter = SWEEP_PARAMETERS[key]
    names = {text: text for text in map(as_text, _OFFERED.get(key, ()))}
    if isinstance(parameter, Choice):
        names = dict(parameter.options)
        for name in names.keys() - functions_in(2) if key == "function" else ():
            names[name] += " (1-D)"
    # The box holds what has no chip: other numbers, formulas, and the names of dropped files.
    is_open = isinstance(parameter, OpenChoice) or not isinstance(parameter, Choice)
    box = ui.text_input(LISTS[key], "default", "list")
    return ui.labelled(LISTS[key], ui.ticks(key, names), beside=[box] if is_open else [])


def _sidebar() -> list[Child]:
    tuning = "Where nothing is ticked, Auto and the GP tune it; the rest take the paper's value."
    data, fit = ([_values(key) for key in keys] for keys in _GROUPS.values())
    fit.insert(1, ui.when("tuning", html.P(tuning, className="note")))
    summary = html.Summary(["Advanced", slots.text_slot("folded")])
    folded = [*map(_values, FOLDED), ui.switch(BASELINES)]
    return [
        ui.group("Data", ui.slider(DRAWS), *data),
        ui.group("Fit", *fit),
        ui.element("details", summary, *folded, css="group"),
    ]


def _preset(name: str, preset: Preset) -> Native:
    return ui.element(
        "button",
        html.Strong(preset.label),
        html.Span(preset.question),
        html.Span(f"Start {counted(preset.plan.count, 'run')}", className="note"),
        data_action="preset",
        data_argument=name,
        aria_label=preset.label,
    )


def layout() -> Native:
    copy = ui.action_button("Copy", "command", title="Copy the command", copies=True)
    command = ui.element("div", slots.text_slot("command", "code"), copy, css="command")
    presets = ui.element("div", *map(_preset, PRESETS, PRESETS.values()), css="presets")
    saved = slots.card(html.H3("Saved sweeps"), slots.part_slot("saved"), css="fills", name="saved")
    return slots.screen(
        _sidebar(),
        slots.headline(),
        ui.when("valid", run_bar(ui.when("stored", ui.tabs(VIEW, resets=[PAGE.key])))),
        slots.part_slot("warnings", "fault"),
        slots.part_slot("choices", "choices"),
        ui.when("start", presets, saved),
        slots.strip(slots.figure_slot("chart")),
        ui.when("table", slots.card(slots.part_slot("table"), css="fills", name="table")),
        ui.when("blank", ui.element("div", slots.text_slot("blank", "p"), css="card empty")),
        slots.text_slot("note", "p", "note"),
        ui.when("valid", command),
    )
