"""Rows that repeat another row's measurement. Left in, they make the noise look like zero."""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from pestolab.inputs.coordinates import inverse_spans
from pestolab.inputs.options import ModelOptions
from pestolab.inputs.sample import Sample
from pestolab.runtime.arrays import Floats, Indices
from pestolab.tuning import thresholds as t
from pestolab.tuning.stages import tune


def originals(sample: Sample, given: ModelOptions) -> Indices:
    """For each row, the first row that holds the same measurement: mostly the row itself."""
    rows = np.arange(len(sample))
    if sample.noise.repeats_by_chance:
        return rows
    first = _matches(sample, *t.SAME)
    kept = np.flatnonzero(first == rows)
    distinct = sample.take(kept)
    near = _matches(distinct, *t.NEARLY_SAME)
    gaps = (distinct.y - distinct.y[near])[near != np.arange(len(near))]
    if len(gaps) and len(near) - len(gaps) >= t.FEWEST_POINTS:
        # These could be precise replicates. They are copies if the other rows show far more noise.
        tuned = tune(distinct.take(np.unique(near)), replace(given, regularization=None))
        if tuned.variance > t.COPY_NOISE_RATIO * np.mean(gaps**2):
            return kept[near[np.searchsorted(kept, first)]]
    return first


def _matches(sample: Sample, place_share: float, value_share: float) -> Indices:
    """The first row that matches each one, if matches are too many to be chance."""
    rows, scale = np.arange(len(sample)), inverse_spans(sample.X)
    if not scale.any() or not np.ptp(sample.y):
        return rows
    places = ((sample.X - sample.X.min(axis=0)) * scale)[:, scale > 0]
    places /= place_share * len(rows) ** (-1 / places.shape[1])
    values = (sample.y - sample.y.mean()) / (value_share * sample.y.std())
    # A slab of the data holds whole groups of copies, and settles the matter for a large file.
    size = t.COPY_SLAB
    slab = np.argpartition(places[:, 0], size)[:size] if len(rows) > 3 * size else rows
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
    site = _first_within_reach(places)
    sites = np.unique(site)
    measurements = np.unique(_first_within_reach(np.column_stack([places, values])))
    if len(sites) < 2:
        return False
    neighbor = sites[KDTree(places[sites]).query(places[sites], k=2)[1][:, 1]]
    by_chance = np.mean(np.abs(values[sites] - values[neighbor]) < 1)
    by_chance = max(by_chance, _rounding_ties(site, values, measurements))
    repeats = len(places) - len(sites)
    # Among many replicates, each one has several others that it can happen to equal.
    expected = 1 - (1 - by_chance) ** (len(places) / len(sites))
    return bool((len(places) - len(measurements)) / repeats > (1 + 2 * expected) / 3)


def _rounding_ties(site: Indices, values: Floats, measurements: Indices) -> float:
    """How often two true replicates would round alike, judging by the places where some differ."""
    group, distinct = site[measurements], values[measurements]
    counts = np.bincount(group)
    mixed = np.count_nonzero(counts > 1)
    if mixed <= t.MIXED_SITES * np.count_nonzero(np.bincount(site) > 1):
        return 0.0
    gaps = distinct - np.bincount(group, distinct)[group] / counts[group]
    sd = np.sqrt(gaps @ gaps / (counts[counts > 1].sum() - mixed))
    steps = np.diff(np.sort(distinct))
    return float(min(1, steps[steps >= 1].min(initial=np.inf) / (2 * np.sqrt(np.pi) * sd + 1e-9)))
