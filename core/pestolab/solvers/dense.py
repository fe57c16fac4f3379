"""Every point as a centre, for rough data: one Cholesky factor of K + λI.

Step j is the Gaussian process of the first j points, so the last step is that of all the data.
The curves are computed at some of the steps and joined by straight lines.
"""

import numpy as np

from pestolab.inputs.sample import Sample
from pestolab.runtime.arrays import Floats, Indices
from pestolab.runtime.progress import report
from pestolab.solvers.expansion import DenseExpansion
from pestolab.solvers.path import Path, Prior, Solution

_CHECKPOINTS = 24
_TRACE_PROBES = 16


def solve_densely(sample: Sample, prior: Prior) -> Solution:
    order = _farthest_first(prior.coordinates.place(sample.X))
    sample, n = sample.take(order), len(sample)
    functions = _factorized(sample, prior)
    factor, diagonal = functions.factor, functions.diagonal
    report("measuring the risk", 0.0)

    offset, trend = sample.y.mean(), prior.coordinates.trend(sample.X).T
    whitened = factor.solve(np.column_stack([trend, sample.y - offset]))
    slopes = np.linalg.lstsq(whitened[:, :-1], whitened[:, -1])[0]
    coefficients = whitened[:, -1] - whitened[:, :-1] @ slopes

    spread = np.concatenate([np.geomspace(1, n, _CHECKPOINTS), np.linspace(1, n, _CHECKPOINTS)])
    steps = np.unique(spread.round())
    used = np.arange(n)[:, None] < steps
    partial = coefficients[:, None] * used
    # The residual is λ × weight at a centre, and what the later functions hold elsewhere.
    gaps = np.where(
        used,
        diagonal[:, None] * factor.solve_transposed(partial),
        factor.times(coefficients[:, None] - partial),
    )
    residual = np.interp(np.arange(1, n + 1), steps, np.square(gaps).mean(axis=0))

    dof = _weighted_trace(functions, np.ones(n))
    if isinstance(sample.noise.variance, np.ndarray):
        penalty = 2 * _weighted_trace(functions, sample.noise.variance) / n
    else:
        penalty = 2 * sample.noise.variance * dof / n
    slopes[0] += offset
    sure = residual + penalty - sample.noise.mean
    path = Path(np.concatenate([slopes, coefficients]), residual, dof, penalty, sure)
    return Solution(functions, path, order, "all nodes")


def _factorized(sample: Sample, prior: Prior) -> DenseExpansion:
    """The functions with their factor built, at the least ridge that rounding allows."""
    repeats = len(np.unique(prior.coordinates.place(sample.X), axis=0)) < len(sample)
    ridge = max(prior.regularization, 1e-10 if repeats else 1e-14)
    while True:
        diagonal = ridge * sample.ridge_factors
        functions = DenseExpansion(prior.kernel, prior.coordinates, sample.X, ridge, diagonal)
        try:
            _ = functions.factor
        except np.linalg.LinAlgError:
            ridge *= 10
        else:
            return functions


def _weighted_trace(functions: DenseExpansion, weights: Floats) -> Floats:
    """Σ weights_i H_ii at every step, where H_ii = 1 − λ_i (A⁻¹)_ii, by random sign probes."""
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (len(weights), _TRACE_PROBES))
    solved = functions.factor.solve(signs * np.sqrt(weights * functions.diagonal)[:, None])
    trace: Floats = np.cumsum(weights - np.square(solved).mean(axis=1))
    return np.maximum(trace, 0)


def _farthest_first(points: Floats) -> Indices:
    """Each point is the farthest from those before it: the greedy order of a very rough kernel."""
    # Single precision is twice as quick, and lets ties on a grid fall alike in any units.
    axes = np.ascontiguousarray((points / (np.abs(points).max() or 1)).T, dtype=np.float32)
    order = np.zeros(len(points), dtype=np.intp)
    nearest = np.full(len(points), np.inf, dtype=np.float32)
    for step in range(1, len(points)):
        if step % 1024 == 0:
            report("ordering the points", step / len(points))
        last = order[step - 1]
        gaps = axes - axes[:, last : last + 1]
        np.minimum(nearest, np.einsum("ij,ij->j", gaps, gaps), out=nearest)
        nearest[last] = -1
        order[step] = nearest.argmax()
    return order
