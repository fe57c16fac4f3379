"""Cross-validation. Each fold selects its own centres; kernel, shape and λ stay as tuned."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree

from pestolab.inputs.coordinates import coordinates_for, inverse_spans
from pestolab.inputs.options import PathOptions, Prior
from pestolab.inputs.sample import Sample
from pestolab.prediction.local import LocalKriging
from pestolab.runtime.arrays import Floats, Indices
from pestolab.runtime.progress import report
from pestolab.solvers import solve
from pestolab.solvers.path import Solution, summed_errors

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


def _without(
    held: Indices, sample: Sample, prior: Prior, options: PathOptions, steps: int | None
) -> Solution:
    training = sample.take(np.setdiff1d(np.arange(len(sample)), held))
    prior = replace(
        prior, coordinates=coordinates_for(training.X, prior.coordinates.stretch, prior.trend)
    )
    return solve(training, prior, replace(options, max_centers=steps, patience=None))


def held_out_curve(sample: Sample, prior: Prior, options: PathOptions, steps: int) -> Floats:
    """The five-fold mean squared error with 1 to `steps` centres."""
    folds, total = min(5, len(sample)), np.zeros(steps)
    fold = assign_folds(sample.X, folds)
    for k in range(folds if folds > 1 else 0):
        report("cross-validating", k / folds)
        held = np.flatnonzero(fold == k)
        solution = _without(held, sample, prior, options, steps)
        errors = summed_errors(
            solution.functions, solution.path.coefficients, sample.X[held], sample.y[held]
        )
        total += np.pad(errors, (0, steps - len(errors)), mode="edge")
    return total / len(sample)


def held_out_predictions(
    sample: Sample, prior: Prior, options: PathOptions, steps: int | None, fold: Indices
) -> Floats:
    """Each row's prediction by the fit to the other folds with `steps` centres; None for local."""
    predicted, folds = np.empty(len(sample)), int(fold.max()) + 1
    for k in range(folds):
        report("cross-validating", k / folds)
        held = np.flatnonzero(fold == k)
        if steps is None:
            training = sample.take(np.flatnonzero(fold != k))
            ridges = prior.regularization * training.ridge_factors
            kriging = LocalKriging(
                prior.kernel, prior.coordinates.place(training.X), training.y, ridges
            )
            predicted[held] = kriging(prior.coordinates.place(sample.X[held]))[0]
        else:
            solution = _without(held, sample, prior, options, steps)
            coefficients, last = solution.path.coefficients, len(solution.order)
            predicted[held] = solution.functions.combine(coefficients, sample.X[held], last)
    return predicted
