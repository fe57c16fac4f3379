"""Bochner's theorem: a kernel as an average of cosines, and random Fourier features."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pestolab.analysis import limits
from pestolab.errors import InputError
from pestolab.inputs.checks import whole_number
from pestolab.kernels import Kernel
from pestolab.problems.spectrum import MAX_DIMENSION, check_kernel, radial_spectrum
from pestolab.runtime.arrays import Floats

_MAX_DISTANCES = 1_000
_MAX_FEATURE_ENTRIES = 2**25


def spectral_density(kernel: Kernel, frequency: ArrayLike, dimension: int = 1) -> Floats:
    """s(ω) at ‖ω‖ = |frequency|, in radians, so that κ(x) = ∫ s(ω) cos(ωᵀx) dω.

    It is 0 where the tail is lost in rounding, and infinite at 0 if κ has no finite integral.
    """
    dimension = whole_number("dimension", dimension, 1, MAX_DIMENSION)
    wanted = np.abs(limits.finite("frequency", frequency))
    radii, variance = radial_spectrum(kernel, dimension)
    sphere = 2 * math.pi ** (dimension / 2) / math.gamma(dimension / 2)
    density = variance / (sphere * radii**dimension)
    result = np.interp(wanted, radii, density, right=0.0)
    # The least of many values is below zero for a tail that oscillates, whose integral is finite.
    far = np.linspace(1e6, 2e6, 50)
    integrable = (kernel.at_distance(far / kernel.shape, dimension) * far**dimension).min() < 1e-3
    return np.where((wanted > 0) | integrable, result, np.inf)


@dataclass(frozen=True, eq=False)
class Bochner:
    """A kernel's spectrum, and what does not depend on the number of features in use."""

    kernel: Kernel
    #: Values of ‖ω‖, in radians, and the spectral density there.
    frequency_axis: Floats
    density: Floats
    #: Positions from 0 to 1 along the first axis; κ between each and the origin; a prior draw.
    distances: Floats
    exact_kernel: Floats
    exact_draw: Floats
    #: Sampled frequencies, one a row. No rows if the kernel has no sampler.
    frequencies: Floats
    #: The standard normal weights of each frequency's cosine and sine.
    weights: Floats
    #: Entry M − 1 is the root-mean-square error of the kernel estimate from M frequencies.
    gaps: Floats

    @property
    def has_sampler(self) -> bool:
        return len(self.frequencies) > 0

    @property
    def typical_gaps(self) -> Floats:
        """Entry M − 1 is 1/√(2M)."""
        return np.sqrt(0.5 / np.arange(1, len(self.gaps) + 1, dtype=float))


def bochner(
    kernel: Kernel, features: int = 2000, n: int = 200, dimension: int = 1, seed: int = 0
) -> Bochner:
    """The spectral density, up to `features` frequencies from it, and exact curves at n points."""
    features = whole_number("features", features, 1, limits.MAX_FEATURES)
    n = whole_number("n", n, 2, _MAX_DISTANCES)
    frequencies = _sample(kernel, features, dimension, seed)
    weights = limits.generator(seed, stream=4).standard_normal((len(frequencies), 2))

    distances = np.linspace(0, 1, n)
    exact = kernel.at_distance(distances, dimension)
    values, vectors = np.linalg.eigh(kernel.at_distance(distances[:, None] - distances, dimension))
    # The symmetric square root makes the draw independent of the solver's signs.
    normals = limits.generator(seed, stream=5).standard_normal(n)
    draw = vectors @ (np.sqrt(np.maximum(values, 0)) * (normals @ vectors))

    errors = np.cumsum(np.cos(np.outer(frequencies[:, 0], distances)) - exact, axis=0)
    gaps = np.linalg.norm(errors, axis=1) / (math.sqrt(n) * np.arange(1, len(errors) + 1))

    radii, variance = radial_spectrum(kernel, dimension)
    reach = 12 * max(1 / kernel.lengthscale, np.exp(np.average(np.log(radii), weights=variance)))
    # Zero is left out because a density may be infinite there.
    axis = np.linspace(0, reach, 401)[1:]
    density = spectral_density(kernel, axis, dimension)
    return Bochner(kernel, axis, density, distances, exact, draw, frequencies, weights, gaps)


@dataclass(frozen=True, eq=False)
class FeatureEstimate:
    """What the first M frequencies make of the kernel, at the spectrum's distances."""

    #: ‖ω‖ for each frequency, and the spectral density there.
    radii: Floats
    density: Floats
    kernel_estimate: Floats
    draw: Floats
    #: The estimate's root-mean-square error, and 1/√(2M).
    gap: float
    typical_gap: float


def feature_estimate(spectrum: Bochner, features: int = 20) -> FeatureEstimate:
    """The kernel estimate and the draw from the first `features` sampled frequencies."""
    _require_sampler(spectrum.kernel, spectrum.frequencies)
    count = whole_number("features", features, 1, len(spectrum.frequencies))
    frequencies, weights = spectrum.frequencies[:count], spectrum.weights[:count]
    angles = np.outer(frequencies[:, 0], spectrum.distances)
    cosines = np.cos(angles)
    radii = np.linalg.norm(frequencies, axis=1)
    return FeatureEstimate(
        radii=radii,
        density=spectral_density(spectrum.kernel, radii, frequencies.shape[1]),
        kernel_estimate=cosines.mean(axis=0),
        draw=(weights[:, 0] @ cosines + weights[:, 1] @ np.sin(angles)) / math.sqrt(count),
        gap=float(spectrum.gaps[count - 1]),
        typical_gap=float(spectrum.typical_gaps[count - 1]),
    )


def fourier_features(kernel: Kernel, X: ArrayLike, features: int = 20, seed: int = 0) -> Floats:
    """Z with rows M^(−1/2)[cos ω_jᵀx, sin ω_jᵀx], so that ZZᵀ estimates the kernel matrix."""
    features = whole_number("features", features, 1, limits.MAX_FEATURES)
    points = limits.points("X", X, min(limits.MAX_POINTS, _MAX_FEATURE_ENTRIES // (2 * features)))
    frequencies = _sample(kernel, features, points.shape[1], seed)
    _require_sampler(kernel, frequencies)
    angles = points @ frequencies.T
    return np.asarray(np.hstack([np.cos(angles), np.sin(angles)]) / math.sqrt(features))


def _sample(kernel: Kernel, count: int, dimension: int, seed: int) -> Floats:
    check_kernel(kernel, whole_number("dimension", dimension, 1, MAX_DIMENSION))
    # A sampler's first draws depend on how many are asked for, so always ask for the most.
    drawn = kernel.frequencies(limits.generator(seed, stream=3), limits.MAX_FEATURES, dimension)
    return np.empty((0, dimension)) if drawn is None else drawn[:count]


def _require_sampler(kernel: Kernel, frequencies: Floats) -> None:
    if not len(frequencies):
        raise InputError(f"the {kernel.label} kernel has no frequency sampler")
