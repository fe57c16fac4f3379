"""Every step of every method against dense algebra, and SURE against simulation."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pestolab
from surfaces import noisy, rms, wave

KERNEL = pestolab.kernel("matern32", shape=4)


def smoother(fit, X, Z, step, sd):
    """The matrix from the data to the fit at Z, written without the Newton basis."""
    rows, lam = fit.order[:step], fit.regularization
    K = KERNEL(X[rows])
    if fit.method == "paper":
        return KERNEL(Z, X[rows]) @ np.linalg.solve(K + lam * np.eye(step), np.eye(len(X))[rows])
    q = {None: 0, "constant": 1, "linear": 3}[fit.summary()["trend"]]
    A, B = (np.hstack([np.insert(P, 0, 1, axis=1)[:, :q], KERNEL(P, X[rows])]) for P in (X, Z))
    weights = np.mean(sd**2) / sd**2
    return B @ np.linalg.solve(A.T * weights @ A + lam * np.pad(K, (q, 0)), A.T * weights)


@pytest.mark.parametrize("per_point", [False, True])
@pytest.mark.parametrize("lam", [0, 1e-14, 1e-6, 0.3])
@pytest.mark.parametrize(
    ("method", "trend"),
    [("paper", None), ("refit", None), ("refit", "linear"), ("auto", "constant")],
)
def test_steps_match_dense_algebra(method, trend, lam, per_point):
    X, y, Z = noisy(60)
    sd = np.linspace(0.05, 0.3, 60) if per_point else np.full(60, 0.1)
    fit = pestolab.fit(X, y, method, KERNEL, None, lam, sd if per_point else 0.1, trend=trend)
    for step in (1, 7, 40):
        H = smoother(fit, X, X, step, sd)
        sure = np.mean((H @ y - y) ** 2 + 2 * sd**2 * np.diag(H) - sd**2)
        assert fit.sure[step - 1] == pytest.approx(sure, abs=1e-7)
        assert fit.path.dof[step - 1] == pytest.approx(np.trace(H), abs=1e-6)
        assert_allclose(fit.at(step).predict(Z), smoother(fit, X, Z, step, sd) @ y, atol=1e-6)


@pytest.mark.parametrize("method", pestolab.METHODS)
def test_each_step_is_a_partial_sum_of_the_functions(method):
    X, y, Z = noisy()
    fit = pestolab.fit(X * [30, 2] + 100, y, method, noise=0.1)
    Z = Z * [30, 2] + 100
    for step in (1, 20, len(fit.order)):
        values = fit.functions.evaluate(Z, step)
        assert len(values) == fit.functions.terms(step)
        partial_sum = fit.path.coefficients[: len(values)] @ values
        assert_allclose(partial_sum, fit.at(step).predict(Z), atol=1e-6)


@pytest.mark.parametrize("method", ["paper", "refit"])
def test_functions_do_not_depend_on_the_values(method):
    X, y, _ = noisy()
    a, b, c = (
        pestolab.fit(X, values, method, shape=shape, noise=0.1).functions.fingerprint
        for values, shape in ((y, 5), (y[::-1], 5), (y, 6))
    )
    assert a == b != c


@pytest.mark.parametrize("method", ["paper", "refit"])
@pytest.mark.parametrize("model", ["constant", "per point", "poisson"])
def test_sure_is_unbiased(method, model):
    X, _, _ = noisy(50)
    rng, truth, gaps = np.random.default_rng(1), 3 * wave(X), []
    sd = 1.5 if model == "constant" else np.linspace(0.3, 3, 50)
    for _ in range(250):
        y = rng.poisson(truth) if model == "poisson" else rng.normal(truth, sd)
        noise = "poisson" if model == "poisson" else sd
        fit = pestolab.fit(X, y, method, KERNEL, None, 0.05, noise, 15, reuse=True).at(15)
        gaps.append(fit.sure[-1] - rms(fit.predict(X) - truth) ** 2)
    error = np.std(gaps) / np.sqrt(len(gaps))
    assert abs(np.mean(gaps)) < 3 * error < 0.3 * fit.path.penalty[-1]


def test_selection_by_values_biases_sure_so_cross_validation_stops_it():
    gaps, by_default, by_sure = [], [], []
    for seed in range(12):
        X, y, Z = noisy(100, 0.3, seed)
        fit = pestolab.fit(X, y, "refit", KERNEL, noise=0.3, max_centers=60, selection="f")
        gaps.append(fit.sure[29] - rms(fit.at(30).predict(X) - wave(X)) ** 2)
        by_default.append(rms(fit.predict(Z) - wave(Z)))
        by_sure.append(rms(fit.at(fit.stop("sure")).predict(Z) - wave(Z)))
    assert np.mean(gaps) < -3 * np.std(gaps) / np.sqrt(12)
    assert fit.summary()["stopping"] == "cv"
    assert np.mean(by_default) < np.mean(by_sure)
    forced = pestolab.fit(X, y, "paper", noise=0.3, selection="f", stopping="sure")
    assert "optimistic" in forced.warnings[0]


def test_the_paper_runs_the_whole_path_with_its_defaults():
    X, y, _ = noisy()
    fit = pestolab.fit(4 * X, y, "paper", noise=0.1)
    assert (len(fit.order), fit.ended, fit.regularization) == (150, "all nodes", 1e-6)
    assert fit.shape == pytest.approx(10 / np.ptp(4 * X, axis=0).max())
    assert fit.n_centers == fit.sure.argmin() + 1
    assert_allclose(fit.centers, 4 * X[fit.order[: fit.n_centers]])
    bound = pestolab.fit(4 * X, y, "paper", noise=0.1, trace="bound")
    assert_allclose(bound.path.dof, np.arange(1, 151))


@pytest.mark.parametrize("method", ["paper", "refit"])
def test_patience_cuts_the_same_path_short(method):
    X, y, Z = noisy(300)
    whole = pestolab.fit(X, y, method, noise=0.1)
    short = pestolab.fit(X, y, method, noise=0.1, patience=12)
    assert (short.ended, len(short.order)) == ("patience", short.n_centers + 12)
    assert_allclose(short.sure, whole.sure[: len(short.sure)], atol=1e-10)
    assert_allclose(short.predict(Z), whole.at(short.n_centers).predict(Z), atol=1e-8)


@pytest.mark.parametrize("method", pestolab.METHODS)
def test_repeated_nodes_without_a_ridge_end_at_the_rank(method):
    X, y, _ = noisy(30, sd=0)
    fit = pestolab.fit(np.tile(X, (2, 1)), np.tile(y, 2), method, KERNEL, None, 0, 0)
    assert len(fit.order) == 30
    assert_allclose(fit.at(30).predict(X), y, atol=1e-8)


def test_stopping_rules_follow_their_definitions():
    X, y, _ = noisy()
    fit = pestolab.fit(X, y, "refit", KERNEL, noise=0.1, max_centers=100, tolerance=0.2)
    residuals = np.array([rms(fit.at(j).predict(X) - y) for j in range(1, 101)])
    assert fit.n_centers == fit.stop("tolerance") == np.argmax(residuals <= 0.2) + 1
    assert fit.stop("discrepancy") == np.argmax(residuals <= 0.1) + 1
    assert fit.stop("gcv") == np.argmin(residuals / (150 - fit.path.dof)) + 1
    best = fit.stop("cv")
    errors = [fit.at(j).cross_validate().rmse for j in (best, best - 1, best + 1, 3, 100)]
    assert np.argmin(errors) == 0
