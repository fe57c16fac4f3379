"""Includes the reference figures for eigenvalues, on [0, 1] with lengthscale 0.1."""

import numpy as np
import pytest

import pestolab
from pestolab import analysis
from pestolab.kernels import KERNELS


def tenth(name):
    return pestolab.kernel(name, lengthscale=0.1)


def test_gaussian_matrix_on_100_points_with_ends():
    spectrum = analysis.node_spectrum(tenth("gaussian"), np.linspace(0, 1, 100))
    assert (100 * spectrum.eigenvalues[:3]).round(1).tolist() == [23.9, 21.2, 17.5]


def test_gaussian_on_100_midpoints():
    spectrum = analysis.mercer(tenth("gaussian"), n=100)
    assert spectrum.eigenvalues[:3].round(3).tolist() == [0.241, 0.214, 0.176]
    assert spectrum.eigenvalues.sum() == pytest.approx(1)
    assert round(spectrum.variance_held[9], 3) == 0.995
    assert 30 <= spectrum.rank <= 33
    sign_changes = np.count_nonzero(np.diff(np.sign(spectrum.eigenfunctions[:4])), axis=1)
    assert sign_changes.tolist() == [0, 1, 2, 3]
    assert analysis.eigenvalue_decay(spectrum).theoretical_slope is None


def test_long_gaussian():
    spectrum = analysis.mercer(pestolab.kernel("gaussian", lengthscale=0.3))
    assert round(spectrum.eigenvalues[0], 3) == 0.590
    assert round(spectrum.variance_held[3], 3) == 0.996


def test_variance_held_by_matern12():
    assert analysis.mercer(tenth("matern12")).variance_held[[9, 19]].round(2).tolist() == [0.8, 0.9]


@pytest.mark.parametrize(
    ("name", "slope", "theory"),
    [("matern12", -2.03, -2), ("matern32", -4.00, -4), ("matern52", -5.89, -6)],
)
def test_matern_slopes(fine_spectrum, name, slope, theory):
    decay = analysis.eigenvalue_decay(fine_spectrum(name), 20, 60)
    assert decay.chord_slope == pytest.approx(slope, abs=0.005)
    assert decay.slope == pytest.approx(theory, abs=0.1)
    assert decay.theoretical_slope == theory
    misfit = np.log(fine_spectrum(name).eigenvalues[19:60] / decay.line)
    np.testing.assert_allclose([misfit.sum(), misfit @ np.log(decay.indices)], 0, atol=1e-9)


def test_80th_eigenvalue_on_the_interval_and_the_circle(fine_spectrum):
    assert fine_spectrum("matern12").eigenvalues[79] == pytest.approx(3.24e-4, abs=5e-7)
    assert analysis.circle_eigenvalues(tenth("matern12"))[79] == pytest.approx(3.16e-4, abs=5e-7)


@pytest.mark.parametrize("name", ["gaussian", "matern32", "wendland2"])
def test_circle_eigenvalues_are_those_of_the_wrapped_kernel(name):
    kernel = tenth(name)
    wrapped = kernel.at_distance(np.arange(1024) / 1024 + np.arange(-4, 5)[:, None]).sum(axis=0)
    expected = np.sort(np.fft.fft(wrapped).real / 1024)[::-1][:15]
    np.testing.assert_allclose(analysis.circle_eigenvalues(kernel, 15), expected, rtol=2e-3)


@pytest.mark.parametrize("weighting", analysis.WEIGHTINGS)
@pytest.mark.parametrize(("n", "dimension"), [(40, 1), (41, 1), (6, 2), (4, 3)])
def test_the_expansion_is_orthonormal_and_rebuilds_every_kernel(weighting, n, dimension):
    for name in KERNELS:
        spectrum = analysis.mercer(pestolab.kernel(name, shape=2), n, weighting, dimension)
        functions, size = spectrum.eigenfunctions, n**dimension
        gram = functions * spectrum.density @ functions.T / size
        np.testing.assert_allclose(gram, np.eye(size), atol=1e-9)
        rebuilt = functions.T * spectrum.eigenvalues @ functions
        np.testing.assert_allclose(rebuilt, spectrum.kernel(spectrum.points), atol=1e-9)
        assert (np.diff(spectrum.eigenvalues) <= 0).all()


def test_a_truncated_draw_has_the_stated_norm_and_error():
    spectrum = analysis.mercer(tenth("matern12"), weighting="left")
    draw = analysis.karhunen_loeve(spectrum, terms=10, seed=3)
    K = spectrum.kernel(spectrum.points)
    assert draw.squared_norm == pytest.approx(draw.truncated @ np.linalg.solve(K, draw.truncated))
    error = np.mean(spectrum.density * (draw.exact - draw.truncated) ** 2)
    assert draw.squared_error == pytest.approx(error)
    errors = [analysis.karhunen_loeve(spectrum, 10, seed).squared_error for seed in range(300)]
    assert np.mean(errors) == pytest.approx(draw.expected_squared_error, rel=0.05)
    np.testing.assert_allclose(analysis.karhunen_loeve(spectrum, 100, 3).truncated, draw.exact)
