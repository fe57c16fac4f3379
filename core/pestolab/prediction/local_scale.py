"""Uncertainty that varies: the local size of the leave-one-out misses, against the model's."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.spatial import KDTree

from pestolab.inputs.coordinates import coordinates_for
from pestolab.inputs.sample import Sample
from pestolab.runtime.arrays import Floats, chunks
from pestolab.runtime.parallel import in_parallel
from pestolab.solvers.neighbors import Neighborhoods, nearest_others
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
        gaps, near = self.sites.query((Z - self.origin) @ self.metric, t.SCALE_SITES)
        weights = _weights(gaps)
        fading = np.minimum(gaps[:, 0] / np.average(self.reaches[near], 1, weights), 1e3) ** 4
        return np.asarray(np.average(self.factors[near], 1, weights) ** (1 / (1 + fading)))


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

    def around(count: int, part: slice) -> Floats:
        gaps, near = nearest_others(tree, np.arange(len(X))[part], count)
        weights = _weights(gaps)
        return np.array([(weights * squares[near]).sum(axis=1), weights.sum(axis=1), gaps[:, -1]])

    for count in (count for count in t.SCALE_NEIGHBORS if count < len(X) - 1):
        parts = chunks(len(X), count, 2**17)
        total, weight, reaches = np.hstack(in_parallel(partial(around, count), parts))
        best = min(((total + p * factors) / (weight + p) for p in t.SCALE_PSEUDO_POINTS), key=cost)
        if cost(best) < cost(factors) - t.SCALE_GAIN:
            factors, scale = best, LocalScale(origin, metric, tree, best, reaches + least)
    return cost(factors), scale


def _weights(gaps: Floats) -> Floats:
    """For a row of ever farther sites. They fall to zero at the last, so that nothing jumps."""
    return 1 - (gaps / (gaps[:, -1:] * (1 + 1e-9) + 1e-300)) ** 4
