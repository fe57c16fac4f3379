"""Kriging from a few well-chosen sites: a place's row of the sparse factor (Vecchia)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from pestolab.inputs.sample import Sample
from pestolab.kernels import Kernel
from pestolab.runtime.arrays import Floats, Indices, chunks
from pestolab.runtime.cache import cached_property
from pestolab.runtime.parallel import in_parallel
from pestolab.runtime.progress import report
from pestolab.solvers.path import Prior

# Each coarser level is the first eighth of the one before, and gives this many of its sites.
_THINNING, _LEVELS, _FROM_A_LEVEL = 8, 3, 12
# A cell is at most this share of the distance to the farthest of its nearest sites.
_CELL_SHARE = 0.5
_LEAST_RIDGE = 1e-11
_IGNORED = 1e30  # as a site's ridge


def nearest_others(
    tree: KDTree, rows: Indices, count: int, slack: float = 0
) -> tuple[Floats, Indices]:
    """The distances from these of the tree's points to the nearest others, and their rows."""
    distances, near = tree.query(tree.data[rows], count + 1, eps=slack)
    # The point itself need not come first among several at one place.
    others = np.argsort(near == rows[:, None], axis=1, kind="stable")[:, :-1]
    return np.take_along_axis(distances, others, 1), np.take_along_axis(near, others, 1)


@dataclass(frozen=True, eq=False)
class Neighborhoods:
    """Sites as the kernel sees them, with values of mean zero and covariance kernel + ridges."""

    kernel: Kernel
    sites: Floats
    values: Floats
    ridges: Floats
    nearest: int
    #: Whether the sites run from coarse to fine. Early ones then carry the long scales over gaps.
    ordered: bool = False

    @classmethod
    def of(
        cls, sample: Sample, prior: Prior, nearest: int, fitted_without: Indices | tuple[()] = ()
    ) -> "Neighborhoods":
        """Of what a least-squares trend leaves of the sample."""
        trend = prior.coordinates.trend(sample.X).T
        rows = np.delete(np.arange(len(sample)), fitted_without)
        values = sample.y - trend @ np.linalg.lstsq(trend[rows], sample.y[rows])[0]
        ridges = prior.regularization * sample.ridge_factors
        return cls(prior.kernel, prior.coordinates.place(sample.X), values, ridges, nearest)

    def krige(self, points: Floats, share: bool = True) -> Floats:
        """Two rows: the mean at each point, and its variance over the amplitude.

        Points in one cell of a fixed quadtree `share` their sites and their matrix. So a fine grid
        is cheap, and no answer depends on which other points are asked for.
        """
        if not share or points.shape[1] > 3:
            return self._solve(points, points[:, None], self.ridges)[..., 0]
        result = np.empty((2, len(points)))
        for part in chunks(len(points), 1, 2**16):
            report("predicting", part.start / len(points))
            middles, cell = self._cells(points[part])
            rows, counts = part.start + np.argsort(cell, kind="stable"), np.bincount(cell)
            starts, sizes = np.cumsum(counts) - counts, 2 ** np.ceil(np.log2(counts)).astype(int)
            for size in np.unique(sizes):
                alike = np.flatnonzero(sizes == size)
                # A cell with fewer points repeats its last one.
                ranks = np.minimum(np.arange(size), counts[alike, None] - 1)
                members = rows[starts[alike, None] + ranks]
                result[:, members] = self._solve(middles[alike], points[members], self.ridges)
        return result

    def leave_one_out(self, rows: Indices, ignored: ArrayLike = ()) -> tuple[Floats, Floats]:
        """At these sites: each value less what the others predict, and the variance of that."""
        points, ridges = self.sites[rows], self.ridges.copy()
        ridges[np.asarray(ignored, dtype=np.intp)] = _IGNORED
        mean, variance = self._solve(points, points[:, None], ridges, rows)[..., 0]
        return self.values[rows] - mean, variance + np.maximum(self.ridges[rows], _LEAST_RIDGE)

    def gaps(self, points: Floats) -> Floats:
        """The root mean squared distance from each point to its three nearest sites."""
        distances = self._trees[0].query(points, range(1, min(3, len(self.sites)) + 1))[0]
        return np.asarray(np.sqrt(np.square(distances).mean(axis=1)))

    @cached_property
    def _trees(self) -> list[KDTree]:
        sizes = len(self.sites) // _THINNING ** np.arange(1 + _LEVELS * self.ordered)
        kept = [size for size in sizes if size >= _FROM_A_LEVEL or size == sizes[0]]
        return [KDTree(self.sites[:size], balanced_tree=False) for size in kept]

    def _cells(self, points: Floats) -> tuple[Floats, Indices]:
        """The middles of the points' cells, and each point's cell."""
        tree, unit = self._trees[0], 1 / self.kernel.shape
        last = [min(self.nearest, len(self.sites))]
        parts = chunks(len(points), 1, 4096)
        reach = np.concatenate(in_parallel(lambda part: tree.query(points[part], last)[0], parts))
        side = unit * 2 ** np.floor(np.log2(np.maximum(_CELL_SHARE * reach / unit, 1e-12)))
        # π keeps grids off the edges.
        middles = (np.floor(points / side + np.pi) + 0.5 - np.pi) * side
        keys = middles @ np.sqrt([2, 3, 5][: points.shape[1]])
        _, first, cell = np.unique(keys, return_index=True, return_inverse=True)
        return middles[first], cell

    def _solve(
        self, middles: Floats, points: Floats, ridges: Floats, own: Indices | None = None
    ) -> Floats:
        """Mean and variance at each row of `points`, from the sites around that row's middle."""
        trees, result = self._trees, np.empty((2, *points.shape[:2]))
        counts = [min(self.nearest + (own is not None), len(self.sites))]
        counts += [_FROM_A_LEVEL] * (len(trees) - 1)
        size, levels = sum(counts), list(zip(trees, counts, strict=True))

        def fill(part: slice) -> None:
            found = [tree.query(middles[part], range(1, k + 1))[1] for tree, k in levels]
            near = np.sort(np.hstack(found), axis=1)
            unused = np.diff(near, axis=1, prepend=-1) == 0
            if own is not None:
                unused |= near == own[part, None]
            sites = self.sites[near]
            matrix = self.kernel.batched(sites, sites)
            reach = self.kernel.batched(sites, points[part])
            diagonal = np.where(unused, _IGNORED, np.maximum(ridges[near], _LEAST_RIDGE))
            matrix[:, np.arange(size), np.arange(size)] += diagonal
            weights = np.linalg.solve(matrix, reach)
            result[0, part] = np.einsum("bkp,bk->bp", weights, self.values[near])
            result[1, part] = np.maximum(1 - np.einsum("bkp,bkp->bp", weights, reach), 0)

        in_parallel(fill, chunks(len(points), size * (size + points.shape[1]), 2**17))
        return result
