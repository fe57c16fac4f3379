"""The fitted model."""

import html
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pestolab import model_file
from pestolab.errors import look_up
from pestolab.inputs import checks
from pestolab.io.atomic import AnyPath
from pestolab.kernels import Kernel
from pestolab.prediction import validation
from pestolab.prediction.surface import Surface
from pestolab.prediction.uncertainty import SHORTLIST, Uncertainty
from pestolab.runtime import notebook
from pestolab.runtime.arrays import Floats, Indices
from pestolab.runtime.cache import cached_property
from pestolab.solvers.stopping import STOPPING_RULES, Evidence


class Predictor(ABC):
    """What a fit and a map model both answer. A point with a gap in it gets NaN."""

    @abstractmethod
    def predict(self, Z: ArrayLike) -> Floats:
        """The fitted surface at the rows of Z."""

    @abstractmethod
    def predict_std(self, Z: ArrayLike, measurement: bool = False) -> Floats:
        """The sd of the surface's error at the rows of Z, or of a new measurement's."""

    def predict_with_std(self, Z: ArrayLike) -> tuple[Floats, Floats]:
        """The surface and its uncertainty."""
        return self.predict(Z), self.predict_std(Z)

    def predict_band(self, Z: ArrayLike, width: float = 1.96) -> tuple[Floats, Floats]:
        """The ends of a 95% band, or of `width` sd either way."""
        surface, sd = self.predict_with_std(Z)
        return surface - width * sd, surface + width * sd

    @abstractmethod
    def summary(self) -> dict[str, Any]:
        """Every choice, as JSON can hold it."""

    def _repr_html_(self) -> str:
        """For notebooks: the main choices, any warnings, and a picture."""
        summary = self.summary()
        keys = "method", "points", "kernel", "regularization", "noise", "stopping", "n_centers"
        warnings = "".join(f"<p>{html.escape(text)}</p>" for text in summary["warnings"])
        choices = notebook.table({key: summary[key] for key in keys})
        return choices + warnings + notebook.picture(self)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Fit(Surface, Predictor):
    """A whole greedy path, and the step of it that is the answer."""

    uncertainty: Uncertainty

    @property
    def kernel(self) -> Kernel:
        """Unless the scaling is "equal", its shape is that of the fastest-varying axis."""
        return self.prior.kernel.stationary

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
        variance = self.data.noise.variance
        return math.sqrt(variance) if isinstance(variance, float) else np.sqrt(variance)

    @property
    def sure(self) -> Floats:
        """`sure[j - 1]` is the risk estimate with j centres."""
        return self.path.sure

    @cached_property
    def loo(self) -> Floats:
        """`loo[j - 1]` is the mean squared error of predicting each value from the others."""
        return validation.leave_one_out_curve(self)

    @property
    def better_stop(self) -> int | None:
        """The step with the least leave-one-out error, if that shows this one to be far worse."""
        # On the test problems, a stop within twice the best true error stays below this ratio.
        # Among few points, the ratio is itself uncertain.
        bar = (2.5 + 40 / len(self.sample)) * self.loo.min() + 1e-12 * self.sample.y.var()
        return self.stop("loo") if self.loo[self.n_centers - 1] > bar else None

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

    def footprints(self, Z: ArrayLike) -> Floats:
        """The kernel's reach: `Z[i] + u @ footprints[i]` is a lengthscale away for each unit u."""
        points, coordinates = self._points("Z", Z), self.prior.coordinates
        turn = np.eye(points.shape[1]) if coordinates.turn is None else coordinates.turn
        back = np.linalg.inv(turn) / np.where(coordinates.stretch, coordinates.stretch, np.inf)
        widths = self.prior.kernel.widths(coordinates.place(points)) * self.kernel.lengthscale
        return np.asarray(widths[:, None, None] * back)

    def stop(self, rule: str) -> int:
        """The number of centres at which the stopping rule called `rule` stops on this path."""
        sample, given = self.sample, self.options.tolerance
        tolerance = 0.1 * float(sample.y.std()) if given is None else given
        curves = (lambda: self._held_out), (lambda: self.loo)
        evidence = Evidence(self.path, len(sample), sample.noise.mean, tolerance, *curves)
        return look_up("stopping", rule, STOPPING_RULES).stop(evidence)

    def predict(self, Z: ArrayLike) -> Floats:
        return self._answer(self.values, Z)

    def predict_std(self, Z: ArrayLike, measurement: bool = False) -> Floats:
        return self._answer(lambda points: self.uncertainty.sd(self, points, measurement), Z)

    def cross_validate(
        self, folds: int = 5, blocks: bool | None = None, at: ArrayLike | None = None
    ) -> validation.CrossValidation:
        """Predict each row from the other folds: random ones, or with `blocks` compact regions.

        By default, clustered data are held out at the distances at which the fit predicts: at the
        points `at`, or else between the data.
        """
        n = checks.whole_number("the number of points to cross-validate", len(self.sample), 2)
        folds = min(checks.whole_number("folds", folds, 2), n)
        places = None if at is None else self._points("at", at)
        return validation.cross_validate(self, folds, blocks, places)

    def suggest(self, candidates: ArrayLike, k: int = 1) -> Indices:
        """The rows of `candidates` to measure next, each the least known after those before it."""
        points = self._points("candidates", candidates)
        rows = np.flatnonzero(np.isfinite(points).all(axis=1))
        k = checks.whole_number("k", k, 1, min(len(rows), SHORTLIST))
        return rows[self.uncertainty.suggest(self, points[rows], k)]

    def summary(self) -> dict[str, Any]:
        """Every choice, in the user's units, as JSON can hold it."""
        step, shape, amplitude = self.n_centers - 1, self.shape, self.prior.amplitude
        lengths = [self.kernel.unit_shape / r if r else None for r in np.ravel(shape).tolist()]
        return {
            "method": self.method,
            "points": len(self.data),
            "copies": int(np.sum(self.originals != np.arange(len(self.data)))),
            "wild": self.wild_rows.tolist(),
            "dimension": self.data.X.shape[1],
            "inputs": list(self.data.names) if self.data.names else None,
            "kernel": self.kernel.name,
            "scaling": self.prior.scaling,
            "shape": list(shape) if isinstance(shape, tuple) else shape,
            "lengthscale": lengths if isinstance(shape, tuple) else lengths[0],
            "regularization": self.regularization,
            "trend": self.prior.trend,
            "signal": None if amplitude is None else math.sqrt(amplitude),
            "noise": math.sqrt(self.sample.noise.mean),
            "noise_model": self.data.noise.name,
            "selection": self.options.selection,
            "stopping": self.options.stopping,
            "n_centers": self.n_centers,
            "steps": len(self.order),
            "ended": self.ended,
            "dof": float(self.path.dof[step]),
            "residual": math.sqrt(max(self.path.residual[step], 0)),
            "sure": float(self.sure[step]),
            "decisions": list(self.decisions),
            "warnings": list(self.warnings),
        }

    def save(self, path: AnyPath, *, inputs: Iterable[AnyPath] = ()) -> None:
        """Write the fit and its data for `pestolab.load`, but never over one of `inputs`."""
        model_file.write(self, None, path, inputs)

    def __repr__(self) -> str:
        return (
            f"<Fit {self.method}: {self.kernel.label}, {self.n_centers:,} centres for "
            f"{len(self.data):,} points, noise {math.sqrt(self.data.noise.mean):.3g}>"
        )

    def _points(self, name: str, values: ArrayLike) -> Floats:
        return checks.points_like(name, values, self.data.X.shape[1], self.data.names)

    def _answer(self, compute: Callable[[Floats], Floats], Z: ArrayLike) -> Floats:
        points = self._points("Z", Z)
        if not np.isnan(points.sum()):
            return compute(points)
        complete, values = np.isfinite(points).all(axis=1), np.full(len(points), np.nan)
        values[complete] = compute(points[complete])
        return values

    @cached_property
    def _held_out(self) -> Floats:
        return validation.held_out_curve(self)
