"""The likelihood of all the data, at a cost that does not depend on their number.

A smooth surface is known by its values at enough centres. Projected on the centres' basis, the
data shrink to one number a centre, plus a sum of squares that is pure noise.
"""

import math

import numpy as np
from scipy.linalg import lapack, solve_triangular

from pestolab.kernels import Kernel
from pestolab.runtime.arrays import Floats
from pestolab.tuning.likelihood import Whitened


class CompressedLikelihood:
    def __init__(self, centers: Floats, inverse: Floats, gram: Floats, count: int) -> None:
        """`gram` is of the Newton basis, whose L⁻¹ is `inverse`, and then of the columns."""
        m = len(centers)
        factor = np.linalg.cholesky(gram[:m, :m])
        self.centers = centers
        #: From the surface's values at the centres to its projection.
        self.projector = factor.T @ inverse
        self.projected = solve_triangular(factor, gram[:m, m:], lower=True)
        squares, directions = np.linalg.eigh(gram[m:, m:] - self.projected.T @ self.projected)
        self.leftover = (directions * np.sqrt(np.maximum(squares, 0))).T
        self.counts = np.append(np.ones(m), np.full(len(squares), (count - m) / len(squares)))

    def whiten(self, family: type[Kernel], metric: Floats, lam: float) -> Whitened | None:
        matrix = self.projector @ family(1.0)(self.centers @ metric) @ self.projector.T
        matrix[np.diag_indices_from(matrix)] += lam
        factor, failed = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True, clean=False)
        if failed:
            return None
        columns = lapack.dtrtrs(factor, self.projected, lower=True)[0]
        sds = np.append(factor.diagonal(), np.full(len(self.leftover), math.sqrt(lam)))
        columns = np.vstack([columns, self.leftover / math.sqrt(lam)])
        return Whitened(columns, np.log(sds), self.counts)
