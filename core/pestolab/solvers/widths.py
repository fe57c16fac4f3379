"""A kernel whose width varies over the domain (Paciorek and Schervish).

κ(x, z) = (ℓₓℓ_z / m)^(d/2) · profile(r²‖x − z‖² / m), with m = (ℓₓ² + ℓ_z²)/2. It is 1 on the
diagonal, so the greedy selection works as it is, and crowds its centres where ℓ is small.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from pestolab.kernels import KERNELS, Gaussian, Kernel, batched_squares
from pestolab.runtime.arrays import Floats, chunks
from pestolab.runtime.cache import digest

#: These are mixtures of Gaussians, which is what keeps the varying kernel positive definite.
CAN_VARY = tuple(KERNELS[name] for name in ("gaussian", "imq", "matern12", "matern32", "matern52"))


@dataclass(frozen=True, eq=False, repr=False)
class VaryingKernel(Kernel):
    """log ℓ is a sum of Gaussian bumps at the anchors, where a point x is at x @ `to_field`."""

    base: Kernel
    to_field: Floats
    anchors: Floats
    heights: Floats

    @property
    def stationary(self) -> Kernel:
        return self.base

    @property
    def fingerprint(self) -> bytes:
        return digest(self.base, self.to_field, self.anchors, self.heights)

    def __repr__(self) -> str:
        return f"{self.base!r} with the widths {self.fingerprint.hex()[:16]}"

    def profile(self, squared: Floats, dimension: int) -> Floats:
        return self.base.profile(squared, dimension)

    def widths(self, points: Floats) -> Floats:
        flat = points.reshape(-1, points.shape[-1]) @ self.to_field
        logs = np.empty(len(flat))
        for part in chunks(len(flat), len(self.anchors)):
            logs[part] = Gaussian(1.0)(flat[part], self.anchors) @ self.heights
        return np.exp(logs).reshape(points.shape[:-1])

    def __call__(self, X: ArrayLike, Z: ArrayLike | None = None) -> Floats:
        left, right = np.asarray(X, dtype=float), np.asarray(X if Z is None else Z, dtype=float)
        down, across = self.widths(left), self.widths(right)
        matrix = np.empty((len(left), len(right)))
        for rows in chunks(len(left), len(right), 2**15):
            squared = cdist(left[rows], right, "sqeuclidean")
            matrix[rows] = self._between(squared, down[rows, None], across)
        return matrix

    def rows_among(self, X: Floats) -> Callable[[int], Floats]:
        widths = self.widths(X)
        return lambda i: self._between(cdist(X[i : i + 1], X, "sqeuclidean")[0], widths[i], widths)

    def batched(self, left: Floats, right: Floats) -> Floats:
        down = self.widths(left)
        across = down if right is left else self.widths(right)
        return self._between(batched_squares(left, right), down[:, :, None], across[:, None])

    def _between(self, squared: Floats, one: Floats, other: Floats) -> Floats:
        dimension = self.to_field.shape[1]
        inverse_mean = 2 / (np.square(one) + np.square(other))
        squared *= inverse_mean * self.shape**2
        inverse_mean *= one * other
        return np.asarray(self.profile(squared, dimension) * inverse_mean ** (dimension / 2))
