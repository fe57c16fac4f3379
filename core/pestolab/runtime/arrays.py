"""Array types, and the chunking that keeps temporary matrices small."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

CHUNK_ELEMENTS = 2**21


def chunks(count: int, width: int, elements: int = CHUNK_ELEMENTS) -> Iterator[slice]:
    """Slices that cover `count` items, so that a slice × `width` matrix has about `elements`."""
    size = max(1, elements // max(1, width))
    for start in range(0, count, size):
        yield slice(start, min(start + size, count))


def column_squares(matrix: Floats) -> Floats:
    """The squared norm of each column, without a temporary matrix."""
    return np.asarray(np.einsum("ij,ij->j", matrix, matrix))


def frozen(values: Floats) -> Floats:
    """A read-only copy, which is safe to share and quick to use as a cache key."""
    copy = values.copy()
    copy.flags.writeable = False
    return copy
