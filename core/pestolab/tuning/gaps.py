"""The stage that bridges the data's gaps. The likelihood cannot: it favours fine scales."""

import math
from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from pestolab.inputs.coordinates import within_hull
from pestolab.inputs.sample import Sample
from pestolab.runtime.arrays import Floats
from pestolab.solvers.neighbors import Neighborhoods
from pestolab.solvers.path import Prior
from pestolab.solvers.sparse import coarse_to_fine
from pestolab.tuning import thresholds as t
from pestolab.tuning.state import Tuning


def bridge_gaps(tuning: Tuning) -> str | None:
    """A narrow kernel leaves wide gaps to the trend. A rough, wide one is the safer guess there."""
    data, best, plane = tuning.data, tuning.best.candidate, tuning.data.points[:, :2]
    is_map = len(best.shapes) in (2, data.places) and plane.shape[1] == 2
    is_open = data.may_adapt and tuning.search.free_ridge and not data.given.family
    if not (is_open and is_map and data.is_large) or tuning.has_all:
        return None
    if not (tests := _has_far_gaps(plane, best.metric[:2, :2]) and _gap_tests(data.sample, plane)):
        return None
    start = tuning.search.carried_over(tuning.best, "matern12")
    rough = data.on_blocks(best, quick=True).descend(start).candidate
    # Wider and taller alike, this kernel stays the same at short distances.
    rough = replace(rough, logs=rough.logs - math.log(t.GAP_WIDENING))
    priors = (data.prior(one, one.ridge, 1.0) for one in (best, rough))
    before, after = (np.mean([_error(prior, *test) for test in tests]) for prior in priors)
    if after > t.GAP_TOLERANCE * before:
        return None
    tuning.best = tuning.search.first_solvable(rough)
    return "The likeliest kernel cannot reach across the gaps, so a rough, wide one takes over."


def _has_far_gaps(plane: Floats, metric: Floats) -> bool:
    """Whether the kernel reaches no data from a sizeable part of their hull."""
    places = np.random.default_rng(0).uniform(plane.min(axis=0), plane.max(axis=0), (2000, 2))
    places = places[within_hull(places, plane)]
    gaps = KDTree(plane @ metric, balanced_tree=False).query(places @ metric)[0]
    return bool(np.sum(gaps > t.GAP_REACH) > t.GAP_SHARES[0] * len(gaps))


def _gap_tests(sample: Sample, plane: Floats) -> list[tuple[Sample, Sample]]:
    """Rows to keep and rows to test, in gaps like the data's own; none if they have few.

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
            return []
        kept = sample.take(rows[~held][coarse_to_fine(plane[~held])])
        tests.append((kept, sample.take(rng.permutation(rows[held])[: t.GAP_TESTS])))
    return tests


def _error(prior: Prior, kept: Sample, tested: Sample) -> float:
    trend, place, ridge = prior.coordinates.trend, prior.coordinates.place, prior.regularization
    slopes = np.linalg.lstsq(trend(kept.X).T, kept.y)[0]
    values, ridges = kept.y - slopes @ trend(kept.X), ridge * kept.ridge_factors
    near = Neighborhoods(prior.kernel, place(kept.X), values, ridges, t.GAP_SITES, ordered=True)
    predicted = slopes @ trend(tested.X) + near.krige(place(tested.X), share=False)[0]
    return float(np.mean(np.square(predicted - tested.y)))
