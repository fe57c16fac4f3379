"""The sparse solver against the dense Gaussian process."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial import KDTree

import pestolab
from pestolab.solvers import adaptive
from pestolab.solvers.sparse import SparseExpansion, coarse_to_fine
from surfaces import noisy, rms, rough

KERNEL = pestolab.kernel("matern12", shape=5)
X, y, Z = noisy(1100, truth=rough)


@pytest.fixture(scope="module")
def fit():
    return pestolab.fit(X, y, "auto", KERNEL, None, 0.01, 0.1, trend="constant", memory=2**22)


def test_it_is_the_gaussian_process_of_all_points(fit):
    assert isinstance(fit.functions, SparseExpansion)
    assert (sorted(fit.order), fit.ended, fit.warnings) == (list(range(1100)), "all nodes", ())
    inverse, reach = np.linalg.inv(KERNEL(X) + 0.01 * np.eye(1100)), KERNEL(Z, X)
    mean = inverse.sum(axis=0) @ y / inverse.sum()
    sd = np.sqrt(1 - np.sum(reach @ inverse * reach, axis=1))
    assert rms((fit.predict(Z) - mean - reach @ inverse @ (y - mean)) / sd) < 0.03
    assert_allclose(fit.predict_std(Z), sd, rtol=0.01)
    assert fit.path.dof[-1] == pytest.approx(1100 - 0.01 * np.trace(inverse), rel=0.01)
    misses = inverse @ (y - mean) / inverse.diagonal()
    assert fit.loo[-1] == pytest.approx(rms(misses) ** 2, rel=0.02)
    assert fit.cross_validate().rmse == pytest.approx(rms(misses), rel=0.1)


@pytest.mark.parametrize("step", [1, 30, 300, 1100])
def test_the_estimated_residual_is_near_the_true_one(fit, step):
    residual = rms(fit.at(step).predict(X) - y) ** 2
    assert fit.path.residual[step - 1] == pytest.approx(residual, rel=0.25)


def test_an_answer_does_not_depend_on_the_other_points_asked_for(fit):
    crowd = np.vstack([Z, Z[0] + 1e-3 * (Z - 0.5), Z + 3])
    alone = [fit.predict_with_std(point) for point in crowd[::37]]
    assert_allclose(np.hstack(alone), np.array(fit.predict_with_std(crowd))[:, ::37], atol=1e-10)


def test_it_is_saved_small_and_suggests_the_gap(fit, tmp_path):
    fit.save(tmp_path / "model")
    assert (tmp_path / "model").stat().st_size < 120 * len(X)
    for copy in (pestolab.load(tmp_path / "model"), pickle.loads(pickle.dumps(fit))):
        assert np.array_equal(copy.at(400).predict_with_std(Z), fit.at(400).predict_with_std(Z))
    first, second = fit.suggest(np.vstack([Z, [2, 2], [2, 2.001]]), 2)
    assert first >= 200 > second


@pytest.mark.parametrize("dimension", [1, 2, 5])
def test_early_points_are_spread_over_clustered_data(dimension):
    points = np.random.default_rng(0).random((4000, dimension)) ** 4
    order = coarse_to_fine(np.vstack([points, points]))
    assert sorted(order) == list(range(8000))

    def farthest(rows):
        return KDTree(points[rows % 4000]).query(points)[0].max()

    assert farthest(order[:200]) < 0.75 * farthest(np.arange(200))


def test_smooth_data_in_many_inputs_are_conditioned_on_all_points(monkeypatch):
    monkeypatch.setattr(adaptive, "_ALWAYS_REFIT", 500)
    X, y, Z = noisy(1200, 0.01, dimension=6)
    kernel = pestolab.kernel("matern52", shape=1)
    fit = pestolab.fit(X, y, "auto", kernel, None, 1e-4, 0.01, trend="constant")
    assert isinstance(fit.functions, SparseExpansion)
    mean = fit.path.coefficients[0]
    exact = mean + kernel(Z, X) @ np.linalg.solve(kernel(X) + 1e-4 * np.eye(1200), y - mean)
    assert_allclose(fit.predict(Z), exact, atol=1e-8)
