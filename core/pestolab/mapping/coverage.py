"""Where there are data: the extent of a map, and which places are too far from any point."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial import KDTree

from pestolab.errors import InputError
from pestolab.mapping.globe import Globe
from pestolab.runtime.arrays import Floats, Indices
from pestolab.runtime.cache import cached_property

_MAX_SITES = 20_000
_RESOLUTION = 1 / 200  # of the diagonal
_SPACINGS = 2.0


def row_keys(rows: Floats) -> NDArray[np.uint64]:
    """A 64-bit hash of each row: the quick way to find equal ones."""
    frame = pd.DataFrame(rows + 0.0, copy=False)  # the sum turns −0 into 0
    return np.asarray(pd.util.hash_pandas_object(frame, index=False))


def _distinct(places: Floats, diagonal: float) -> Indices:
    """One row for each place that a mask can tell apart."""
    cells = np.floor((places - places.min(axis=0)) / (_RESOLUTION * diagonal))
    keep = np.flatnonzero(~pd.Series(row_keys(cells)).duplicated())
    if len(keep) > _MAX_SITES:
        return np.random.default_rng(0).choice(keep, _MAX_SITES, replace=False)
    return keep


def _wide_spacing(places: Floats, diagonal: float) -> float:
    """The distance within which nine in ten places have a neighbour."""
    distances = KDTree(places).query(places[:: max(1, len(places) // 1000)], k=2)[0][:, 1]
    return float(np.quantile(distances.clip(max=diagonal), 0.9))


@dataclass(frozen=True, eq=False)
class Coverage:
    """The data's places, thinned to what a mask can tell apart, in the user's coordinates."""

    inputs: tuple[str, ...]
    sites: Floats
    low: Floats
    high: Floats
    radius: float  # in `units`
    globe: Globe | None

    @classmethod
    def of(cls, inputs: tuple[str, ...], points: Floats, globe: Globe | None) -> "Coverage":
        """The radius is two wide spacings of the data, and at least a share of the diagonal."""
        whole = cls(inputs, points, points.min(axis=0), points.max(axis=0), 0.0, globe)
        places = whole._places(points)
        diagonal = float(np.linalg.norm(np.ptp(places, axis=0))) or 1.0
        keep = _distinct(places, diagonal)
        spacing = _wide_spacing(places[keep], diagonal)
        if points.shape[1] > 2:
            # Many times or depths at a few stations lie close, but the stations do not.
            on_map = whole._places(points[keep])[:, : 3 if globe else 2]
            spacing = max(spacing, _wide_spacing(on_map[_distinct(on_map, diagonal)], diagonal))
        share = 0.05 if points.shape[1] <= 2 else 0.1
        radius = max(_SPACINGS * spacing, share * diagonal)
        return cls(inputs, points[keep], whole.low, whole.high, radius, globe)

    @property
    def to_scale(self) -> bool:
        """Whether the inputs seem to share a unit, so that a map should keep their proportions."""
        extents = self.high - self.low
        return self.globe is not None or (len(extents) <= 2 and extents.max() < 10 * extents.min())

    @property
    def units(self) -> str:
        """What distances are measured in."""
        return "km" if self.globe else "input units" if self.to_scale else "ranges of the inputs"

    @cached_property
    def middle(self) -> Floats:
        """The site nearest to the middle of the data: a slice through it is never empty."""
        median = np.median(self.sites, axis=0, keepdims=True)
        site: Floats = self.sites[self._tree.query(self._places(median))[1][0]]
        return site

    def near(self, points: Floats, radius: bool | float = True) -> NDArray[np.bool_]:
        """Which points have data within the radius, or for True within the coverage's own."""
        if not (bound := self.radius if radius is True else radius) > 0:
            raise InputError(f"the mask radius must be positive; got {bound:g}")
        distances = self._tree.query(self._places(points), distance_upper_bound=bound)[0]
        return np.asarray(np.isfinite(distances))

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self._places(self.sites))

    def _places(self, points: Floats) -> Floats:
        if self.globe:
            return self.globe.embed(points)
        extents = self.high - self.low
        return points if self.to_scale else points / np.where(extents > 0, extents, 1)
