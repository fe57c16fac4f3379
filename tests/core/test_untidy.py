"""The default fit on untidy data: wild values, idle inputs, doubtful noise, rounding, clusters."""

import numpy as np
import pytest

import pestolab
from surfaces import noisy, rms, wave


def covered(fit, Z, values, measurement=False):
    return np.abs(fit.predict(Z) - values) < 1.96 * fit.predict_std(Z, measurement)


@pytest.mark.parametrize(("rows", "factor"), [([7], 10), ([7], -1e9), (list(range(9)), 10)])
@pytest.mark.parametrize("seed", range(2))
def test_wild_values_are_named_and_left_out(seed, rows, factor):
    X, y, Z = noisy(300, seed=seed)
    clean = pestolab.fit(X, y)
    y[rows] *= factor
    fit = pestolab.fit(X, y)
    assert (clean.wild_rows.tolist(), fit.summary()["wild"]) == ([], rows)
    assert "wild value" in fit.warnings[0]
    assert rms(fit.predict(Z) - wave(Z)) < 1.2 * rms(clean.predict(Z) - wave(Z))
    assert fit.cross_validate().rmse < 1.2 * clean.cross_validate().rmse
    assert not len(pestolab.fit(X, y, wild="keep").wild_rows)


@pytest.mark.parametrize(
    "truth",
    [
        lambda X: 9 * np.exp(-np.square(X - 0.5).sum(axis=1) / 0.004),
        lambda X: 9.0 * (X[:, 0] + X[:, 1] > 1.3),
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_peaks_and_cliffs_are_not_wild(truth, seed):
    assert not len(pestolab.fit(*noisy(300, seed=seed, truth=truth)[:2]).wild_rows)


def test_a_few_values_among_zeros_are_not_wild():
    X, y, _ = noisy(200)
    assert not len(pestolab.fit(X, y * (np.arange(200) < 12)).wild_rows)


@pytest.mark.parametrize("dimension", [10, 30])
def test_the_one_input_that_matters_is_found(dimension):
    for seed in range(4):
        X, y, Z = noisy(100, 0.1, seed, lambda X: np.sin(12 * X[:, 0]), dimension)
        assert rms(pestolab.fit(X, y).predict(Z) - np.sin(12 * Z[:, 0])) < 0.07


@pytest.mark.parametrize(
    ("truth", "sd"),
    [(lambda t: np.sin(np.pi * t / 3), 0.3), (lambda t: 50 * np.exp(-((t - 180) ** 2) / 3), 0.5)],
)
@pytest.mark.parametrize("seed", range(2))
def test_noise_is_not_mistaken_for_fine_structure(truth, sd, seed):
    t, rng = np.arange(360.0), np.random.default_rng(seed)
    fit = pestolab.fit(t, rng.normal(truth(t), sd))
    assert covered(fit, t, truth(t)).mean() >= 0.85
    assert covered(fit, t, rng.normal(truth(t), sd), measurement=True).mean() >= 0.85


@pytest.mark.parametrize("period", [3, 4])
def test_a_short_period_is_not_mistaken_for_noise(period):
    t = np.arange(360.0)
    truth = np.sin(2 * np.pi * t / period)
    y = np.random.default_rng(0).normal(truth, 0.3)
    fit = pestolab.fit(t, y)
    assert not fit.warnings and rms(fit.predict(t) - truth) < 0.3
    assert covered(fit, t, truth).mean() >= 0.9
    assert "no structure" in pestolab.fit(t, np.random.default_rng(0).permutation(y)).warnings[0]


@pytest.mark.parametrize("sd", [0.2, 0.5, 1.5])
def test_rounded_replicates_all_count(sd):
    levels = np.repeat(np.arange(12.0), 30)
    truth = 3 * np.sqrt(levels)
    y = np.random.default_rng(0).normal(truth, sd).round()
    fit, means = pestolab.fit(levels, y), np.repeat(y.reshape(12, 30).mean(axis=1), 30)
    assert fit.summary()["copies"] == 0
    assert rms(fit.predict(levels) - truth) < 1.1 * rms(means - truth)


def test_intervals_follow_noise_that_grows():
    rng = np.random.default_rng(0)
    X, Z = rng.random((600, 2)), rng.random((3000, 2))
    y, new = (rng.normal(wave(P), 0.05 + 0.4 * P[:, 0]) for P in (X, Z))
    inside = covered(pestolab.fit(X, y), Z, new, measurement=True)
    assert all(0.9 <= inside[(3 * Z[:, 0]).astype(int) == k].mean() <= 0.98 for k in range(3))


def test_survey_lines_are_cross_validated_at_the_maps_distances():
    X = np.column_stack([np.tile(np.linspace(0, 1, 50), 8), np.repeat(np.linspace(0, 1, 8), 50)])
    rng, Z = np.random.default_rng(0), noisy()[2]
    fit = pestolab.fit(X, rng.normal(wave(X), 0.02) + np.repeat(rng.normal(0, 0.1, 8), 50))
    error, result = rms(fit.predict(Z) - wave(Z)), fit.cross_validate()
    assert result.in_blocks and error / 2 < result.rmse < 2 * error
    assert fit.cross_validate(blocks=False).rmse < error / 2
    assert not pestolab.fit(*noisy()[:2]).cross_validate().in_blocks


@pytest.mark.parametrize("offset", [0, 0.1])
def test_intervals_allow_for_the_offsets_of_survey_lines(offset):
    Z, line, covered = noisy()[2], np.repeat(np.arange(10), 45), []
    for rng in map(np.random.default_rng, range(3)):
        X = np.column_stack([line / 9 + rng.normal(0, 0.002, 450), rng.random(450)])
        fit = pestolab.fit(X, rng.normal(wave(X), 0.02) + rng.normal(0, offset, 10)[line])
        errors, sd = fit.predict(Z) - wave(Z), fit.predict_std(Z)
        covered.append(np.abs(errors) < 1.96 * sd)
        assert rms(sd) < 2 * rms(errors) and fit.predict_std(X, measurement=True).max() < 0.04
    assert np.mean(covered) > 0.88


@pytest.mark.parametrize("far", [1e3, 1e6])
@pytest.mark.parametrize("places", [0, 2])
def test_one_far_point_does_not_flatten_the_rest(far, places):
    X, y, Z = noisy(200)
    X[0, 0] = far
    assert rms(pestolab.fit(X, y, places=places).predict(Z) - wave(Z)) < 0.04


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", ["rain", "lognormal"])
def test_skewed_values_keep_their_tail_and_their_mean(kind, seed):
    rng = np.random.default_rng(seed)
    X, wet = rng.random((300, 2)), rng.random(300) < 0.2
    y = (1 + X[:, 0]) * (
        wet * rng.exponential(5, 300) if kind == "rain" else rng.lognormal(size=300)
    )
    assert pestolab.fit(X, y).predict(X).mean() == pytest.approx(y.mean(), rel=0.05)
    y[3] = 9999
    assert pestolab.fit(X, y).wild_rows.tolist() == [3]


def test_a_run_of_one_code_is_wild():
    t = np.linspace(0, 1, 300)
    y = np.random.default_rng(0).normal(np.sin(6 * t), 0.1)
    y[200:203] = 99
    assert pestolab.fit(t, y).wild_rows.tolist() == [200, 201, 202]


@pytest.mark.parametrize("background", [0.5, 5])
def test_counts_keep_a_hot_spot(background):
    rng = np.random.default_rng(0)
    X = rng.random((400, 2))
    y = rng.poisson(background + 200 * np.exp(-np.square(X - 0.5).sum(axis=1) / 0.002))
    assert pestolab.fit(X, y, noise="poisson").predict(X[y.argmax()]) > 0.7 * y.max()


@pytest.mark.parametrize("dimension", [2, 4])
def test_intervals_follow_noise_along_an_input_that_the_surface_ignores(dimension):
    rng = np.random.default_rng(1)
    X, Z = rng.random((600, dimension)), rng.random((3000, dimension))
    y, new = (rng.normal(np.cos(5 * P[:, 1]), 0.1 + 0.4 * P[:, 0]) for P in (X, Z))
    inside = covered(pestolab.fit(X, y), Z, new, measurement=True)
    assert all(0.9 <= inside[(3 * Z[:, 0]).astype(int) == k].mean() <= 0.98 for k in range(3))


def test_low_noise_does_not_make_the_surface_surer_than_it_is():
    rng = np.random.default_rng(0)
    X, Z = rng.random((600, 2)), rng.random((1000, 2)) * [0.7, 1]
    fit = pestolab.fit(X, rng.normal(wave(X), np.where(X[:, 0] > 0.8, 0.6, 0.03)))
    assert covered(fit, Z, wave(Z)).mean() > 0.9


def test_rare_events_are_not_joined_into_streaks():
    rng = np.random.default_rng(2)
    X, Z = rng.random((300, 2)), noisy()[2]
    fit = pestolab.fit(X, 1.0 * (rng.random(300) < 0.02 + 0.03 * X[:, 0]))
    assert covered(fit, Z, 0.02 + 0.03 * Z[:, 0]).mean() > 0.85


def test_lone_spikes_stay_in_a_field_that_has_real_ones():
    X, y, _ = noisy(500, 0.05)
    for middle in X[:4]:
        y += 0.6 * (np.argsort(np.argsort(np.square(X - middle).sum(axis=1))) < 3)
    y[10] += 0.6
    y[11] += 30
    assert pestolab.fit(X, y).wild_rows.tolist() == [11]
