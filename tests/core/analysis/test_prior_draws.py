import pickle

import numpy as np
import pytest
from scipy.special import k0
from scipy.stats import multivariate_normal, multivariate_t

import pestolab
from pestolab.analysis import prior_draw, spectral_density
from pestolab.kernels import KERNELS
from pestolab.problems.prior import _draw


@pytest.mark.parametrize("dimension", [1, 2, 3])
@pytest.mark.parametrize("name", ["gaussian", "matern12", "matern32", "matern52"])
def test_density_matches_the_closed_form(name, dimension):
    kernel = pestolab.kernel(name, lengthscale=0.1)
    scale = 100 * np.eye(dimension)
    if name == "gaussian":
        law, radii = multivariate_normal(cov=scale), np.linspace(0, 40, 30)
    else:
        law, radii = multivariate_t(shape=scale, df=2 * kernel.smoothness), np.linspace(0, 500, 60)
    expected = law.pdf(np.outer(radii, np.eye(dimension)[0]))
    np.testing.assert_allclose(spectral_density(kernel, radii, dimension), expected, rtol=2e-3)


def test_density_of_a_heavy_tailed_and_a_compact_kernel():
    w = np.linspace(0, 60, 200)
    imq = spectral_density(pestolab.kernel("imq", shape=4), w)
    np.testing.assert_allclose(imq, k0(w / 4) / (4 * np.pi), rtol=2e-3)
    triangle = spectral_density(pestolab.kernel("wendland0", shape=2), w)
    np.testing.assert_allclose(triangle, np.sinc(w / (4 * np.pi)) ** 2 / (4 * np.pi), atol=1e-5)


@pytest.mark.parametrize("name", KERNELS)
@pytest.mark.parametrize(("dimension", "shape"), [(1, 200), (2, 50), (2, 200), (3, 50), (6, 50)])
def test_one_draw_has_the_kernels_covariance_in_space(name, dimension, shape):
    kernel = pestolab.kernel(name, shape=shape)
    f = prior_draw(kernel, dimension)
    rng = np.random.default_rng(1)
    X = rng.uniform(0.05, 0.95, (3000, dimension))
    step = rng.standard_normal(X.shape)
    step /= np.linalg.norm(step, axis=1, keepdims=True)
    for distance in np.array([0.5, 2]) / shape:
        semivariance = np.mean((f(X + distance * step) - f(X)) ** 2) / 2
        assert semivariance == pytest.approx(1 - kernel.at_distance(distance, dimension), rel=0.25)


@pytest.mark.parametrize("name", ["imq", "matern12", "wendland2"])
def test_long_range_draws_have_the_kernels_covariance_over_seeds(name):
    kernel = pestolab.kernel(name, shape=0.5)
    X = np.array([[0, 0, 0], [0.5, 0.2, 0], [1, 1, 1]])
    draws = np.array([prior_draw(kernel, 3, seed)(X) for seed in range(2000)])
    np.testing.assert_allclose(draws.T @ draws / len(draws), kernel(X), atol=0.12)


def test_a_long_range_draw_stays_rough():
    f = prior_draw(pestolab.kernel("matern12", shape=0.5))
    X = np.random.default_rng(0).uniform(0, 0.9, (5000, 2))
    assert np.mean((f(X + np.array([0.02, 0])) - f(X)) ** 2) / 2 == pytest.approx(0.01, rel=0.3)


@pytest.mark.parametrize("dimension", [1, 2, 3])
def test_a_draw_is_one_fixed_function(dimension):
    kernel = pestolab.kernel("wendland2", shape=3)
    X = np.random.default_rng(0).random((300, dimension))
    f = prior_draw(kernel, dimension, seed=4)
    _draw.cache_clear()
    np.testing.assert_allclose(prior_draw(kernel, dimension, seed=4)(X[7:9]), f(X)[7:9], atol=1e-6)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(f))(X), f(X))
    assert np.abs(prior_draw(kernel, dimension, seed=5)(X) - f(X)).max() > 0.5


@pytest.mark.parametrize("dimension", [1, 2])
def test_the_table_meets_the_waves_at_the_cubes_faces(dimension):
    f = prior_draw(pestolab.kernel("gaussian", shape=10), dimension)
    faces = np.array([[0.0, 0.3], [1.0, 0.8], [1.0, 1.0], [0.0, 0.0]])[:, :dimension]
    np.testing.assert_allclose(f(faces), f(0.5 + (faces - 0.5) * (1 + 1e-7)), atol=1e-4)
