"""The spectral density of any radial kernel, by a numerical Hankel transform of its profile."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.fft import fht

from pestolab.analysis import limits
from pestolab.kernels import Kernel
from pestolab.runtime.arrays import Floats

# The transform runs on log-spaced distances, wide enough that its wrap-around is below rounding.
_LOG_DISTANCES = (-56.0, 24.0, 2**16)
_NOISE = 1e-13


def spectral_density(kernel: Kernel, frequency: ArrayLike, dimension: int = 1) -> Floats:
    """s(ω) at ‖ω‖ = |frequency|, in radians, so that κ(x) = ∫ s(ω) cos(ωᵀx) dω.

    It is 0 where the tail is lost in rounding, and infinite at 0 if κ has no finite integral.
    """
    dimension = limits.whole("dimension", dimension, limits.MAX_DIMENSION)
    wanted = np.abs(limits.finite("frequency", frequency))
    radii, variance = radial_spectrum(kernel, dimension)
    sphere = 2 * math.pi ** (dimension / 2) / math.gamma(dimension / 2)
    density = variance / (sphere * radii**dimension)
    result = np.interp(wanted, radii, density, right=0.0)
    far = 1e6
    integrable = kernel.at_distance(far / kernel.shape, dimension) * far**dimension < 1e-3
    return np.where((wanted > 0) | integrable, result, np.inf)


def radial_spectrum(kernel: Kernel, dimension: int) -> tuple[Floats, Floats]:
    """Log-spaced values of ‖ω‖, and the prior variance per unit of log ‖ω‖ at each."""
    radii, variance = _unit_spectrum(replace(kernel, shape=1.0), dimension)
    return radii * kernel.shape, variance


@lru_cache(maxsize=32)
def _unit_spectrum(kernel: Kernel, dimension: int) -> tuple[Floats, Floats]:
    half = dimension / 2
    logs, step = np.linspace(*_LOG_DISTANCES, retstep=True)
    distance = np.exp(logs)
    # A distant Gaussian taper makes heavy tails integrable and keeps κ positive definite.
    taper = np.exp(-np.square(distance / 10 ** (16 / (dimension + 1))))
    weighted = distance**half * kernel.at_distance(distance, dimension) * taper
    # Blurring over a few samples stops a kink, as at the edge of a support, from ringing.
    blur = np.exp(-0.5 * np.square(np.arange(-20, 21) / 2.5))
    transform = fht(np.convolve(weighted, blur / blur.sum(), "same"), step, half - 1)
    radii = 1 / distance[::-1]
    variance = 2 ** (1 - half) / math.gamma(half) * radii**half * transform
    last = np.flatnonzero((transform > _NOISE * transform.max()) & (radii < 1e6))[-1]
    # Dividing by ‖ω‖^d magnifies rounding, so the low end is cut earlier.
    first = np.argmax(transform > 1e-8 * transform.max())
    kept = slice(max(first, np.searchsorted(radii, 1e-6)), last + 1)
    return radii[kept], np.maximum(variance[kept], 0)
