"""Nested functions: every fit along a path is a partial sum of the same few functions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pestolab.arrays import Floats, chunks
from pestolab.cache import digest
from pestolab.kernels import Kernel
from pestolab.parallel import in_parallel

_BAND = 128


@dataclass(frozen=True, eq=False)
class NestedFunctions:
    """b(x) = T k(x), with T lower triangular and k(x) the kernel at the centres.

    The fit with j centres is the sum of c_k b_k over the first `terms(j)` functions.
    """

    kernel: Kernel
    centers: Floats
    triangle: Floats

    def terms(self, step: int) -> int:
        """How many of the functions the fit with `step` centres uses."""
        return step

    @cached_property
    def fingerprint(self) -> bytes:
        return digest(self.kernel, self.centers, self.triangle)

    def evaluate(self, Z: Floats, step: int) -> Floats:
        """The first `terms(step)` functions at the points Z, one row a function."""
        values = np.empty((step, len(Z)))

        def fill(part: slice) -> None:
            features = self.kernel(self.centers[:step], Z[part])
            # Bands of rows skip most of the zeros in the triangle.
            for band in chunks(step, 1, _BAND):
                triangle = self.triangle[band, : band.stop]
                np.matmul(triangle, features[: band.stop], out=values[band, part])

        in_parallel(fill, chunks(len(Z), 1, 1024))
        return values

    def combine(self, coefficients: Floats, Z: Floats, step: int) -> Floats:
        """The fit with `step` centres at the points Z."""
        weights = self.triangle[:step, :step].T @ coefficients[:step]
        parts = in_parallel(
            lambda part: self.kernel(Z[part], self.centers[:step]) @ weights,
            chunks(len(Z), step, 2**18),
        )
        return np.concatenate(parts) if parts else np.empty(0)
