"""Expansions: every fit along a path is a partial sum of the same few functions."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field

import numpy as np

from pestolab.errors import InputError
from pestolab.inputs.coordinates import Coordinates
from pestolab.kernels import Kernel
from pestolab.runtime.arrays import Floats, chunks
from pestolab.runtime.cache import cached_property, digest
from pestolab.runtime.parallel import in_parallel

_BAND = 48


def lower_product(triangle: Floats, matrix: Floats) -> Floats:
    """The leading block of a lower triangle that fits `matrix`, times `matrix`."""
    product = np.empty(matrix.shape)
    # Bands of rows skip most of the zeros in the triangle.
    for band in chunks(len(matrix), 1, _BAND):
        np.matmul(triangle[band, : band.stop], matrix[: band.stop], out=product[band])
    return product


@dataclass(frozen=True, eq=False)
class Expansion(ABC):
    """b(x) = T k(x), with T lower triangular and k(x) the trend, then the kernel at the centres.

    The fit with j centres is the sum of c_k b_k over the first `terms(j)` functions. Points are
    in the user's units throughout.

    `inverse` is the L⁻¹ of its greedy basis, where LLᵀ = K + `ridge`·I at the
    centres. With V = `newton(Z, j)`, the cardinal functions are `inverse[:j, :j].T @ V`, and the
    power function is P² = 1 − ΣV² − `ridge`·Λ².
    """

    kernel: Kernel
    coordinates: Coordinates
    centers: Floats
    ridge: float
    #: R⁻¹, where RRᵀ is the matrix of a refit's normal equations. None without a refit.
    refit_inverse: Floats | None = field(default=None, kw_only=True)

    @property
    def inverse(self) -> Floats:
        raise InputError("the steps of a sparse fit share no functions; use at(step).predict")

    @cached_property
    def triangle(self) -> Floats:
        """T itself."""
        if self.refit_inverse is None:
            return self.inverse
        leading = self.terms(0)
        triangle = self.refit_inverse.copy()
        triangle[leading:, leading:] = lower_product(triangle[leading:, leading:], self.inverse)
        return triangle

    @property
    @abstractmethod
    def fingerprint(self) -> bytes:
        """Equal for equal functions."""

    @abstractmethod
    def weights(self, coefficients: Floats, step: int) -> Floats:
        """Tᵀc: the fit with `step` centres, as weights on the trend and the kernel translates."""

    def newton(self, Z: Floats, step: int) -> Floats:
        """The first `step` functions of the greedy basis, L⁻¹k(z), one row a function."""
        return lower_product(self.inverse, self.translates(Z, step))

    def terms(self, step: int) -> int:
        """How many of the functions the fit with `step` centres uses."""
        return len(self.coordinates.terms) + step

    def translates(self, Z: Floats, step: int) -> Floats:
        return self.kernel(self.coordinates.place(self.centers[:step]), self.coordinates.place(Z))

    def evaluate(self, Z: Floats, step: int) -> Floats:
        """The first `terms(step)` functions at the points Z, one row a function."""
        triangle, values = self.triangle, np.empty((self.terms(step), len(Z)))

        def fill(part: slice) -> None:
            features = self.translates(Z[part], step)
            if self.terms(0):
                features = np.vstack([self.coordinates.trend(Z[part]), features])
            values[:, part] = lower_product(triangle, features)

        # Narrow chunks stay in the processor's cache, and the allocator reuses their memory.
        in_parallel(fill, chunks(len(Z), 1, max(256, 2**16 // len(values))))
        return values

    def surface(self, weights: Floats, Z: Floats) -> Floats:
        """The sum of the trend and the kernel translates with these weights, at the points Z."""
        leading = self.terms(0)
        centers = self.coordinates.place(self.centers[: len(weights) - leading])
        values = np.empty(len(Z))

        def fill(part: slice) -> None:
            values[part] = self.kernel(self.coordinates.place(Z[part]), centers) @ weights[leading:]
            values[part] += weights[:leading] @ self.coordinates.trend(Z[part])

        in_parallel(fill, chunks(len(Z), len(weights), 2**18))
        return values

    def combine(self, coefficients: Floats, Z: Floats, step: int) -> Floats:
        """The fit with `step` centres at the points Z."""
        return self.surface(self.weights(coefficients, step), Z)


@dataclass(frozen=True, eq=False)
class MatrixExpansion(Expansion):
    """T held as a matrix: L⁻¹ for the paper's method, and R⁻¹L⁻¹ for a refit."""

    basis_inverse: Floats

    @property
    def inverse(self) -> Floats:
        return self.basis_inverse

    @cached_property
    def fingerprint(self) -> bytes:
        coordinates = vars(self.coordinates).values()
        # A triangle's last row depends on all the others, rounding included.
        rows = [matrix[-1] for matrix in (self.inverse, self.refit_inverse) if matrix is not None]
        return digest(self.kernel, *coordinates, self.centers, *rows)

    def weights(self, coefficients: Floats, step: int) -> Floats:
        leading, terms = self.terms(0), self.terms(step)
        weights = coefficients[:terms].copy()
        if self.refit_inverse is not None:
            weights = weights @ self.refit_inverse[:terms, :terms]
        weights[leading:] = weights[leading:] @ self.inverse[:step, :step]
        return weights
