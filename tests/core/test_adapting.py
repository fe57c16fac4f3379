"""The turned metric, the varying width, and map coordinates."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pestolab
from pestolab import mapping
from pestolab.inputs.sample import checked_sample
from pestolab.tuning.width_field import _Widths
from surfaces import noisy, rms, wave


def ridges(X):
    return np.sin(12 * (X[:, 0] + 0.7 * X[:, 1])) / 2


def spot(X):
    return np.exp(-np.square(X - [0.3, 0.6]).sum(axis=1) / 0.005) + 0.3 * X[:, 0]


@pytest.mark.parametrize(("truth", "said"), [(ridges, "turned"), (spot, "width varies")])
def test_adapting_halves_the_error_and_is_saved(truth, said, tmp_path):
    X, y, _ = noisy(441, 0.05, truth=truth)
    Z = np.random.default_rng(5).random((2000, 2))
    fit, plain = pestolab.fit(X, y), pestolab.fit(X, y, adapt=False)
    assert said in " ".join(fit.decisions)
    assert rms(fit.predict(Z) - truth(Z)) ** 2 < rms(plain.predict(Z) - truth(Z)) ** 2 / 2
    fit.save(tmp_path / "model")
    assert np.array_equal(
        pestolab.load(tmp_path / "model").predict_with_std(Z), fit.predict_with_std(Z)
    )
    scaled = pestolab.fit(X * [1e4, 1e-3] + [5, 0], y)
    assert_allclose(scaled.predict(Z * [1e4, 1e-3] + [5, 0]), fit.predict(Z), atol=1e-4)


def test_the_varying_kernel_is_paciorek_and_schervishs_and_draws_the_centres():
    X, y, _ = noisy(441, 0.05, truth=spot)
    fit = pestolab.fit(X, y)
    points, kernel = fit.prior.coordinates.place(X[:100]), fit.prior.kernel
    widths = kernel.widths(points)
    mean = (widths[:, None] ** 2 + widths**2) / 2
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    matrix = np.outer(widths, widths) / mean * fit.kernel.at_distance(distances / np.sqrt(mean))
    assert np.linalg.eigvalsh(matrix).min() > -1e-12
    for ours in (kernel(points), kernel.batched(points[None], points[None])[0]):
        assert_allclose(ours, matrix, atol=1e-12)
    assert_allclose(kernel.rows_among(points)(5), matrix[5], atol=1e-12)
    at_spot, far_away = np.abs(np.linalg.det(fit.footprints([[0.3, 0.6], [0.9, 0.1]])))
    assert at_spot < far_away / 4

    def near(P):
        return np.mean(np.linalg.norm(P - [0.3, 0.6], axis=1) < 0.2)

    assert near(X[fit.order[:40]]) > 2 * near(X)


def test_the_widths_slope_is_that_of_their_likelihood():
    X, y, _ = noisy(80, truth=spot)
    prior = pestolab.fit(X, y, kernel="matern32", adapt=False).prior
    widths = _Widths(checked_sample(X, y, None), prior, 0, np.arange(80))
    at = widths.start + np.random.default_rng(0).normal(0, 0.3, len(widths.start))
    steps = 1e-5 * np.eye(len(at))[:8]
    slopes = [(widths.at(at + h).cost - widths.at(at - h).cost) / 2e-5 for h in steps]
    assert_allclose(widths.at(at).slope[:8], slopes, atol=1e-3)


def test_a_plain_surface_is_left_plain():
    X, y, Z = noisy(300)
    assert np.array_equal(pestolab.fit(X, y).predict(Z), pestolab.fit(X, y, adapt=False).predict(Z))


def fitted_map(points, values, names=("easting", "northing")):
    return mapping.fit_map(
        mapping.check_data(pd.DataFrame(points, columns=names).assign(value=values))
    )


@pytest.mark.parametrize("truth", [ridges, lambda X: np.sin(9 * X[:, 0]) * np.cos(9 * X[:, 1])])
def test_a_map_does_not_depend_on_north_or_on_its_outline(truth):
    X, _, Z = (array * [2, 0.25] if array.ndim == 2 else array for array in noisy(200))
    y = np.random.default_rng(1).normal(truth(X), 0.05)
    turn = np.array([[0.8, 0.6], [-0.6, 0.8]])
    model, turned = fitted_map(X, y), fitted_map(X @ turn, y)
    assert rms(turned.predict(Z @ turn) - model.predict(Z)) < 0.1 * rms(model.predict(Z) - truth(Z))
    ends = model.fit.prior.coordinates.place(Z[0] + model.footprints(Z[:1])[0])
    reach = np.linalg.norm(ends - model.fit.prior.coordinates.place(Z[:1]), axis=1)
    assert_allclose(reach, model.fit.kernel.lengthscale, rtol=1e-4)


def test_depth_is_tuned_on_its_own():
    X, y, Z = noisy(
        300, 0.05, truth=lambda X: wave(X[:, :2] / 3) + np.sin(25 * X[:, 2]), dimension=3
    )
    model = fitted_map(X * [2, 2, 500], y, ("longitude", "latitude", "depth"))
    assert model.columns.geographic
    assert rms(model.predict(Z * [2, 2, 500]) - wave(Z[:, :2] / 3) - np.sin(25 * Z[:, 2])) < 0.05
