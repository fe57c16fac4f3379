"""The data of a fit, with what is known of their noise."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pestolab.errors import InputError
from pestolab.inputs import checks
from pestolab.runtime.arrays import Floats, Indices
from pestolab.runtime.cache import digest

# No point weighs more than a million average ones, so that an sd of zero stays solvable.
_SMALLEST_RELATIVE_VARIANCE = 1e-6


@dataclass(frozen=True, eq=False)
class Sample:
    """Values y at the rows of X."""

    X: Floats
    y: Floats
    #: The noise variance, for all points or for each. For Poisson counts it is y itself.
    variance: float | Floats = 0.0
    #: "estimated", "given", "per point" or "poisson".
    noise_model: str = "estimated"
    #: Each point's variance over the mean one, if the fit is to weigh points by their noise.
    relative_variance: Floats | None = None
    names: tuple[str, ...] | None = None

    def __len__(self) -> int:
        return len(self.y)

    @property
    def fingerprint(self) -> bytes:
        return digest(*vars(self).values())

    @property
    def mean_variance(self) -> float:
        return self.variance if isinstance(self.variance, float) else float(self.variance.mean())

    @property
    def variances(self) -> Floats:
        return np.broadcast_to(self.variance, len(self))

    @property
    def ridge_factors(self) -> Floats:
        """What multiplies λ at each point."""
        return np.ones(len(self)) if self.relative_variance is None else self.relative_variance

    def take(self, rows: Indices) -> "Sample":
        variance, relative = self.variance, self.relative_variance
        return replace(
            self,
            X=self.X[rows],
            y=self.y[rows],
            variance=variance if isinstance(variance, float) else variance[rows],
            relative_variance=None if relative is None else relative[rows],
        )

    def weighted_by(self, variances: Floats) -> "Sample":
        if not variances.any():
            return self
        relative = np.maximum(variances / variances.mean(), _SMALLEST_RELATIVE_VARIANCE)
        return replace(self, relative_variance=relative)


def checked_sample(X: Any, y: Any, noise: Any) -> Sample:
    """The arguments of `fit` as a sample, or an error that names the one at fault."""
    points = checks.points("X", X)
    values = checks.column("y", y, len(points))
    if not len(points):
        raise InputError("X and y have no rows")
    sample = Sample(points, values, names=checks.column_names(X))
    if noise is None:
        return sample
    if isinstance(noise, str):
        if noise != "poisson":
            raise InputError(f"noise must be an sd, one sd a point or 'poisson'; got {noise!r}")
        checks.refuse_rows("noise='poisson' needs counts, but y is negative", values < 0)
        return replace(sample, variance=values, noise_model="poisson")
    if not isinstance(noise, list | tuple) and np.ndim(noise) == 0:
        sd = checks.not_negative("noise", noise.item() if isinstance(noise, np.ndarray) else noise)
        return replace(sample, variance=sd**2, noise_model="given")
    sds = checks.column("noise", noise, len(points))
    checks.refuse_rows("noise is negative", sds < 0)
    return replace(sample, variance=sds**2, noise_model="per point").weighted_by(sds**2)
