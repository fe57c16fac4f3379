"""The fitted model."""

import math
import os
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pestolab.errors import look_up
from pestolab.inputs import checks
from pestolab.inputs.options import PathOptions, Prior
from pestolab.inputs.sample import Sample
from pestolab.kernels import Kernel
from pestolab.prediction.detail import Detail
from pestolab.prediction.local import LocalKriging
from pestolab.prediction.uncertainty import error_variance, greedy_picks, posterior_covariance
from pestolab.prediction.validation import (
    CrossValidation,
    assign_folds,
    held_out_curve,
    held_out_predictions,
)
from pestolab.runtime.arrays import Floats, Indices
from pestolab.solvers.expansion import DenseExpansion, Expansion
from pestolab.solvers.path import Path
from pestolab.solvers.stopping import STOPPING_RULES, Evidence
from pestolab.tuning.stages import FLAT_RIDGE, chance_deviance

# With more centres than this, a dense fit takes its uncertainty from the nearest ones.
_LOCAL_CENTERS = 3000
_SHORTLIST = 2000


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """A whole greedy path, and the step of it that is the answer."""

    #: All rows as given, with their noise.
    data: Sample
    #: For each row, the row that stands for it in the fit: itself, unless it is a copy.
    originals: Indices
    prior: Prior
    options: PathOptions
    functions: Expansion
    path: Path
    #: Rows of X in the order picked, for the whole path.
    order: Indices
    #: Why the path ends: a key of `pestolab.solvers.path.ENDINGS`.
    ended: str
    n_centers: int
    #: The answer, as weights on the trend's functions and on the kernel at each centre.
    weights: Floats
    warnings: tuple[str, ...] = ()
    #: Anything JSON can hold. It is saved and loaded with the fit.
    metadata: dict[str, Any] = field(default_factory=dict)
    #: What the last step adds by local kriging, where the memory budget left too few centres.
    detail: Detail | None = None

    @property
    def method(self) -> str:
        return self.options.method

    @property
    def kernel(self) -> Kernel:
        """Unless the scaling is "equal", its shape is that of the fastest-varying axis."""
        return self.prior.kernel

    @property
    def shape(self) -> float | tuple[float, ...]:
        """In inverse data units: one number for "equal" scaling, else one for each axis."""
        if self.prior.scaling == "equal":
            return self.kernel.shape
        return tuple((self.kernel.shape * self.prior.coordinates.stretch).tolist())

    @property
    def regularization(self) -> float:
        return self.prior.regularization

    @property
    def noise(self) -> float | Floats:
        """The noise sd, given or estimated: one number, or one a row (√y for Poisson counts)."""
        variance = self.data.variance
        return math.sqrt(variance) if isinstance(variance, float) else np.sqrt(variance)

    @property
    def sure(self) -> Floats:
        """`sure[j - 1]` is the risk estimate with j centres."""
        return self.path.sure

    @property
    def centers(self) -> Floats:
        return self.functions.centers[: self.n_centers]

    def at(self, step: int) -> "Fit":
        """The same path, stopped at `step` centres."""
        step = checks.whole_number("step", step, 1, len(self.order))
        if step == self.n_centers:
            return self
        weights = self.functions.weights(self.path.coefficients, step)
        return replace(self, n_centers=step, weights=weights)

    def stop(self, rule: str) -> int:
        """The number of centres at which the stopping rule called `rule` stops on this path."""
        sample, tolerance = self._sample, self.options.tolerance
        evidence = Evidence(
            self.path,
            len(sample),
            sample.mean_variance,
            0.1 * float(sample.y.std()) if tolerance is None else tolerance,
            lambda: self._held_out,
        )
        return look_up("stopping", rule, STOPPING_RULES).stop(evidence)

    def predict(self, Z: ArrayLike) -> Floats:
        """The fitted surface at the rows of Z."""
        points = self._points("Z", Z)
        values = self.functions.surface(self.weights, points)
        if self.detail is not None and self._has_detail:
            values += self.detail(points)
        return values

    def predict_std(self, Z: ArrayLike, measurement: bool = False) -> Floats:
        """The sd of the surface's error at the rows of Z, or of a new measurement's."""
        points, prior, noise = self._points("Z", Z), self.prior, self._sample.mean_variance
        if prior.amplitude is None:
            # An untuned kernel says little about the error, so a tuned fit is the yardstick.
            tuned = self._tuned_fit()
            return np.hypot(
                self.predict(points) - tuned.predict(points), tuned.predict_std(points, measurement)
            )
        if self._is_local:
            variance = prior.amplitude * self._kriging(prior.coordinates.place(points))[1]
        else:
            dof = self.path.dof[: self.n_centers]
            variance = error_variance(self.functions, dof, prior.amplitude, noise, points)
        n, estimated = len(self._sample), self.data.noise_model == "estimated"
        if self.regularization == FLAT_RIDGE and not (measurement and estimated):
            # Structure this faint goes unseen. An estimated noise level has it already.
            variance += noise * 2 * chance_deviance(n) / n
        if measurement and self.data.noise_model == "poisson":
            variance += np.maximum(self.predict(points), 0.01 * noise)
        elif measurement:
            variance += noise
        if estimated:
            # Few points also leave the noise level and the kernel's parameters in doubt.
            variance *= 1 + 8 / n
        return np.sqrt(variance)

    def cross_validate(self, folds: int = 5, blocks: bool = False) -> CrossValidation:
        """Predict each row from the other folds: random ones, or with `blocks` compact regions."""
        sample = self._sample
        fold = assign_folds(sample.X, checks.whole_number("folds", folds, 2, len(sample)), blocks)
        local = self._has_detail or (self._is_local and self.n_centers > len(sample) / 2)
        steps = None if local else self.n_centers
        predicted = held_out_predictions(sample, self.prior, self.options, steps, fold)
        rows = np.unique(self.originals, return_inverse=True)[1]
        return CrossValidation(self.data.y, predicted[rows], fold[rows])

    def suggest(self, candidates: ArrayLike, k: int = 1) -> Indices:
        """The rows of `candidates` to measure next, each the least known after those before it."""
        points = self._points("candidates", candidates)
        k = checks.whole_number("k", k, 1, min(len(points), _SHORTLIST))
        rows = np.arange(len(points))
        if len(points) > _SHORTLIST:
            sd = self.predict_std(points)
            # The very worst places lie side by side, so the rest is drawn from everywhere.
            keys = (
                np.random.default_rng(0).exponential(size=len(sd))
                / (sd / (sd.max() or 1) + 1e-9) ** 4
            )
            keys[np.argsort(-sd)[:100]] = -1
            rows = np.sort(np.argsort(keys)[:_SHORTLIST])
        if self._is_local:
            covariance = self._kriging.covariance(self.prior.coordinates.place(points[rows]))
        else:
            covariance = posterior_covariance(
                self.functions, self.n_centers, self.regularization, points[rows]
            )
        return rows[greedy_picks(covariance, self.regularization, k)]

    def summary(self) -> dict[str, Any]:
        """Every choice, in the user's units, as JSON can hold it."""
        step, shape, amplitude = self.n_centers - 1, self.shape, self.prior.amplitude
        lengths = [self.kernel.unit_shape / r if r else None for r in np.ravel(shape).tolist()]
        return {
            "method": self.method,
            "points": len(self.data),
            "copies": len(self.data) - len(self._sample),
            "dimension": self.data.X.shape[1],
            "inputs": list(self.data.names) if self.data.names else None,
            "kernel": self.kernel.name,
            "scaling": self.prior.scaling,
            "shape": list(shape) if isinstance(shape, tuple) else shape,
            "lengthscale": lengths if isinstance(shape, tuple) else lengths[0],
            "regularization": self.regularization,
            "trend": self.prior.trend,
            "signal": None if amplitude is None else math.sqrt(amplitude),
            "noise": math.sqrt(self._sample.mean_variance),
            "noise_model": self.data.noise_model,
            "selection": self.options.selection,
            "stopping": self.options.stopping,
            "n_centers": self.n_centers,
            "steps": len(self.order),
            "ended": self.ended,
            "dof": float(self.path.dof[step]),
            "residual": math.sqrt(max(self.path.residual[step], 0)),
            "sure": float(self.sure[step]),
            "warnings": list(self.warnings),
        }

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the fit, its data included, to a file that `pestolab.load` reads."""
        from pestolab.model_file import save

        save(self, path)

    def __repr__(self) -> str:
        return (
            f"<Fit {self.method}: {self.kernel.label}, {self.n_centers:,} centres for "
            f"{len(self.data):,} points, noise {math.sqrt(self.data.mean_variance):.3g}>"
        )

    def _points(self, name: str, values: ArrayLike) -> Floats:
        return checks.points_like(name, values, self.data.X.shape[1], self.data.names)

    @cached_property
    def _sample(self) -> Sample:
        """The data without copies."""
        own = self.originals == np.arange(len(self.data))
        return self.data if own.all() else self.data.take(np.flatnonzero(own))

    @cached_property
    def _held_out(self) -> Floats:
        return held_out_curve(self._sample, self.prior, self.options, len(self.order))

    def _tuned_fit(self) -> "Fit":
        from pestolab.fitting import tuned_fit  # which builds on this module

        return tuned_fit(self.data)

    @property
    def _has_detail(self) -> bool:
        return self.detail is not None and self.n_centers == len(self.order)

    @property
    def _is_local(self) -> bool:
        """Whether uncertainty and cross-validation work from each point's nearest neighbours."""
        return self._has_detail or (
            isinstance(self.functions, DenseExpansion)
            and self.n_centers > _LOCAL_CENTERS
            and int(np.count_nonzero(self.prior.coordinates.stretch)) <= 3
        )

    @cached_property
    def _kriging(self) -> LocalKriging:
        known = self._sample if self._has_detail else self.data.take(self.order[: self.n_centers])
        ridges = self.regularization * known.ridge_factors
        return LocalKriging(self.kernel, self.prior.coordinates.place(known.X), known.y, ridges)
