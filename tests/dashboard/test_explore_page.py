"""The Explore page's view, without a browser."""

import json
import random
import re
import string
import threading
import unicodedata
from dataclasses import replace

import numpy as np
import pytest

from pestolab.experiments.runs import run
from pestolab.experiments.setting import essentials, functions_in, setting
from pestolab.figures.printed import sheet
from pestolab.figures.run_curves import over_draws
from pestolab.figures.specs import Axis, Chart, Colors, Map, Series
from pestolab.figures.theme import COLORS, Theme
from pestolab.inputs.parameters import Choice, Number, as_text
from pestolab_dashboard.components.plotly_figures import to_json
from pestolab_dashboard.framework.state import read_state
from pestolab_dashboard.pages import explore
from pestolab_dashboard.pages.explore import previews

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


def test_a_long_path_shows_its_start_and_then_the_whole(monkeypatch):
    may_finish = threading.Event()
    monkeypatch.setattr(previews, "LENGTHS", (10, 30))
    monkeypatch.setattr(previews, "run", lambda chosen: may_finish.wait(60) and run(chosen))
    state = replace(read_state(PAGE.parameters, {"n": "50", "seed": "77"})[0], tab="one")
    views = [PAGE.view(replace(state, quick=quick)) for quick in (True, False, False)]
    assert [view.steps.count for view in views] == [10, 10, 30]
    assert all(view.refresh_ms == 0 and "the first" in view.texts["headline"] for view in views)
    may_finish.set()
    whole = PAGE.view(state)
    assert (whole.steps.count, whole.refresh_ms) == (50, None)
    for start, curve in zip(*(v.figures["curves"].series for v in (views[2], whole)), strict=True):
        np.testing.assert_allclose(start.y, curve.y[:30])


def test_a_colour_bar_says_where_the_values_go_beyond_it():
    figures = PAGE.view(read_state(PAGE.parameters, {"n": "49", "third": "power"})[0]).figures
    bars = [to_json(figures[slot], THEME)["bar"]["beyond"] for slot in ("first", "third")]
    assert bars == [(False, False), (True, False)]


@pytest.mark.parametrize("seed", range(30))
def test_a_colour_bar_has_true_and_distinct_ticks(seed):
    rng = np.random.default_rng(seed)
    size, log = 10 ** rng.uniform(-15, 12), seed % 3 == 0
    low = size * (1 if log else rng.choice([0, -0.5, 1e5]))
    high = low * 10 ** rng.uniform(0.1, 9) if log else low + size
    ticks = to_json(Map("", None, Colors("values", (low, high), log=log)), THEME)["bar"]["ticks"]
    assert 2 <= len(ticks) == len({text for _, text, _ in ticks}) <= 8
    for share, text, _ in ticks:
        plain = re.sub("(×|^)10(?=[⁻⁰¹²³⁴-⁹])", lambda found: "e" if found[1] else "1e", text)
        value = float(unicodedata.normalize("NFKC", plain).replace("−", "-").replace(",", ""))
        scale = np.log if log else float
        assert 0 <= share <= 1
        assert (scale(value) - scale(low)) / (scale(high) - scale(low)) == pytest.approx(share)
