"""Rows that repeat another row's measurement. Left in, they make the noise look like zero."""

import numpy as np
from scipy.spatial import KDTree

from pestolab.arrays import Floats, Indices
from pestolab.sample import Sample

# A copy lies within this share of the typical spacing, and of the values' sd, from its original.
_SAME_PLACE = 2e-3
_SAME_VALUE = 1e-5
_PROBES = 5000


def originals(sample: Sample) -> Indices:
    """For each row, the first row that holds the same measurement: mostly the row itself."""
    rows = np.arange(len(sample))
    spans = np.ptp(sample.X, axis=0)
    if sample.noise_model == "poisson" or not spans.any() or not np.ptp(sample.y):
        return rows
    places = (sample.X - sample.X.min(axis=0))[:, spans > 0] / spans[spans > 0]
    places /= _SAME_PLACE * len(rows) ** (-1 / places.shape[1])
    values = (sample.y - sample.y.mean()) / (_SAME_VALUE * sample.y.std())
    # A slab of the data holds whole groups of copies, and settles the matter for a large file.
    slab = np.argsort(places[:, 0], kind="stable")[: 4 * _PROBES]
    if not _has_copies(places[slab], values[slab]):
        return rows
    return _first_within_reach(np.column_stack([places, values]))


def _first_within_reach(points: Floats) -> Indices:
    """For each point, the first of those linked to it by steps shorter than 1."""
    distinct, first, group = np.unique(points, axis=0, return_index=True, return_inverse=True)
    near = KDTree(distinct).query(distinct, k=8, distance_upper_bound=1.0)[1]
    near = np.where(near < len(distinct), near, np.arange(len(distinct))[:, None])
    while ((lowest := first[near].min(axis=1)) < first).any():
        first = np.minimum(first, lowest)
    return first[group.ravel()]


def _has_copies(places: Floats, values: Floats) -> bool:
    """Whether values agree at one place more often than rounding them would explain."""
    if not (KDTree(places).query(places, k=2, distance_upper_bound=1.0)[0][:, 1] < 1).any():
        return False
    sites = np.unique(_first_within_reach(places))
    measurements = np.unique(_first_within_reach(np.column_stack([places, values])))
    if len(sites) < 2:
        return False
    neighbor = sites[KDTree(places[sites]).query(places[sites], k=2)[1][:, 1]]
    by_chance = np.mean(np.abs(values[sites] - values[neighbor]) < 1)
    repeats = len(places) - len(sites)
    # Among many replicates, each one has several others that it can happen to equal.
    expected = 1 - (1 - by_chance) ** (len(places) / len(sites))
    return bool((len(places) - len(measurements)) / repeats > (1 + 2 * expected) / 3)
