"""Regular grids on the unit cube, with one point a row."""

import numpy as np

from pestolab.runtime.arrays import Floats


def midpoints(side: int, dimension: int = 1) -> Floats:
    """The centres of `side` equal cells along each axis."""
    return _product((np.arange(side) + 0.5) / side, dimension)


def corners(side: int, dimension: int = 1) -> Floats:
    """The corners of `side` equal cells along each axis, the cube's own included."""
    return _product(np.linspace(0, 1, side + 1), dimension)


def _product(axis: Floats, dimension: int) -> Floats:
    return np.stack(np.meshgrid(*[axis] * dimension, indexing="ij"), -1).reshape(-1, dimension)
