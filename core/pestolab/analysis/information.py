"""Information gain: how much noisy evaluations reveal about a draw from the prior, in nats."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import cholesky

from pestolab.analysis import limits
from pestolab.analysis.eigen import Mercer, sums_beyond
from pestolab.errors import InputError
from pestolab.inputs.checks import whole_number
from pestolab.kernels import Kernel
from pestolab.problems.domain import corners, midpoints
from pestolab.problems.spectrum import check_kernel
from pestolab.runtime.arrays import Floats, Indices, chunks
from pestolab.runtime.progress import report
from pestolab.solvers.greedy import build_basis
from pestolab.solvers.selection import SELECTIONS

_MAX_EVALUATIONS = 2_000
_MAX_GREEDY_ENTRIES = 2**26
_CANDIDATES_PER_PICK = 5
_CURVE_POINTS = 24
# The polynomial rate drawn for comparison beside an analytic kernel.
_REFERENCE_SMOOTHNESS = 2.5


def noisy_factor(kernel: Kernel, points: Floats, variance: float) -> tuple[Floats, float]:
    """The lower Cholesky factor of K + variance × I, and ½ log det(I + K / variance)."""
    check_kernel(kernel, points.shape[1])
    matrix = kernel(points)
    matrix[np.diag_indices_from(matrix)] += variance
    try:
        factor = cholesky(matrix, lower=True, check_finite=False)
    except np.linalg.LinAlgError:
        raise InputError("noise is too small for these points: it is lost in rounding") from None
    return factor, float(np.log(np.diagonal(factor) / math.sqrt(variance)).sum())


def information_gain(kernel: Kernel, X: ArrayLike, noise: float = 0.1) -> float:
    """½ log det(I + K/σ²) for evaluations at the rows of X with noise sd σ."""
    variance = limits.noise_variance(noise)
    return noisy_factor(kernel, limits.points("X", X, limits.MAX_DENSE), variance)[1]


@dataclass(frozen=True, eq=False)
class GreedyDesign:
    #: Rows of the candidates in the order picked.
    order: Indices
    #: Entry T − 1 is the information gain of the first T picks.
    gains: Floats


def greedy_information(
    kernel: Kernel, candidates: ArrayLike, steps: int, noise: float = 0.1
) -> GreedyDesign:
    """Pick the candidate with the largest Q² at λ = σ², which adds the most information.

    The gain is at least 1 − 1/e of the best that as many distinct candidates can reach.
    """
    variance = limits.noise_variance(noise)
    points = limits.points("candidates", candidates, limits.MAX_POINTS, least=1)
    most = min(len(points), _MAX_EVALUATIONS, _MAX_GREEDY_ENTRIES // len(points))
    steps = whole_number("steps", steps, 1, most)
    check_kernel(kernel, points.shape[1])
    basis = build_basis(points, kernel, variance, steps, rule=SELECTIONS["q"])
    return GreedyDesign(basis.order, np.cumsum(np.log(basis.pivots / variance)) / 2)


def information_estimate(spectrum: Mercer, evaluations: int, noise: float = 0.1) -> float:
    """½ Σ log(1 + Tλ_i/σ²), for T evaluations spread like the spectrum's weighting."""
    return float(np.log1p(_signal_to_noise(spectrum, evaluations, noise)).sum() / 2)


def resolved_directions(spectrum: Mercer, evaluations: int, noise: float = 0.1) -> int:
    """How many eigenvalues have Tλ_i > σ²."""
    return int(np.count_nonzero(_signal_to_noise(spectrum, evaluations, noise) > 1))


def _signal_to_noise(spectrum: Mercer, evaluations: int, noise: float) -> Floats:
    count = whole_number("evaluations", evaluations, 1, limits.MAX_POINTS)
    return spectrum.eigenvalues[: spectrum.rank] * (count / limits.noise_variance(noise))


@dataclass(frozen=True, eq=False)
class InformationBound:
    #: One entry for each number of evaluations.
    values: Floats
    #: The m at which each is least.
    terms: Indices


def information_bound(
    spectrum: Mercer, evaluations: ArrayLike, noise: float = 0.1
) -> InformationBound:
    """The least over m of ½ m log(1 + T/(σ²m)) + ½ T δ_m/σ², which no T points can exceed.

    From Vakili, Khezeli and Picheny, arXiv:2009.06966, with δ_m = Σ_(i>m) λ_i sup φ_i².
    """
    variance = limits.noise_variance(noise)
    counts = limits.finite("evaluations", evaluations).ravel()
    if len(counts) > _MAX_EVALUATIONS or (counts < 1).any():
        raise InputError(f"evaluations must be at most {_MAX_EVALUATIONS:,} counts of 1 or more")
    ratio = counts[:, None] / variance
    terms = np.arange(1, spectrum.rank + 1)
    bounds = (terms * np.log1p(ratio / terms) + ratio * _tails(spectrum)) / 2
    return InformationBound(bounds.min(axis=1), terms[bounds.argmin(axis=1)])


def _tails(spectrum: Mercer) -> Floats:
    """δ_1 to δ_rank. They include the variance that the grid misses between its points.

    Suprema are taken over the midpoints and the cells' corners, which lie furthest from them.
    """
    values = spectrum.eigenvalues[: spectrum.rank, None]
    functions = spectrum.eigenfunctions[: spectrum.rank]
    extension = functions * (spectrum.density / len(spectrum.points)) / np.sqrt(values)
    peaks = (values * np.square(functions)).max(axis=1)
    missed = spectrum.rounding_floor
    outer = corners(spectrum.n, spectrum.dimension)
    for rows in chunks(len(outer), len(spectrum.points)):
        report("bounding the eigenfunctions", rows.start / len(outer))
        variances = np.square(extension @ spectrum.kernel(spectrum.points, outer[rows]))
        peaks = np.maximum(peaks, variances.max(axis=1))
        missed = max(missed, 1 - variances.sum(axis=0).min())
    return sums_beyond(peaks) + missed


@dataclass(frozen=True, eq=False)
class InformationCurves:
    """Information gain against the number of evaluations T, one entry for each T."""

    evaluations: Indices
    #: For a grid of T midpoints.
    exact: Floats
    greedy: Floats
    estimate: Floats
    bound: Floats
    #: The m at which the bound is least.
    bound_terms: Indices
    resolved: Indices
    #: (log T)^(d+1) and T^exponent, both scaled to meet the greedy curve at the last T.
    exponential_rate: Floats
    polynomial_rate: Floats
    #: d/(2ν + d), with ν = 5/2 for comparison if the kernel is analytic; NaN if ν is unknown.
    polynomial_exponent: float
    #: Whether the kernel is analytic, so that the exponential rate is its own.
    analytic: bool


def information_curves(
    spectrum: Mercer, evaluations: int = 200, noise: float = 0.1
) -> InformationCurves:
    """Every view of the information gain, at log-spaced T up to `evaluations`.

    Each T fills a grid, so it is a square in two dimensions. The estimate and the count of resolved
    directions see only the spectrum's eigenvalues: a rough kernel needs several times T of them.
    """
    kernel, dimension = spectrum.kernel, spectrum.dimension
    if spectrum.weighting != "uniform":
        raise InputError("information curves need a spectrum with the uniform weighting")
    most = whole_number("evaluations", evaluations, 2**dimension, _MAX_EVALUATIONS)
    longest = int(most ** (1 / dimension) + 1e-9)
    sides = np.unique(np.geomspace(1, longest, _CURVE_POINTS).round().astype(np.intp))
    counts = sides**dimension

    exact = np.empty(len(sides))
    for index, side in enumerate(sides):
        report("computing information gain", index / len(sides))
        exact[index] = information_gain(kernel, midpoints(side, dimension), noise)
    cells = max(longest, int((_CANDIDATES_PER_PICK * most) ** (1 / dimension)) - 1)
    candidates = corners(cells, dimension)
    greedy = greedy_information(kernel, candidates, counts[-1], noise).gains[counts - 1]
    bound = information_bound(spectrum, counts, noise)

    analytic = math.isinf(smoothness := kernel.smoothness)
    exponent = dimension / (2 * (_REFERENCE_SMOOTHNESS if analytic else smoothness) + dimension)
    return InformationCurves(
        evaluations=counts,
        exact=exact,
        greedy=greedy,
        estimate=np.array([information_estimate(spectrum, count, noise) for count in counts]),
        bound=bound.values,
        bound_terms=bound.terms,
        resolved=np.array([resolved_directions(spectrum, count, noise) for count in counts]),
        exponential_rate=greedy[-1] * (np.log(counts) / np.log(counts[-1])) ** (dimension + 1),
        polynomial_rate=greedy[-1] * (counts / counts[-1]) ** exponent,
        polynomial_exponent=exponent,
        analytic=analytic,
    )
