"""A fit with local detail, from a model file of format 1: a sparse fit that predicts as it did."""

from dataclasses import dataclass, replace

import numpy as np

from pestolab.kernels import Kernel
from pestolab.runtime.arrays import Floats
from pestolab.runtime.cache import cached_property
from pestolab.solvers.expansion import Expansion
from pestolab.solvers.neighbors import Neighborhoods
from pestolab.solvers.sparse import SparseExpansion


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
        coarse = replace(self, centers=self.coarse_centers)
        detail = self._detail.krige(Z * self.detail_stretch, share=False)[0]
        return np.asarray(Expansion.surface(coarse, self.coarse_weights, Z) + detail)

    @cached_property
    def _detail(self) -> Neighborhoods:
        sites, values = self.centers * self.detail_stretch, self.detail_residuals
        return Neighborhoods(self.detail_kernel, sites, values, self.detail_ridges, 40)
