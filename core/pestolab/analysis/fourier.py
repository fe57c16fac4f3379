"""Fourier series on [0, 1]: Parseval's identity, and smoothness as the decay of coefficients."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pestolab.analysis import limits
from pestolab.analysis.frequencies import spectral_density
from pestolab.errors import InputError
from pestolab.inputs.checks import whole_number
from pestolab.inputs.formulas import Formula
from pestolab.kernels import Kernel
from pestolab.problems.domain import midpoints
from pestolab.runtime.arrays import Floats

# With this many, aliasing changes the last coefficient of a kink by under 0.1%.
_SAMPLES_PER_FREQUENCY = 64
# Coefficients below this share of the function's length are rounding error.
_ROUNDING = 1e-13


@dataclass(frozen=True, eq=False)
class FourierSeries:
    """f = a_0 + Σ a_j √2 cos 2πjx + b_j √2 sin 2πjx. Entry j of each curve is for frequency j."""

    #: The midpoints at which f was read, and its values there.
    x: Floats
    values: Floats
    #: The coefficients a_j and b_j. Those that are mere rounding error are 0.
    cosines: Floats
    sines: Floats

    @property
    def frequencies(self) -> Floats:
        """2πj, in radians."""
        return 2 * np.pi * np.arange(len(self.cosines), dtype=float)

    @property
    def energies(self) -> Floats:
        """a_j² + b_j²."""
        return self.cosines**2 + self.sines**2

    @property
    def squared_length(self) -> float:
        """∫f², from the values. By Parseval's identity the energies add up to it."""
        return float(np.mean(self.values**2))

    @property
    def slope_energy(self) -> Floats:
        """Running sums of (2πj)²(a_j² + b_j²). They tend to ∫f′² unless f jumps or f(0) ≠ f(1)."""
        return np.cumsum(self.frequencies**2 * self.energies)

    @property
    def decay(self) -> float | None:
        """The power of j that the coefficients follow over the last two octaves, unless one is 0.

        Whole octaves are compared because symmetry makes many single coefficients vanish.
        """
        last = len(self.cosines) - 1
        _, lower, upper = map(np.sum, np.split(self.energies, [last // 4 + 1, last // 2 + 1]))
        return (math.log2(upper / lower) - 1) / 2 if lower and upper else None

    def partial_sum(self, terms: int) -> Floats:
        """The constant and the first `terms` frequencies, at `x`."""
        kept, n = whole_number("terms", terms, 0, len(self.cosines) - 1) + 1, len(self.x)
        return np.fft.irfft((self.cosines - 1j * self.sines)[:kept] / _to_basis(kept, n), n)


def _to_basis(count: int, n: int) -> np.ndarray:
    """The factors that turn the discrete transform of n midpoint values into a_j − i b_j."""
    j = np.arange(count)
    return np.asarray(np.where(j, math.sqrt(2), 1) * np.exp(-1j * np.pi * j / n) / n)


def fourier_series(f: str | Callable[[Floats], ArrayLike], terms: int = 256) -> FourierSeries:
    """The coefficients up to frequency `terms` of a formula in x, or of a function of an array."""
    terms = whole_number("terms", terms, 4, limits.MAX_FEATURES)
    if not (isinstance(f, str) or callable(f)):
        raise InputError(f"f must be a formula in x or a function; got {type(f).__name__}")
    x = midpoints(_SAMPLES_PER_FREQUENCY * max(terms, 256))[:, 0]
    values = limits.finite("f(x)", (Formula(f, ("x",)) if isinstance(f, str) else f)(x.copy()))
    if values.shape != x.shape:
        raise InputError(f"f must give one value for each x; got shape {values.shape}")
    both = np.fft.rfft(values)[: terms + 1] * _to_basis(terms + 1, len(x))
    parts = np.array([both.real, -both.imag])
    parts[np.abs(parts) < _ROUNDING * math.sqrt(np.mean(values**2))] = 0
    return FourierSeries(x, values, *parts)


@dataclass(frozen=True, eq=False)
class FourierNorm:
    """A function's norm under a kernel wrapped round a circle of length 1, by frequency."""

    #: λ_j = 2π s(2πj), the prior variance of a_j and of b_j. It is 0 once lost in rounding.
    eigenvalues: Floats
    #: Running sums of (a_j² + b_j²)/λ_j, infinite once f has energy where λ_j is 0.
    squared_norms: Floats


def fourier_norm(series: FourierSeries, kernel: Kernel) -> FourierNorm:
    """Weigh each frequency by the kernel, as the slope's energy weighs it by (2πj)²."""
    eigenvalues = 2 * np.pi * spectral_density(kernel, series.frequencies)
    with np.errstate(divide="ignore", invalid="ignore"):
        costs = np.where(series.energies > 0, series.energies / eigenvalues, 0)
    return FourierNorm(eigenvalues, np.cumsum(costs))
