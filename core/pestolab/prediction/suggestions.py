"""Where to measure next."""

import numpy as np

from pestolab.prediction.surface import Surface
from pestolab.prediction.uncertainty import Uncertainty
from pestolab.runtime.arrays import Floats, Indices
from pestolab.solvers.greedy import RANK_TOLERANCE

SHORTLIST = 2000


def suggest(fit: Surface, uncertainty: Uncertainty, points: Floats, count: int) -> Indices:
    """Rows of `points`, each with the largest variance left once those before it are measured."""
    rows = np.arange(len(points))
    if len(points) > SHORTLIST:
        sd = uncertainty.sd(fit, points, False)
        # The very worst places lie side by side, so the rest is drawn from everywhere.
        keys = np.random.default_rng(0).exponential(size=len(sd))
        keys /= (sd / (sd.max() or 1) + 1e-9) ** 4
        keys[np.argsort(-sd)[:100]] = -1
        rows = np.sort(np.argsort(keys)[:SHORTLIST])
    covariance = uncertainty.covariance(fit, points[rows])
    left, factor = np.diagonal(covariance).copy(), np.empty((count, len(rows)))
    picks = np.empty(count, dtype=np.intp)
    for k in range(count):
        picks[k] = pick = left.argmax()
        pivot = max(left[pick], 0) + max(fit.prior.regularization, RANK_TOLERANCE)
        factor[k] = (covariance[pick] - factor[:k, pick] @ factor[:k]) / np.sqrt(pivot)
        left -= np.square(factor[k])
        left[pick] = -np.inf
    return rows[picks]
