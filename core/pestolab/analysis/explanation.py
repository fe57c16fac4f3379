"""Why a fit stops where it does: how much of the truth stands above the noise on its nodes."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from pestolab.analysis import limits
from pestolab.analysis.eigen import sums_beyond
from pestolab.experiments.bounds import mean_power
from pestolab.experiments.runs import Run
from pestolab.inputs.checks import column, whole_number
from pestolab.kernels import Kernel
from pestolab.problems.spectrum import check_kernel
from pestolab.runtime.arrays import Floats, Indices
from pestolab.runtime.cache import cached
from pestolab.solvers.expansion import MatrixExpansion
from pestolab.solvers.greedy import build_basis
from pestolab.solvers.selection import SELECTIONS

_NODES_PER_DIRECTION = 8
# Up to this many nodes, the whole spectrum takes less than a second.
_EXACT_NODES = 1600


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


# The spectrum sees neither the values nor the noise, so changing those reuses it.
_spectrum = cached(node_spectrum)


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


@dataclass(frozen=True, eq=False)
class Explanation:
    """Entry j − 1 of each curve belongs to j centres."""

    spectrum: NodeSpectrum
    #: The truth against the noise, whose sd is its root mean square over the nodes.
    resolution: Resolution
    #: The mean of P² over the spectrum's nodes, for as many steps as it has eigenvalues.
    power: Floats
    #: How many leading directions hold no more variance than the chosen centres do. None if the
    #: stop lies past the end of `power`.
    equivalent_terms: int | None
    sure: Floats
    #: What the values were divided by. It is 1, except that counts go back to the function's units.
    unit: float


def explain(run: Run) -> Explanation:
    """The run's kernel, truth and centres in the eigenbasis of the nodes that it uses."""
    problem, functions = run.problem, run.fit.functions
    X, rows = run.fit.sample.X, run.fit.used_rows
    rank = {"rank": _EXACT_NODES // 2} if len(X) <= _EXACT_NODES else {}
    spectrum = _spectrum(functions.kernel, functions.coordinates.place(X), **rank)
    sd = float(np.sqrt(np.mean(np.broadcast_to(problem.sd, len(problem.X))[rows] ** 2)))
    power, stop, unit = _power(run, spectrum), run.fit.n_centers, problem.unit
    equivalent = None
    if stop <= len(power):
        equivalent = int(np.count_nonzero(spectrum.tail[:stop] >= power[stop - 1]))
    truth = resolution(spectrum, problem.truth_at_nodes[rows] / unit, sd / unit)
    return Explanation(spectrum, truth, power, equivalent, run.fit.sure / unit**2, unit)


def _power(run: Run, spectrum: NodeSpectrum) -> Floats:
    """P² belongs to the greedy basis itself, whatever the method then fits on it."""
    fitted, steps = run.fit.functions, min(run.steps, len(spectrum.eigenvalues))
    bare = replace(fitted.coordinates, terms=fitted.coordinates.terms[:0])
    centers, inverse = fitted.centers[:steps], fitted.inverse[:steps, :steps]
    basis = MatrixExpansion(fitted.kernel, bare, centers, fitted.ridge, inverse)
    return mean_power(basis, fitted.ridge, run.fit.sample.X[spectrum.rows])[0]
