import numpy as np
import pytest

import pestolab
from pestolab import analysis
from pestolab.kernels import KERNELS, Kernel

K = pestolab.kernel("matern32", shape=5)

REFUSED = [
    (lambda: analysis.mercer(K, n=10**6), "n must be a whole number from 2 to 4,000"),
    (lambda: analysis.mercer(K, n=100, dimension=2), "from 2 to 63"),
    (lambda: analysis.mercer(K, n=10.5), "whole number"),
    (lambda: analysis.mercer(K, weighting="flat"), "weighting must be one of"),
    (lambda: analysis.karhunen_loeve(analysis.mercer(K), 101), "terms"),
    (lambda: analysis.information_gain(K, np.zeros(4001)), "4,000 points"),
    (lambda: analysis.information_gain(K, [0, np.nan]), "NaN"),
    (lambda: analysis.information_gain(K, ["a"]), "numbers"),
    (lambda: analysis.information_gain(K, [0], noise=0), "noise"),
    (lambda: analysis.information_curves(analysis.mercer(K, weighting="ends")), "uniform"),
    (lambda: analysis.greedy_information(K, [0, 1], 3), "steps"),
    (lambda: analysis.bochner(K, features=10**6), "features"),
    (lambda: analysis.posterior(K, [0, 1], [0]), "X has 2 rows but y has 1"),
    (lambda: analysis.posterior(K, [[0, 1]], [0]), r"shape \(n, 1\)"),
    (lambda: analysis.spectral_density(K, np.nan), "NaN"),
    (lambda: analysis.fourier_series([1, 2]), "formula in x or a function"),
    (lambda: analysis.fourier_series(lambda x: x[:3]), "one value for each x"),
    (lambda: analysis.fourier_series("log(x-1)"), "not finite"),
    (lambda: analysis.fourier_series("x", terms=10**6), "terms"),
    (lambda: analysis.bump_norms(K, [0]), "positive"),
    (lambda: analysis.node_spectrum(K, []), "from 1 to"),
    (lambda: analysis.prior_draw(K, dimension=11), "dimension"),
    (lambda: analysis.prior_draw(K, seed=-1), "seed"),
    (lambda: analysis.prior_draw(K)(np.zeros((4, 3))), r"shape \(n, 2\)"),
]


@pytest.mark.parametrize(("call", "message"), REFUSED)
def test_bad_input_is_named(call, message):
    with pytest.raises(pestolab.InputError, match=message):
        call()


class Cauchy(Kernel):
    name, label = "cauchy", "Cauchy"

    def profile(self, squared, dimension):
        return 3 / (1 + squared)


class Box(Kernel):
    def profile(self, squared, dimension):
        return (squared < 1) * 1.0


@pytest.mark.parametrize(
    "call",
    [
        analysis.mercer,
        analysis.bochner,
        analysis.bump_norms,
        analysis.circle_eigenvalues,
        analysis.prior_draw,
        lambda kernel: analysis.spectral_density(kernel, 1.0),
        lambda kernel: analysis.posterior(kernel, [], []),
        lambda kernel: analysis.information_gain(kernel, [0.5]),
        lambda kernel: analysis.greedy_information(kernel, [0.5], 1),
        lambda kernel: analysis.node_spectrum(kernel, [0.5]),
        lambda kernel: analysis.fourier_features(kernel, [0.5]),
        lambda kernel: analysis.fourier_norm(analysis.fourier_series("x"), kernel),
    ],
)
def test_only_a_positive_definite_kernel_is_taken(call):
    for kernel in (Box(3), pestolab.kernel("1/(1+d^4)", shape=3)):
        with pytest.raises(pestolab.InputError, match="not positive definite"):
            call(kernel)
    with pytest.raises(pestolab.InputError, match="must be a Kernel"):
        call("gaussian")


@pytest.mark.parametrize("kernel", [Cauchy(3), pestolab.kernel("2/(1+d^2)", shape=3)])
def test_a_users_kernel_is_scaled_to_one_and_no_rate_is_claimed(kernel):
    spectrum, fit = analysis.mercer(kernel), analysis.posterior(kernel, [0.5], [1], noise=1)
    assert spectrum.eigenvalues.sum() == pytest.approx(1)
    assert (fit.norm, fit.slope_bound) == pytest.approx((0.5, 0.5 * 3 * 2**0.5), rel=1e-5)
    curves = analysis.information_curves(spectrum, 20)
    assert not curves.analytic and np.isnan(curves.polynomial_exponent)
    assert analysis.eigenvalue_decay(spectrum).theoretical_slope is None
    assert not analysis.bochner(kernel, n=10).has_sampler


def test_a_new_kernel_needs_only_its_profile():
    w = np.linspace(0, 30, 20)
    density = analysis.spectral_density(Cauchy(3), w)
    np.testing.assert_allclose(density, np.exp(-w / 3) / 6, rtol=2e-3)
    draw = analysis.prior_draw(Cauchy(100))(np.random.default_rng(0).random((2000, 2)))
    assert draw.var() == pytest.approx(1, abs=0.2)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("family", [*KERNELS.values(), Cauchy])
@pytest.mark.parametrize("shape", [0.1, 500])
def test_every_view_is_finite_at_extreme_shapes(family, shape):
    kernel = family(shape)
    spectrum = analysis.mercer(kernel, n=40)
    fit = analysis.posterior(kernel, [0.2, 0.2, 0.7], [1, -1, 0.5], noise=1e-4)
    growth = analysis.norm_growth(fit, n=30)
    assert growth.mean[-1] <= 1.01 * growth.limit
    curves = analysis.information_curves(spectrum, 20, noise=1e-4)
    for values in (
        analysis.eigenvalue_decay(spectrum).line,
        analysis.bochner(kernel, 10, n=20).density,
        analysis.bump_norms(kernel, n=20).sampled,
        curves.greedy,
        curves.bound,
    ):
        assert np.isfinite(values).all()
