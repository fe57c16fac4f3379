"""One's own experiment on the Explore page, without a browser."""

import io
import time
from dataclasses import replace
from threading import Event

import matplotlib.pyplot as plt
import numpy as np
import pytest
from PIL import Image

import pestolab
from pestolab.analysis.explanation import explain
from pestolab.experiments.baselines import baseline
from pestolab.experiments.runs import run
from pestolab.experiments.setting import setting
from pestolab.figures.words import number
from pestolab.inputs.parameters import as_text
from pestolab.problems.own import HOME
from pestolab_dashboard.framework import jobs
from pestolab_dashboard.framework.page import Gesture
from pestolab_dashboard.framework.state import read_state
from pestolab_dashboard.pages import explore
from pestolab_dashboard.pages.explore import scores
from pestolab_dashboard.pages.explore.failures import CURES, failure
from pestolab_dashboard.pages.links import setting_of

PAGE = explore.page(None)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setattr(HOME, "folder", tmp_path)
    yield
    jobs.close()


def state_of(query):
    texts = {key: as_text(value) for key, value in query.items() if value is not None}
    state, errors = read_state(PAGE.parameters, texts)
    assert errors == {}
    return state


def view(**query):
    return PAGE.view(state_of(query))


def act(query, action, **gesture):
    return query | PAGE.actions[action](state_of(query), Gesture(**gesture)).changes


def run_of(query):
    return run(setting_of(state_of(query)))


def rows(shown):
    body = shown.parts["scores"].children[1].children
    cells = [[cell.children for cell in row.children] for row in body]
    return {first.children[0]: rest for first, *rest in cells}


@pytest.mark.parametrize(
    ("query", "why", "cure"),
    [
        ({"kernel": "gaussian", "function": "cliff"}, "swings between them", "loo"),
        ({"function": "ripple", "patience": 5}, "patience ended the path", "patience"),
        ({"n": 169, "assumed_noise": 0.25, "layout": "uniform"}, "true σ", "assumed_noise"),
        ({"n": 169, "tolerance": 0.5}, "too early", "loo"),
    ],
)
def test_a_failed_stop_is_explained_and_one_click_cures_it(query, why, cure):
    shown = view(**query)
    assert why in shown.texts["headline"]
    assert f"cure-{cure}" in shown.flags
    gain = run_of(query).score().mse / run_of(query | CURES[cure][1]).score().mse
    assert float(shown.texts["gain"].split("×")[0]) == pytest.approx(gain, rel=0.05)


@pytest.mark.parametrize("query", [{}, {"function": "0", "noise": 0, "n": 25}])
def test_a_good_stop_is_not_called_a_failure(query):
    assert failure(run_of(query)) is None


def test_titles_and_names_are_true():
    assert "pESTO" in rows(view(n=49))
    assert rows(view(n=49, method="auto")).keys() & {"Auto", "pESTO"} == {"Auto"}
    assert view(n=49, third="all").options["third"]["all"] == "Fit with all nodes"
    cut = {"n": 169, "patience": 5, "third": "all"}
    assert view(**cut).options["third"]["all"] == f"Fit at the last step, {run_of(cut).steps}"
    titles = [f.title for f in view(n=49, compare="on", kernel="gaussian").figures.values()]
    assert titles[:2] == ["Paper: Gaussian", "Refit: Gaussian"]
    assert view(n=49, stopping="gcv").texts["advanced"] == "Stopping rule: GCV"


def test_without_a_tab_the_baselines_are_finished_and_the_loss_is_told():
    shown, ridge = view(n=169, baselines="on"), baseline(setting(n=169), "ridge").score()
    assert rows(shown)["Kernel ridge"][1] == number(ridge.mse)
    assert {line.label: line.y for line in shown.figures["curves"].levels}[
        "Kernel ridge"
    ] == ridge.mse
    assert "pESTO beats none of the 3 baselines" in shown.texts["headline"]
    assert shown.refresh_ms is None


def test_the_maps_do_not_wait_for_the_baselines(monkeypatch):
    gate = Event()
    monkeypatch.setattr(scores, "baseline", lambda *given: gate.wait(30) and baseline(*given))
    state = replace(state_of({"n": 49, "baselines": "on"}), tab="mine")
    for quick in (True, False):
        shown = PAGE.view(replace(state, quick=quick))
        assert "fit" in shown.figures and rows(shown)["Tuned GP"][1] == "…"
    gate.set()
    while (shown := PAGE.view(state)).refresh_ms is not None:
        time.sleep(0.02)
    assert rows(shown) == rows(view(n=49, baselines="on"))


def test_hold_keeps_the_curves_and_names_the_difference():
    query = act({"n": 100, "function": "x*y+0.5"}, "hold")
    before, shown = run_of(query), view(**query, noise=0.02)
    ghosts = {one.label: one.y for one in shown.figures["curves"].series}
    assert ghosts["Held: True error everywhere"] == pytest.approx(before.grid_errors)
    assert shown.texts["headline"].startswith("Noise σ 0.1 → 0.02: the error is")
    assert shown.texts["headline"].endswith("this one is better.")
    assert view(**query, noise=0.3).texts["headline"].endswith("that one is better.")
    assert rows(shown)["Held"][1] == number(before.score().mse)


def test_clicks_and_drags_edit_the_nodes():
    added = act({"n": 30}, "node", x=0.3, y=0.6)
    assert run_of(added).problem.X[-1].tolist() == [0.3, 0.6]
    assert act(added, "node", argument="30")["edits"] is None
    problem = run_of(act({"dimension": 1}, "drag", argument="4", x=0.25, y=0.7)).problem
    assert (problem.X[4, 0], problem.y[4]) == (0.25, 0.7)


def test_a_click_picks_a_cardinal_function():
    x, y = run(setting(n=49)).fit.functions.centers[6]
    query = act({"n": 49, "third": "cardinal"}, "center", x=x, y=y)
    assert view(**query).figures["third"].title == "Cardinal function 7"


def test_on_the_line_the_next_pick_has_the_largest_power_of_any_node():
    power, X = view(dimension=1, step=6).figures["third"], run(setting(dimension=1)).problem.X[:, 0]
    assert power.marks[0].x == X[np.interp(X, power.series[0].x, power.series[0].y).argmax()]


def test_auto_keeps_a_drawn_truth():
    query = {"function": "prior", "shape": 3, "kernel": "matern32", "n": 49}
    tuned = act(act(query, "tune", argument="shape"), "tune", argument="kernel")
    assert np.array_equal(run_of(tuned).problem.y, run_of(query).problem.y)


def test_the_live_terms_add_up_to_sure_in_the_colours_of_their_curves():
    query = {"n": 49, "curves": "formula", "step": 9}
    lines = PAGE.step_view(state_of(query)).figures["mathematics"].lines
    terms = [term for line in lines for term in line.terms if term.note]
    total, residual, penalty, variance = (float(term.note.split()[-1]) for term in terms)
    assert residual + penalty - variance == pytest.approx(total, rel=0.01)
    chart = view(**query).figures["curves"]
    drawn = {one.color: one.y[8] for one in chart.series} | {k.color: k.y for k in chart.levels}
    assert [number(drawn[term.color]) for term in terms] == [t.note.split()[-1] for t in terms]


def test_the_algorithm_shows_the_power_at_the_next_pick():
    figures = view(dimension=1, curves="algorithm", step=6).figures
    power, pick = figures["third"], figures["mathematics"].lines[4].terms[1].text
    peak = np.interp(power.marks[0].x, power.series[0].x, power.series[0].y)
    assert float(pick.split("=")[1]) == pytest.approx(peak, rel=0.01)


def dropped_nodes():
    X = np.random.default_rng(0).random((40, 2))
    table = "x,y\n" + "\n".join(f"{x},{y}" for x, y in X)
    return PAGE.upload(io.BytesIO(table.encode()), "wells.csv").changes


def test_dropped_files_become_the_nodes_and_the_truth():
    picture = io.BytesIO()
    Image.linear_gradient("L").save(picture, "png")
    query = {"function": "runge"} | dropped_nodes()
    assert "wells" in view(**query).options["layout"].values()
    truth = run_of(query | PAGE.upload(picture, "slope.png").changes).problem.true_picture
    assert (truth[0, 0], truth[-1, 0]) == (1, 0)


@pytest.mark.parametrize(
    "query",
    [
        {"function": "sin(6*x)*y", "kernel": "1/(1+d^2)", "n": 30, "edits": "drop 3", "step": 4},
        {"dimension": 1, "baselines": "on", "held": "dimension=1&noise=0.2", "curves": "terms"},
        {"n": 30, "compare": "on"},
        "dropped",
    ],
)
def test_copied_python_prints_the_table_and_draws_the_panels(query, capsys, monkeypatch):
    query, names = dropped_nodes() if query == "dropped" else query, {}
    plt.switch_backend("agg")
    monkeypatch.setattr(plt, "show", lambda: None)
    exec(PAGE.script(state_of(query)), names)
    plt.close("all")
    shown, lines = view(**query), capsys.readouterr().out.splitlines()
    errors = [number(float(line.split("mse=")[1].split(",")[0])) for line in lines]
    assert errors == [row[1] for row in rows(shown).values()]
    titles = [axes.get_title() for axes in names["figure"].axes]
    assert titles == [figure.title for figure in shown.figures.values()][: len(titles)]
    assert len(titles) >= 3


def test_a_dragged_point_gets_its_curves_once_it_rests():
    state = state_of({"dimension": 1, "edits": "move 1 0.4 = 0.2"})
    moving = PAGE.view(replace(state, quick=True))
    assert (list(moving.figures), moving.refresh_ms) == (["fit", "third"], 0)
    assert list(PAGE.view(state).figures) == ["fit", "third", "curves"]


ADAPTED = {"function": "cliff", "method": "auto"}


def test_a_quick_request_gets_the_plain_fit_until_the_adapted_one_is_there():
    for extra in ({"seed": 71}, {"seed": 72, "method": "paper", "compare": "on"}):
        state = state_of(ADAPTED | {"n": 100} | extra)
        meanwhile = PAGE.view(replace(state, quick=True))
        assert "plain fit" in meanwhile.texts["headline"] and meanwhile.refresh_ms == 0
        assert meanwhile.values["adapt"] == "on"
        problem = run(setting_of(state)).problem
        plain = pestolab.fit(problem.X, problem.y, noise=0.1, adapt=False)
        field = meanwhile.figures["third" if "compare" in extra else "fit"].field
        assert field.ravel() == pytest.approx(plain.predict(problem.domain.grid()), abs=1e-6)
        PAGE.view(state)
        assert "plain fit" not in PAGE.view(replace(state, quick=True)).texts["headline"]


def test_the_footprints_are_narrow_and_the_centres_crowd_at_a_cliff():
    shown, result = view(**ADAPTED, third="footprint"), run_of(ADAPTED)
    assert "width varies" in shown.texts["note"]

    def is_near(points):
        x, y = points.T
        return np.abs(y - 0.25 - 0.5 * x - 0.08 * np.sin(7 * x)) < 0.12

    drawn = shown.figures["third"]
    near = is_near(result.problem.domain.grid(len(drawn.field)))
    assert drawn.field.ravel()[near].mean() < drawn.field.ravel()[~near].mean() / 2
    assert is_near(result.fit.centers[:60]).mean() > 1.5 * near.mean()
    circle = view(third="footprint", shape=20).figures["third"]
    ring = circle.outlines[0]
    assert np.linalg.norm(ring - ring[:-1].mean(axis=0), axis=1) == pytest.approx(1 / 20)
    assert circle.field == pytest.approx(1 / 20)


def test_wild_values_are_crossed_out_and_count_in_no_curve():
    query = {"method": "auto", "noise_model": "wild", "n": 200, "assumed_noise": 1.1}
    result = run_of(query)
    fit, problem = result.fit, result.problem
    assert fit.noise == pytest.approx(0.11)
    assert len(fit.wild_rows) and problem.sd[fit.wild_rows] == pytest.approx(2)
    assert view(**query).figures["fit"].crossed == pytest.approx(problem.X[fit.wild_rows])
    gaps = np.delete(fit.predict(problem.X) - problem.truth_at_nodes, fit.wild_rows)
    assert result.node_errors[fit.n_centers - 1] == pytest.approx(np.mean(gaps**2))
    line = view(method="auto", noise_model="wild", dimension=1).figures["fit"]
    assert "Left out" in [one.label for one in line.series]
    assert "wild values for signal" in view(noise_model="wild").texts["headline"]


@pytest.mark.parametrize("noise_model", ["gaussian", "wild"])
def test_the_power_and_the_spectrum_are_those_of_the_adapted_kernel(noise_model):
    query = ADAPTED | {"noise_model": noise_model}
    result = run_of(query)
    fit, functions = result.fit, result.fit.functions

    def kernel(X, Z):
        return functions.kernel(functions.coordinates.place(X), functions.coordinates.place(Z))

    centers, X = fit.centers[:10], fit.sample.X
    across = kernel(centers, result.grid)
    power = 1 - np.sum(across * np.linalg.solve(kernel(centers, centers), across), axis=0)
    drawn = view(**query, third="power", step=10).figures["third"].field
    assert drawn.ravel() ** 2 == pytest.approx(power, abs=1e-5)
    exact = np.linalg.eigvalsh(kernel(X, X))[::-1] / len(X)
    assert explain(result).spectrum.eigenvalues[:20] == pytest.approx(exact[:20])
