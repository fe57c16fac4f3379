"""Baselines, measures and bounds, against SciPy, scikit-learn and dense algebra."""

import numpy as np
import pytest
from scipy.interpolate import RBFInterpolator, make_smoothing_spline
from scipy.spatial.distance import cdist, pdist
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel
from sklearn.kernel_ridge import KernelRidge

import pestolab
from pestolab.experiments import fields
from pestolab.experiments.baselines import baseline
from pestolab.experiments.measures import MEASURES, fitted_slope
from pestolab.experiments.problem import stated_kernel
from pestolab.experiments.runs import run
from pestolab.experiments.setting import setting
from pestolab.problems.domain import SQUARE

SMALL, COARSE = setting(n=80, shape=4), SQUARE.grid(SQUARE.coarse)


def ridge(X, Y, Z, lam):
    kernel = stated_kernel(SMALL)
    return KernelRidge(lam, kernel="precomputed").fit(kernel(X), Y).predict(kernel(Z, X))


def spline(X, Y, Z, lam):
    return RBFInterpolator(X, Y, smoothing=lam)(Z)


@pytest.mark.parametrize("theirs", [ridge, spline])
def test_a_smoother_is_the_librarys_at_the_least_gcv(theirs):
    ours = baseline(SMALL, theirs.__name__)
    X, y, lam = ours.problem.X, ours.problem.y, ours.regularization
    assert ours.values[::7] == pytest.approx(theirs(X, y, SQUARE.grid()[::7], lam), abs=1e-8)

    def gcv(lam):
        left = np.eye(len(X)) - theirs(X, np.eye(len(X)), X, lam)
        return np.sum((left @ y) ** 2) / np.trace(left) ** 2

    assert gcv(lam) <= 1.001 * min(map(gcv, np.geomspace(1e-6, 100, 30)))


def test_on_the_line_the_spline_is_the_cubic_smoothing_spline():
    ours = baseline(setting(dimension=1, layout="grid"), "spline")
    theirs = make_smoothing_spline(
        ours.problem.X[:, 0], ours.problem.y, lam=ours.regularization / 12
    )
    assert ours.values == pytest.approx(theirs(np.linspace(0, 1, 1000)), abs=1e-7)


def test_the_gp_is_near_scikit_learns():
    ours = baseline(setting(n=169, function="peaks", noise=0.05), "gp")
    problem = ours.problem
    model = GaussianProcessRegressor(ConstantKernel(0.1) * RBF(0.2), alpha=0.05**2)
    theirs = model.fit(problem.X, problem.y).predict(SQUARE.grid())
    mse = np.mean((theirs - problem.truth_on_grid) ** 2)
    assert ours.score().mse == pytest.approx(mse, rel=0.2)
    assert np.mean((ours.values - theirs) ** 2) < 0.15 * mse


def test_the_gp_stays_plain_where_auto_drops_a_wild_value():
    ours = baseline(setting(n=100, edits="add 0.5 0.5 = 30", assumed_noise="estimated"), "gp")
    X, y = ours.problem.X, ours.problem.y
    plain = pestolab.fit(X, y, adapt=False)
    assert list(pestolab.fit(X, y).wild_rows) == [100]
    assert ours.values == pytest.approx(plain.at(len(plain.order)).predict(SQUARE.grid()))


def test_ridge_has_about_a_sixth_of_the_error_on_the_opening_problem():
    assert 5 < run(setting()).score().mse / baseline(setting(), "ridge").score().mse < 7


@pytest.mark.parametrize(("lam", "step"), [(1e-6, 20), (0.1, 150)])
def test_measures_and_bounds_match_their_definitions(lam, step):
    result = run(setting(n=169, regularization=lam))
    fit, problem = result.fit.at(step), result.problem
    K, k = fit.kernel(fit.centers), fit.kernel(fit.centers, COARSE)
    cardinal = np.linalg.solve(K + lam * np.eye(step), k)
    expected = {
        "max_error": np.abs(fit.predict(result.grid) - problem.truth_on_grid).max(),
        "fill_distance": cdist(result.grid, fit.centers).min(axis=1).max(),
        "separation": pdist(fit.centers).min() / 2,
        "max_power": np.sqrt(1 + (cardinal * (K @ cardinal - 2 * k)).sum(axis=0).max()),
        "lebesgue": np.abs(cardinal).sum(axis=0).max(),
        "condition": np.linalg.cond(K + lam * np.eye(step)),
    }
    assert {name: one.at(result, step) for name, one in MEASURES.items()} == pytest.approx(expected)
    assert fields.cardinal_function(result, step, 7).ravel() == pytest.approx(cardinal[7], abs=1e-9)
    assert np.linalg.norm(cardinal, axis=0).max() <= fields.lebesgue_bound(result, step)
    grid_cardinal = np.linalg.solve(K + lam * np.eye(step), fit.kernel(fit.centers, result.grid))
    bias = problem.truth_at_nodes[fit.order[:step]] @ grid_cardinal - problem.truth_on_grid
    expected_error = bias**2 + 0.1**2 * (grid_cardinal**2).sum(axis=0)
    assert (expected_error <= fields.pointwise_bound(result, step).ravel()).all()


@pytest.mark.parametrize("name", ["fill_distance", "separation", "max_power", "condition"])
def test_slopes_come_near_the_theoretical_rates(name):
    result = run(setting(dimension=1, n=500, layout="grid", kernel="matern32", regularization=0))
    steps, values = MEASURES[name].curve(result)
    middle = (steps > 15) & (steps < 200)
    slope = fitted_slope(steps[middle], values[middle])
    assert slope == pytest.approx(MEASURES[name].rate(result), rel=0.15)
    assert MEASURES["max_power"].rate(run(SMALL)) is None
