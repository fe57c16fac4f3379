"""Uncertainty that varies: the local size of the leave-one-out misses, against the model's."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from pestolab.inputs.sample import Sample
from pestolab.runtime.arrays import Floats, chunks
from pestolab.runtime.parallel import in_parallel
from pestolab.solvers.neighbors import Neighborhoods
from pestolab.solvers.path import Prior
from pestolab.tuning import thresholds as t


@dataclass(frozen=True, eq=False)
class LocalScale:
    """A factor on the variance that is known at some sites, and fades to 1 away from them."""

    sites: KDTree
    factors: Floats
    #: How far from each site the misses lie that set its factor.
    reaches: Floats

    def __call__(self, points: Floats) -> Floats:
        """At points as the kernel sees them."""
        table = np.array([self.factors, self.reaches])
        (factors, reaches), weight, gaps, _ = _local_sums(
            self.sites, table, t.SCALE_SITES, points, 0
        )
        return np.asarray(
            (factors / weight) ** (1 / (1 + np.minimum(gaps * weight / reaches, 1e3) ** 4))
        )


def local_scale(sample: Sample, prior: Prior, most: int) -> LocalScale | None:
    """From the misses at `most` rows. None unless each is clearly foretold by those around it."""
    if not prior.varies or len(sample) < t.FEWEST_TO_JUDGE:
        return None
    rows = np.random.default_rng(0).permutation(len(sample))[:most]
    near = Neighborhoods.of(sample, prior, t.JUDGING_SITES)
    misses, variances = near.leave_one_out(rows)
    if np.median(variances) < t.LEAST_ADAPTED_RIDGE or not misses.any():
        return None  # the misses are rounding error
    squares, sites = misses**2 / variances / np.mean(misses**2 / variances), near.sites[rows]
    tree, factors, scale = KDTree(sites), np.ones(len(rows)), None

    def cost(factors: Floats) -> float:
        """The deviance under Student's t, so that one large miss does not decide."""
        tails = np.log1p(squares / factors / (t.SCALE_FREEDOM - 2))
        return float(np.sum(np.log(factors) + (t.SCALE_FREEDOM + 1) * tails))

    for count in (count for count in t.SCALE_NEIGHBORS if count < len(rows) - 1):
        (total,), weight, _, reaches = _local_sums(tree, squares[None], count, sites, skip=1)
        best = min(((total + p * factors) / (weight + p) for p in t.SCALE_PSEUDO_POINTS), key=cost)
        if cost(best) < cost(factors) - t.SCALE_GAIN:
            factors, scale = best, LocalScale(tree, best, reaches + 1e-9 / prior.kernel.shape)
    return scale


def _local_sums(
    tree: KDTree, table: Floats, count: int, points: Floats, skip: int
) -> tuple[Floats, Floats, Floats, Floats]:
    """Around each point: weighted sums of the table, the weights, and the first and last gap."""
    sums = np.empty((len(table) + 3, len(points)))

    def fill(part: slice) -> None:
        gaps, near = tree.query(points[part], range(1 + skip, count + 1 + skip))
        weights = 1 - (gaps / (gaps[:, -1:] * (1 + 1e-9) + 1e-300)) ** 4
        totals = (weights * table[:, near]).sum(axis=2)
        sums[:, part] = *totals, weights.sum(axis=1), gaps[:, 0], gaps[:, -1]

    in_parallel(fill, chunks(len(points), count, 2**17))
    return sums[:-3], sums[-3], sums[-2], sums[-1]
