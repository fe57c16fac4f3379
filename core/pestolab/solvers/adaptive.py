"""As many centres as the data need, by whichever solver reaches that number sooner."""

import math
from dataclasses import dataclass, replace

import numpy as np

from pestolab.arrays import Floats, Indices
from pestolab.cholesky import factor_bytes
from pestolab.greedy import Basis, build_basis
from pestolab.paths import Solution
from pestolab.recipe import Prior, Rules
from pestolab.sample import Sample
from pestolab.selection import SELECTIONS
from pestolab.solvers.dense import solve_densely
from pestolab.solvers.published import cut_short, shared_basis
from pestolab.solvers.refit import refit
from pestolab.stopping import out_of_patience

#: Centres are picked among at most this many points.
CANDIDATES = 12_000
_FIRST_STEPS = 96
# Up to here a refit on all points is quick, and its curves are exact.
_ALWAYS_REFIT = 1000
# The error that a truncated basis adds, relative to the fit's own, is about the square of this.
_SHORTFALL = 0.1


@dataclass(frozen=True, eq=False)
class Growth:
    #: Its order holds rows of the whole sample.
    basis: Basis
    #: Whether further centres would leave the fit as it is.
    enough: bool


def solve_adaptively(sample: Sample, prior: Prior, rules: Rules, reuse: bool) -> Solution:
    n = len(sample)
    # The basis at the candidates, twice while it grows, and six square matrices.
    pool = min(n, CANDIDATES)
    affordable = max(1, int((math.sqrt(pool**2 + 0.75 * rules.memory) - pool) / 6))
    limits = {"all nodes": n, "max_centers": rules.max_centers or n, "memory": affordable}
    ended = min(limits, key=lambda name: limits[name])
    if (
        _ALWAYS_REFIT < n <= limits["max_centers"]
        and factor_bytes(n) <= rules.memory
        and rules.patience is None
        and not SELECTIONS[rules.selection].uses_values
    ):
        growth = grow(sample, prior, rules, min(limits[ended], n // 3), reuse, give_up=True)
        if not growth.enough:
            return solve_densely(sample, prior)
    else:
        growth = grow(sample, prior, rules, limits[ended], reuse)
    if growth.enough and len(growth.basis.order) < n:
        ended = "rank" if growth.basis.exhausted else "converged"
    solution = refit(sample, prior, growth.basis, ended)
    if rules.patience is not None and (end := out_of_patience(solution.path.sure, rules.patience)):
        return cut_short(solution, end, "patience")
    return solution


def grow(
    sample: Sample, prior: Prior, rules: Rules, limit: int, reuse: bool, give_up: bool = False
) -> Growth:
    """Add centres until they are enough. With `give_up`, stop once `limit` is clearly too few."""
    rows = _candidates(sample, prior)
    points, rule = prior.frame.place(sample.X[rows]), SELECTIONS[rules.selection]
    values = sample.y[rows] - sample.y.mean() if rule.uses_values else None
    weights = len(sample) / len(rows) / sample.ridge_factors[rows]
    build = shared_basis if reuse and values is None else build_basis
    limit = min(limit, len(rows))
    basis, steps = None, min(limit, _FIRST_STEPS)
    while True:
        basis = build(points, prior.kernel, 0.0, steps, rule, values, basis)
        shortfall = _shortfall(basis, weights, prior.regularization)
        enough = basis.exhausted or shortfall[-1] <= _SHORTFALL or steps == len(sample)
        if enough or steps == limit:
            break
        needed = _extrapolate(shortfall)
        # The forecast is too high for analytic kernels, whose error falls ever faster.
        if give_up and math.isfinite(prior.kernel.smoothness) and steps > 300 < needed / 2 > limit:
            break
        steps = min(limit, int(np.clip(1.1 * needed, 1.25 * steps, 2 * steps)))
    return Growth(replace(basis, order=rows[basis.order]), bool(enough))


def _candidates(sample: Sample, prior: Prior) -> Indices:
    """All rows, or a random part with one row from every occupied cell of a coarse grid."""
    n = len(sample)
    if n <= 2 * CANDIDATES:
        return np.arange(n)
    rng = np.random.default_rng(0)
    points = prior.frame.place(sample.X)
    cells = (CANDIDATES / 3) ** (1 / points.shape[1]) / (np.ptp(points, axis=0).max() or 1)
    keys = np.floor((points - points.min(axis=0)) * cells) @ rng.random(points.shape[1])
    spread = rng.permutation(np.unique(keys, return_index=True)[1])[: CANDIDATES // 2]
    return np.union1d(spread, rng.choice(n, CANDIDATES - len(spread), replace=False))


def _shortfall(basis: Basis, weights: Floats, regularization: float) -> Floats:
    """At each step, the prior variance that the basis misses, against the noise the fit takes in."""
    lam = max(regularization, 1e-30)
    captured = np.einsum("ij,ij,j->i", basis.at_nodes, basis.at_nodes, weights)
    missed = np.maximum(weights.sum() - np.cumsum(captured), 1e-16 * weights.sum())
    dof = 1 + np.cumsum(captured / (captured + lam))
    shortfall: Floats = missed / lam / np.sqrt(dof * np.arange(1, len(dof) + 1))
    return shortfall


def _extrapolate(shortfall: Floats) -> float:
    """The number of centres that would be enough if the shortfall kept to its power law."""
    rate = max(math.log2(shortfall[len(shortfall) // 2] / shortfall[-1]), 0.5)
    return float(len(shortfall) * (shortfall[-1] / _SHORTFALL) ** (1 / rate))
