"""The methods of fitting. To add one, subclass `Method` and list it in `METHODS`."""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from pestolab.errors import InputError
from pestolab.inputs.coordinates import coordinates_for, inverse_spans
from pestolab.inputs.options import ModelOptions, PathOptions
from pestolab.inputs.sample import Sample
from pestolab.kernels import KERNELS
from pestolab.solvers.adaptive import solve_adaptively
from pestolab.solvers.path import Prior, Solution
from pestolab.solvers.published import solve_as_published
from pestolab.tuning.copies import originals
from pestolab.tuning.stages import Tuned, tune
from pestolab.tuning.thresholds import RIDGE_AGREES


class Method:
    """A prior, a solver and a default stop: the paper's, unless a subclass has its own."""

    name: ClassVar[str]
    label: ClassVar[str]
    stopping: ClassVar[str] = "sure"
    #: Whether it makes its open choices from the data, and counts copies of a row once.
    tunes: ClassVar[bool] = False
    #: Whether it meets the values at its centres and ignores the others.
    interpolates: ClassVar[bool] = False

    def choose_prior(self, sample: Sample, given: ModelOptions) -> Tuned:
        """The paper's choices for what is left open, and the noise level that `auto` finds."""
        X, shapes, variance = sample.X, given.shapes, sample.noise.mean
        if self.interpolates and given.trend is not None:
            raise InputError("the paper's method has no trend; use method='refit' or 'auto'")
        if shapes is None and given.scaling in (None, "equal"):
            shapes = np.full(X.shape[1], 10 / (np.ptp(X, axis=0).max() or 1))
        elif shapes is None:
            shapes = 10 * inverse_spans(X)
        shape = float(shapes.max()) or 1.0
        prior = Prior(
            (given.family or KERNELS["imq"])(shape),
            coordinates_for(X, shapes / shape, given.trend),
            1e-6 if given.regularization is None else given.regularization,
            "equal" if shapes.min() == shapes.max() else "per-axis",
            given.trend,
        )
        if not sample.noise.is_known:
            distinct = sample.take(np.unique(originals(sample, ModelOptions())))
            variance = tune(distinct, ModelOptions()).variance
        return Tuned(prior, variance)

    def solve(self, sample: Sample, prior: Prior, options: PathOptions, reuse: bool) -> Solution:
        """The whole path. With `reuse`, its basis is kept in the cache."""
        return solve_as_published(sample, prior, options, reuse, self.interpolates)


class Refit(Method):
    name, label = "refit", "Refit: all data on the centres"


class Paper(Method):
    name, label, interpolates = "paper", "Paper: interpolate at the centres", True


class Auto(Method):
    name, label, stopping, tunes = "auto", "Auto: refit, tuned to the data", "plateau", True

    def choose_prior(self, sample: Sample, given: ModelOptions) -> Tuned:
        """A λ that was given need not be the ratio of noise to signal, so it sets neither."""
        tuned = tune(sample, given)
        if given.regularization is None:
            return tuned
        variance = sample.noise.mean
        if not sample.noise.is_known:
            variance = tune(sample, replace(given, regularization=None)).variance
        if variance / RIDGE_AGREES <= tuned.variance <= RIDGE_AGREES * variance:
            return replace(tuned, variance=variance)
        return Tuned(replace(tuned.prior, amplitude=None), variance, True, tuned.decisions)

    def solve(self, sample: Sample, prior: Prior, options: PathOptions, reuse: bool) -> Solution:
        return solve_adaptively(sample, prior, options, reuse)


METHODS = {method.name: method for method in (Paper(), Refit(), Auto())}
