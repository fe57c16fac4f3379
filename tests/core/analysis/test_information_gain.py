from itertools import combinations

import numpy as np
import pytest

import pestolab
from pestolab import analysis
from pestolab.kernels import KERNELS
from pestolab.problems.domain import midpoints


def excess(spectrum, count):
    exact = analysis.information_gain(spectrum.kernel, midpoints(count), noise=0.1)
    return analysis.information_estimate(spectrum, count, noise=0.1) / exact - 1


def test_information_gain_is_half_a_log_determinant():
    kernel, X = pestolab.kernel("imq", shape=3), np.random.default_rng(0).random((40, 3))
    gain = analysis.information_gain(kernel, X, noise=0.2)
    assert type(gain) is float
    assert gain == pytest.approx(np.linalg.slogdet(np.eye(40) + kernel(X) / 0.04)[1] / 2)
    assert analysis.information_gain(kernel, []) == 0


@pytest.mark.parametrize("name", ["gaussian", "matern52", "matern32"])
def test_the_estimate_is_close_for_smooth_kernels(fine_spectrum, name):
    assert abs(excess(fine_spectrum(name), 100)) < 0.0025


def test_the_estimate_overshoots_for_matern12(fine_spectrum):
    spectrum = fine_spectrum("matern12")
    assert round(excess(spectrum, 100), 2) == 0.46
    assert analysis.resolved_directions(spectrum, 100, noise=0.1) == 143
    assert round(excess(spectrum, 1000), 3) == 0.065


def test_greedy_gains_are_exact_and_near_the_best():
    kernel, X = pestolab.kernel("matern32", shape=2), np.random.default_rng(1).random((12, 2))
    design = analysis.greedy_information(kernel, X, 4)
    exact = [analysis.information_gain(kernel, X[design.order[:t]]) for t in range(1, 5)]
    np.testing.assert_allclose(design.gains, exact)
    best = max(analysis.information_gain(kernel, X[list(s)]) for s in combinations(range(12), 4))
    assert (1 - 1 / np.e) * best <= design.gains[-1] <= best + 1e-9


@pytest.mark.parametrize("name", KERNELS)
@pytest.mark.parametrize(("n", "dimension"), [(8, 1), (100, 1), (10, 2)])
def test_the_bound_holds_for_any_design(name, n, dimension):
    rng = np.random.default_rng(2)
    counts = np.array([1, 2, 5, 20, 150])
    for lengthscale, noise in [(0.02, 0.1), (0.1, 0.1), (0.1, 3), (1, 1e-3), (3, 1)]:
        kernel = pestolab.kernel(name, lengthscale=lengthscale)
        spectrum = analysis.mercer(kernel, n, dimension=dimension)
        bound = analysis.information_bound(spectrum, counts, noise).values
        # Clipping puts many candidates on the faces, where the eigenfunctions peak.
        X = rng.uniform(-0.1, 1.1, (500, dimension)).clip(0, 1)
        assert (analysis.greedy_information(kernel, X, 150, noise).gains[counts - 1] <= bound).all()
        assert analysis.information_gain(kernel, X[:150], noise) <= bound[-1]


def test_the_bound_follows_its_formula():
    spectrum = analysis.mercer(pestolab.kernel("matern52", lengthscale=0.1), n=600)
    values, vectors = np.linalg.eigh(spectrum.kernel(spectrum.points))
    # √λ_i φ_i anywhere on the interval, by Nyström's extension.
    everywhere = spectrum.kernel(np.linspace(0, 1, 2401), spectrum.points) @ vectors
    peaks = (np.square(everywhere).max(axis=0) / values)[::-1]
    direct = [m * np.log(1 + 1e4 / m) / 2 + 1e4 * peaks[m:].sum() / 2 for m in range(1, 100)]
    bound = analysis.information_bound(spectrum, [100], noise=0.1)
    assert bound.values[0] == pytest.approx(min(direct), rel=1e-3)
    assert bound.terms[0] == 1 + np.argmin(direct)


@pytest.mark.parametrize(("n", "dimension", "last"), [(300, 1, 150), (20, 2, 144)])
def test_curves_agree_with_each_other(n, dimension, last):
    spectrum = analysis.mercer(pestolab.kernel("matern52", shape=2), n, dimension=dimension)
    curves = analysis.information_curves(spectrum, 150)
    assert curves.evaluations[[0, -1]].tolist() == [1, last]
    assert (np.maximum(curves.exact, curves.greedy) <= curves.bound).all()
    assert (curves.greedy >= (1 - 1 / np.e) * curves.exact).all()
    assert curves.estimate[-1] == pytest.approx(curves.exact[-1], rel=0.02)
    assert curves.polynomial_exponent == dimension / (5 + dimension)
    assert curves.polynomial_rate[-1] == curves.exponential_rate[-1] == curves.greedy[-1]
