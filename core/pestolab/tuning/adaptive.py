"""The stages that doubt the inputs and the noise level. `adapt=False` turns them off."""

import math
from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from pestolab.kernels import Gaussian
from pestolab.solvers.neighbors import nearest_others
from pestolab.tuning import thresholds as t
from pestolab.tuning.search import Candidate
from pestolab.tuning.state import Tuning


def screen_inputs(tuning: Tuning) -> str | None:
    """Among many inputs, the idle ones hide those that matter. So start from the latter alone."""
    data, at, search = tuning.data, tuning.best.candidate, tuning.search
    if not (data.may_adapt and len(at.shapes) > 2) or data.places:
        return None
    rows = np.random.default_rng(0).permutation(data.count)[: t.SCREEN_ROWS]
    values = data.columns[rows, 0]
    along = values[np.argsort(data.points[rows], axis=0, kind="stable")]
    scores = 1 - np.square(np.diff(along, axis=0)).mean(axis=0) / (2 * values.var() or 1)
    active = scores * math.sqrt(len(values)) > t.SCREEN_SCORE
    if active.all() or not active.any():
        return None
    shapes = np.where(active, t.ACTIVE_SHAPES[1], t.IDLE_SHAPE)
    start = replace(at, logs=np.append(np.log(shapes), data.start().logs[-1]), per_axis=True)
    quick = data.on_blocks(start, quick=True)
    best = quick.descend(start)
    while idle := np.flatnonzero(~best.candidate.active).tolist():
        tries = [best.candidate.with_value(k, shape) for k in idle for shape in t.ACTIVE_SHAPES]
        richer = min(map(quick.first_solvable, tries), key=lambda scored: scored.score.value)
        if richer.score.value > best.score.value - t.CLEAR_GAIN:
            break
        if (richer := quick.descend(richer.candidate, best.cost)).cost > best.cost:
            break
        best = richer
    bar = tuning.best.cost - t.CLEAR_GAIN
    if search.descend(best.candidate, bar).cost > bar:
        return None
    tuning.go_on(best.candidate)
    count = best.candidate.active.sum()
    return f"The values depend on {count} of the {len(active)} inputs." if idle else None


def question_noise(tuning: Tuning) -> str | None:
    """Noise passes for structure as fine as the points' spacing. Find how much of it may have."""
    data, best = tuning.data, tuning.best
    is_estimated = tuning.search.free_ridge and not data.sample.noise.is_known
    if not (data.given.adapt and is_estimated) or tuning.has_all:
        return None
    # The variance with which the other points predict a value: the last ones come nearest to it.
    unknown = math.exp(2 * np.quantile(best.score.log_sd, 0.25))
    if best.noise > t.DOUBTFUL_NOISE * unknown:
        return None
    quick = data.on_blocks(best.candidate, quick=True)
    best = quick.descend(best.candidate) if data.is_large else best
    for share in t.NOISE_SHARES:
        search = replace(quick, variance=share * unknown)
        start = best.candidate.with_ridge(share * unknown / best.score.amplitude)
        found = search.descend(start, best.cost + t.HOPELESS)
        if found.cost < best.cost + t.HOPELESS and not (data.given.family or data.is_large):
            found = search.best_kernel(found)
        noisier = tuning.search.descend(found.candidate) if found < best else tuning.best
        gain, tuning.best = tuning.best.cost - noisier.cost, min(noisier, tuning.best)
        if gain > t.STILL_LIKELY and noisier.noise > t.NOISE_SHARES[-1] * unknown:
            return "What had looked like fine structure is likelier as noise."
        if found.cost < best.cost + t.STILL_LIKELY:
            break
    tuning.doubt = t.BETWEEN_SHARES * share * unknown * data.spread**2
    return f"Noise of sd up to {math.sqrt(tuning.doubt):.2g} cannot be ruled out."


def follow_ripples(tuning: Tuning) -> str | None:
    """No kernel correlates negatively, so all take a period of four points or fewer for noise."""
    data, at = tuning.data, tuning.best.candidate
    is_open = data.may_adapt and not (data.given.family or data.sample.noise.is_known)
    if not (is_open and data.count >= t.FEWEST_TO_JUDGE and tuning.as_noise()):
        return None
    values, trend = data.columns[:, 0], data.columns[:, 1 : 1 + at.terms]
    values = values - trend @ (values @ trend) / data.count
    values = np.clip(values / values.std(), -2, 2)  # so that no one pair decides
    rows = np.random.default_rng(0).permutation(data.count)[: t.SCREEN_ROWS]
    gaps, near = nearest_others(KDTree(data.points), rows, t.NEIGHBORS)
    share = min(np.abs(values[rows] @ values[near]).max() / len(rows), t.MOST_RIPPLE)
    if share * math.sqrt(len(rows)) < t.RIPPLE_SCORE or not (gap := np.median(gaps[:, 0])):
        return None
    narrow = Candidate(Gaussian, np.log([1 / gap] * len(at.shapes) + [1 / share - 1]), at.terms)
    # The likelihood would only undo this, so nothing more is left to it.
    tuning.search, data.may_adapt = replace(data.on_blocks(narrow), free_ridge=False), False
    tuning.best = tuning.search.first_solvable(narrow)
    return "The values swing from point to point too regularly for noise, so the fit follows them."
