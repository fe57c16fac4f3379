"""The stages that tune a plain Gaussian process."""

import math
from dataclasses import replace

import numpy as np

from pestolab.kernels import KERNELS, Kernel
from pestolab.tuning import thresholds as t
from pestolab.tuning.search import Candidate, Search
from pestolab.tuning.state import Tuning, Unitless


def choose_trend(tuning: Tuning) -> str | None:
    data = tuning.data
    n, terms = data.count, data.columns.shape[1] - 1
    explained = np.square(data.columns[:, 0] @ data.columns[:, 1:] / n).sum()
    if data.given.trend or not (1 < terms < n - 1 and explained > t.TRENDING_SHARE):
        return None
    linear = tuning.search.descend(replace(data.start(), terms=terms))
    if linear.cost >= tuning.best.cost - t.CLEAR_GAIN:
        return "A linear trend is no likelier than a constant."
    tuning.best = linear
    return f"A linear trend holds {explained:.0%} of the variance, and is likelier than a constant."


def use_more_blocks(tuning: Tuning) -> None:
    if tuning.data.is_large:
        tuning.go_on(tuning.best.candidate)


def look_closer(tuning: Tuning) -> str | None:
    """Fine structure passes for noise until a narrow or a rough kernel is tried."""
    data, at, even = tuning.data, tuning.best.candidate, tuning.data.start()
    search = data.on_blocks(even, quick=len(at.shapes) > 2)
    noise = tuning.best.noise
    if not (search.free_shape and search.free_ridge) or noise < t.NO_HIDING_PLACE:
        return None

    def start(family: type[Kernel], shape: float) -> Candidate:
        shapes = even.shapes * shape / even.shapes.max()
        return replace(even, family=family, logs=np.log([*shapes, noise / 2]), terms=at.terms)

    narrow = t.NEIGHBOR_SHAPE * data.count ** (1 / len(at.shapes)) / np.array(t.NARROW_STARTS)
    starts = [start(at.family, r) for r in narrow if r > t.CLEARLY_NARROWER * at.shapes.max()]
    if data.is_large and data.given.family is None:
        starts.append(start(KERNELS["matern12"], t.ROUGH_START_SHAPE))
    if not starts:
        return None
    bar = search.first_solvable(at).cost - t.CLEAR_GAIN
    other = min(search.descend(start, bar) for start in starts)
    if other.cost >= bar:
        return None
    tuning.go_on(other.candidate)
    return "A narrower or rougher kernel found structure in what had looked like noise."


def use_all_data(tuning: Tuning) -> str | None:
    """Blocks see a part of the data. Go on with all of it, where few centres can hold it."""
    if not tuning.data.is_large:
        return None
    data, blocks, start = tuning.data, tuning.search, tuning.best.candidate
    n, huge = data.count, data.count > 2 * t.FIRST_ROWS
    if tuning.as_noise():
        start = data.start().with_ridge(t.FAINT_RIDGE)
    if huge:
        rows = np.sort(np.random.default_rng(0).choice(n, t.FIRST_ROWS, replace=False))
        if likelihood := data.on_centers(start, rows, 0):
            start = _choose_again(data, data.search(likelihood), start).best.candidate
    result, size = None, 0
    for _ in range(t.BASIS_ROUNDS):
        if not (likelihood := data.on_centers(start, np.arange(n), t.BASIS_GROWTH * size)):
            break
        result = _choose_again(data, data.search(likelihood), start)
        start, size = result.best.candidate, len(likelihood.centers)
    bar = tuning.best.cost + t.MISSED_DETAIL
    coarsely = replace(blocks, precision=t.DETAIL_PRECISION)
    if not result or (huge and coarsely.descend(start, bar).cost > bar):
        return None
    tuning.search, tuning.best, tuning.has_all = result.search, result.best, True
    return f"{size:,} centres hold the surface, so all {n:,} points took part in the tuning."


def choose_kernel(tuning: Tuning) -> str | None:
    if tuning.data.given.family or tuning.has_all:
        return None
    tuning.best = tuning.search.best_kernel(tuning.best)
    # A smoother kernel may need few enough centres after all.
    return use_all_data(tuning) if math.isinf(tuning.best.candidate.family.smoothness) else None


def _choose_again(data: Unitless, search: Search, start: Candidate) -> Tuning:
    """The choices of axes and kernel, on another likelihood."""
    tuning = Tuning(data, search, best := search.descend(start))
    may_tie = start.active.all() and start.shear is None and not (data.given.scaling or data.places)
    if start.per_axis and may_tie:
        logs = np.append(np.full(len(start.shapes), start.logs[:-1].mean()), start.logs[-1])
        tied = search.descend(replace(start, logs=logs, per_axis=False), best.cost + t.TIED_SLACK)
        tuning.best = tied if tied.cost < best.cost + t.CLEAR_GAIN + len(start.shapes) - 1 else best
    else:
        tuning.choose_axes()
    tuning.turn_axes()
    tuning.best = tuning.best if data.given.family else search.best_kernel(tuning.best)
    return tuning
