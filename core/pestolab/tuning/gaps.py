"""How well a prior bridges the data's gaps. The likelihood cannot tell: it favours fine scales."""

from collections.abc import Callable

import numpy as np
from scipy.spatial import KDTree

from pestolab.inputs.coordinates import within_hull
from pestolab.inputs.sample import Sample
from pestolab.runtime.arrays import Floats
from pestolab.solvers.neighbors import Neighborhoods
from pestolab.solvers.path import Prior
from pestolab.solvers.sparse import coarse_to_fine
from pestolab.tuning import thresholds as t


def has_gaps_beyond_reach(plane: Floats, metric: Floats) -> bool:
    """Whether the kernel reaches no data from a sizeable part of their hull."""
    places = np.random.default_rng(0).uniform(plane.min(axis=0), plane.max(axis=0), (2000, 2))
    places = places[within_hull(places, plane)]
    gaps = KDTree(plane @ metric, balanced_tree=False).query(places @ metric)[0]
    return bool(np.sum(gaps > t.GAP_REACH) > t.GAP_SHARES[0] * len(gaps))


def gap_test(sample: Sample, plane: Floats) -> Callable[[Prior], float] | None:
    """From a prior to its mean squared error in gaps like the data's own; None if they have few.

    The pattern of gaps among the sample's places, `plane`, is mirrored in three ways, and the rows
    that it then covers are held out.
    """
    rng = np.random.default_rng(0)
    rows = np.sort(rng.permutation(len(plane))[: t.GAP_ROWS])
    plane = plane[rows] - plane[rows].mean(axis=0)
    plane = plane @ np.linalg.eigh(plane.T @ plane)[1]  # so that north plays no part
    tree, tests = KDTree(plane), []
    spacing = np.median(tree.query(rng.permutation(plane)[:500], [t.GAP_NEIGHBORS])[0])
    for mirror in ([-1, -1], [-1, 1], [1, -1]):
        held = np.isinf(tree.query(plane * mirror, distance_upper_bound=spacing)[0])
        held &= within_hull(plane * mirror, plane)
        if not t.GAP_SHARES[0] < held.mean() < t.GAP_SHARES[1]:
            return None
        kept = sample.take(rows[~held][coarse_to_fine(plane[~held])])
        tests.append((kept, sample.take(rng.permutation(rows[held])[: t.GAP_TESTS])))

    def error(prior: Prior, kept: Sample, tested: Sample) -> float:
        trend, place, ridge = prior.coordinates.trend, prior.coordinates.place, prior.regularization
        slopes = np.linalg.lstsq(trend(kept.X).T, kept.y)[0]
        values, ridges = kept.y - slopes @ trend(kept.X), ridge * kept.ridge_factors
        near = Neighborhoods(prior.kernel, place(kept.X), values, ridges, t.GAP_SITES, ordered=True)
        predicted = slopes @ trend(tested.X) + near.krige(place(tested.X), share=False)[0]
        return float(np.mean(np.square(predicted - tested.y)))

    return lambda prior: float(np.mean([error(prior, *test) for test in tests]))
