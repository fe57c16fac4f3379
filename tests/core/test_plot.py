"""`pestolab.plot`, and the numbers in the panels."""

import re
import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import pestolab
from pestolab import mapping
from pestolab.experiments.runs import run
from pestolab.experiments.setting import setting
from pestolab.figures.fit_panels import FIT_PANELS
from pestolab.figures.plotting import panels
from pestolab.figures.run_panels import PANELS


@pytest.fixture(autouse=True)
def no_windows():
    plt.switch_backend("agg")
    yield
    plt.close("all")


def panel(result, name, **choices):
    return panels(result, [name], **choices)[0]


def series(chart):
    return {one.label: np.asarray(one.y) for one in chart.series}


def fit_in(dimension):
    X = np.random.default_rng(0).random((60, dimension))
    return pestolab.fit(X, np.sin(4 * X[:, 0]) + X[:, -1], "refit", shape=2, noise=0.05)


@pytest.mark.parametrize("dimension", [1, 2])
def test_every_panel_of_a_run_is_drawn(dimension):
    result = run(setting(dimension=dimension, n=30))
    titles = [axes.get_title() for axes in pestolab.plot(result, list(PANELS)).axes]
    assert len(set(titles) - {""}) == len(PANELS)


@pytest.mark.parametrize("dimension", [1, 2, 4])
def test_every_panel_of_a_fit_is_drawn(dimension):
    fit = fit_in(dimension)
    assert len(pestolab.plot(fit, list(FIT_PANELS)).axes) == len(FIT_PANELS)
    assert ("slice at column 3 = " in pestolab.plot(fit, "fit").axes[0].get_xlabel()) == (
        dimension > 2
    )


def test_the_manual_lists_every_panel():
    manual = (Path(__file__).parents[2] / "docs/experiment.md").read_text("utf-8")
    assert {*PANELS, *FIT_PANELS} <= set(re.findall(r"`(\w+)`", manual))


def test_a_model_of_the_globe_is_drawn_in_degrees():
    lon, lat = np.random.default_rng(0).uniform((10, 40), (14, 43), (80, 2)).T
    table = pd.DataFrame({"longitude": lon, "latitude": lat, "rain": np.sin(lon) + lat / 10})
    drawn = panel(mapping.fit_map(mapping.check_data(table)), "data")
    assert drawn.nodes == pytest.approx(np.column_stack([lon, lat]), abs=0.04)
    assert drawn.node_values == pytest.approx(table["rain"].to_numpy())


def test_a_panel_goes_into_the_given_axes():
    fit, (figure, axes) = fit_in(1), plt.subplots()
    assert pestolab.plot(fit, ax=axes, step=3) is figure
    line = next(line for line in axes.lines if line.get_label().startswith("Fit"))
    assert line.get_ydata() == pytest.approx(fit.at(3).predict(line.get_xdata()[:, None]))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"panel": "nothing"}, "power"), ({"step": 0}, "step"), ({"panel": "split"}, "paper's")],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises(pestolab.InputError, match=message):
        pestolab.plot(run(setting(n=30, method="refit")), **arguments)
    assert not plt.get_fignums()


def test_importing_and_fitting_do_not_load_matplotlib():
    code = "import sys, pestolab; pestolab.fit([[0], [1], [2]], [0, 1, 0])"
    subprocess.run(
        [sys.executable, "-c", f"{code}; assert 'matplotlib' not in sys.modules"], check=True
    )


def test_notebooks_get_numbers_and_a_picture():
    for result, count in ((fit := fit_in(2), fit.n_centers), (run(setting(n=30)), 30)):
        shown = result._repr_html_()
        assert f"<td>{count}</td>" in shown and "data:image/png;base64,iVBOR" in shown
    assert not plt.get_fignums()


@pytest.mark.parametrize("layout", ["halton", "sobol", "grid"])
def test_a_sample_of_many_nodes_covers_the_square_and_says_so(layout):
    result = run(setting(n=20_000, layout=layout, patience=1))
    for name in ("data", "fit"):
        drawn = panel(result, name)
        counts = np.histogram2d(*drawn.nodes.T, bins=4, range=[(0, 1)] * 2)[0]
        assert counts.min() > 0.75 * counts.mean()
        assert "5,000 of" in drawn.title or "sampled" in drawn.title


def test_the_cardinal_function_matches_dense_algebra():
    result, step = run(setting(dimension=1, n=20, regularization=1e-3)), 8
    kernel, centers = result.fit.kernel, result.fit.functions.centers[:step]
    exact = np.linalg.solve(kernel(centers) + 1e-3 * np.eye(step), kernel(centers, result.grid))
    assert panel(result, "cardinal", step=step, center=3).series[0].y == pytest.approx(exact[2])
    assert not np.any(panel(result, "cardinal", step=step, center=9).series[0].y)


def test_the_bound_on_lambda_lies_above_it():
    curves = series(panel(run(setting(n=49, regularization=0.01)), "amplification"))
    assert np.all(curves["Bound: largest Q / √λ"] >= curves["Largest Λ"])


def test_the_power_function_has_its_peak_in_the_brightest_colours():
    result = run(setting(n=100))
    for step in (1, 5, 20, 60, 100):
        drawn = panel(result, "power", step=step)
        assert np.interp(drawn.field.max(), drawn.colors.span, (0, 1)) > 0.6
        assert drawn.field.max() <= 1.01 * drawn.colors.span[1]


def test_stopping_rules_can_be_told_apart():
    chart = panel(run(setting(n=100)), "sure", all_rules=True)
    assert len({mark.color for mark in chart.marks}) == len(chart.marks)
    labels = " ".join(mark.label for mark in chart.marks)
    assert all(rule.label in labels for rule in pestolab.STOPPING_RULES.values())


def test_sure_ends_on_the_line_at_sigma_squared():
    chart = panel(run(setting(n=100, noise=0.2)), "sure")
    assert [line.y for line in chart.levels] == pytest.approx([0.04])
    assert series(chart)["SURE"][-1] == pytest.approx(0.04, rel=1e-3)


def test_the_fill_distance_falls_at_the_rate_that_theory_gives():
    _, fitted, theory = series(panel(run(setting()), "fill_distance"))
    assert theory == "Theory −0.50"
    assert float(fitted.split("−")[1]) == pytest.approx(0.5, abs=0.15)


def test_a_fit_is_drawn_with_its_wild_values_crossed_out():
    problem = run(setting(n=200, noise_model="wild")).problem
    fit = pestolab.fit(problem.X, problem.y)
    assert len(fit.wild_rows) and panel(fit, "fit").crossed == pytest.approx(
        problem.X[fit.wild_rows]
    )
