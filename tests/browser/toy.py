"""Serves one small page that uses every part of the framework, for `test_framework.py`."""

from dataclasses import replace

import numpy as np

from pestolab.errors import InputError
from pestolab.figures import specs
from pestolab.figures.specs import Axis, Chart, Colors, Level, Line, Map, Mark, Series, Term
from pestolab.inputs.formulas import Formula
from pestolab.inputs.parameters import Number, OpenChoice, Parameter
from pestolab_dashboard import pages, server
from pestolab_dashboard.components import controls as ui
from pestolab_dashboard.components import slots
from pestolab_dashboard.framework.page import Outcome, Page, View, current_step

WAVES = {"wave": "sin(6*x)", "ramp": "x"}
CURVE = OpenChoice("curve", "Curve", "", "wave", WAVES, lambda text: Formula(text, ["x"]))
HEIGHT = Number("height", "Height", "", 0.5, -2, 2, (-1, 0, 0.5, 1))
GAIN = Number("gain", "Gain", "", 1.0, 0, 9, (0, 1, 2))
COUNT = Number("count", "Count", "", 0, 0, 99, whole=True)
PICK, CLICKED = (Parameter(key, key, "", "") for key in ("pick", "clicked"))
NODES = np.array([[0.2, 0.2], [0.5, 0.7], [0.8, 0.3]])


def layout():
    buttons = [
        ui.when("!started", ui.action_button("Start", "count", css="primary")),
        ui.when("started", ui.action_button("Stop", "reset")),
        ui.action_button("More", "count", repeats=True),
    ]
    controls = [ui.choice_or_text(CURVE, example="x^2"), ui.slider(HEIGHT), ui.select(PICK)]
    return slots.screen(
        [ui.group("Toy", *controls, ui.row(*buttons)), ui.fold("Rare", ui.slider(GAIN))],
        slots.headline(),
        slots.strip(slots.figure_slot("line"), slots.figure_slot("map")),
        slots.step_bar({"last": "Last"}),
        slots.strip(slots.figure_slot("sum"), slots.card(slots.math(r"\text{<b>x</b>}^2"))),
    )


def view(state):
    height, gain, text = state.number("height"), state.number("gain"), state.text("curve")
    if height == gain == 2:
        raise InputError("the height and the gain cannot both be 2")
    steps, x = current_step(state, 100, {"stop": 30}), np.linspace(0, 1, 50)
    series = [
        Series("Curve", x, gain * Formula(WAVES.get(text, text), ["x"])(x)),
        Series("Points", [0.2, 0.6], [0, height], "orange", "points", on_drag="move"),
    ]
    marks = [Mark(f"Mark {k}", 0.5 + k / 100, "pink") for k in range(4)]
    levels = [Level(f"Level {k}", 1.5 + k / 50, "green") for k in range(3)]
    across, up = Axis("x", span=(0, 1)), Axis("y", span=(-2, 2))
    days = Map("Map", np.outer(x, x), Colors("values", (0, 1)), x_label="温度", dates=(False, True))
    drawn = {"nodes": NODES, "centers": NODES[:1], "crossed": NODES[2:], "outlines": [NODES]}
    terms = [Term("$S_j =$"), Term(r"$\frac{2j}{n}$", "red", f"Penalty\n{steps.current / 50}")]
    figures = {
        "line": Chart("Line", across, up, series, marks, levels=levels),
        "map": replace(days, **drawn, node_tips=["a", "b", "c"], on_click="click"),
        "sum": specs.Mathematics("Sum", [Line(terms), Line([Term("Stop at $j^*$")], 1, True)]),
    }
    return View(
        {name: figure for name, figure in figures.items() if state.shows(name)},
        {"headline": f"{text}, {height:g}, {gain:g}"},
        flags=["started"] if state["count"] else [],
        steps=steps,
        options={"pick": {"": "None", text: text.upper()}},
    )


ACTIONS = {
    "move": lambda state, gesture: Outcome(
        {"height": round(gesture.y, 1), "clicked": gesture.argument}
    ),
    "click": lambda state, gesture: Outcome({"clicked": f"{gesture.argument}@{gesture.x:.1f}"}),
    "count": lambda state, gesture: Outcome({"count": state.whole("count") + 1}),
    "reset": lambda state, gesture: Outcome({"count": None}),
}


def make_pages(workspace):
    parameters = [CURVE, HEIGHT, GAIN, COUNT, PICK, CLICKED, *slots.STEP_PARAMETERS]
    toy = Page("toy", "/", "Toy", parameters, layout, view, view, ACTIONS, carries=["height"])
    twin = replace(toy, name="twin", path="/twin", title="Twin")
    return {page.name: pages._with_common_tools(page, workspace) for page in (toy, twin)}


if __name__ == "__main__":
    server.make_pages = make_pages
    server.serve(port=0, browser=False)
