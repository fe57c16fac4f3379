import numpy as np
import pytest

import pestolab
from pestolab import analysis

SAMPLED = ["gaussian", "imq", "matern12", "matern32", "matern52"]


@pytest.mark.parametrize("name", SAMPLED)
def test_the_gap_is_about_one_over_root_2m(name):
    kernel = pestolab.kernel(name, lengthscale=0.1)
    spectra = [analysis.bochner(kernel, 500, n=40, seed=seed) for seed in range(30)]
    gaps = np.sqrt(np.mean([spectrum.gaps**2 for spectrum in spectra], axis=0))
    np.testing.assert_allclose(gaps[[19, 499]], [40**-0.5, 1000**-0.5], rtol=0.25)


def test_features_are_nested_and_match_the_feature_map():
    kernel = pestolab.kernel("matern32", lengthscale=0.1)
    spectrum = analysis.bochner(kernel, seed=2)
    np.testing.assert_array_equal(
        analysis.bochner(kernel, 20, seed=2).frequencies, spectrum.frequencies[:20]
    )
    estimate = analysis.feature_estimate(spectrum, 20)
    Z = analysis.fourier_features(kernel, spectrum.distances, 20, seed=2)
    np.testing.assert_allclose(estimate.kernel_estimate, Z @ Z[0], atol=1e-12)
    np.testing.assert_allclose(estimate.draw, Z @ spectrum.weights[:20].T.ravel(), atol=1e-12)
    assert estimate.gap == pytest.approx(np.sqrt(np.mean((Z @ Z[0] - spectrum.exact_kernel) ** 2)))
    assert round(estimate.typical_gap, 3) == 0.158


@pytest.mark.parametrize("name", SAMPLED)
def test_features_estimate_the_kernel_matrix_in_three_dimensions(name):
    kernel, X = pestolab.kernel(name, shape=2), np.random.default_rng(0).random((15, 3))
    Z = analysis.fourier_features(kernel, X, 10_000)
    np.testing.assert_allclose(Z @ Z.T, kernel(X), atol=0.03)


def test_the_exact_draw_has_the_kernels_covariance():
    kernel = pestolab.kernel("wendland2", shape=0.7)
    draws = np.array([analysis.bochner(kernel, n=4, seed=seed).exact_draw for seed in range(400)])
    np.testing.assert_allclose(draws.T @ draws / 400, kernel(np.linspace(0, 1, 4)), atol=0.2)


def test_a_kernel_without_a_sampler_still_has_a_density():
    spectrum = analysis.bochner(pestolab.kernel("wendland2", shape=5))
    assert not spectrum.has_sampler
    assert 2 * spectrum.density.sum() * spectrum.frequency_axis[0] == pytest.approx(1, abs=0.02)
    with pytest.raises(pestolab.InputError, match="no frequency sampler"):
        analysis.feature_estimate(spectrum)


def test_a_tail_lost_in_rounding_is_zero_not_noise():
    density = analysis.spectral_density(pestolab.kernel("imq", shape=1), np.arange(40, 1000))
    assert not density.any()
