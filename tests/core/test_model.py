"""What a fit answers: uncertainty, cross-validation and where to measure next."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist

import pestolab
from pestolab.problems import FUNCTIONS
from surfaces import noisy, rms, rough, wave

KERNEL = pestolab.kernel("matern32", shape=3)


def test_the_sd_is_that_of_ordinary_kriging():
    X, y, Z = noisy(60)
    fit = pestolab.fit(X, y, "auto", KERNEL, None, 0.02, 0.1, trend="constant").at(60)
    system = np.block([[KERNEL(X) + 0.02 * np.eye(60), np.ones((60, 1))], [np.ones(60), 0]])
    right = np.vstack([KERNEL(X, Z), np.ones(len(Z))])
    variance = 0.1**2 / 0.02 * (1 - (right * np.linalg.solve(system, right)).sum(axis=0))
    assert_allclose(fit.predict_std(Z) ** 2, variance, rtol=1e-6)
    assert_allclose(fit.predict_std(Z, measurement=True) ** 2, variance + 0.1**2, rtol=1e-6)


@pytest.mark.parametrize("method", pestolab.METHODS)
def test_intervals_cover_new_measurements(method):
    covered = []
    for seed in range(5):
        X, y, Z = noisy(200, seed=seed)
        fit, new = pestolab.fit(X, y, method), np.random.default_rng(9 + seed).normal(wave(Z), 0.1)
        covered.append(abs(fit.predict(Z) - new) < 1.96 * fit.predict_std(Z, measurement=True))
    assert 0.92 < np.mean(covered) < 0.98


@pytest.mark.parametrize(("n", "sd", "truth"), [(300, 0, FUNCTIONS["product"]), (12, 0.3, wave)])
def test_the_sd_covers_rounding_and_structure_too_faint_to_see(n, sd, truth):
    covered = []
    for seed in range(6):
        X, y, Z = noisy(n, sd, seed, truth)
        fit = pestolab.fit(X, y)
        covered.append(abs(fit.predict(Z) - truth(Z)) < 1.96 * fit.predict_std(Z))
    assert np.mean(covered) > 0.92


@pytest.mark.parametrize("method", pestolab.METHODS)
def test_the_sd_grows_away_from_the_data_and_with_fewer_centres(method):
    X, y, Z = noisy()
    fit = pestolab.fit(X, y, method)
    assert rms(fit.predict_std(Z + 2)) > 3 * rms(fit.predict_std(Z))
    assert rms(fit.at(3).predict_std(Z)) > 2 * rms(fit.predict_std(Z))


@pytest.mark.parametrize("method", ["paper", "refit"])
def test_cross_validation_is_fitting_without_each_fold(method):
    X, y, _ = noisy()
    options = {"method": method, "kernel": KERNEL, "noise": 0.1}
    fit = pestolab.fit(X, y, **options)
    result = fit.cross_validate(folds=3)
    for k in range(3):
        held = result.fold == k
        other = pestolab.fit(X[~held], y[~held], **options).at(fit.n_centers)
        assert_allclose(result.predicted[held], other.predict(X[held]), atol=1e-7)
    assert result.rmse == pytest.approx(rms(result.predicted - y))


def test_spatial_blocks_are_the_harder_test():
    fit = pestolab.fit(*noisy(300, 0.02, truth=rough)[:2])
    assert fit.cross_validate(blocks=True).rmse > 1.2 * fit.cross_validate().rmse


def test_suggestions_continue_the_greedy_order():
    X, y, _ = noisy()
    fit = pestolab.fit(X, y, "paper", KERNEL, noise=0.1)
    assert fit.at(20).suggest(X, 10).tolist() == fit.order[20:30].tolist()


def test_suggestions_go_to_the_gap_and_spread_out():
    X, y, _ = noisy(300)
    left = X[:, 0] < 0.5
    candidates = np.random.default_rng(1).random((5000, 2))
    picks = candidates[pestolab.fit(X[left], y[left]).suggest(candidates, 3)]
    assert picks[:, 0].min() > 0.6
    assert np.ptp(picks[:, 1]) > 0.5


def test_data_frames_are_matched_by_name():
    X, y, Z = noisy()
    fit = pestolab.fit(pd.DataFrame(X, columns=["east", "north"]), pd.Series(y))
    shuffled = pd.DataFrame({"id": "a", "north": Z[:, 1], "east": Z[:, 0]})
    assert np.array_equal(fit.predict(shuffled), pestolab.fit(X, y).predict(Z))
    with pytest.raises(pestolab.InputError, match="no column 'east'"):
        fit.predict(shuffled[["id", "north"]])
    assert json.loads(json.dumps(fit.summary(), allow_nan=False))["inputs"] == ["east", "north"]


def test_one_point_or_none_can_be_predicted_and_the_inputs_stay_the_callers():
    X, y, Z = noisy()
    fit = pestolab.fit(X, y)
    before = fit.predict(Z)
    X[:], y[:] = 0, 0
    assert fit.predict(Z[0]) == pytest.approx(before[:1])
    assert fit.predict(Z[:0]).shape == fit.predict_std(Z[:0]).shape == (0,)
    assert fit.cross_validate().rmse > 0.05


def test_a_flat_fit_spreads_its_suggestions():
    rng = np.random.default_rng(0)
    fit, places = pestolab.fit(rng.random((60, 2)), rng.normal(size=60)), rng.random((900, 2))
    assert "no structure" in fit.warnings[0]
    assert pdist(places[fit.suggest(places, 10)]).min() > 0.1
