import numpy as np
import pytest
from scipy.special import iv

import pestolab
from pestolab import analysis

J = np.arange(1, 257)


def smooth(x):
    return np.exp(np.cos(2 * np.pi * x))


@pytest.mark.parametrize(
    ("f", "mean", "cosines", "sines", "squared_length", "decay"),
    [
        ("x", 1 / 2, 0 * J, -1 / (2**0.5 * np.pi * J), 1 / 3, -1),
        ("sign(0.5-x)", 0, 0 * J, J % 2 * 8**0.5 / (np.pi * J), 1, -1),
        ("x*(1-x)", 1 / 6, -1 / (2**0.5 * (np.pi * J) ** 2), 0 * J, 1 / 30, -2),
        ("x*(1-x)*(1-2*x)", 0, 0 * J, 3 / (2**0.5 * (np.pi * J) ** 3), 1 / 210, -3),
        (smooth, iv(0, 1), 2**0.5 * iv(J, 1), 0 * J, iv(0, 2), None),
    ],
)
def test_coefficients_match_closed_forms(f, mean, cosines, sines, squared_length, decay):
    series = analysis.fourier_series(f)
    np.testing.assert_allclose(series.cosines, [mean, *cosines], rtol=1e-3, atol=1e-12)
    np.testing.assert_allclose(series.sines, [0, *sines], rtol=1e-3, atol=1e-12)
    assert series.squared_length == pytest.approx(squared_length)
    assert series.decay == pytest.approx(decay, abs=0.02)
    missing = np.mean((series.values - series.partial_sum(5)) ** 2)
    assert series.energies[:6].sum() + missing == pytest.approx(squared_length)


def test_the_slopes_energy_converges_only_if_the_ends_meet():
    assert analysis.fourier_series("x*(1-x)").slope_energy[-1] == pytest.approx(1 / 3, rel=3e-3)
    assert analysis.fourier_series(smooth).slope_energy[-1] == pytest.approx(
        2 * np.pi**2 * iv(1, 2)
    )
    np.testing.assert_allclose(analysis.fourier_series("x").slope_energy[1:], 2 * J, rtol=1e-3)


def test_the_exponential_kernels_norm_is_length_plus_slope_energy():
    norm = analysis.fourier_norm(
        analysis.fourier_series(smooth), pestolab.kernel("exp(-d)", shape=4)
    )
    expected = (16 * iv(0, 2) + 2 * np.pi**2 * iv(1, 2)) / 8
    assert norm.squared_norms[-1] == pytest.approx(expected, rel=1e-3)


def test_a_kink_is_too_rough_for_the_gaussian_but_a_wave_is_not():
    kernel = pestolab.kernel("gaussian", lengthscale=0.1)
    kink, wave = (analysis.fourier_series(f) for f in ("abs(x-0.5)", "sqrt(2)*sin(4*pi*x)"))
    assert analysis.fourier_norm(kink, kernel).squared_norms[-1] == np.inf
    eigenvalue = 0.1 * np.sqrt(2 * np.pi) * np.exp(-0.5 * (0.4 * np.pi) ** 2)
    assert analysis.fourier_norm(wave, kernel).squared_norms[-1] == pytest.approx(
        1 / eigenvalue, 1e-3
    )
