"""The data of a fit, with what is known of their noise."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pestolab.errors import InputError
from pestolab.inputs import checks
from pestolab.inputs.noise import Noise, checked_noise
from pestolab.runtime.arrays import Floats, Indices
from pestolab.runtime.cache import digest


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
