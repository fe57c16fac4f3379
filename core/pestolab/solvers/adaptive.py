"""As many centres as the data need, by whichever solver reaches that number sooner."""

import math
from dataclasses import replace
from typing import cast

import numpy as np

from pestolab.inputs.options import PathOptions
from pestolab.inputs.sample import Sample
from pestolab.kernels import Kernel
from pestolab.runtime.arrays import Floats, Indices
from pestolab.solvers.greedy import Basis, build_basis
from pestolab.solvers.path import Prior, Solution
from pestolab.solvers.published import cut_short, shared_basis
from pestolab.solvers.refit import refit
from pestolab.solvers.selection import SELECTIONS
from pestolab.solvers.sparse import solve_sparsely
from pestolab.solvers.stopping import out_of_patience

#: Centres are picked among at most this many points.
CANDIDATES = 12_000
_FIRST_STEPS = 96
# Up to here a refit on all points is quick, and its curves are exact.
_ALWAYS_REFIT = 2500
# Truncating the basis adds about 1% to the squared error at this shortfall, and 3% at 2.5 times it.
_SHORTFALL = 0.1
# Points × centres², which sets the time of a refit.
_CHEAP_WORK, _MOST_WORK = 1e10, 4e11


def solve_adaptively(sample: Sample, prior: Prior, options: PathOptions, reuse: bool) -> Solution:
    n = len(sample)
    # The basis at the candidates, twice while it grows, and six square matrices.
    pool = n if n <= 2 * CANDIDATES else CANDIDATES
    affordable = max(1, int((math.sqrt(pool**2 + 0.75 * options.memory) - pool) / 6))
    limits = {"all nodes": n, "max_centers": options.max_centers or n, "memory": affordable}
    ended = min(limits, key=lambda name: limits[name])
    limit = limits[ended]
    plain = options.patience is None and options.selection in ("p", "q") and options.start is None
    give_up = math.inf
    if plain and min(_ALWAYS_REFIT, affordable) < n <= limits["max_centers"]:
        # From about a fifth of the points on, the sparse solver is as good and far quicker.
        quick = max(1000, int(math.sqrt(_MOST_WORK / n)))
        give_up = limit = min(limit, max(n // 5, 700), quick, 2500)
    basis, enough = grow(sample, prior, options, limit, reuse, give_up)
    if not enough and give_up == limit:
        return solve_sparsely(sample, prior, options.memory)
    if enough and len(basis.order) < n:
        ended = "rank" if basis.exhausted else "converged"
    solution = refit(sample, prior, basis, ended)
    end = options.patience and out_of_patience(solution.path.sure, options.patience)
    return cut_short(solution, end, "patience") if end else solution


def grow(
    sample: Sample, prior: Prior, options: PathOptions, limit: int, reuse: bool, give_up: float
) -> tuple[Basis, bool]:
    """A basis on rows of the sample, and whether further centres would leave the fit as it is.

    It ends early once it would clearly take over `give_up` centres.
    """
    rows, basis = _candidates(sample, prior), cast(Basis | int | None, None)
    if options.start is not None:
        rows = np.union1d(rows, options.start)
        basis = int(np.searchsorted(rows, options.start))
    points, rule = prior.coordinates.place(sample.X[rows]), SELECTIONS[options.selection]
    values = sample.y[rows] - sample.y.mean() if rule.uses_values else None
    weights = len(sample) / len(rows) / sample.ridge_factors[rows]
    build = shared_basis if reuse and values is None else build_basis
    limit = min(limit, len(rows))
    steps = min(limit, _FIRST_STEPS)
    while True:
        basis = build(points, prior.kernel, 0.0, steps, rule, values, basis)
        shortfall = _shortfall(basis, weights, prior.regularization)
        allowed = _SHORTFALL if len(sample) * steps**2 < _CHEAP_WORK else 2.5 * _SHORTFALL
        enough = basis.exhausted or shortfall[-1] <= allowed or steps == len(sample)
        if enough or steps == limit:
            break
        needed = _extrapolate(shortfall / allowed, prior.kernel.stationary)
        # Early forecasts run high, except for the roughest kernels.
        is_sure = steps >= limit / 5 or prior.kernel.stationary.smoothness < 1
        if is_sure and needed > 1.3 * give_up:
            break
        steps = min(limit, int(np.clip(1.1 * needed, 1.25 * steps, 2 * steps)))
    return replace(basis, order=rows[basis.order]), bool(enough)


def _candidates(sample: Sample, prior: Prior) -> Indices:
    """All rows, or a random part with one row from every occupied cell of a coarse grid."""
    n = len(sample)
    if n <= 2 * CANDIDATES:
        return np.arange(n)
    rng = np.random.default_rng(0)
    points = prior.coordinates.place(sample.X)
    cells = (CANDIDATES / 3) ** (1 / points.shape[1]) / (np.ptp(points, axis=0).max() or 1)
    keys = np.floor((points - points.min(axis=0)) * cells) @ rng.random(points.shape[1])
    spread = rng.permutation(np.unique(keys, return_index=True)[1])[: CANDIDATES // 2]
    return np.union1d(spread, rng.choice(n, CANDIDATES - len(spread), replace=False))


def _shortfall(basis: Basis, weights: Floats, regularization: float) -> Floats:
    """At each step, the prior variance that the basis misses, against the noise in the fit."""
    lam = max(regularization, 1e-30)
    captured = np.einsum("ij,ij,j->i", basis.at_nodes, basis.at_nodes, weights)
    missed = np.maximum(weights.sum() - np.cumsum(captured), 1e-16 * weights.sum())
    dof = 1 + np.cumsum(captured / (captured + lam))
    shortfall: Floats = missed / lam / np.sqrt(dof * np.arange(1, len(dof) + 1))
    return shortfall


def _extrapolate(shortfall: Floats, kernel: Kernel) -> float:
    """The centres that bring the shortfall to 1. It falls as a power, or faster if analytic."""
    steps, left = len(shortfall), math.log(shortfall[-1])
    fall = max(math.log(shortfall[steps // 2] / shortfall[-1]), 0.3)
    if math.isinf(kernel.smoothness):
        return steps * (1 + left / fall / 2)
    return steps * math.pow(2, min(left / fall, 50))
