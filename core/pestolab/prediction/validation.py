"""Errors at rows that a fit has not seen, in folds or one by one. The prior stays as tuned."""

import math
from dataclasses import dataclass, replace

import numpy as np

from pestolab.methods import METHODS
from pestolab.prediction.folds import assign_folds, splits_like_the_map
from pestolab.prediction.surface import Surface
from pestolab.runtime.arrays import Floats, Indices, chunks
from pestolab.runtime.parallel import in_parallel
from pestolab.runtime.progress import report
from pestolab.solvers.path import Solution, summed_errors
from pestolab.solvers.sparse import SparseExpansion, estimated_curves, solve_sparsely

# With less freedom than this left at a point, its miss is 0/0.
_LEAST_FREEDOM = 1e-11


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """One entry for each row of the data."""

    observed: Floats
    #: By a fit that did not see the row, nor any copy of it.
    predicted: Floats
    #: −1 for a wild value, which is in no fold and no score.
    fold: Indices
    #: Whether whole areas were held out, not random rows.
    in_blocks: bool = False

    @property
    def rmse(self) -> float:
        return math.sqrt(np.mean(np.square(self.predicted - self.observed)[self.fold >= 0]))

    @property
    def r2(self) -> float:
        """The share of the variance that is explained."""
        return 1 - self.rmse**2 / (float(self.observed[self.fold >= 0].var()) or np.inf)

    @property
    def folds(self) -> int:
        """Fewer than were asked for, if there are not as many points."""
        return int(self.fold.max()) + 1


def _without(fit: Surface, held: Indices, steps: int) -> Solution:
    """The path of the other rows, on centres of their own."""
    sample, prior = fit.sample, fit.prior
    rows, start = np.setdiff1d(np.arange(len(sample)), held), fit.options.start
    training = sample.take(rows)
    start = start and int(np.searchsorted(rows[:-1], start))
    coordinates = prior.coordinates.with_trend(training.X, prior.trend)
    options = replace(fit.options, max_centers=steps, patience=None, start=start)
    prior = replace(prior, coordinates=coordinates)
    if isinstance(fit.functions, SparseExpansion):
        return solve_sparsely(training, prior, options.memory)
    return METHODS[fit.method].solve(training, prior, options, False)


def held_out_curve(fit: Surface) -> Floats:
    """The five-fold mean squared error at each step of the path."""
    sample, steps = fit.sample, len(fit.order)
    if isinstance(fit.functions, SparseExpansion):
        return leave_one_out_curve(fit)
    folds, total = min(5, len(sample)), np.zeros(steps)
    fold = assign_folds(sample.X, folds)
    for k in range(folds if folds > 1 else 0):
        report("cross-validating", k / folds)
        held = np.flatnonzero(fold == k)
        solution = _without(fit, held, steps)
        X, y = sample.X[held], sample.y[held]
        errors = summed_errors(solution.functions, solution.path.coefficients, X, y)
        total += np.pad(errors, (0, steps - len(errors)), mode="edge")
    return total / len(sample)


def cross_validate(
    fit: Surface, count: int, blocks: bool | None, at: Floats | None
) -> CrossValidation:
    """Predict each row from the other folds of its split."""
    sample, n = fit.sample, len(fit.sample)
    splits = splits_like_the_map(fit, count, at) if blocks is None else []
    in_blocks = bool(blocks or splits)
    splits = splits or [(assign_folds(sample.X, count, in_blocks), np.arange(n))]
    predicted, fold = np.empty(n), np.empty(n, dtype=np.intp)
    tests = [(of, rows[of[rows] == k]) for of, rows in splits for k in np.unique(of[rows])]
    for done, (folds, scored) in enumerate(tests):
        report("cross-validating", done / len(tests))
        fold[scored] = folds[scored]
        solution = _without(fit, np.flatnonzero(folds == fold[scored[0]]), fit.n_centers)
        coefficients, last = solution.path.coefficients, min(len(solution.order), fit.n_centers)
        predicted[scored] = solution.functions.combine(coefficients, sample.X[scored], last)
    rows = np.searchsorted(fit.used_rows[:-1], fit.originals)
    predicted, fold = predicted[rows], fold[rows]
    predicted[fit.wild_rows], fold[fit.wild_rows] = fit.values(fit.data.X[fit.wild_rows]), -1
    return CrossValidation(fit.data.y, predicted, fold, in_blocks)


def leave_one_out_curve(fit: Surface) -> Floats:
    """The exact mean squared miss at each step of the path, whose centres stay where they are.

    It needs no noise level. Unlike SURE, it sees a fit that swings between the nodes.
    """
    if isinstance(fit.functions, SparseExpansion):
        in_order = fit.data.take(fit.order)
        return np.asarray(estimated_curves(fit.functions, fit.path.coefficients, in_order)[3])
    return _of_interpolation(fit) if fit.functions.refit_inverse is None else _of_refit(fit)


def _of_interpolation(fit: Surface) -> Floats:
    """The miss is the residual, except at a centre i: there it is (A⁻¹y)_i / (A⁻¹)_ii (Rippa)."""
    inverse, steps = fit.functions.inverse, len(fit.order)
    coefficients, sums = fit.path.coefficients[-steps:], fit.path.residual * len(fit.sample)
    for band in chunks(steps, steps, 2**16):
        # These centres count from their own steps on.
        columns = inverse[band.start :, band]
        weights = np.cumsum(columns * coefficients[band.start :, None], axis=0)
        diagonal = np.maximum(np.cumsum(np.square(columns), axis=0), 1e-100)
        gains = np.square(weights) * (diagonal**-2 - fit.functions.ridge**2)
        sums[band.start :] += gains.sum(axis=1)
    return sums / len(fit.sample)


def _of_refit(fit: Surface) -> Floats:
    """The miss is the residual over 1 − H_ii."""
    sample, functions, factors = fit.sample, fit.functions, fit.sample.ridge_factors

    def sums(part: slice) -> Floats:
        values = functions.evaluate(sample.X[part], len(fit.order))
        gaps = sample.y[part] - np.cumsum(values * fit.path.coefficients[:, None], axis=0)
        freedom = 1 - np.cumsum(np.square(values), axis=0) / factors[part]
        misses = np.full(gaps.shape, np.inf)
        np.divide(gaps, freedom, out=misses, where=freedom > _LEAST_FREEDOM)
        return np.asarray(np.square(misses).sum(axis=1))

    total = np.sum(in_parallel(sums, chunks(len(sample), len(fit.order), 2**18)), axis=0)
    return np.asarray(total[functions.terms(0) :] / len(sample))
