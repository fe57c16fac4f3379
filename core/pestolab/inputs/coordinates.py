"""From the user's coordinates to the kernel's, and to the trend's functions."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import ConvexHull, QhullError

from pestolab.runtime.arrays import Floats

TRENDS = {"constant": "Constant", "linear": "Linear"}
SCALINGS = {"equal": "One shape", "range": "One shape, by range", "per-axis": "A shape for each"}


@dataclass(frozen=True, eq=False)
class Coordinates:
    origin: Floats
    #: The factor on each axis; the shape along an axis is this times the kernel's.
    stretch: Floats
    #: The trend's functions are `terms @ [1, x − origin]`: no rows for no trend.
    terms: Floats
    #: Mixes the stretched axes, for structure at a slant. Its rows have length 1.
    turn: Floats | None = None

    @property
    def metric(self) -> Floats:
        """The matrix that `place` applies."""
        return np.diag(self.stretch) if self.turn is None else self.stretch[:, None] * self.turn

    def place(self, Z: Floats) -> Floats:
        """The points as the kernel sees them."""
        placed = (Z - self.origin) * self.stretch
        return placed if self.turn is None else placed @ self.turn

    def trend(self, Z: Floats) -> Floats:
        """The trend's functions at the points, one row a function."""
        return self.terms[:, :1] + self.terms[:, 1:] @ (Z - self.origin).T

    def with_trend(self, X: Floats, trend: str | None) -> "Coordinates":
        """The same placing, with the trend's functions of other points."""
        other = coordinates_for(X, self.stretch, trend)
        terms = np.column_stack([other.trend(self.origin[None]), other.terms[:, 1:]])
        return replace(self, terms=terms)


def coordinates_for(X: Floats, stretch: Floats, trend: str | None) -> Coordinates:
    """Trend functions that are orthonormal over X, leaving out directions in which X is flat."""
    dimension = X.shape[1]
    if trend is None:
        return Coordinates(np.zeros(dimension), stretch, np.empty((0, dimension + 1)))
    origin = X.mean(axis=0)
    terms = np.eye(1, dimension + 1)
    if trend == "linear":
        scale = inverse_spans(X)
        unit = (X - origin) * scale
        variances, directions = np.linalg.eigh(unit.T @ unit / len(X))
        kept = variances > 1e-9 * variances[-1]
        # The triangular form is unique, where eigenvectors of equal variances are not.
        slopes = np.linalg.qr((directions[:, kept] / np.sqrt(variances[kept])).T, mode="r")
        terms = np.vstack([terms, np.column_stack([np.zeros(len(slopes)), slopes * scale])])
    return Coordinates(origin, stretch, terms)


def unit_scale(X: Floats, places: int = 0) -> Floats:
    """Factors that give each column a range of 1. The first `places` are map coordinates.

    Those share one factor, which does not depend on where north is, and agrees for a square.
    """
    # A few far-off points would shrink all the others to a dot.
    low, high = np.quantile(X[:: len(X) // 10_000 + 1], [0.03, 0.97], axis=0, method="nearest")
    margin = np.where(high > low, 30 * (high - low), np.inf)
    near = ((low - margin <= X) & (high + margin >= X)).all(axis=1)
    X = X if near.all() or not near.any() else X[near]
    scale = inverse_spans(X)
    if scale[:places].any():
        scale[:places] = (scale[:places] > 0) / np.sqrt(6 * X[:, :places].var(axis=0).sum())
    return scale


def within_hull(points: Floats, X: Floats) -> NDArray[np.bool_]:
    """Which points lie in the convex hull of X, in a plane. None do, if X lies on a line."""
    try:
        faces = ConvexHull(X).equations
    except QhullError:
        return np.zeros(len(points), dtype=bool)
    return np.asarray((points @ faces[:, :2].T + faces[:, 2] <= 0).all(axis=1))


def inverse_spans(X: Floats) -> Floats:
    """1 / range of each column, and zero for a column that is constant but for rounding."""
    low, high = X.min(axis=0), X.max(axis=0)
    varies = high - low > 1e-15 * np.maximum(np.abs(low), np.abs(high)) + 1e-140
    return np.where(varies, 1 / np.where(varies, high - low, 1), 0.0)
