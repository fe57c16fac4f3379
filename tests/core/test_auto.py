"""`fit(X, y)` with nothing else: accuracy, invariance and awkward data."""

from threading import Event

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import multivariate_normal
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

import pestolab
from pestolab.runtime import cache
from pestolab.solvers import adaptive
from pestolab.solvers.greedy import build_basis
from pestolab.tuning.likelihood import BlockLikelihood, CompressedLikelihood, score
from surfaces import noisy, rms, rough, wave

MATERN = pestolab.KERNELS["matern32"]


@pytest.mark.filterwarnings("ignore")
def test_as_accurate_as_a_tuned_gaussian_process():
    ratios = []
    for dimension, truth in ((1, wave), (2, wave), (2, rough), (3, wave), (1, rough)):
        X, y, Z = noisy(truth=truth, dimension=dimension)
        kernel = 1.0 * kernels.Matern([0.3] * dimension, nu=2.5) + kernels.WhiteKernel(0.1)
        peer = GaussianProcessRegressor(kernel, normalize_y=True).fit(X, y).predict(Z)
        ratios.append(rms(pestolab.fit(X, y).predict(Z) - truth(Z)) / rms(peer - truth(Z)))
    assert max(ratios) < 1.15
    assert np.prod(ratios) < 1


def test_the_deviance_is_the_normal_density_with_a_vague_trend():
    X, y, _ = noisy(40)
    columns, factors = np.column_stack([y, np.ones(40)]), np.linspace(0.5, 1.5, 40)
    likelihood = BlockLikelihood(X, columns, factors, np.eye(2), quick=False)
    gaps = []
    for shape, lam, amplitude in ((2, 0.1, 1.0), (7, 0.01, 0.4)):
        covariance = amplitude * (MATERN(shape)(X) + lam * np.diag(factors)) + 1e5
        ours = score(likelihood.whiten(MATERN, shape * np.eye(2), lam), 1, amplitude)
        gaps.append(ours.value + 2 * multivariate_normal(cov=covariance).logpdf(y))
    assert gaps[0] == pytest.approx(gaps[1], abs=1e-3)


def test_the_compressed_likelihood_is_exact_on_a_full_basis():
    X, _, _ = noisy(30)
    X = np.tile(X, (4, 1))
    columns = np.column_stack([np.random.default_rng(0).normal(wave(X), 0.1), np.ones(120)])
    basis = build_basis(X, MATERN(9), 0.0, 30)
    rows = np.vstack([basis.at_nodes, columns.T])
    short = CompressedLikelihood(X[basis.order], basis.inverse, rows @ rows.T, 120)
    full = BlockLikelihood(X, columns, np.ones(120), np.eye(2), quick=False)
    a, b = (score(one.whiten(MATERN, np.diag([2, 3]), 0.02), 1, None) for one in (short, full))
    assert (a.value, a.amplitude) == pytest.approx((b.value, b.amplitude))


@pytest.mark.parametrize("seed", range(8))
def test_units_and_offsets_do_not_matter(seed):
    rng = np.random.default_rng(seed)
    dimension, n = 1 + seed % 4, 900 if seed == 5 else 80
    X, y, Z = noisy(n, seed=seed, truth=rough if seed % 3 == 0 else wave, dimension=dimension)
    unit, gain = 10 ** rng.uniform(-9, 9, dimension), -(10 ** rng.uniform(-9, 9))
    shift, level = rng.uniform(-1e4, 1e4, dimension), rng.uniform(-1e5, 1e5)
    fit, moved = pestolab.fit(X, y), pestolab.fit((X + shift) * unit, (y + level) * gain)
    assert_allclose(moved.predict((Z + shift) * unit) / gain - level, fit.predict(Z), atol=1e-5)
    assert_allclose(moved.predict_std((Z + shift) * unit) / -gain, fit.predict_std(Z), rtol=1e-4)
    assert_allclose(np.multiply(moved.shape, unit), fit.shape, rtol=1e-4)
    assert moved.noise == pytest.approx(-gain * fit.noise, rel=1e-4)


@pytest.mark.parametrize("dtype", [np.uint8, np.int64, np.float16, np.float32, object])
def test_the_dtype_does_not_matter(dtype):
    X, y, Z = (np.round(70 * array) for array in noisy(60))
    fit = pestolab.fit(np.asfortranarray(X.astype(dtype)), y.astype(dtype))
    assert np.array_equal(fit.predict(Z.astype(dtype)), pestolab.fit(X, y).predict(Z))


@pytest.mark.parametrize("n", [25, 200])
@pytest.mark.parametrize("truth", [wave, rough, lambda X: X @ [1, 2], lambda X: abs(X[:, 0] - 0.3)])
def test_exact_data_are_interpolated(truth, n):
    X, y, _ = noisy(n, sd=0, truth=truth)
    assert_allclose(pestolab.fit(X, y, noise=0).predict(X), y, atol=1e-6)
    if truth is not rough:  # whose finest waves no sample can tell from noise
        assert_allclose(pestolab.fit(X, y).predict(X), y, atol=1e-6)


@pytest.mark.parametrize("seed", range(6))
def test_interpolating_with_a_trend_is_kriging(seed):
    X, y, Z = noisy(80, seed=seed, truth=rough)
    fit, K = (
        pestolab.fit(X, y, kernel=MATERN(7), noise=0, trend="linear", adapt=False),
        MATERN(7)(X),
    )
    F, G = np.insert(X, 0, 1, axis=1), np.insert(Z, 0, 1, axis=1)
    system, features = np.block([[K, F], [F.T, np.zeros((3, 3))]]), np.hstack([MATERN(7)(Z, X), G])
    assert_allclose(
        fit.predict(Z), features @ np.linalg.solve(system, np.pad(y, (0, 3))), atol=1e-4
    )
    variance = 1 - np.sum(features.T * np.linalg.solve(system, features.T), axis=0)
    assert_allclose(fit.predict_std(Z), np.sqrt(fit.prior.amplitude * variance), rtol=0.01)


@pytest.mark.parametrize(("n", "sd"), [(200, 1), (1000, 1), (20, 0)])
def test_pure_noise_gives_a_flat_fit_that_says_so(n, sd):
    X, y, Z = noisy(n, sd, truth=lambda X: np.full(len(X), 3.1))
    fit = pestolab.fit(X, y)
    assert_allclose(fit.predict(Z), y.mean(), atol=1e-8)
    assert "no structure" in fit.warnings[0]
    assert fit.noise == pytest.approx(y.std(ddof=1), abs=1e-3)


def test_fast_waves_are_not_taken_for_noise():
    X, y, Z = noisy(300, truth=lambda X: np.sin(150 * X[:, 0]), dimension=1)
    assert rms(pestolab.fit(X, y).predict(Z) - np.sin(150 * Z[:, 0])) < 0.15


def test_constant_and_collinear_columns_change_nothing():
    X, y, Z = noisy(dimension=1)
    plain = pestolab.fit(X[:, 0], y).predict(Z[:, 0])
    for extend, gap in ((lambda P: 0 * P + 0.1, 1e-9), (lambda P: 3 - 2 * P, 0.02)):
        fit = pestolab.fit(np.hstack([X, extend(X)]), y)
        assert rms(fit.predict(np.hstack([Z, extend(Z)])) - plain) < gap


@pytest.mark.parametrize(("shift", "jitter"), [(0, 0), (1e-8, 0), (2e-4, 1e-5)])
def test_copies_count_once(shift, jitter):
    X, y, Z = noisy()
    rng, again = np.random.default_rng(1), np.arange(220) % 150
    fit = pestolab.fit(
        np.vstack([X, rng.normal(X[again], shift)]), np.append(y, rng.normal(y[again], jitter))
    )
    assert fit.summary()["copies"] == 220
    assert_allclose(fit.predict(Z), pestolab.fit(X, y).predict(Z))
    validation = fit.cross_validate()
    assert np.array_equal(validation.predicted[150:], validation.predicted[again])


@pytest.mark.parametrize(("sd", "digits"), [(0.1, 9), (0.1, 1), (1e-3, 9)])
def test_true_replicates_all_count(sd, digits):
    X = np.repeat(noisy(40)[0], 8, axis=0)
    fit = pestolab.fit(X, np.random.default_rng(1).normal(wave(X), sd).round(digits))
    assert fit.summary()["copies"] == 0
    assert fit.noise == pytest.approx(sd, rel=0.15)


def test_it_finds_trends_and_axes_and_keeps_what_is_given():
    X, y, _ = noisy(200, 0.05, truth=lambda X: np.sin(20 * X[:, 0]) + 300 * X[:, 1])
    chosen = pestolab.fit(X, y).summary()
    assert (chosen["trend"], chosen["scaling"]) == ("linear", "per-axis")
    assert chosen["shape"][0] > 10 * chosen["shape"][1]
    given = {"kernel": "wendland2", "regularization": 0.01, "noise": 0.2, "trend": "constant"}
    kept = pestolab.fit(X, y, shape=[2, 0.5], **given).summary()
    assert {**given, "shape": [2, 0.5]}.items() <= kept.items()
    assert isinstance(pestolab.fit(X * [1, 3], y, kernel="imq", scaling="equal").shape, float)


@pytest.mark.parametrize("method", pestolab.METHODS)
def test_every_method_estimates_the_noise(method):
    X, y, _ = noisy(250, 0.2)
    assert pestolab.fit(X, y, method).noise == pytest.approx(0.2, rel=0.1)


def test_known_errors_weigh_the_points():
    sd = np.tile([0.02, 0.6], 100)
    X, y, Z = noisy(200, sd)
    weighted, plain = pestolab.fit(X, y, noise=sd), pestolab.fit(X, y)
    assert rms(weighted.predict(Z) - wave(Z)) < rms(plain.predict(Z) - wave(Z)) / 3


def test_poisson_counts_are_fitted_without_bias():
    X, _, Z = noisy(400)
    counts = np.random.default_rng(2).poisson(2 * wave(X))
    fit = pestolab.fit(X, counts, noise="poisson")
    assert fit.predict(X).mean() == pytest.approx(counts.mean(), rel=0.01)
    assert rms(fit.predict(Z) - 2 * wave(Z)) < 0.5


def test_the_error_keeps_falling_past_the_candidate_pool(monkeypatch):
    monkeypatch.setattr(adaptive, "CANDIDATES", 2000)
    errors = []
    for n in (2000, 64_000):
        X, y, Z = noisy(n)
        fit = pestolab.fit(X, y)
        errors.append(rms(fit.predict(Z) - wave(Z)) ** 2)
    assert errors[1] < errors[0] / 10
    assert (fit.ended, fit.noise) == ("converged", pytest.approx(0.1, rel=0.01))
    assert rms(fit.predict(X) - y) ** 2 == pytest.approx(fit.path.residual[fit.n_centers - 1])


def test_a_small_memory_budget_costs_no_accuracy():
    X, y, Z = noisy(1500, 0.02, truth=rough)
    small, full = pestolab.fit(X, y, memory=2**22), pestolab.fit(X, y)
    assert (small.ended, full.ended) == ("all nodes", "all nodes")
    assert rms(small.predict(Z) - rough(Z)) < 1.01 * rms(full.predict(Z) - rough(Z))
    assert "4 MiB" in pestolab.fit(X, y, "paper", noise=0.02, memory=2**22).warnings[0]


def test_several_columns_share_one_basis():
    X, y, Z = noisy()
    first, second = pestolab.fit_columns(X, np.column_stack([y, 5 - 2 * y]))
    steps = min(len(first.order), len(second.order))
    assert np.array_equal(first.order[:steps], second.order[:steps])
    assert rms(second.predict(Z) - (5 - 2 * first.predict(Z))) < 0.01


def test_several_columns_take_a_kernel_that_is_in_no_list():
    class Cauchy(pestolab.Kernel):
        def profile(self, squared, dimension):
            return 1 / (1 + squared)

    X, y, _ = noisy(40)
    fits = pestolab.fit_columns(X, np.column_stack([y, -y]), kernel=Cauchy(3.0))
    assert [fit.kernel for fit in fits] == [Cauchy(3.0)] * 2


@pytest.mark.parametrize("stage", ["tuning", "selecting centres", "ordering the points"])
def test_a_fit_reports_progress_and_can_be_cancelled(stage):
    X, y, _ = noisy(1100, 0.02, truth=rough)
    cancel, fractions = Event(), []
    cache.clear()

    def progress(current, fraction):
        fractions.append(fraction)
        if current == stage:
            cancel.set()

    with pytest.raises(pestolab.Cancelled):
        pestolab.fit(X, y, kernel="matern12", memory=2**22, progress=progress, cancel=cancel)
    assert 0 <= min(fractions) <= max(fractions) <= 1
