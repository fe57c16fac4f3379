"""Cross-validation. Each fold selects its own centres; kernel, shape and λ stay as tuned."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree

from pestolab.inputs.coordinates import coordinates_for, inverse_spans
from pestolab.inputs.options import PathOptions
from pestolab.inputs.sample import Sample
from pestolab.prediction.local import LocalKriging
from pestolab.prediction.surface import Surface
from pestolab.runtime.arrays import Floats, Indices
from pestolab.runtime.progress import report
from pestolab.solvers.path import Prior, Solution, summed_errors

Solver = Callable[[Sample, Prior, PathOptions, bool], Solution]
_BLOCKS_A_FOLD = 5


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """One entry for each row of the data."""

    observed: Floats
    #: By a fit that did not see the row, nor any copy of it.
    predicted: Floats
    fold: Indices

    @property
    def rmse(self) -> float:
        return math.sqrt(np.mean(np.square(self.predicted - self.observed)))

    @property
    def r2(self) -> float:
        """The share of the variance that is explained."""
        return 1 - self.rmse**2 / (float(self.observed.var()) or np.inf)

    @property
    def folds(self) -> int:
        """Fewer than were asked for, if there are not as many points."""
        return int(self.fold.max()) + 1


def assign_folds(X: Floats, folds: int, blocks: bool = False) -> Indices:
    """A fold for each row: at random, or the same for all rows of a compact block."""
    shuffled = np.random.default_rng(0).permutation(len(X))
    if blocks:
        points = (X - X.min(axis=0)) * inverse_spans(X)
        seeds = points[shuffled[: folds * _BLOCKS_A_FOLD]]
        block = np.unique(KDTree(seeds).query(points)[1], return_inverse=True)[1]
        if block.max() + 1 >= folds:
            return block % folds
    return shuffled % folds


def _without(fit: Surface, solve: Solver, held: Indices, steps: int) -> Solution:
    sample, prior = fit.sample, fit.prior
    rows, start = np.setdiff1d(np.arange(len(sample)), held), fit.options.start
    training = sample.take(rows)
    start = start and int(np.searchsorted(rows[:-1], start))
    coordinates = coordinates_for(training.X, prior.coordinates.stretch, prior.trend)
    options = replace(fit.options, max_centers=steps, patience=None, start=start)
    return solve(training, replace(prior, coordinates=coordinates), options, False)


def held_out_curve(fit: Surface, solve: Solver) -> Floats:
    """The five-fold mean squared error at each step of the path."""
    sample, steps = fit.sample, len(fit.order)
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


def cross_validate(fit: Surface, solve: Solver, fold: Indices, local: bool) -> CrossValidation:
    """Predict each row from the other folds: by the same solver, or by `local` kriging."""
    sample, prior = fit.sample, fit.prior
    predicted, folds = np.empty(len(sample)), int(fold.max()) + 1
    for k in range(folds):
        report("cross-validating", k / folds)
        held = np.flatnonzero(fold == k)
        if local:
            kriging = LocalKriging.of(sample.take(np.flatnonzero(fold != k)), prior)
            predicted[held] = kriging(prior.coordinates.place(sample.X[held]))[0]
        else:
            solution = _without(fit, solve, held, fit.n_centers)
            coefficients, last = solution.path.coefficients, len(solution.order)
            predicted[held] = solution.functions.combine(coefficients, sample.X[held], last)
    rows = np.unique(fit.originals, return_inverse=True)[1]
    return CrossValidation(fit.data.y, predicted[rows], fold[rows])
