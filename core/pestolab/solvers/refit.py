"""All the data on the greedy centres: ridge least squares, for every number of centres at once.

With V the trend and the Newton basis at the nodes, RRᵀ = VVᵀ + λI and u = R⁻¹Vy, the functions
R⁻¹V are nested and u holds their coefficients. The trend is not penalised.
"""

import math

import numpy as np
from scipy.linalg import lapack

from pestolab.inputs.sample import Sample
from pestolab.runtime.arrays import Floats, chunks
from pestolab.runtime.parallel import in_parallel, single_threaded_blas
from pestolab.runtime.progress import report
from pestolab.solvers.expansion import MatrixExpansion, lower_product
from pestolab.solvers.greedy import Basis
from pestolab.solvers.path import Path, Prior, Solution, squared_errors

_ROWS = 2048
_CHUNKS_A_ROUND = 8
# Enough centres reproduce the trend, and then only λ tells the two apart. Below this λ a point,
# the normal equations lose it in their rounding, where QR does not.
_RIDGE_FOR_QR = 1e-12
LEAST_RIDGE = 1e-20


def refit(sample: Sample, prior: Prior, basis: Basis, ended: str) -> Solution:
    """The whole path. `basis.order` holds rows of the sample; see `_rows` for `at_nodes`."""
    leading, lam, n = len(prior.coordinates.terms), prior.regularization, len(sample)
    offset = float(sample.y.mean()) if leading else 0.0
    with single_threaded_blas():
        if leading and lam < _RIDGE_FOR_QR * np.sum(1 / sample.ridge_factors):
            lam = max(lam, LEAST_RIDGE)
            upper, u, total = _by_qr(sample, prior, basis, offset, lam)
        else:
            upper, u, total = _by_normal_equations(sample, prior, basis, offset, lam)
        inverse = lapack.dtrtri(upper)[0].T
        penalised = inverse[:, leading:]
        dof = np.cumsum(1 - lam * np.einsum("ij,ij->i", penalised, penalised))
        squared_norms = np.square(np.cumsum(u[:, None] * penalised, axis=0)).sum(axis=1)
        residual = (total - np.cumsum(u * u) - lam * squared_norms) / n
        penalty = 2 * sample.noise.mean * dof / n
        # The short cuts need one noise level, and cancel badly once the fit is nearly exact.
        if isinstance(sample.noise.variance, np.ndarray) or residual[-1] < 1e-9 * total / n:
            residual, penalty = _measured_curves(sample, prior, basis, offset, inverse, u)
    u[0] += offset / inverse[0, 0]
    sure = residual + penalty - sample.noise.mean
    path = Path(u, *(curve[leading:] for curve in (residual, dof, penalty, sure)))
    centers = sample.X[basis.order]
    functions = MatrixExpansion(
        prior.kernel, prior.coordinates, centers, 0.0, basis.inverse, refit_inverse=inverse
    )
    return Solution(functions, path, basis.order, ended)


def moments(sample: Sample, prior: Prior, basis: Basis, offset: float) -> Floats:
    """The weighted Gram matrix of the trend, the basis and y − offset, summed over chunks."""

    def gram(part: slice) -> Floats:
        rows = _weighted_rows(sample, prior, basis, offset, part)
        return rows @ rows.T

    size = len(prior.coordinates.terms) + len(basis.order) + 1
    total = np.zeros((size, size))
    parts = list(chunks(len(sample), 1, _ROWS))
    for group in chunks(len(parts), 1, _CHUNKS_A_ROUND if size < 1500 else 2):
        report("fitting all points", group.start / len(parts))
        for block in in_parallel(gram, parts[group]):
            total += block
    return total


def _rows(sample: Sample, prior: Prior, basis: Basis, offset: float, part: slice) -> Floats:
    """Trend, basis and values at some nodes. A basis picked among fewer nodes is extended."""
    coordinates = prior.coordinates
    if basis.at_nodes.shape[1] == len(sample):
        newton = basis.at_nodes[:, part]
    else:
        translates = prior.kernel(
            coordinates.place(sample.X[basis.order]), coordinates.place(sample.X[part])
        )
        newton = lower_product(basis.inverse, translates)
    return np.vstack([coordinates.trend(sample.X[part]), newton, sample.y[part] - offset])


def _weighted_rows(
    sample: Sample, prior: Prior, basis: Basis, offset: float, part: slice
) -> Floats:
    rows = _rows(sample, prior, basis, offset, part)
    if sample.noise.relative is not None:
        rows /= np.sqrt(sample.noise.relative[part])
    return rows


def _by_normal_equations(
    sample: Sample, prior: Prior, basis: Basis, offset: float, lam: float
) -> tuple[Floats, Floats, float]:
    """Rᵀ, u and the values' sum of squares."""
    sums = moments(sample, prior, basis, offset)
    penalised = np.arange(len(prior.coordinates.terms), len(sums) - 1)
    sums[penalised, penalised] += lam
    upper, failed = lapack.dpotrf(sums[:-1, :-1])
    if failed:
        return _by_qr(sample, prior, basis, offset, lam)
    return upper, lapack.dtrtrs(upper, sums[-1, :-1], trans=1)[0], float(sums[-1, -1])


def _by_qr(
    sample: Sample, prior: Prior, basis: Basis, offset: float, lam: float
) -> tuple[Floats, Floats, float]:
    """The same without squaring the condition number, at a few times the cost."""
    leading, steps = len(prior.coordinates.terms), len(basis.order)
    upper = np.asfortranarray(np.diag([0.0] * leading + [math.sqrt(lam)] * steps + [0.0]))
    for part in chunks(len(sample), 1, _ROWS):
        report("fitting all points", part.start / len(sample))
        rows = _weighted_rows(sample, prior, basis, offset, part)
        upper = lapack.dtpqrt(0, min(32, len(upper)), upper, rows.T, True, True)[0]
    upper *= np.where(upper.diagonal() < 0, -1, 1)[:, None]
    return upper[:-1, :-1], upper[:-1, -1].copy(), float(upper[:, -1] @ upper[:, -1])


def _measured_curves(
    sample: Sample, prior: Prior, basis: Basis, offset: float, inverse: Floats, u: Floats
) -> tuple[Floats, Floats]:
    """The mean squared residual and 2·mean(σ_i² H_ii) for each number of terms, node by node."""
    noise = sample.noise.variance / sample.ridge_factors

    def sums(part: slice) -> Floats:
        rows = _rows(sample, prior, basis, offset, part)
        functions = lower_product(inverse, rows[:-1])
        errors = squared_errors(u, functions, rows[-1]) * rows.shape[1]
        return np.array([errors, 2 * np.cumsum(np.square(functions) @ noise[part])])

    total = np.zeros((2, len(u)))
    parts = list(chunks(len(sample), 1, _ROWS))
    for group in chunks(len(parts), 1, _CHUNKS_A_ROUND):
        report("measuring the risk", group.start / len(parts))
        total += np.sum(in_parallel(sums, parts[group]), axis=0)
    return total[0] / len(sample), total[1] / len(sample)
