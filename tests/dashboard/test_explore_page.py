"""The Explore page's view, without a browser."""

import json
import random
import re
import string

import numpy as np
import pytest

from pestolab.experiments.runs import run
from pestolab.experiments.setting import essentials, functions_in, setting
from pestolab.figures.printed import sheet
from pestolab.figures.run_curves import over_draws
from pestolab.figures.specs import Axis, Chart, Series
from pestolab.figures.theme import COLORS, Theme
from pestolab.inputs.parameters import Choice, Number, as_text
from pestolab_dashboard.components.plotly_figures import to_json
from pestolab_dashboard.framework.state import read_state
from pestolab_dashboard.pages import explore

PAGE = explore.page(None)
THEME = Theme(COLORS["light"])


def random_value(parameter, rng):
    if isinstance(parameter, Choice):
        return rng.choice(list(parameter.options))
    assert isinstance(parameter, Number)
    extremes = [parameter.low, parameter.high, *parameter.words]
    return as_text(rng.choice(extremes if rng.random() < 0.5 else parameter.stops or extremes))


@pytest.mark.parametrize("seed", range(40))
def test_any_allowed_values_give_a_picture_or_a_message(seed):
    rng = random.Random(seed)
    free = [p for p in PAGE.parameters if p.key not in ("dimension", "start", "edits", "held")]
    query = {p.key: random_value(p, rng) for p in free if rng.random() < 0.5}
    query["dimension"] = rng.choice("12")
    query["function"] = rng.choice(list(functions_in(int(query["dimension"]))))
    if rng.random() < 0.3:
        query["held"] = rng.choice(["n=25&noise=0", "dimension=1&method=refit"])
    query["n"] = rng.choice(["25", "40"])
    state, errors = read_state(PAGE.parameters, query)
    assert errors == {}
    view = PAGE.view(state)
    fit = view.figures["fit"]
    assert np.isfinite(fit.series[1].y if query["dimension"] == "1" else fit.field).all()
    assert not re.search(r"\b(nan|inf)\b", " ".join(view.texts.values()))
    json.dumps([to_json(figure, THEME) for figure in view.figures.values()], allow_nan=False)


def test_mangled_links_fall_back_to_the_last_good_values():
    rng = random.Random(0)
    good = {"noise": "0.2", "kernel": "gaussian", "zoom": "0,1,0,1", "step": "7"}
    for _ in range(300):
        junk = "".join(rng.choices(string.printable + "σ٣", k=rng.randrange(6))) + rng.choice("x<")
        key = rng.choice(list(good))
        state, errors = read_state(PAGE.parameters, good | {key: junk, junk: junk}, good)
        assert list(errors) == [key]
        assert {name: state.text(name) for name in good} == good


@pytest.mark.parametrize(
    "given", [{}, {"method": "auto"}, {"method": "auto", "shape": 10}, {"shape": "auto", "n": 50}]
)
def test_a_link_holds_what_rebuilds_the_setting(given):
    assert essentials(setting(**given)) == given


def test_labels_stay_text(tmp_path):
    label = r"<b>$\frac{$ %{x}"
    chart = Chart(label, Axis(label), Axis(label), [Series(label, [1, 2], [3, 4])])
    drawn = to_json(chart, THEME)["plot"]
    assert "<b>" not in json.dumps(drawn) and "%{" not in json.dumps(drawn)
    sheet([chart]).savefig(tmp_path / "chart.svg")


def test_a_printed_legend_lies_clear_of_its_chart():
    paper = sheet([over_draws(run(setting(n=25)))] * 2)
    paper.draw_without_rendering()
    for axes in paper.axes:
        legend = axes.get_legend().get_window_extent()
        assert legend.y1 < axes.xaxis.label.get_window_extent().y0
        assert all(paper.bbox.contains(*corner) for corner in legend.corners())
