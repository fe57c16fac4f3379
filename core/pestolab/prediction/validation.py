"""Cross-validation. Each fold selects its own centres; kernel, shape and λ stay as tuned."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from pestolab.inputs.options import PathOptions
from pestolab.inputs.sample import Sample
from pestolab.prediction.folds import Split, assign_folds
from pestolab.prediction.leave_one_out import leave_one_out_curve
from pestolab.prediction.surface import Surface
from pestolab.runtime.arrays import Floats, Indices
from pestolab.runtime.progress import report
from pestolab.solvers.path import Prior, Solution, summed_errors
from pestolab.solvers.sparse import SparseExpansion, solve_sparsely

Solver = Callable[[Sample, Prior, PathOptions, bool], Solution]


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


def _without(fit: Surface, solve: Solver, held: Indices, steps: int) -> Solution:
    sample, prior = fit.sample, fit.prior
    rows, start = np.setdiff1d(np.arange(len(sample)), held), fit.options.start
    training = sample.take(rows)
    start = start and int(np.searchsorted(rows[:-1], start))
    coordinates = prior.coordinates.with_trend(training.X, prior.trend)
    options = replace(fit.options, max_centers=steps, patience=None, start=start)
    prior = replace(prior, coordinates=coordinates)
    if isinstance(fit.functions, SparseExpansion):
        return solve_sparsely(training, prior, options.memory)
    return solve(training, prior, options, False)


def held_out_curve(fit: Surface, solve: Solver) -> Floats:
    """The five-fold mean squared error at each step of the path."""
    sample, steps = fit.sample, len(fit.order)
    if isinstance(fit.functions, SparseExpansion):
        return leave_one_out_curve(fit)
    folds, total = min(5, len(sample)), np.zeros(steps)
    fold = assign_folds(sample.X, folds)
    for k in range(folds if folds > 1 else 0):
        report("cross-validating", k / folds)
        held = np.flatnonzero(fold == k)
        solution = _without(fit, solve, held, steps)
        errors = summed_errors(
            solution.functions, solution.path.coefficients, sample.X[held], sample.y[held]
        )
        total += np.pad(errors, (0, steps - len(errors)), mode="edge")
    return total / len(sample)


def cross_validate(
    fit: Surface, solve: Solver, splits: list[Split], in_blocks: bool
) -> CrossValidation:
    """Predict each row from the other folds of its split."""
    sample = fit.sample
    predicted, fold = np.empty(len(sample)), np.empty(len(sample), dtype=np.intp)
    tests = [
        (folds, rows[folds[rows] == k]) for folds, rows in splits for k in np.unique(folds[rows])
    ]
    for done, (folds, scored) in enumerate(tests):
        report("cross-validating", done / len(tests))
        fold[scored] = folds[scored]
        solution = _without(fit, solve, np.flatnonzero(folds == fold[scored[0]]), fit.n_centers)
        coefficients, last = solution.path.coefficients, min(len(solution.order), fit.n_centers)
        predicted[scored] = solution.functions.combine(coefficients, sample.X[scored], last)
    rows = np.searchsorted(fit.used_rows[:-1], fit.originals)
    predicted, fold = predicted[rows], fold[rows]
    predicted[fit.wild_rows], fold[fit.wild_rows] = fit.values(fit.data.X[fit.wild_rows]), -1
    return CrossValidation(fit.data.y, predicted, fold, in_blocks)
