"""The fitted model."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from pestolab.arrays import Floats, Indices
from pestolab.kernels import Kernel
from pestolab.nested import NestedFunctions
from pestolab.paths import Path


@dataclass(frozen=True, eq=False)
class Fit:
    """A whole greedy path, and the step of it that is the answer."""

    method: str
    functions: NestedFunctions
    path: Path
    #: Rows of X in the order picked, for the whole path.
    order: Indices
    n_centers: int
    regularization: float
    noise: float
    #: Why the path ends: "all nodes", "max_centers", "patience", "rank" or "memory".
    ended: str
    warnings: tuple[str, ...] = ()

    @property
    def kernel(self) -> Kernel:
        return self.functions.kernel

    @property
    def sure(self) -> Floats:
        """`sure[j - 1]` is the risk estimate with j centres."""
        return self.path.sure

    def at(self, step: int) -> "Fit":
        """The same path, stopped at `step` centres."""
        return replace(self, n_centers=step)

    def predict(self, Z: ArrayLike) -> Floats:
        """The fitted surface at the rows of Z."""
        return self.functions.combine(self.path.coefficients, np.asarray(Z, float), self.n_centers)
