"""Where everything sits on the Explore page."""

from dataclasses import replace
from functools import partial

from dash import html

from pestolab.experiments.setting import ESTIMATED, LINE_SIZES, PAPER_SIZES, PARAMETERS
from pestolab.fit_options import AUTO
from pestolab.inputs.parameters import Number
from pestolab.io.limits import MAX_BYTES
from pestolab_dashboard.components import controls as ui
from pestolab_dashboard.components import slots
from pestolab_dashboard.components.controls import Child, Native
from pestolab_dashboard.pages.explore import options
from pestolab_dashboard.pages.explore.failures import CURES
from pestolab_dashboard.pages.explore.options import HELD

_TUNE = "Choose it from the data, by marginal likelihood"
_DRAG = "Drag a point, or click to add or remove one"
#: What means something else in the other dimension.
_OF_ONE_DIMENSION = ("function", "n", "edits", "start", "zoom", "step", "center", HELD.key)


def _sweep_this(key: str) -> Native:
    title = f"Sweep this: {PARAMETERS[key].label}"
    return ui.action_button("Sweep", "sweep", key, css="quiet", title=title)


def _select(key: str) -> Native:
    return ui.select(PARAMETERS[key], beside=[_sweep_this(key)])


def _slider(key: str, *beside: Child) -> Native:
    return ui.slider(PARAMETERS[key], [_sweep_this(key), *beside])


def _formula(key: str, *beside: Child) -> Native:
    example = "sin(7*x)" if key == "function" else "1/(1+d^2)"
    typeset = slots.part_slot(f"typeset-{key}")
    return ui.choice_or_text(PARAMETERS[key], [_sweep_this(key), *beside], example, typeset)


def _auto_for_prior(key: str) -> Native:
    return ui.when("prior", ui.action_button("Auto", "tune", key, title=_TUNE))


def _tunable(key: str) -> Native:
    auto = ui.when("!prior", ui.set_button("Auto", {key: AUTO}, _TUNE))
    return _slider(key, slots.text_slot(f"chosen-{key}", css="note"), auto, _auto_for_prior(key))


def _optional(key: str) -> Native:
    return _slider(key, ui.set_button("Default", {key: None}))


def _with_effect(key: str, control: Native) -> Native:
    return ui.element("div", control, slots.text_slot(f"effect-{key}", "p", "note"))


def _other_dimension(label: str, dimension: int | None, title: str) -> Native:
    return ui.set_button(label, {"dimension": dimension} | dict.fromkeys(_OF_ONE_DIMENSION), title)


def _size() -> Native:
    size = PARAMETERS["n"]
    assert isinstance(size, Number)
    sizes = [ui.set_button(str(n), {"n": n}, "A size from the paper") for n in PAPER_SIZES]
    tracks = [
        ui.when("!line", ui.track(size)),
        ui.when("line", ui.track(replace(size, stops=LINE_SIZES))),
    ]
    inputs = ui.row(*tracks, ui.text_input(size, css="number"))
    return ui.labelled(size, inputs, beside=[_sweep_this("n"), ui.when("!line", *sizes)])


def _data() -> Native:
    seed = PARAMETERS["seed"]
    to_line = _other_dimension("1-D", 1, "The same on a line, with points that you can drag")
    to_square = _other_dimension("2-D", 2, "Back to the square")
    drop = ui.file_button("Open…", "", "quiet", most_bytes=MAX_BYTES)
    restore = ui.set_button("Restore the nodes", {"edits": None}, "Back undoes one edit")
    return ui.group(
        "Data",
        _formula("function", ui.when("!line", to_line), ui.when("line", to_square)),
        ui.select(PARAMETERS["layout"], beside=[drop, _sweep_this("layout")]),
        ui.when("edited", ui.element("div", slots.text_slot("edits"), restore, css="edits")),
        _size(),
        _slider("noise"),
        ui.labelled(
            seed,
            beside=[
                ui.text_input(seed, css="number"),
                ui.action_button("New noise", "new-noise", repeats=True),
            ],
        ),
    )


def _advanced() -> Native:
    folded = ui.fold(
        "Advanced",
        _select("noise_model"),
        _slider("assumed_noise"),
        ui.element(
            "div",
            ui.set_button("Known σ", {"assumed_noise": 1}),
            ui.set_button("Estimate σ", {"assumed_noise": ESTIMATED}),
            css="tabs",
        ),
        _select("adapt"),
        _select("selection"),
        ui.labelled(PARAMETERS["start"], beside=[ui.text_input(PARAMETERS["start"], css="number")]),
        _select("stopping"),
        ui.switch(options.ALL_RULES),
        _optional("patience"),
        _with_effect("tolerance", _optional("tolerance")),
        _with_effect("trace", _select("trace")),
        ui.when("prior", _formula("prior_kernel"), _slider("prior_shape")),
    )
    return ui.element("div", folded, slots.text_slot("advanced", "p", "folded-values"))


def _sidebar() -> list[Child]:
    method = PARAMETERS["method"]
    beside = [_sweep_this("method"), ui.switch(options.COMPARE)]
    fit = ui.group(
        "Fit",
        ui.labelled(method, ui.tabs(method), beside=beside),
        _formula("kernel", _auto_for_prior("kernel")),
        _tunable("shape"),
        _tunable("regularization"),
    )
    return [_data(), fit, _advanced()]


def _cures() -> Native:
    """They sit in the step bar, where their coming and going does not resize the maps."""
    gain = slots.text_slot("gain", css="gain")
    cures = [
        ui.when(f"cure-{name}", ui.set_button(html.Span([label, gain]), changes | {"step": None}))
        for name, (label, changes) in CURES.items()
    ]
    return ui.element("div", *cures, css="cures")


def _summary() -> Native:
    key = [
        html.Span(label, className=name)
        for name, label in (("node", "node"), ("centre", "centre, in order"), ("next", "next pick"))
    ]
    hold = ui.action_button("Hold", "hold", title="Keep these curves to compare with")
    holding = ui.when("!held", hold), ui.when("held", ui.set_button("Release", {HELD.key: None}))
    return slots.card(
        slots.part_slot("scores"),
        slots.text_slot("note", "p", "note"),
        ui.element("div", ui.switch(options.BASELINES), ui.when("single", *holding), css="compare"),
        ui.when("nodes", ui.element("div", *key, css="key")),
        css="summary",
    )


def layout() -> Native:
    single = partial(ui.when, "single")
    why = ui.action_button("Why this step?", "kernels", title="Why this step? Open the kernel lab")
    stop, last = slots.text_slot("stop"), slots.text_slot("last")
    jumps: dict[str, Child] = {"stop": stop, "best": "Best step", "last": last}
    pick = ui.when("cardinal", html.Span("Click a centre", className="note"))
    drag = ui.when("stacked", ui.when("draggable", html.Span(_DRAG, className="note")))
    return slots.screen(
        _sidebar(),
        slots.headline(),
        slots.strip(
            slots.figure_slot("first", heading=single(ui.bare_select(options.FIRST))),
            slots.figure_slot("fit", drag, single(ui.switch(options.NODES))),
            slots.figure_slot("third", pick, heading=single(ui.bare_select(options.THIRD))),
            grow=12,
        ),
        single(slots.step_bar(jumps, _cures())),
        slots.strip(
            slots.figure_slot(
                "curves", single(why), heading=single(ui.bare_select(options.CURVES))
            ),
            slots.figure_slot("bound"),
            slots.figure_slot("mathematics"),
            ui.when("!mathematics", _summary()),
            grow=10,
        ),
    )
