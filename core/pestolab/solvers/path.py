"""What a solver starts from, and what it gives: the fit at every step."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.linalg.blas import daxpy

from pestolab.inputs.coordinates import Coordinates
from pestolab.kernels import Kernel
from pestolab.runtime.arrays import Floats, Indices, chunks
from pestolab.runtime.parallel import single_threaded_blas
from pestolab.solvers.expansion import Expansion
from pestolab.solvers.greedy import Basis


@dataclass(frozen=True, eq=False)
class Prior:
    """The surface as a trend plus a Gaussian process with covariance amplitude × kernel."""

    kernel: Kernel
    coordinates: Coordinates
    regularization: float
    scaling: str
    trend: str | None
    #: None where the kernel and λ were not tuned, and so say little about the surface.
    amplitude: float | None = None
    #: A noise variance, well above the estimated one, that the data do not rule out.
    doubt: float = 0.0
    #: Whether the uncertainty follows the local size of the leave-one-out misses.
    varies: bool = False


@dataclass(frozen=True, eq=False)
class Path:
    """The fits with 1, 2, ... centres. Entry j − 1 of each curve belongs to j centres."""

    #: Of the nested functions, which all steps share. The trend's come first.
    coefficients: Floats
    #: Mean squared difference between the fit and the data.
    residual: Floats
    #: Degrees of freedom: the trace of the map H from data to fitted values.
    dof: Floats
    #: SURE's noise term, 2·mean(σ_i² H_ii), which is 2σ²·dof/n for one noise level.
    penalty: Floats
    #: Stein's unbiased estimate of the mean squared error at the nodes.
    sure: Floats

    def first(self, steps: int) -> "Path":
        leading = len(self.coefficients) - len(self.sure)
        curves = self.residual, self.dof, self.penalty, self.sure
        return Path(self.coefficients[: leading + steps], *(curve[:steps] for curve in curves))


@dataclass(frozen=True, eq=False)
class Solution:
    functions: Expansion
    path: Path
    #: Rows of the sample in the order picked.
    order: Indices
    #: Why the path ends: one of `ENDINGS`.
    ended: str


ENDINGS = {
    "all nodes": "every point is a centre",
    "max_centers": "max_centers was reached",
    "patience": "the risk had stopped improving",
    "rank": "further centres would add only rounding error",
    "converged": "further centres would not change the fit",
    "memory": "the memory budget was reached",
}


def paper_path(
    basis: Basis, y: Floats, regularization: float, variance: float | Floats, exact_trace: bool
) -> Path:
    """Algorithm 1: the fit with j centres is the regularised interpolant of their j values."""
    inverse = basis.inverse
    coefficients = inverse @ y[basis.order]
    residual = squared_errors(coefficients, basis.at_nodes, y)
    shrinkage = regularization if exact_trace else 0.0
    dof = np.cumsum(1 - shrinkage * np.einsum("ij,ij->i", inverse, inverse))
    if isinstance(variance, np.ndarray):
        picked = variance[basis.order]
        penalty = 2 * np.cumsum(picked - shrinkage * (np.square(inverse) @ picked)) / len(y)
        variance = float(variance.mean())
    else:
        penalty = 2 * variance * dof / len(y)
    return Path(coefficients, residual, dof, penalty, residual + penalty - variance)


def gaps_by_step(coefficients: Floats, functions: Floats, target: Floats) -> Iterator[Floats]:
    """`target` less each partial sum of coefficients × functions, always in the same array."""
    gap = target.copy()
    with single_threaded_blas():
        for k, coefficient in enumerate(coefficients.tolist()):
            yield (gap := daxpy(functions[k], gap, a=-coefficient))


def squared_errors(coefficients: Floats, functions: Floats, target: Floats) -> Floats:
    """The mean square of each of those gaps."""
    sums = [gap.dot(gap) for gap in gaps_by_step(coefficients, functions, target)]
    return np.divide(sums, len(target), dtype=float)


def summed_errors(functions: Expansion, coefficients: Floats, Z: Floats, target: Floats) -> Floats:
    """The sum of squared gaps to `target` at the points Z, for every step of a path."""
    leading = functions.terms(0)
    sums = np.zeros(len(coefficients))
    for part in chunks(len(Z), len(coefficients), 2**23):
        values = functions.evaluate(Z[part], len(coefficients) - leading)
        sums += squared_errors(coefficients, values, target[part]) * values.shape[1]
    return sums[leading:]
