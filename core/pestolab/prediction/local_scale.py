"""Uncertainty that varies: the local size of the leave-one-out misses, against the model's."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from pestolab.inputs.coordinates import Coordinates
from pestolab.inputs.sample import Sample
from pestolab.runtime.arrays import Floats, chunks
from pestolab.runtime.parallel import in_parallel
from pestolab.solvers.neighbors import Neighborhoods
from pestolab.solvers.path import Prior
from pestolab.tuning import thresholds as t


@dataclass(frozen=True, eq=False)
class LocalScale:
    """A factor on the variance: a weighted mean of the squared, standardised misses nearby."""

    coordinates: Coordinates
    #: From broad to local: the sites, their squared misses, how many count, and the shrinkage.
    levels: tuple[tuple[KDTree, Floats, int, float], ...] = ()

    def __call__(self, Z: Floats) -> Floats:
        factors, points = np.ones(len(Z)), self.coordinates.place(Z)
        for tree, squares, count, pseudo_points in self.levels:
            total, weight = _local_sums(tree, squares, count, points, skip=0)
            factors = (total + pseudo_points * factors) / (weight + pseudo_points)
        return factors


def local_scale(sample: Sample, prior: Prior, most: int) -> LocalScale:
    """With the levels that predict each miss from the others clearly better, at `most` rows."""
    scale, n = LocalScale(prior.coordinates), len(sample)
    if not prior.varies or n < t.FEWEST_TO_JUDGE:
        return scale
    rows = np.random.default_rng(0).permutation(n)[:most]
    near = Neighborhoods.of(sample, prior, t.JUDGING_SITES)
    misses, variances = near.leave_one_out(rows)
    if np.median(variances) < t.LEAST_ADAPTED_RIDGE or not misses.any():
        return scale  # the misses are rounding error
    squares, sites = misses**2 / variances / np.mean(misses**2 / variances), near.sites[rows]
    tree, levels, factors = KDTree(sites), [], np.ones(len(rows))

    def cost(factors: Floats) -> float:
        """The deviance under Student's t, so that one large miss does not decide."""
        tails = np.log1p(squares / factors / (t.SCALE_FREEDOM - 2))
        return float(np.sum(np.log(factors) + (t.SCALE_FREEDOM + 1) * tails))

    for count in (count for count in t.SCALE_NEIGHBORS if count < len(rows) - 1):
        total, weight = _local_sums(tree, squares, count, sites, skip=1)
        tries = {p: (total + p * factors) / (weight + p) for p in t.SCALE_PSEUDO_POINTS}
        pseudo_points = min(tries, key=lambda p: cost(tries[p]))
        if cost(tries[pseudo_points]) < cost(factors) - t.SCALE_GAIN:
            factors = tries[pseudo_points]
            levels.append((tree, squares, count, pseudo_points))
    return LocalScale(prior.coordinates, tuple(levels))


def _local_sums(tree: KDTree, squares: Floats, count: int, points: Floats, skip: int) -> Floats:
    """The weighted sum of squares around each point, and of the weights, which fade to zero."""
    sums = np.empty((2, len(points)))

    def fill(part: slice) -> None:
        distances, near = tree.query(points[part], range(1 + skip, count + 1 + skip))
        weights = 1 - np.square(distances / (distances[:, -1:] * (1 + 1e-9) + 1e-300)) ** 2
        sums[:, part] = (weights * squares[near]).sum(axis=1), weights.sum(axis=1)

    in_parallel(fill, chunks(len(points), count, 2**17))
    return sums
