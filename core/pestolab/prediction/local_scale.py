"""Uncertainty that varies: the local size of the leave-one-out misses, against the model's."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree

from pestolab.inputs.coordinates import coordinates_for
from pestolab.inputs.sample import Sample
from pestolab.runtime.arrays import Floats, chunks
from pestolab.runtime.parallel import in_parallel
from pestolab.solvers.neighbors import Neighborhoods
from pestolab.solvers.path import Prior
from pestolab.tuning import thresholds as t


@dataclass(frozen=True, eq=False)
class LocalScale:
    """A factor on the variance that is known at some sites, and fades to 1 away from them."""

    #: Takes points, less `origin`, to where the sites are.
    origin: Floats
    metric: Floats
    sites: KDTree
    factors: Floats
    #: How far from each site the misses lie that set its factor.
    reaches: Floats
    #: The noise's share of a miss's variance.
    noise_share: float = 0.0

    def __call__(self, Z: Floats) -> Floats:
        table, points = np.array([self.factors, self.reaches]), (Z - self.origin) @ self.metric
        (factors, reaches), weight, gaps, _ = _local_sums(
            self.sites, table, t.SCALE_SITES, points, 0
        )
        fading = 1 / (1 + np.minimum(gaps * weight / reaches, 1e3) ** 4)
        return np.asarray((factors / weight) ** fading)


def local_scale(sample: Sample, prior: Prior, most: int) -> LocalScale | None:
    """From the misses at `most` rows. None unless each is clearly foretold by those around it."""
    if not prior.varies or len(sample) < t.FEWEST_TO_JUDGE:
        return None
    rows = np.random.default_rng(0).permutation(len(sample))[:most]
    near = Neighborhoods.of(sample, prior, t.JUDGING_SITES)
    misses, variances = near.leave_one_out(rows)
    if np.median(variances) < t.LEAST_ADAPTED_RIDGE or not misses.any():
        return None  # the misses are rounding error
    X, squares = sample.X[rows], misses**2 / variances / (prior.amplitude or 1)
    squares *= np.clip(squares.mean(), *t.SCALE_LEVELS) / squares.mean()
    # The noise may vary along inputs that the kernel hardly sees, or along one direction alone.
    even = coordinates_for(X, prior.coordinates.stretch, "linear")
    whitening = even.terms[1:, 1:].T
    steepest = whitening @ (even.trend(X)[1:] @ np.sqrt(squares))[:, None]
    metrics = [prior.coordinates.metric, *([whitening, steepest] if whitening.shape[1] > 1 else [])]
    few = slice(t.SCALE_TRIAL_ROWS)
    metric = min(metrics, key=lambda metric: _smoothed(X[few], squares[few], metric)[0])
    scale = _smoothed(X, squares, metric)[1]
    return scale and replace(scale, noise_share=float(np.median(near.ridges[rows] / variances)))


def _smoothed(X: Floats, squares: Floats, metric: Floats) -> tuple[float, LocalScale | None]:
    """From broad to local, each level that is clearly better; and the cost of the last."""
    origin, factors, scale = X.mean(axis=0), np.ones(len(X)), None
    sites = (X - origin) @ metric
    tree, least = KDTree(sites), 1e-9 * np.abs(sites).max() + 1e-100

    def cost(factors: Floats) -> float:
        """The deviance under Student's t, so that one large miss does not decide."""
        tails = np.log1p(squares / factors / (t.SCALE_FREEDOM - 2))
        return float(np.sum(np.log(factors) + (t.SCALE_FREEDOM + 1) * tails))

    for count in (count for count in t.SCALE_NEIGHBORS if count < len(X) - 1):
        (total,), weight, _, reaches = _local_sums(tree, squares[None], count, sites, skip=1)
        best = min(((total + p * factors) / (weight + p) for p in t.SCALE_PSEUDO_POINTS), key=cost)
        if cost(best) < cost(factors) - t.SCALE_GAIN:
            factors, scale = best, LocalScale(origin, metric, tree, best, reaches + least)
    return cost(factors), scale


def _local_sums(
    tree: KDTree, table: Floats, count: int, points: Floats, skip: int
) -> tuple[Floats, Floats, Floats, Floats]:
    """Around each point: weighted sums of the table, the weights, and the first and last gap."""
    sums = np.empty((len(table) + 3, len(points)))

    def fill(part: slice) -> None:
        gaps, near = tree.query(points[part], range(1, count + 1 + skip))
        if skip:  # the point itself, which need not come first among several at one place
            others = np.argsort(near == np.arange(len(points))[part, None], axis=1, kind="stable")[
                :, :-1
            ]
            gaps, near = (np.take_along_axis(found, others, 1) for found in (gaps, near))
        weights = 1 - (gaps / (gaps[:, -1:] * (1 + 1e-9) + 1e-300)) ** 4
        totals = (weights * table[:, near]).sum(axis=2)
        sums[:, part] = *totals, weights.sum(axis=1), gaps[:, 0], gaps[:, -1]

    in_parallel(fill, chunks(len(points), count, 2**17))
    return sums[:-3], sums[-3], sums[-2], sums[-1]
