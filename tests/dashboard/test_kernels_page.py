import json
import math
import re
from dataclasses import asdict
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest

import pestolab
from pestolab.experiments.runs import run
from pestolab.experiments.setting import essentials, setting
from pestolab.figures.theme import COLORS, Theme
from pestolab.figures.words import number
from pestolab.inputs.parameters import Choice, Number, as_text
from pestolab.runtime import cache
from pestolab_dashboard.components.plotly_figures import to_json
from pestolab_dashboard.framework.page import Gesture
from pestolab_dashboard.framework.state import read_state
from pestolab_dashboard.pages import kernels
from pestolab_dashboard.pages.kernels.options import LENGTHSCALE, OPTIONS, VIEW

PAGE = kernels.page(workspace=None)


def state(**query):
    read, errors = read_state(PAGE.parameters, {key: as_text(v) for key, v in query.items()})
    assert errors == {}
    return read


def view(**query):
    return PAGE.view(state(**query))


def curve(figure, start):
    return next(series for series in figure.series if series.label.startswith(start))


def words(shown):
    figures = shown.figures.values()
    labels = [part.label for figure in figures for part in (*figure.series, *figure.marks)]
    return " ".join([*shown.texts.values(), *labels])


def act(action, gesture, **query):
    return PAGE.actions[action](state(**query), gesture)


def test_the_posterior_matches_dense_algebra_and_keeps_its_bounds():
    shown = view(kernel="gaussian", lengthscale=0.2, points="0.2:1, 0.6:−0.5", noise=0.3)
    x, y, grid = np.array([0.2, 0.6]), np.array([1, -0.5]), np.linspace(0, 1, 401)
    K = np.exp(-((x[:, None] - x) ** 2) / 0.08)
    weights = np.linalg.solve(K + 0.09 * np.eye(2), y)
    mean = np.exp(-((grid[:, None] - x) ** 2) / 0.08) @ weights
    norm = math.sqrt(weights @ K @ weights)

    assert curve(shown.figures["first"], "Mean").y == pytest.approx(mean, abs=1e-5)
    bumps = curve(shown.figures["first"], "Bumps").y.reshape(2, -1)[:, :-1]
    assert bumps.sum(axis=0) == pytest.approx(mean, abs=1e-5)
    steepest = np.abs(np.gradient(mean, grid)).max()
    stated = re.findall(r"\d\.\d+", shown.texts["headline"])
    assert stated == [number(value) for value in (norm, norm, norm / 0.2, steepest)]
    slack = curve(shown.figures["second"], "Change bound").y - mean
    assert slack.min() == pytest.approx(0, abs=1e-5)


def test_the_band_says_when_the_points_need_a_larger_norm():
    tight, loose = (view(guarantee="band", bound=bound).texts["note"] for bound in (0, 3))
    assert tight.endswith("too small: the mean's norm is 2.32.")
    assert "too small" not in loose


def test_a_stop_far_past_the_spectrum_leaves_the_power_curve_in_view():
    shown = view(view="pesto", n=400, kernel="gaussian", shape=0.2, regularization=1)
    chart = shown.figures["fourth"]
    assert chart.marks[0].x > 10 * len(chart.series[0].x)
    assert chart.x.log and not view(view="pesto", n=100).figures["fourth"].x.log


def test_mercer_shows_the_reference_figures():
    shown = view(view="mercer", kernel="gaussian", lengthscale=0.1, overlay="matern12,gaussian")
    assert shown.texts["headline"].startswith("10 terms hold 99.5%")
    eigenvalues = shown.figures["first"]
    assert curve(eigenvalues, "Gaussian").y[:3] == pytest.approx([0.241, 0.214, 0.176], abs=1e-3)
    assert curve(eigenvalues, "Matérn 1/2").y[:10].sum() == pytest.approx(0.8, abs=0.01)
    assert "Theory −4" in words(view(view="mercer", kernel="matern32"))


def test_a_kernel_without_a_sampler_says_so():
    shown = view(view="bochner", kernel="wendland2")
    assert "no frequency sampler" in shown.texts["headline"]
    assert [series.label for series in shown.figures["first"].series] == ["Density"]
    assert "sampler" not in shown.flags


def test_information_is_the_log_determinant():
    shown = view(view="information", kernel="matern12", evaluations=50, noise=0.2)
    x = (np.arange(50) + 0.5) / 50
    gain = np.linalg.slogdet(np.eye(50) + np.exp(-10 * np.abs(x[:, None] - x)) / 0.04)[1] / 2
    assert f"gain {number(gain)} nats" in shown.texts["headline"]


@pytest.mark.parametrize("method", ["paper", "refit", "auto"])
def test_the_pesto_view_matches_dense_algebra_on_the_runs_nodes(method):
    given = {"n": 100, "method": method, "noise": 0.2}
    shown, result = view(view="pesto", **given), run(setting(**given))
    fit, step = result.fit, 12
    K = fit.kernel(fit.prior.coordinates.place(result.problem.X))
    resolved = np.count_nonzero(np.linalg.eigvalsh(K) > 0.04)
    assert f"at {fit.n_centers} of 100 nodes" in shown.texts["headline"]
    assert f"resolve {resolved} of" in shown.texts["headline"]

    rows = fit.order[:step]
    inner = K[np.ix_(rows, rows)]
    cardinal = np.linalg.solve(inner + fit.functions.ridge * np.eye(step), K[rows])
    power = 1 - (cardinal * (2 * K[rows] - inner @ cardinal)).sum(axis=0)
    drawn, tail = (series.y[step - 1] for series in shown.figures["fourth"].series)
    assert drawn == pytest.approx(power.mean(), rel=1e-5)
    assert tail < drawn


@pytest.mark.parametrize(
    "given",
    [
        {"function": "sin(6*x)*y", "kernel": "2/(1+d^2)", "n": 64},
        {"function": "sin(7*x)", "dimension": 1, "kernel": "max(1-d,0)", "shape": 2},
        {"dimension": 1, "n": 3, "method": "refit"},
        {"dimension": 1, "method": "auto", "edits": "drop 3; move 4 0.1 = 0.8"},
        {"n": 49, "edits": "add 0.3 0.5; drop 17", "selection": "random", "stopping": "loo"},
        {"layout": np.random.default_rng(0).random((30, 2)), "function": np.eye(5)},
    ],
)
def test_the_pesto_view_explains_your_own_problem(given):
    chosen = setting(**given)
    shown, result = view(view="pesto", **essentials(chosen)), run(chosen)
    X, truth, fit = result.problem.X, result.problem.truth_at_nodes, result.fit
    values, vectors = np.linalg.eigh(fit.kernel(fit.prior.coordinates.place(X)))
    squares = (truth @ vectors)[::-1] ** 2
    ideal = np.argmin(np.cumsum(0.01 - squares)) + 1
    headline = shown.texts["headline"]
    assert f"at {fit.n_centers} of {len(X)} nodes" in headline
    assert f"resolve {np.count_nonzero(values > 0.01)} of" in headline
    assert headline.endswith(f" {ideal}.")
    assert ("by hand" in shown.texts["note"]) == ("=" in chosen.edits)


def test_a_stop_at_the_end_of_a_short_path_says_so():
    given = {"n": 100, "kernel": "gaussian", "shape": 0.5, "regularization": 0, "noise": 0}
    result = run(setting(**given))
    assert result.fit.n_centers == result.steps < 100
    assert "path ends" in view(view="pesto", **given).texts["note"]
    assert "path ends" not in view(view="pesto", n=100).texts["note"]


def test_a_kernel_that_is_valid_only_on_a_line_has_the_views_on_a_line():
    assert view(kernel="max(1-d,0)").texts == view(kernel="wendland0").texts
    with pytest.raises(pestolab.InputError, match="not positive definite in 2-D"):
        view(view="pesto", kernel="max(1-d,0)")


class Tall(pestolab.Kernel):
    def profile(self, squared, dimension):
        return 5 / (1 + squared)


@pytest.mark.parametrize("name", VIEW.options)
def test_a_subclass_gives_the_picture_of_its_formula(name):
    own, formula = setting(kernel=Tall(10)).kernel, "1/(1+d^2)"
    shown = [view(view=name, kernel=one, lengthscale=0.05, n=49) for one in (own, formula)]
    assert shown[0].texts["headline"] == shown[1].texts["headline"]


def test_counts_resolve_as_many_directions_as_the_same_gaussian_noise():
    headlines = [
        view(view="pesto", n=100, noise=0.3, noise_model=model).texts["headline"]
        for model in ("gaussian", "poisson")
    ]
    gaussian, poisson = (re.search(r"resolve (\d+)", headline)[1] for headline in headlines)
    assert gaussian == poisson


def test_a_low_rank_spectrum_gives_a_lower_bound():
    shown = view(view="pesto", n=1681, function="terrain", noise=0.01)
    assert "resolve at least about 600 of" in shown.texts["headline"]
    assert shown.texts["headline"].endswith("keep at least about 600.")
    assert "Ideal ≳ 600" in words(shown)
    assert "low-rank" in shown.texts["note"]


def test_the_ideal_count_is_exact_or_says_that_it_is_not():
    shown = view(view="pesto", n=1296, function="terrain", noise=0.03)
    assert shown.texts["headline"].endswith("keep 1,286.")
    # Rounding cuts this spectrum short, though without noise every direction would pay.
    cut = view(view="pesto", n=100, kernel="gaussian", shape=1, noise=0)
    assert cut.texts["headline"].count("at least") == 2
    assert "Ideal ≥" in words(cut) and "Resolved ≥" in words(cut)


def stated(pattern, text):
    return float(re.search(pattern, text)[1].replace(",", "").replace("−", "-"))


@pytest.mark.parametrize("kernel", [*pestolab.KERNELS, "2/(1+d^2)", "exp(-d)"])
@pytest.mark.parametrize("lengthscale", [LENGTHSCALE.low, LENGTHSCALE.high])
def test_what_is_said_holds_for_what_is_drawn(kernel, lengthscale):
    given, formula = {"kernel": kernel, "lengthscale": lengthscale}, kernel not in pestolab.KERNELS
    space = view(**given)
    headline, mean = space.texts["headline"], curve(space.figures["first"], "Mean")
    assert np.abs(mean.y).max() <= stated(r"within ±([\d.]+\d)", headline)
    assert ("corner" in headline) == (kernel in ("matern12", "wendland0", "exp(-d)"))
    if "corner" not in headline:
        limit = stated(r"slope within ±([\d.,]+);", headline)
        assert np.abs(np.gradient(mean.y, mean.x)).max() <= 1.005 * limit
    bump = space.figures["fourth"]
    widths, costs = bump.series[0].x, bump.series[0].y
    assert stated(r"is (\S+) ℓ", bump.title) == pytest.approx(widths[costs.argmin()], rel=0.05)
    assert min(costs[0], costs[-1]) > costs.min()

    mercer = view(view="mercer", **given)
    assert ("No rate is known" in words(mercer)) == formula
    assert ("In the long run" in words(mercer)) != formula
    assert not (formula and "Theory" in words(mercer))
    if "over 99.9%" not in (headline := mercer.texts["headline"]):
        held = 100 * mercer.figures["first"].series[0].y[:10].sum()
        assert stated(r"hold (\S+)%", headline) == pytest.approx(held, abs=0.051)

    for noise, count in ((0, 2), (0, 60), (10, 60)):
        shown = view(view="information", noise=noise, evaluations=count, **given)
        exact, greedy, estimate, bound = (line.y for line in shown.figures["first"].series)
        assert (np.maximum(exact, greedy) <= bound * (1 + 1e-6)).all()
        assert "runs high" not in words(shown) or estimate[-1] > exact[-1]
        assert ("decay:" in words(shown)) != formula
        capped = curve(shown.figures["second"], "Resolved").y[-1] == 400
        assert ("at least that" in words(shown)) == capped
        assert not capped or shown.figures["second"].title.endswith("up to 400")


@pytest.mark.parametrize(
    ("signal", "ending"),
    [
        ("step", "power −1.0."),
        ("ramp", "power −1.0."),
        ("triangle", "power −2.0."),
        ("arcs", "power −3.0."),
        ("sin(2*pi*x)+cos(10*pi*x)", ": 2 of the first 256."),
        ("1", ": 0 of the first 256."),
        ("0", "every coefficient."),
    ],
)
def test_the_fourier_headline_follows_the_function(signal, ending):
    for count in (1, 256):
        shown = view(view="fourier", signal=signal, harmonics=count, kernel="gaussian")
        assert shown.texts["headline"].endswith(ending)
        figures = [to_json(figure, Theme(COLORS["light"])) for figure in shown.figures.values()]
        json.dumps(figures, allow_nan=False)


@pytest.mark.parametrize("name", VIEW.options)
def test_a_kernel_that_is_not_positive_definite_is_refused(name):
    with pytest.raises(pestolab.InputError, match="not positive definite"):
        view(view=name, kernel="1/(1+d^4)", n=25)


def test_shape_and_lengthscale_follow_each_other():
    assert view().values["lengthscale"] == 0.1
    assert view(kernel="gaussian", shape=5).values["lengthscale"] == 0.1414
    assert view(kernel="gaussian", lengthscale=0.1, shape=3).values["shape"] == 7.071


def test_the_link_back_carries_the_setting():
    given = {"function": "peaks", "n": 169, "method": "refit", "stopping": "sure", "seed": 4}
    link = act("explore", Gesture(), kernel="matern32", lengthscale=0.25, terms=3, **given).go_to
    opened = setting(**dict(parse_qsl(urlsplit(link).query)))
    assert asdict(opened) == asdict(setting(kernel="matern32", shape=4, **given))


def test_clicks_add_and_remove_points():
    def click(points, x, y):
        return act("point", Gesture(x=x, y=y), points=points).changes["points"]

    assert click("none", 0.25004, -1.004) == "0.25:-1"
    assert click("0.25:-1", 0.25, 2) == "0.25:-1,0.25:2"
    assert click("0.25:-1,0.26:-1", 0.258, -0.9) == "0.25:-1"
    assert click("0.25:-1", 0.25, -1) == "none"
    with pytest.raises(pestolab.InputError, match="room for 40"):
        click(",".join(["0:0"] * 40), 0.5, 1)


@pytest.mark.parametrize(
    ("name", "key"), [("mercer", "terms"), ("bochner", "features"), ("pesto", "noise")]
)
def test_sliders_recompute_no_eigendecomposition(monkeypatch, name, key):
    calls, eigh = [], np.linalg.eigh
    monkeypatch.setattr(np.linalg, "eigh", lambda matrix: calls.append(1) or eigh(matrix))
    cache.clear()
    fixed = {"view": name, "overlay": "gaussian", "n": 49}
    headlines = {view(**fixed).texts["headline"]}
    assert calls
    calls.clear()
    headlines |= {view(**fixed, **{key: value}).texts["headline"] for value in (1, 7)}
    assert len(headlines) > 1
    assert calls == []


@pytest.mark.parametrize(
    "query",
    [
        {"points": "0.2:1,0.5:-2,0.6:0", "noise": 0.05},
        {"view": "fourier", "signal": "x^2", "harmonics": 2},
        {"guarantee": "band", "bound": 3, "delta": 0.2},
        {"view": "mercer", "terms": 7, "weighting": "left", "draw": 3},
        {"view": "bochner", "features": 33, "draw": 2},
        {"view": "information", "evaluations": 60, "noise": 0.3},
        {"view": "pesto", "n": 100, "function": "peaks"},
    ],
)
def test_the_script_prints_the_numbers_on_screen(query, capsys):
    chosen = state(kernel="matern52", lengthscale=0.15, **query)
    exec(PAGE.script(chosen), {})
    printed = [line.split(": ")[1] for line in capsys.readouterr().out.splitlines()]
    on_screen = re.findall(r"−?\d+(?:\.\d+)?", words(PAGE.view(chosen)))
    assert len(printed) >= 2
    for text in printed:
        assert (text if text.isdigit() else number(float(text))) in on_screen


@pytest.mark.parametrize("name", VIEW.options)
def test_extreme_values_give_a_picture(name):
    rng, theme = np.random.default_rng(0), Theme(COLORS["light"])
    shared = [p for p in PAGE.parameters if p.key in ("shape", "noise", "regularization")]
    crowded = ",".join(f"{0.5 + k / 1000}:{3 * (-1) ** k}" for k in range(40))
    for kernel in [*pestolab.KERNELS, "2/(1+d^2)", "exp(-d)"] * 2:
        query = {"points": rng.choice(["none", "0:3,0:-3", crowded]), "n": 25}
        for parameter in (*OPTIONS, *shared):
            if isinstance(parameter, Choice):
                query[parameter.key] = rng.choice(list(parameter.options))
            elif isinstance(parameter, Number) and rng.random() < 0.6:
                query[parameter.key] = (parameter.low, parameter.high)[rng.integers(2)]
        shown = view(**query | {"view": name, "kernel": kernel, "evaluations": 2})
        assert len(shown.figures) >= 3
        assert not re.search(r"\b(nan|inf)\b", words(shown))
        json.dumps([to_json(figure, theme) for figure in shown.figures.values()], allow_nan=False)


@pytest.mark.parametrize(
    ("key", "text"),
    [
        *(("points", text) for text in ("0.1", "a:b", "0:1:2", "nan:0", "2:0", "0:inf")),
        ("points", ",".join(["0:0"] * 41)),
        ("overlay", "gaussian,<b>"),
        ("view", "nowhere"),
        ("lengthscale", "0"),
        ("terms", "401"),
    ],
)
def test_a_mangled_value_gets_a_message_and_the_default_picture(key, text):
    read, errors = read_state(PAGE.parameters, {key: text})
    assert list(errors) == [key]
    assert PAGE.view(read).texts == view().texts
