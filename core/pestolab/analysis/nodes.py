"""A kernel's spectrum on a fit's nodes, and how much of a function stands above the noise in it."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pestolab.analysis import limits
from pestolab.analysis.eigen import sums_beyond
from pestolab.inputs.checks import column, whole_number
from pestolab.kernels import Kernel
from pestolab.problems.spectrum import check_kernel
from pestolab.runtime.arrays import Floats, Indices
from pestolab.solvers.greedy import build_basis
from pestolab.solvers.selection import SELECTIONS

_NODES_PER_DIRECTION = 8


@dataclass(frozen=True, eq=False)
class NodeSpectrum:
    """The eigenpairs of K/n that lie above rounding, largest first."""

    #: n, the number of nodes.
    size: int
    eigenvalues: Floats
    #: The rows of X that were used, and one eigenfunction a row there, each of mean square 1.
    rows: Indices
    eigenfunctions: Floats
    #: Entry j − 1 is Σ_(i>j) λ_i. No j centres bring the mean of P² over the nodes below it.
    tail: Floats
    rounding_floor: float
    #: Whether this is a low-rank estimate, as it is for many nodes. Its last values run low.
    approximate: bool


def node_spectrum(kernel: Kernel, X: ArrayLike, rank: int = 600, seed: int = 0) -> NodeSpectrum:
    """The spectrum of the kernel matrix on the rows of X.

    It is exact for up to 2 × `rank` nodes. Past that it comes from `rank` greedy centres on a
    random sample of at most 8 × `rank` nodes, so its cost does not grow with n.
    """
    rank = whole_number("rank", rank, 1, limits.MAX_DENSE // 2)
    points = limits.points("X", X, limits.MAX_POINTS, least=1)
    check_kernel(kernel, points.shape[1])
    size = len(points)
    count = min(size, _NODES_PER_DIRECTION * rank)
    rows = np.sort(limits.generator(seed, stream=7).choice(size, count, replace=False))
    approximate = size > 2 * rank
    if approximate:
        basis = build_basis(points[rows], kernel, 0.0, rank, rule=SELECTIONS["q"])
        matrix = basis.at_nodes @ basis.at_nodes.T / count
    else:
        matrix = kernel(points) / size

    values, vectors = np.linalg.eigh(matrix)
    values, vectors = values[::-1], vectors.T[::-1]
    floor = limits.rounding_floor(float(values[0]), count)
    kept = int(np.count_nonzero(values > floor))
    values, vectors = values[:kept], vectors[:kept]
    if approximate:
        functions = (vectors / np.sqrt(values)[:, None]) @ basis.at_nodes
    else:
        functions = vectors * math.sqrt(size)
    missed = max(1 - float(values.sum()), 0.0) if approximate and not basis.exhausted else 0.0
    tail = sums_beyond(values) + missed
    return NodeSpectrum(size, values, rows, functions, tail, floor, approximate)


@dataclass(frozen=True, eq=False)
class Resolution:
    """A function's coefficients in the nodes' eigenbasis, beside the noise in each."""

    #: c_i = mean(f φ_i) over the nodes. The prior expects them to be about ±√λ_i.
    coefficients: Floats
    #: σ/√n, the sd that the noise adds to every coefficient.
    noise_floor: float
    #: How many directions have nλ_i > σ².
    resolved: int
    #: Whether further resolved directions may lie past a low-rank spectrum, or below rounding.
    resolved_is_lower_bound: bool
    #: Entry m − 1 is Σ_(i>m) c_i² + mσ²/n, the expected MSE of keeping m noisy coefficients.
    risk: Floats
    #: The m with the least risk.
    best_terms: int
    #: Whether enough of the function lies past the spectrum's end for a larger m to do better.
    best_terms_is_lower_bound: bool


def resolution(spectrum: NodeSpectrum, values: ArrayLike, noise: float) -> Resolution:
    """Expand the true `values`, one for each row of X, and compare with noise of sd `noise`."""
    floor = limits.within("noise", noise, least=0) / math.sqrt(spectrum.size)
    truth = column("values", values, spectrum.size)[spectrum.rows]
    coefficients = spectrum.eigenfunctions @ truth / len(truth)
    outside = np.mean(np.square(truth - coefficients @ spectrum.eigenfunctions))
    bias = sums_beyond(np.square(coefficients)) + outside
    risk = bias + floor**2 * np.arange(1, len(bias) + 1)
    resolved = int(np.count_nonzero(spectrum.eigenvalues > floor**2))
    cut_short = len(risk) < spectrum.size
    hidden = max(spectrum.tail[-1], spectrum.rounding_floor)
    return Resolution(
        coefficients=coefficients,
        noise_floor=floor,
        resolved=resolved,
        resolved_is_lower_bound=cut_short and bool(hidden > floor**2),
        risk=risk,
        best_terms=int(risk.argmin()) + 1,
        best_terms_is_lower_bound=cut_short and bool(floor**2 * (len(risk) + 1) < risk.min()),
    )
