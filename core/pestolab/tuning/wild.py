"""Wild values: those that neither their neighbours nor a model of the other points can explain.

Values that their neighbours support, as on a narrow peak or a cliff, are signal.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from pestolab.inputs.coordinates import unit_scale
from pestolab.inputs.sample import Sample
from pestolab.runtime.arrays import Floats, Indices, chunks
from pestolab.runtime.parallel import in_parallel
from pestolab.solvers.neighbors import Neighborhoods, nearest_others
from pestolab.tuning import thresholds as t
from pestolab.tuning.stages import Tuned


def find_wild(
    sample: Sample, places: int, tune: Callable[[Sample], Tuned]
) -> tuple[Indices, Tuned]:
    """The wild rows, and the tuning without them."""
    n, is_exact = len(sample), sample.noise.is_known and not sample.noise.mean
    if n < t.FEWEST_TO_JUDGE or is_exact:
        return np.arange(0), tune(sample)
    suspects, near, gaps = _suspects(sample, places)
    # Neighbours that repeat a value exactly share a code, not a peak.
    differs = sample.y[near] != sample.y[suspects, None]
    bar = math.sqrt(2 * math.log(n)) + t.WILD_MARGIN
    wild = suspects[_stand_alone(gaps[suspects], gaps[near] * differs, bar, n)]
    is_spiky = False
    for _ in range(t.WILD_ROUNDS):
        tuned = tune(sample.take(np.delete(np.arange(n), wild)))
        if not len(suspects) or not tuned.prior.amplitude:
            return wild, tuned
        kriging = Neighborhoods.of(sample, tuned.prior, t.JUDGING_SITES, fitted_without=suspects)
        rows, scores = np.union1d(suspects, near), np.zeros(n)
        misses, variances = kriging.leave_one_out(rows, ignored=suspects)
        scores[rows] = misses / np.sqrt(tuned.prior.amplitude * variances)
        # Where the model misses the other points by more than it expects, it may miss this one too.
        others = ~np.isin(near, suspects)
        local = (1 + np.square(scores[near] * others).sum(axis=1)) / (1 + others.sum(axis=1))
        own = scores[suspects] / np.maximum(np.sqrt(local), 1)
        alone = _stand_alone(own, scores[near] * differs, bar, n)
        far = np.abs(scores[suspects]) > bar
        is_spiky |= bool(np.sum(far & ~alone) >= max(3, far.sum() / 3))
        if is_spiky:
            # This field has real excursions, so a lone one may well be real too.
            alone &= np.abs(own) > t.SPIKY_FIELD * bar
        judged = suspects[alone]
        if np.square(scores[np.setxor1d(judged, wild)]).sum() < t.STEADY_SHARE * n:
            return judged, tuned
        wild = judged
    return wild, tune(sample.take(np.delete(np.arange(n), wild)))


def _suspects(sample: Sample, places: int) -> tuple[Indices, Indices, Floats]:
    """The rows that stand out; their neighbours; and each row's gap to its own, in robust sd."""
    points, y = sample.X * unit_scale(sample.X, places), sample.y
    tree = KDTree(points, balanced_tree=False)
    gaps, spacings = np.empty((2, len(y)))
    # In many dimensions the exact nearest take long to find, and are hardly nearer.
    slack = max(points.shape[1] - 3, 0)

    def fill(part: slice) -> None:
        rows = tree.indices[part]  # in this order, the tree stays in the processor's cache
        distances, near = nearest_others(tree, rows, t.NEIGHBORS, slack)
        gaps[rows], spacings[rows] = y[rows] - np.median(y[near], axis=1), distances[:, -1]

    in_parallel(fill, chunks(len(y), 1, 2**14))
    gaps /= np.sqrt(np.maximum(sample.ridge_factors, 1))
    # Unlike the median, this quantile survives values that are mostly equal.
    gaps /= np.quantile(np.abs(gaps), 0.85) / 1.44 or np.inf
    rows = np.flatnonzero((np.abs(gaps) > t.SUSPECT_GAP) & ~_in_long_tail(gaps))
    distances, near = nearest_others(tree, rows, t.NEIGHBORS, slack)
    # A point far from the others has nothing to contradict it.
    judged = distances[:, 0] <= t.FAR_OFF * np.median(spacings[near], axis=1)
    # Beside a cliff, some neighbours that are beyond suspicion have much the same value.
    offsets = np.abs(y[rows] - np.median(y[near], axis=1))
    alike = np.abs(y[near] - y[rows, None]) < offsets[:, None] / 4
    judged &= ~(alike & (np.abs(gaps[near]) <= t.SUSPECT_GAP)).any(axis=1)
    return rows[judged], near[judged], gaps


def _in_long_tail(gaps: Floats) -> NDArray[np.bool_]:
    """Skewed values have a long tail on one side. Without it, their mean would be wrong."""
    signs = np.sign(gaps) * (np.abs(gaps) > t.MODERATE_GAPS[0])
    if abs(signs.sum()) < t.TOO_MANY_SLIPS * len(gaps):
        signs *= np.abs(gaps) < t.MODERATE_GAPS[1]
    lean, count = signs.sum(), np.count_nonzero(signs)
    if abs(lean) <= max(t.SKEW_SCORE * math.sqrt(count), count / 2):
        return np.zeros(len(gaps), dtype=bool)
    gaps = gaps * np.sign(lean)
    tail = np.sort(gaps[gaps > t.MODERATE_GAPS[0]])
    ends = tail[np.append(tail[1:] > t.TAIL_BREAK * tail[:-1], True)]
    return np.asarray((gaps > 0) & (gaps <= ends[0]))


def _stand_alone(own: Floats, around: Floats, bar: float, n: int) -> NDArray[np.bool_]:
    """Which scores pass the bar with no more support from those around than chance gives."""
    is_far, leans = np.abs(own) > bar, around * np.sign(own)[:, None]
    agree = leans > t.SUPPORT_GAP
    lone = np.count_nonzero(is_far & ~agree.any(axis=1))
    if lone > max(1, t.COMMON_WILD * n):
        return np.asarray(is_far & (agree.sum(axis=1) < 3))
    # A real peak has shoulders. Two huge values side by side, with none, are two slips.
    huge = np.minimum(leans, np.abs(own)[:, None]) > 2 * bar
    twins = huge & (np.abs(leans / own[:, None] - 1.25) < 0.75)
    support = agree.sum(axis=1) + (agree & ~twins)[:, : t.SHOULDERS].any(axis=1)
    return np.asarray(is_far & (support < 2))
