"""The leave-one-out rule, the first centre, and selections that ignore the kernel."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

import pestolab
from pestolab.experiments.runs import run
from pestolab.experiments.setting import setting
from surfaces import noisy

KERNEL = pestolab.kernel("imq", shape=6)


@pytest.mark.parametrize("lam", [0, 1e-6, 0.1])
def test_for_the_paper_it_is_interpolating_without_each_point(lam):
    X, y, _ = noisy(40)
    fit = pestolab.fit(X, y, "paper", KERNEL, None, lam, 0.1, stopping="loo")
    for step in (2, 17, 40):
        misses = []
        for i in range(40):
            rows = [row for row in fit.order[:step] if row != i]
            weights = np.linalg.solve(KERNEL(X[rows]) + lam * np.eye(len(rows)), y[rows])
            misses.append(KERNEL(X[[i]], X[rows])[0] @ weights - y[i])
        assert fit.loo[step - 1] == pytest.approx(np.mean(np.square(misses)))
    assert fit.n_centers == fit.loo.argmin() + 1


def test_for_a_refit_it_is_least_squares_without_each_point():
    X, y, _ = noisy(40)
    sd = np.linspace(0.05, 0.2, 40)
    fit, weights = pestolab.fit(X, y, "refit", KERNEL, None, 0.01, sd), np.mean(sd**2) / sd**2
    centers = X[fit.order[:15]]
    K, misses = KERNEL(X, centers), []
    for i in range(40):
        kept = K.T * weights * (np.arange(40) != i)
        misses.append(K[i] @ np.linalg.solve(kept @ K + 0.01 * KERNEL(centers), kept @ y) - y[i])
    assert fit.loo[14] == pytest.approx(np.mean(np.square(misses)))


@pytest.mark.parametrize("kernel", ["gaussian", "imq"])
@pytest.mark.parametrize("function", ["franke", "cliff", "ripple", "photo"])
def test_a_fit_warns_just_when_its_stop_has_failed(function, kernel):
    result = run(setting(function=function, kernel=kernel))
    errors, fit = result.grid_errors, result.fit
    failed = errors[fit.n_centers - 1] > 2 * errors.min()
    assert any("leave-one-out" in warning for warning in fit.warnings) == failed
    assert (fit.better_stop is not None) == failed
    assert errors[fit.stop("loo") - 1] < 1.7 * errors.min()


@pytest.mark.parametrize("selection", pestolab.SELECTIONS)
@pytest.mark.parametrize("method", pestolab.METHODS)
def test_the_path_starts_where_it_is_told(method, selection):
    X, y, _ = noisy(60)
    fit = pestolab.fit(X, y, method, KERNEL, noise=0.1, selection=selection, start=17, patience=9)
    assert fit.order[0] == 17
    assert len(set(fit.order)) == len(fit.order)
    with pytest.raises(pestolab.InputError, match="start must be"):
        pestolab.fit(X, y, method, start=60)


def test_farthest_and_random_centres_ignore_the_kernel():
    X, y, Z = noisy(300)
    fits = {
        (selection, shape): pestolab.fit(
            X, y, "paper", "imq", shape, None, 0.1, selection=selection
        )
        for selection in ("farthest", "random")
        for shape in (5, 20)
    }
    for selection in ("farthest", "random"):
        assert np.array_equal(fits[selection, 5].order, fits[selection, 20].order)
    order = fits["farthest", 5].order
    assert all(order[j] == cdist(X, X[order[:j]]).min(axis=1).argmax() for j in range(1, 200))
    fit = fits["random", 20].at(150)
    weights = np.linalg.solve(fit.kernel(fit.centers) + 1e-6 * np.eye(150), y[fit.order[:150]])
    assert_allclose(fit.predict(Z), fit.kernel(Z, fit.centers) @ weights, atol=1e-8)
