"""Each claim of the tour, against the numbers of the scene that makes it."""

import re
from dataclasses import replace
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import pestolab
from pestolab.experiments.baselines import BASELINES, baseline
from pestolab.experiments.runs import draws, run
from pestolab.experiments.setting import PARAMETERS, setting
from pestolab_dashboard.talks.tour import TOUR

SCENES = {scene.id: scene for scene in TOUR}
CHECKS = {}


def query(address):
    return dict(parse_qsl(urlsplit(address).query))


def run_at(address):
    return run(setting(**{k: v for k, v in query(address).items() if k in PARAMETERS}))


def runs_of(name):
    return [run_at(address) for address in SCENES[name].addresses]


def check(function):
    """It takes a run for each address of the scene of its name, and yields the phrases it finds."""
    CHECKS[function.__name__] = function


def excess(result):
    return result.score().mse / result.score(result.best_step).mse


def power(result, step):
    """Equation (3) at the nodes, by dense algebra, for the tour's Gaussian kernel."""
    centers, ridge = result.fit.functions.centers[:step], result.setting.regularization
    k = np.exp(-((result.setting.shape * cdist(centers, result.problem.X)) ** 2))
    matrix = np.exp(-((result.setting.shape * cdist(centers, centers)) ** 2))
    cardinal = np.linalg.solve(matrix + ridge * np.eye(step), k)
    return np.sqrt(np.maximum(1 - (k * cardinal).sum(0) - ridge * (cardinal**2).sum(0), 0))


def row_of(result, step):
    return cdist(result.fit.functions.centers[[step - 1]], result.problem.X).argmin()


@check
def title():
    yield "arXiv:2611.08555"


@check
def problem(result):
    assert result.fit.data.noise.is_known
    yield f"{len(result.problem.X)} noisy measurements"
    yield f"σ = {result.setting.noise}"


@check
def overfit(result):
    variance = result.setting.noise**2
    assert query(SCENES["overfit"].address)["step"] == "last"
    assert result.steps == len(result.problem.X)
    assert result.node_errors[-1] == pytest.approx(variance, rel=0.1)
    yield f"about the noise's, σ² = {variance:.2f}"
    yield f"{result.grid_errors[-1] / variance:.0f} times that"


@check
def line(result):
    for step in range(1, 10):
        before, picked = power(result, step), row_of(result, step + 1)
        assert before[picked] == pytest.approx(before.max())
        assert power(result, step + 1)[picked] < 0.01 * before[picked]
        values = result.fit.at(step + 1).predict(result.problem.X[[picked]])
        assert values[0] == pytest.approx(result.problem.y[picked], abs=1e-3)
    yield "largest"


@check
def plane(result):
    X, centers = result.problem.X, result.fit.functions.centers
    for step in range(12, 100):
        gaps = cdist(X, centers[:step]).min(axis=1)
        assert power(result, step).argmax() == row_of(result, step + 1)
        assert gaps[row_of(result, step + 1)] > 0.7 * gaps.max()
    other = run(replace(result.setting, function="cliff", noise=0.3))
    assert np.array_equal(other.fit.functions.centers, centers)
    yield "the same for any function and any noise"


@check
def algorithm(result):
    assert result.fit.n_centers == result.fit.sure.argmin() + 1
    yield "last line"


@check
def valley(result):
    errors = result.grid_errors
    assert errors[0] > 10 * errors.min()
    yield f"has {result.best_step} centres, and {errors[-1] / errors.min():.0f} times less error"
    yield f"all {result.steps}"


@check
def formula(result):
    path, variance, n = result.fit.path, result.setting.noise**2, len(result.problem.X)
    assert result.fit.sure == pytest.approx(path.residual + path.penalty - variance)
    assert path.residual.argmin() + 1 == n
    assert np.diff(path.penalty).max() <= 2 * variance / n
    yield "at most 2σ²/n"


@check
def stop(result, quieter, louder):
    assert result.fit.n_centers == result.best_step
    assert result.fit.sure == pytest.approx(result.node_errors, rel=0.2)
    assert result.grid_errors[-1] > 5 * max(result.fit.sure[-1], result.node_errors[-1])
    yield f"stops at step {result.fit.n_centers}"
    yield f"σ = {louder.setting.noise} it has {excess(louder) - 1:.0%} more error"


@check
def many(result):
    sure, at_nodes, everywhere = curves = draws(result.setting)
    count, stops = len(sure), sure.argmin(axis=1)
    assert sure.mean(0) == pytest.approx(at_nodes.mean(0), rel=0.05)
    (least,) = {curve.mean(0).argmin() + 1 for curve in curves}
    assert query(SCENES["many"].address)["step"] == str(least)
    is_near = everywhere[range(count), stops] < 1.07 * everywhere.min(axis=1)
    assert stops[~is_near].min() > 400
    yield f"over {count} draws"
    yield f"least at step {least}; the {runs_of('stop')[0].fit.n_centers} of the last scene"
    yield f"In {is_near.sum()} of these {count} draws, SURE's stop is within 7%"
    yield f"the other {count - is_near.sum()} it runs on past step 400"


@check
def failure(result):
    variance = result.setting.noise**2
    assert result.fit.sure[-1] == pytest.approx(variance, rel=0.05)
    assert result.fit.sure[:400].min() > variance
    yield f"stops at {result.fit.n_centers}, with {excess(result):.0f} times the least error"


@check
def cure(result):
    (failed,) = runs_of("failure")
    assert replace(failed.setting, stopping="loo") == result.setting
    assert result.score().mse < failed.score().mse / 6 and excess(result) < 1.2
    assert run(replace(result.setting, assumed_noise=3)).fit.n_centers == result.fit.n_centers
    yield f"stops at {result.fit.n_centers}, with a sixth"
    yield "within 20% of the best"


@check
def baselines(result, refit, auto):
    errors = {name: baseline(result.setting, name).score().mse for name in BASELINES}
    n, used = len(result.problem.X), result.fit.n_centers
    assert len(errors) == 3 and max(errors.values()) < result.score().mse
    assert np.array_equal(refit.fit.functions.centers[:used], result.fit.functions.centers[:used])
    assert refit.score().mse < errors["ridge"] and auto.score().mse < 1.15 * min(errors.values())
    yield f"{n - used} of the {n} values"
    yield f"{result.score().mse / errors['gp']:.0f} times less error"
    yield "within 15% of the best"


@check
def default(result, plain):
    (cured,) = runs_of("cure")
    assert np.array_equal(result.problem.y, cured.problem.y)
    x = np.linspace(0.1, 0.9, 9)
    edge = np.column_stack([x, 0.25 + 0.5 * x + 0.08 * np.sin(7 * x)])
    at_edge, away = (result.fit.footprints(Z) for Z in (edge, [[0.1, 0.9], [0.9, 0.1]]))
    assert abs(np.linalg.det(at_edge)).max() < abs(np.linalg.det(away)).min() / 4
    across, up = np.linalg.svd(at_edge[4])[2][0]
    assert up / across == pytest.approx(0.5, abs=0.25)
    rivals = [plain, *(baseline(result.setting, name) for name in BASELINES)]
    assert result.score().mse < min(cured.score().mse / 4, *(one.score().mse for one in rivals))
    yield "under a quarter of the error"


@check
def conclusion():
    X = np.random.default_rng(0).random((60, 2))
    assert pestolab.fit(X, X[:, 0] ** 2).method == "auto"
    yield "the default fit uses all values and tunes itself"


@pytest.mark.parametrize("name", SCENES)
def test_what_a_scene_says_is_true(name):
    scene = SCENES[name]
    words = " ".join([scene.caption, scene.text, scene.notes])
    phrases = list(CHECKS[name](*runs_of(name)))
    assert [phrase for phrase in phrases if phrase not in words] == []
    for phrase in phrases:
        words = words.replace(phrase, "")
    assert not re.search(r"\d", words), f"a number is not checked: {words}"
