"""Radial kernels. Each is scaled to 1 at distance zero.

To add one, subclass `Kernel`, give it a `profile` and list it in `KERNELS`.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from pestolab.errors import InputError
from pestolab.runtime.arrays import Floats, chunks
from pestolab.runtime.cache import cached_property

# A profile makes several passes over its input, which is fastest while that stays in the cache.
_CACHED_ELEMENTS = 2**15


@dataclass(frozen=True)
class Kernel(ABC):
    """κ(x, z) = profile(r²‖x − z‖²), where the shape r is in inverse data units."""

    shape: float

    name: ClassVar[str]
    label: ClassVar[str]
    #: Matérn-equivalent order ν: eigenvalues fall like i^−(2ν + d)/d. Infinite if analytic,
    #: and NaN if unknown.
    smoothness: ClassVar[float] = math.nan
    #: The product shape × lengthscale.
    unit_shape: ClassVar[float] = 1.0

    def __init_subclass__(cls) -> None:
        """A kernel without a name of its own goes by that of its class."""
        cls.name = vars(cls).get("name", cls.__name__)
        cls.label = vars(cls).get("label", cls.name)

    @property
    def lengthscale(self) -> float:
        return self.unit_shape / self.shape

    @property
    def stationary(self) -> "Kernel":
        """The kernel without any variation of its width."""
        return self

    @abstractmethod
    def profile(self, squared: Floats, dimension: int) -> Floats:
        """The kernel at squared distances already multiplied by r². May overwrite `squared`."""

    def correlation(self, squared: Floats, dimension: int) -> Floats:
        """The profile over its value at distance zero."""
        values = self.profile(squared, dimension)
        return values if self._peak == 1 else values / self._peak

    @cached_property
    def _peak(self) -> float:
        peak = float(self.profile(np.zeros(1), 1)[0])
        if not 0 < peak < 1e30:
            raise InputError(
                f"the kernel {self.label} must be positive at distance 0; got {peak:g}"
            )
        return peak

    def frequencies(self, rng: np.random.Generator, count: int, dimension: int) -> Floats | None:
        """Draws from the spectral density, in radians; None where no sampler is known."""
        return None

    def at_distance(self, distance: ArrayLike, dimension: int = 1) -> Floats:
        """The kernel between points that lie `distance` apart."""
        scaled = self.shape * np.asarray(distance, dtype=float)
        return self.correlation(np.square(scaled.ravel()), dimension).reshape(scaled.shape)

    def __call__(self, X: ArrayLike, Z: ArrayLike | None = None) -> Floats:
        """The matrix κ(X[i], Z[k]). Points are rows; a flat array is points on a line."""
        left = _rows(X)
        right = left if Z is None else _rows(Z)
        matrix = np.empty((len(left), len(right)))
        for rows in chunks(len(left), len(right), _CACHED_ELEMENTS):
            squared = cdist(left[rows], right, "sqeuclidean", out=matrix[rows])
            squared *= self.shape**2
            matrix[rows] = self.correlation(squared, left.shape[1])
        return matrix

    def batched(self, left: Floats, right: Floats) -> Floats:
        """A matrix for each pair of point sets along the first axis."""
        squared = batched_squares(left * self.shape, right * self.shape)
        return self.correlation(squared, left.shape[-1])

    def widths(self, points: Floats) -> Floats:
        """The kernel's width at each point, over that which its shape gives."""
        return np.ones(points.shape[:-1])

    def rows_among(self, X: Floats) -> Callable[[int], Floats]:
        """From i to row i of κ(X, X), with little overhead for each call."""
        squared_shape, dimension = self.shape**2, X.shape[1]

        def row(i: int) -> Floats:
            squared = cdist(X[i : i + 1], X, "sqeuclidean")[0]
            squared *= squared_shape
            return self.correlation(squared, dimension)

        return row


def batched_squares(left: Floats, right: Floats) -> Floats:
    """The squared distances within each pair of point sets along the first axis."""
    squared = np.zeros((*left.shape[:2], right.shape[1]))
    for axis in range(left.shape[2]):
        gaps = left[:, :, None, axis] - np.ascontiguousarray(right[:, None, :, axis])
        squared += np.square(gaps, out=gaps)
    return squared


def _rows(points: ArrayLike) -> Floats:
    array = np.asarray(points, dtype=float)
    return array.reshape(-1, 1) if array.ndim < 2 else array


def _decay(exponent: Floats) -> Floats:
    """exp(−exponent), in place. The cap avoids subnormal numbers, which stall matrix products."""
    np.minimum(exponent, 200.0, out=exponent)
    return np.exp(np.negative(exponent, out=exponent), out=exponent)


class Gaussian(Kernel):
    """exp(−r²d²), with r = 1/(√2 ℓ)."""

    name, label, smoothness = "gaussian", "Gaussian", math.inf
    unit_shape = math.sqrt(0.5)

    def profile(self, squared: Floats, dimension: int) -> Floats:
        return _decay(squared)

    def frequencies(self, rng: np.random.Generator, count: int, dimension: int) -> Floats:
        return rng.standard_normal((count, dimension)) / self.lengthscale


class InverseMultiquadric(Kernel):
    """(1 + r²d²)^(−1/2)."""

    name, label, smoothness = "imq", "Inverse multiquadric", math.inf

    def profile(self, squared: Floats, dimension: int) -> Floats:
        squared += 1
        return np.divide(1, np.sqrt(squared, out=squared), out=squared)

    def frequencies(self, rng: np.random.Generator, count: int, dimension: int) -> Floats:
        normal = rng.standard_normal((count, dimension))
        return normal * self.shape * np.sqrt(rng.chisquare(1, (count, 1)))


class Matern(Kernel):
    """A polynomial in s = √(2ν) r d, times exp(−s)."""

    def _scaled(self, squared: Floats) -> Floats:
        squared *= 2 * self.smoothness
        return np.sqrt(squared, out=squared)

    def frequencies(self, rng: np.random.Generator, count: int, dimension: int) -> Floats:
        freedom = 2 * self.smoothness
        normal = rng.standard_normal((count, dimension))
        return normal * self.shape * np.sqrt(freedom / rng.chisquare(freedom, (count, 1)))


class Matern12(Matern):
    """exp(−s), with s = r d."""

    name, label, smoothness = "matern12", "Matérn 1/2", 0.5

    def profile(self, squared: Floats, dimension: int) -> Floats:
        return _decay(self._scaled(squared))


class Matern32(Matern):
    """(1 + s) exp(−s), with s = √3 r d."""

    name, label, smoothness = "matern32", "Matérn 3/2", 1.5

    def profile(self, squared: Floats, dimension: int) -> Floats:
        s = self._scaled(squared)
        return (1 + s) * _decay(s)


class Matern52(Matern):
    """(1 + s + s²/3) exp(−s), with s = √5 r d."""

    name, label, smoothness = "matern52", "Matérn 5/2", 2.5

    def profile(self, squared: Floats, dimension: int) -> Floats:
        s = self._scaled(squared)
        return (1 + s * (1 + s / 3)) * _decay(s)


class Wendland(Kernel):
    """Zero beyond d = 1/r. The exponent grows with the dimension to stay positive definite."""

    def _parts(self, squared: Floats, dimension: int) -> tuple[Floats, int, Floats]:
        """For C^2k: s = r d, the order m = ⌊dimension/2⌋ + k + 1, and (1 − s)₊^(m + k)."""
        k = int(self.smoothness)
        order = dimension // 2 + k + 1
        s = np.sqrt(np.minimum(squared, 1, out=squared), out=squared)
        gap = 1 - s
        # Repeated products are several times faster than a general power.
        power = gap.copy()
        for _ in range(order + k - 1):
            power *= gap
        return s, order, power


class Wendland0(Wendland):
    """(1 − s)₊^m."""

    name, label, smoothness = "wendland0", "Wendland C0", 0.5

    def profile(self, squared: Floats, dimension: int) -> Floats:
        return self._parts(squared, dimension)[2]


class Wendland2(Wendland):
    """(1 − s)₊^(m+1) (1 + (m + 1)s)."""

    name, label, smoothness = "wendland2", "Wendland C2", 1.5

    def profile(self, squared: Floats, dimension: int) -> Floats:
        s, m, power = self._parts(squared, dimension)
        return power * (1 + (m + 1) * s)


class Wendland4(Wendland):
    """(1 − s)₊^(m+2) (1 + (m + 2)s + (m + 1)(m + 3)s²/3)."""

    name, label, smoothness = "wendland4", "Wendland C4", 2.5

    def profile(self, squared: Floats, dimension: int) -> Floats:
        s, m, power = self._parts(squared, dimension)
        return power * (1 + s * (m + 2 + (m + 1) * (m + 3) / 3 * s))


KERNELS: dict[str, type[Kernel]] = {
    family.name: family
    for family in (
        Gaussian,
        InverseMultiquadric,
        Matern12,
        Matern32,
        Matern52,
        Wendland0,
        Wendland2,
        Wendland4,
    )
}
#: These are known to be positive definite in every dimension.
BUILT_IN_KERNELS = frozenset(KERNELS.values())
