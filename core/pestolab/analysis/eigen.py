"""Mercer's theorem: a kernel's eigenvalues and eigenfunctions, and draws built from them."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pestolab.analysis import limits
from pestolab.analysis.frequencies import spectral_density
from pestolab.errors import InputError, look_up
from pestolab.inputs.checks import whole_number
from pestolab.kernels import Kernel
from pestolab.problems.domain import midpoints
from pestolab.problems.spectrum import MAX_DIMENSION, check_kernel
from pestolab.runtime.arrays import Floats, Indices


@dataclass(frozen=True)
class Weighting:
    """A density on [0, 1], up to a factor. In more dimensions it applies along each axis."""

    label: str
    density: Callable[[Floats], Floats]


WEIGHTINGS = {
    "uniform": Weighting("Uniform", np.ones_like),
    "centre": Weighting("Heavy in the centre", lambda x: np.exp(-((x - 0.5) ** 2) / 0.045)),
    "ends": Weighting("Heavy at the ends", lambda x: 1 / np.sqrt(x * (1 - x))),
    "left": Weighting("Heavy on the left", lambda x: np.exp(-4 * x)),
}


@dataclass(frozen=True, eq=False)
class Mercer:
    """κ(x, z) = Σ λ_i φ_i(x) φ_i(z) on a grid of midpoints."""

    kernel: Kernel
    weighting: str
    #: Midpoints along each axis.
    n: int
    dimension: int
    #: One point a row.
    points: Floats
    #: The weighting density at the points. Its mean is 1.
    density: Floats
    #: Falling; they sum to 1.
    eigenvalues: Floats
    #: Row i is φ_(i+1) at the points. The rows are orthonormal under the density.
    eigenfunctions: Floats

    @property
    def rounding_floor(self) -> float:
        return limits.rounding_floor(float(self.eigenvalues[0]), len(self.points))

    @property
    def rank(self) -> int:
        """How many eigenvalues lie above the rounding floor."""
        return int(np.count_nonzero(self.eigenvalues > self.rounding_floor))

    @property
    def variance_held(self) -> Floats:
        """Entry m − 1 is the share of the prior variance in the first m terms."""
        return np.cumsum(self.eigenvalues)


def mercer(kernel: Kernel, n: int = 100, weighting: str = "uniform", dimension: int = 1) -> Mercer:
    """The Nyström eigenpairs of `kernel` on the unit cube, from `n` midpoints along each axis."""
    dimension = whole_number("dimension", dimension, 1, MAX_DIMENSION)
    n = whole_number("n", n, 2, int(limits.MAX_DENSE ** (1 / dimension)))
    check_kernel(kernel, dimension)
    points = midpoints(n, dimension)
    density = look_up("weighting", weighting, WEIGHTINGS).density(points).prod(axis=1)
    density /= density.mean()
    roots = np.sqrt(density / len(points))
    matrix = kernel(points) * roots * roots[:, None]
    mirrored = n % 2 == 0 and np.allclose(roots, roots[::-1], rtol=1e-11, atol=0)
    values, vectors = _mirrored_eigh(matrix) if mirrored else np.linalg.eigh(matrix)
    falling = np.argsort(-values, kind="stable")
    functions = vectors.T[falling] / roots
    # The solver's signs are arbitrary. Fixed ones keep a seeded draw steady as the shape moves.
    functions *= np.where(functions[:, :1] < 0, -1.0, 1.0)
    values = np.maximum(values[falling], 0)
    return Mercer(kernel, weighting, n, dimension, points, density, values, functions)


def _mirrored_eigh(matrix: Floats) -> tuple[Floats, Floats]:
    """A mirror-symmetric problem splits into even and odd halves, a quarter of the work."""
    half = len(matrix) // 2
    near, far = matrix[:half, :half], matrix[:half, half:][:, ::-1]
    even_values, even = np.linalg.eigh(near + far)
    odd_values, odd = np.linalg.eigh(near - far)
    vectors = np.block([[even, odd], [even[::-1], -odd[::-1]]]) * math.sqrt(0.5)
    return np.concatenate([even_values, odd_values]), vectors


@dataclass(frozen=True, eq=False)
class Decay:
    """Straight lines through the eigenvalues on log axes."""

    #: The eigenvalues fitted, counted from 1.
    indices: Indices
    #: By least squares.
    slope: float
    line: Floats
    #: The slope from the first of them straight to the last.
    chord_slope: float
    #: −(2ν + d)/d. None if ν is unknown, or infinite, when the eigenvalues outrun every power.
    theoretical_slope: float | None
    theoretical_line: Floats | None


def eigenvalue_decay(spectrum: Mercer, first: int | None = None, last: int | None = None) -> Decay:
    """Fit a power law from the `first` to the `last` eigenvalue, counted from 1.

    By default the fit ends at the rounding floor or a quarter of the way along, past which the
    grid distorts the eigenvalues, and starts at a third of that.
    """
    if spectrum.rank < 2:
        raise InputError("a slope needs two eigenvalues above rounding; shorten the lengthscale")
    if last is None:
        last = max(2, min(spectrum.rank, len(spectrum.points) // 4))
    last = whole_number("last", last, 2, spectrum.rank)
    first = whole_number("first", max(1, last // 3) if first is None else first, 1, last - 1)
    indices = np.arange(first, last + 1)
    across, up = np.log(indices), np.log(spectrum.eigenvalues[indices - 1])

    def line(slope: float) -> Floats:
        return np.asarray(np.exp(up.mean() + slope * (across - across.mean())))

    slope = float(np.polyfit(across, up, 1)[0])
    chord = float((up[-1] - up[0]) / (across[-1] - across[0]))
    theory = -(2 * spectrum.kernel.smoothness / spectrum.dimension + 1)
    if not math.isfinite(theory):
        return Decay(indices, slope, line(slope), chord, None, None)
    return Decay(indices, slope, line(slope), chord, theory, line(theory))


@dataclass(frozen=True, eq=False)
class TruncatedDraw:
    """f_m = Σ_(i≤m) √λ_i z_i φ_i beside the draw with every term, at the spectrum's points."""

    terms: int
    truncated: Floats
    exact: Floats
    #: ‖f_m‖² = Σ z_i², about m.
    squared_norm: float
    variance_held: float
    #: The weighted mean of (exact − truncated)², and its expectation Σ_(i>m) λ_i.
    squared_error: float
    expected_squared_error: float


def karhunen_loeve(spectrum: Mercer, terms: int = 10, seed: int = 0) -> TruncatedDraw:
    """A prior draw cut off after `terms` eigenfunctions. More terms refine the same draw."""
    terms = whole_number("terms", terms, 1, len(spectrum.eigenvalues))
    normals = limits.generator(seed, stream=2).standard_normal(len(spectrum.eigenvalues))
    coefficients = np.sqrt(spectrum.eigenvalues) * normals
    return TruncatedDraw(
        terms=terms,
        truncated=coefficients[:terms] @ spectrum.eigenfunctions[:terms],
        exact=coefficients @ spectrum.eigenfunctions,
        squared_norm=float(np.square(normals[:terms]).sum()),
        variance_held=float(spectrum.variance_held[terms - 1]),
        squared_error=float(np.square(coefficients[terms:]).sum()),
        expected_squared_error=float(spectrum.eigenvalues[terms:].sum()),
    )


def sums_beyond(terms: Floats) -> Floats:
    """Entry m − 1 is the sum of the terms after the mth, added smallest first to keep digits."""
    return np.append(np.cumsum(terms[:0:-1])[::-1], 0.0)


def circle_eigenvalues(kernel: Kernel, count: int = 100) -> Floats:
    """The largest eigenvalues 2π s(2πj) of the kernel wrapped round a circle of length 1.

    The first is infinite if the kernel has no finite integral, as for the inverse multiquadric.
    """
    count = whole_number("count", count, 1, limits.MAX_POINTS)
    # A density may ripple, so look further than `count` frequencies before sorting.
    turns = np.arange(-2 * count, 2 * count + 1)
    return -np.sort(-2 * np.pi * spectral_density(kernel, 2 * np.pi * turns))[:count]
