"""Rough fits from model files of format 1. They are sparse fits that predict as they once did."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from pestolab.kernels import Kernel
from pestolab.runtime.arrays import Floats
from pestolab.solvers.expansion import Expansion
from pestolab.solvers.neighbors import Neighborhoods
from pestolab.solvers.sparse import SparseExpansion


@dataclass(frozen=True, eq=False)
class DenseExpansion(SparseExpansion):
    """Its coefficients are those of the whole Cholesky factor, which another step needs again."""

    def weights(self, coefficients: Floats, step: int) -> Floats:
        matrix, leading = self.kernel(self.coordinates.place(self.centers[:step])), self.terms(0)
        matrix[np.diag_indices(step)] += self.diagonal[:step]
        factor = cholesky(matrix.T, overwrite_a=True, check_finite=False)
        solved = solve_triangular(factor, coefficients[leading : leading + step])
        return np.append(coefficients[:leading], solved)

    surface = Expansion.surface


@dataclass(frozen=True, eq=False)
class DetailedExpansion(SparseExpansion):
    """Its last step is a fit on a few centres, plus a kriging of the 40 nearest residuals."""

    detail_kernel: Kernel
    coarse_centers: Floats
    coarse_weights: Floats
    detail_stretch: Floats
    #: These two have an entry for each centre.
    detail_ridges: Floats
    detail_residuals: Floats

    def surface(self, weights: Floats, Z: Floats) -> Floats:
        if len(weights) < self.terms(len(self.centers)):
            return super().surface(weights, Z)
        coarse = Expansion.surface(
            replace(self, centers=self.coarse_centers), self.coarse_weights, Z
        )
        return np.asarray(coarse + self._detail.krige(Z * self.detail_stretch, share=False)[0])

    @cached_property
    def _detail(self) -> Neighborhoods:
        sites = self.centers * self.detail_stretch
        return Neighborhoods(
            self.detail_kernel, sites, self.detail_residuals, self.detail_ridges, 40
        )
