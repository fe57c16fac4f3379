"""How a kernel's prior variance spreads over frequencies, by a Hankel transform of its profile."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np

from pestolab.errors import InputError
from pestolab.inputs.user_kernels import check_positive_definite, kernel_family
from pestolab.kernels import Kernel
from pestolab.runtime.arrays import Floats

MAX_DIMENSION = 10
# The transform runs on log-spaced distances, wide enough that its wrap-around is below rounding.
_LOG_DISTANCES = (-56.0, 24.0, 2**16)
_NOISE = 1e-13


def check_kernel(kernel: Kernel, dimension: int) -> None:
    """Refuse anything but a kernel that is positive definite in this dimension."""
    if not isinstance(kernel, Kernel):
        raise InputError(f"kernel must be a Kernel, as pestolab.kernel makes; got {kernel!r:.40}")
    check_positive_definite(kernel_family(kernel.stationary), dimension)


def radial_spectrum(kernel: Kernel, dimension: int) -> tuple[Floats, Floats]:
    """Log-spaced values of ‖ω‖, and the prior variance per unit of log ‖ω‖ at each."""
    check_kernel(kernel, dimension)
    radii, variance = _unit_spectrum(replace(kernel, shape=1.0), dimension)
    return radii * kernel.shape, variance


@lru_cache(maxsize=32)
def _unit_spectrum(kernel: Kernel, dimension: int) -> tuple[Floats, Floats]:
    from scipy.fft import fht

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
    # The transform's own error grows with ‖ω‖, so its size just past the end bounds it before.
    error = transform[(radii >= 1e6) & (radii < 2e6)].max() / transform.max()
    floor = np.clip(error, _NOISE, 100 * _NOISE) * transform.max()
    last = np.flatnonzero((transform > floor) & (radii < 1e6))[-1]
    # Dividing by ‖ω‖^d magnifies rounding, so the low end is cut earlier.
    first = np.argmax(transform > 1e-8 * transform.max())
    kept = slice(max(first, np.searchsorted(radii, 1e-6)), last + 1)
    return radii[kept], np.maximum(variance[kept], 0)
