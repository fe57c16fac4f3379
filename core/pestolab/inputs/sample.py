"""The data of a fit, with what is known of their noise."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from pestolab.errors import InputError
from pestolab.inputs import checks
from pestolab.runtime.arrays import Floats, Indices
from pestolab.runtime.cache import digest

# No point weighs more than a million average ones, so that an sd of zero stays solvable.
_SMALLEST_RELATIVE_VARIANCE = 1e-6


@dataclass(frozen=True, eq=False)
class Noise:
    """One known variance for all points, and the base of the models listed in `NOISES`."""

    variance: float | Floats = 0.0
    #: Each point's variance over the mean one, if the fit is to weigh points by their noise.
    relative: Floats | None = None

    name: ClassVar[str] = "given"
    is_known: ClassVar[bool] = True
    #: Whether two true measurements at one place often agree exactly.
    repeats_by_chance: ClassVar[bool] = False

    @property
    def mean(self) -> float:
        return float(np.mean(self.variance))

    def take(self, rows: Indices) -> Self:
        parts = {key: part[rows] for key, part in vars(self).items() if np.ndim(part)}
        return replace(self, **parts)

    def weighted_by(self, variances: Floats) -> Self:
        if not variances.any():
            return self
        relative = np.maximum(variances / variances.mean(), _SMALLEST_RELATIVE_VARIANCE)
        return replace(self, relative=relative)

    def weighted(self, fitted_with: Callable[["Noise"], Floats]) -> Self:
        """With the weights for a tuned fit. `fitted_with(noise)` gives a first fit at the nodes."""
        return self

    def of_new(self, surface: Callable[[], Floats]) -> float | Floats:
        """The variance of new measurements, where `surface()` gives the fit at their places."""
        return self.mean


class EstimatedNoise(Noise):
    """One variance for all points, which the tuning finds."""

    name, is_known = "estimated", False


class PointNoise(Noise):
    """A known variance for each point."""

    name = "per point"


class PoissonNoise(Noise):
    """Counts. Each stands in for its own variance, which keeps SURE unbiased."""

    name, repeats_by_chance = "poisson", True

    def weighted(self, fitted_with: Callable[[Noise], Floats]) -> Self:
        # Weights from the counts themselves would favour low ones.
        plain = np.maximum(fitted_with(Noise(self.mean)), 0) + 0.1 * self.mean
        weighted = self.weighted_by(plain)
        again = np.maximum(fitted_with(Noise(self.mean, weighted.relative)), 0) + 0.1 * self.mean
        # A hot spot weighs so little that the weighted fit may lose it.
        fits = np.array([plain, again])
        before, after = np.mean(np.square(self.variance - fits) / (fits + 1e-300), axis=1)
        return weighted if after <= 3 * max(before, 1) else self

    def of_new(self, surface: Callable[[], Floats]) -> Floats:
        return np.maximum(surface(), 0.01 * self.mean)


NOISES = {kind.name: kind for kind in (Noise, EstimatedNoise, PointNoise, PoissonNoise)}


def checked_noise(noise: Any, values: Floats) -> Noise:
    """The model for `fit`'s argument `noise`."""
    if noise is None:
        return EstimatedNoise()
    if isinstance(noise, str):
        if noise != PoissonNoise.name:
            raise InputError(f"noise must be an sd, one sd a point or 'poisson'; got {noise!r}")
        checks.refuse_rows("noise='poisson' needs counts, but y is negative", values < 0)
        return PoissonNoise(values)
    if not isinstance(noise, list | tuple) and np.ndim(noise) == 0:
        sd = checks.not_negative("noise", noise.item() if isinstance(noise, np.ndarray) else noise)
        return Noise(sd**2)
    sds = checks.column("noise", noise, len(values))
    checks.refuse_rows("noise is negative", sds < 0)
    return PointNoise(sds**2).weighted_by(sds**2)


@dataclass(frozen=True, eq=False)
class Sample:
    """Values y at the rows of X."""

    X: Floats
    y: Floats
    noise: Noise
    names: tuple[str, ...] | None = None

    def __len__(self) -> int:
        return len(self.y)

    @property
    def fingerprint(self) -> bytes:
        """An estimated noise level follows from the rest, so it does not count."""
        noise = self.noise
        return digest(self.X, self.y, noise.name, noise.is_known and noise.variance, noise.relative)

    @property
    def ridge_factors(self) -> Floats:
        """What multiplies λ at each point."""
        return np.ones(len(self)) if self.noise.relative is None else self.noise.relative

    def take(self, rows: Indices) -> "Sample":
        return replace(self, X=self.X[rows], y=self.y[rows], noise=self.noise.take(rows))


def checked_sample(X: Any, y: Any, noise: Any) -> Sample:
    """The arguments of `fit` as a sample, or an error that names the one at fault."""
    points = checks.points("X", X)
    values = checks.column("y", y, len(points))
    if not len(points):
        raise InputError("X and y have no rows")
    return Sample(points, values, checked_noise(noise, values), checks.column_names(X))
