"""The ways of computing how far a fit may be off. A fit is given one when it is made."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pestolab.prediction.local import LocalKriging
from pestolab.prediction.surface import Surface
from pestolab.runtime.arrays import Floats, chunks
from pestolab.runtime.parallel import in_parallel
from pestolab.runtime.progress import report
from pestolab.solvers.expansion import lower_product
from pestolab.solvers.greedy import RANK_TOLERANCE
from pestolab.solvers.refit import LEAST_RIDGE
from pestolab.tuning.stages import chance_deviance
from pestolab.tuning.thresholds import FLAT_RIDGE


class Uncertainty:
    """The expected squared error, if the surface is a draw from the fit's prior."""

    def sd(self, fit: Surface, Z: Floats, measurement: bool) -> Floats:
        """Of the surface's error at the points Z, or of a new measurement's."""
        variance, noise, n = self._variance(fit, Z), fit.sample.noise, len(fit.sample)
        if fit.prior.regularization == FLAT_RIDGE and (noise.is_known or not measurement):
            # Structure this faint goes unseen. An estimated noise level has it already.
            variance += noise.mean * 2 * chance_deviance(n) / n
        if measurement:
            variance += noise.of_new(lambda: fit.values(Z))
        # Few points also leave an estimated noise level and the kernel's parameters in doubt.
        return np.sqrt(variance if noise.is_known else variance * (1 + 8 / n))

    def covariance(self, fit: Surface, Z: Floats) -> Floats:
        """Between the points Z, over the amplitude."""
        functions = fit.functions
        newton = functions.newton(Z, fit.n_centers)
        covariance = functions.kernel(functions.coordinates.place(Z)) - newton.T @ newton
        if functions.refit_inverse is not None:
            values = functions.evaluate(Z, fit.n_centers)
            covariance += fit.prior.regularization * values.T @ values
        return covariance

    def is_local(self, fit: Surface) -> bool:
        """Whether each point's nearest neighbours stand in for the whole fit."""
        return False

    def _variance(self, fit: Surface, Z: Floats) -> Floats:
        """What the basis misses, plus what the noise leaves open of the rest."""
        functions, step, amplitude = fit.functions, fit.n_centers, fit.prior.amplitude or 0.0
        # Exact data too carry rounding error, in the functions that they determine. The others,
        # which only tell the trend from the kernel, keep their prior variance.
        gains = np.diff(fit.path.dof[:step], prepend=np.arange(functions.terms(0) + 1))
        least = amplitude * np.where(gains > 0.5, RANK_TOLERANCE, LEAST_RIDGE)
        variance, noises = np.empty(len(Z)), np.maximum(fit.sample.noise.mean, least)

        def fill(part: slice) -> None:
            newton = functions.newton(Z[part], step)
            missed = 1 - np.einsum("ij,ij->j", newton, newton)
            variance[part] = amplitude * np.maximum(missed, RANK_TOLERANCE)
            if (refit := functions.refit_inverse) is not None:
                features = np.vstack([functions.coordinates.trend(Z[part]), newton])
                variance[part] += noises @ np.square(lower_product(refit, features))

        functions.newton(Z[:1], step)  # a factor that is built on demand is built once, here
        parts = list(chunks(len(Z), 1, 512))
        for group in chunks(len(parts), 1, 8):
            report("computing the uncertainty", group.start / len(parts))
            in_parallel(fill, parts[group])
        return variance


@dataclass(frozen=True)
class LocalUncertainty(Uncertainty):
    """From each point's nearest neighbours, for the steps at which the exact one is too slow."""

    first_step: int

    def is_local(self, fit: Surface) -> bool:
        return fit.n_centers >= self.first_step

    def covariance(self, fit: Surface, Z: Floats) -> Floats:
        if not self.is_local(fit):
            return super().covariance(fit, Z)
        return self._kriging(fit).covariance(fit.prior.coordinates.place(Z))

    def _variance(self, fit: Surface, Z: Floats) -> Floats:
        if not self.is_local(fit):
            return super()._variance(fit, Z)
        return (fit.prior.amplitude or 0.0) * self._kriging(fit)(fit.prior.coordinates.place(Z))[1]

    def _kriging(self, fit: Surface) -> LocalKriging:
        known = fit.sample if fit.detail else fit.data.take(fit.order[: fit.n_centers])
        return LocalKriging.of(known, fit.prior)


@dataclass(frozen=True)
class YardstickUncertainty(Uncertainty):
    """An untuned kernel says little about the error, so a tuned fit is the yardstick."""

    #: Gives that fit, and its own uncertainty.
    yardstick: Callable[[], tuple[Surface, Uncertainty]]

    def sd(self, fit: Surface, Z: Floats, measurement: bool) -> Floats:
        tuned, uncertainty = self.yardstick()
        return np.hypot(fit.values(Z) - tuned.values(Z), uncertainty.sd(tuned, Z, measurement))
