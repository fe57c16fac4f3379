import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern

import pestolab
from pestolab import analysis
from pestolab.kernels import KERNELS

X, Y = np.array([0.1, 0.35, 0.5, 0.9]), np.array([0.3, -0.6, 0.85, 0.1])
GAUSSIAN = pestolab.kernel("gaussian", lengthscale=0.1)


def test_posterior_matches_scikit_learn():
    rng = np.random.default_rng(0)
    nodes, y, at = rng.random((20, 2)), rng.standard_normal(20), rng.random((30, 2))
    fit = analysis.posterior(pestolab.kernel("matern32", lengthscale=0.3), nodes, y, 0.2, at)
    reference = GaussianProcessRegressor(Matern(0.3), alpha=0.04, optimizer=None).fit(nodes, y)
    np.testing.assert_allclose((fit.mean, fit.sd), reference.predict(at, return_std=True))
    np.testing.assert_allclose(fit.bumps.sum(axis=0), fit.mean)
    assert fit.norm**2 == pytest.approx(reference.alpha_ @ reference.predict(nodes))


def test_no_points_leave_the_prior():
    fit = analysis.posterior(GAUSSIAN, [], [])
    assert fit.norm == fit.slope_bound == 0
    assert (fit.mean == 0).all() and (fit.sd == 1).all()
    assert not analysis.norm_growth(fit).mean.any()
    assert (analysis.confidence_band(fit, 1).upper > 1).all()


@pytest.mark.parametrize("name", KERNELS)
def test_the_norm_bounds_values_and_changes(name):
    fit = analysis.posterior(pestolab.kernel(name, lengthscale=0.12), X, Y)
    assert np.abs(fit.mean).max() <= fit.norm
    assert (np.abs(fit.mean[:, None] - fit.mean) <= fit.change_bound(fit.at - fit.at.T)).all()
    assert np.abs(np.diff(fit.mean)).max() * 400 <= fit.slope_bound


@pytest.mark.parametrize(
    ("name", "curvature"),
    [("gaussian", 1), ("matern32", 3), ("matern52", 5 / 3), ("matern12", np.inf)],
)
def test_slope_bound_matches_the_kernels_curvature(name, curvature):
    fit = analysis.posterior(pestolab.kernel(name, lengthscale=0.1), X, Y)
    assert fit.slope_bound == pytest.approx(fit.norm * np.sqrt(curvature) / 0.1, rel=1e-6)


def test_change_over_a_short_distance():
    fit = analysis.posterior(GAUSSIAN, X, Y)
    assert round(fit.change_bound(0.01) / fit.norm, 4) == 0.0999


def test_the_band_has_its_stated_width_and_covers_the_truth():
    truth = analysis.posterior(GAUSSIAN, X, Y)
    rng = np.random.default_rng(0)
    for _ in range(30):
        rows = rng.choice(401, 50)
        nodes, y = truth.at[rows], truth.mean[rows] + 0.3 * rng.standard_normal(50)
        band = analysis.confidence_band(analysis.posterior(GAUSSIAN, nodes, y, 0.3), truth.norm)
        assert ((band.lower <= truth.mean) & (truth.mean <= band.upper)).all()
    gain = np.linalg.slogdet(np.eye(50) + GAUSSIAN(nodes) / (1 + 2 / 50))[1] / 2
    assert band.width == pytest.approx(truth.norm + 0.3 * np.sqrt(2 * (gain + 1 + np.log(20))))


@pytest.mark.parametrize("name", KERNELS)
def test_a_draws_norm_grows_and_the_means_levels_off(name):
    fit = analysis.posterior(pestolab.kernel(name, lengthscale=0.1), X, Y)
    growth = analysis.norm_growth(fit, n=400)
    assert growth.draw[-1] == pytest.approx(400, rel=0.25)
    assert growth.mean[-1] == pytest.approx(fit.norm**2, rel=1e-3)
    assert growth.mean.max() <= growth.limit * (1 + 1e-6)


def test_a_bumps_norm_diverges_below_the_critical_width():
    norms = analysis.bump_norms(GAUSSIAN, [0.05, 0.07, 0.08, 0.1, 0.15])
    assert norms.critical_width == pytest.approx(0.0707, abs=1e-4)
    assert np.isinf(norms.exact[:2]).all()
    assert norms.sampled[-1, 0] > 1e5
    np.testing.assert_allclose(norms.sampled[-1, 2:], norms.exact[2:], rtol=1e-3)


def test_a_rough_kernel_admits_narrow_bumps():
    # For exp(−d/ℓ) the squared norm is ∫ (f²/ℓ + ℓf′²)/2.
    norms = analysis.bump_norms(pestolab.kernel("matern12", lengthscale=0.1), [0.03, 0.1])
    expected = np.sqrt(np.pi) / 2 * (norms.widths / 0.1 + 0.1 / (2 * norms.widths))
    np.testing.assert_allclose(norms.sampled[-1], expected, rtol=5e-3)
    assert norms.exact is None
