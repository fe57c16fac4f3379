"""Where a test problem lives: the unit cube, and regular grids on it."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from pestolab.runtime.arrays import Floats, frozen


def midpoints(side: int, dimension: int = 1) -> Floats:
    """The centres of `side` equal cells along each axis of the unit cube, one a row."""
    return _product((np.arange(side) + 0.5) / side, dimension)


def corners(side: int, dimension: int = 1) -> Floats:
    """The corners of those cells, the cube's own included."""
    return _product(np.linspace(0, 1, side + 1), dimension)


def _product(axis: Floats, dimension: int) -> Floats:
    return np.stack(np.meshgrid(*[axis] * dimension, indexing="ij"), -1).reshape(-1, dimension)


def unit_grid(side: int, dimension: int = 2) -> Floats:
    """`side` points along each axis, edges included, in a picture's order: x runs fastest."""
    return corners(side - 1, dimension)[:, ::-1].copy()


@dataclass(frozen=True)
class Domain:
    """A unit cube, with the number of points along each axis of its three grids."""

    dimension: int
    #: For errors and pictures.
    fine: int
    #: For pictures that would cost too much on the fine grid.
    coarse: int
    #: For estimating a function's norm, which factorises the kernel matrix of all the points.
    sparse: int

    def grid(self, side: int | None = None) -> Floats:
        """The points of a grid, by default the fine one."""
        return _shared_grid(side or self.fine, self.dimension)

    def picture(self, values: NDArray[np.floating]) -> Floats:
        """The values on any of the grids, with an axis for each dimension and x along the last."""
        side = round(len(values) ** (1 / self.dimension))
        return np.asarray(values, dtype=float).reshape([side] * self.dimension)


@cache
def _shared_grid(side: int, dimension: int) -> Floats:
    return frozen(unit_grid(side, dimension))


#: The paper's domain and fine grid.
SQUARE = Domain(2, fine=200, coarse=100, sparse=45)
LINE = Domain(1, fine=1000, coarse=1000, sparse=200)
DOMAINS = {1: LINE, 2: SQUARE}
