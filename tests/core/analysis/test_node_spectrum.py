import numpy as np
import pytest
from scipy.stats import qmc

import pestolab
from pestolab import analysis
from pestolab.solvers.greedy import build_basis

NODES = qmc.Halton(2, scramble=False).random(100_000)


def truth(X):
    return np.sin(5 * X[:, 0]) * np.cos(3 * X[:, 1])


def test_few_nodes_match_dense_algebra():
    kernel, X = pestolab.kernel("imq", shape=10), NODES[:169]
    values, vectors = np.linalg.eigh(kernel(X))
    spectrum = analysis.node_spectrum(kernel, X)
    result = analysis.resolution(spectrum, truth(X), noise=0.3)
    assert not spectrum.approximate and not result.resolved_is_lower_bound
    np.testing.assert_allclose(169 * spectrum.eigenvalues, values[::-1])
    expected = np.abs(truth(X) @ vectors)[::-1]
    np.testing.assert_allclose(13 * np.abs(result.coefficients), expected, atol=1e-9)
    assert result.resolved == (values > 0.09).sum()

    kept = vectors[:, -result.best_terms :]
    noisy = truth(X) + 0.3 * np.random.default_rng(0).standard_normal((2000, 169))
    error = np.mean((noisy @ kept @ kept.T - truth(X)) ** 2)
    assert result.risk.min() == pytest.approx(error, rel=0.03)


@pytest.mark.parametrize("name", ["gaussian", "matern12", "wendland2"])
def test_the_tail_lies_below_the_mean_power_function(name):
    kernel, X = pestolab.kernel(name, shape=5), NODES[:200]
    power = 1 - np.cumsum(np.mean(build_basis(X, kernel, 0.0, 100).at_nodes ** 2, axis=1))
    tail = analysis.node_spectrum(kernel, X).tail[:100]
    assert (tail <= power).all()
    assert (power[:40] < 5 * tail[:40]).all()


def test_many_nodes_match_the_operator():
    kernel = pestolab.kernel("gaussian", shape=4)
    spectrum = analysis.node_spectrum(kernel, NODES)
    result = analysis.resolution(spectrum, truth(NODES), noise=0.1)
    # The Gaussian factors over the axes, and so do its eigenvalues.
    line = analysis.mercer(kernel, n=300).eigenvalues
    expected = np.sort(np.outer(line, line).ravel())[::-1]
    assert spectrum.approximate and not result.resolved_is_lower_bound
    np.testing.assert_allclose(spectrum.eigenvalues[:100], expected[:100], rtol=0.2)
    assert result.resolved == pytest.approx((1e5 * expected > 0.01).sum(), rel=0.03)
    assert np.sum(result.coefficients**2) == pytest.approx(np.mean(truth(NODES) ** 2), rel=0.05)
    assert result.noise_floor == pytest.approx(0.1 / np.sqrt(1e5))


def test_a_count_cut_short_by_the_rank_says_so():
    kernel, X = pestolab.kernel("matern12", shape=2), NODES[:400]
    spectrum = analysis.node_spectrum(kernel, X, rank=100)
    result = analysis.resolution(spectrum, truth(X), noise=0.5)
    assert result.resolved_is_lower_bound
    assert result.resolved < (np.linalg.eigvalsh(kernel(X)) > 0.25).sum()
    assert spectrum.eigenvalues[0] + spectrum.tail[0] == pytest.approx(1)


def test_repeated_nodes_and_no_noise():
    X = np.repeat(NODES[:5], 3, axis=0)
    spectrum = analysis.node_spectrum(pestolab.kernel("gaussian", shape=10), X)
    assert analysis.resolution(spectrum, truth(X), noise=0).resolved == 5
