"""The tuner: `STAGES` improve one model in turn, and each says what it decided."""

import math
from dataclasses import dataclass, replace

import numpy as np

from pestolab.errors import InputError
from pestolab.inputs.options import ModelOptions
from pestolab.inputs.sample import Sample
from pestolab.kernels import KERNELS, Kernel
from pestolab.runtime.cache import cached
from pestolab.runtime.parallel import single_threaded_blas
from pestolab.runtime.progress import report
from pestolab.solvers.path import Prior
from pestolab.tuning import thresholds as t
from pestolab.tuning.search import Candidate, Scored, Search
from pestolab.tuning.unitless import Unitless


@dataclass(frozen=True, eq=False)
class Tuned:
    prior: Prior
    #: The noise variance that goes with it.
    variance: float
    #: Whether the data vary about the trend in any way that noise does not explain.
    structured: bool = True
    #: A sentence for each choice that was made, in order.
    decisions: tuple[str, ...] = ()


@dataclass
class _Tuning:
    """The best model so far, and the search that scored it."""

    data: Unitless
    search: Search
    best: Scored
    #: Whether the likelihood is to see all of a large sample, and whether it has.
    wants_all: bool
    has_all: bool = False

    def go_on(self, search: Search, start: Candidate) -> None:
        self.search, self.best = search, _with_axes(self.data, search, search.descend(start))


def chance_deviance(n: int) -> float:
    """How much of the deviance a tuned kernel may explain in n values of pure noise."""
    return min(2 * math.log(n), n / t.CHANCE_POINTS, t.CHANCE_CAP)


def _choose_trend(tuning: _Tuning) -> str | None:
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


def _choose_axes(tuning: _Tuning) -> None:
    tuning.best = _with_axes(tuning.data, tuning.search, tuning.best)


def _use_more_blocks(tuning: _Tuning) -> None:
    if tuning.data.count > t.EXACT_POINTS:
        tuning.go_on(tuning.data.on_blocks(tuning.best.candidate), tuning.best.candidate)


def _look_closer(tuning: _Tuning) -> str | None:
    """Fine structure passes for noise until a narrow or a rough kernel is tried."""
    data, at, even = tuning.data, tuning.best.candidate, tuning.data.start()
    search = data.on_blocks(even, quick=len(at.shapes) > 2)
    noise = tuning.best.score.amplitude * at.ridge
    if not (search.free_shape and search.free_ridge) or noise < t.NO_HIDING_PLACE:
        return None

    def start(family: type[Kernel], shape: float) -> Candidate:
        shapes = even.shapes * shape / even.shapes.max()
        return Candidate(family, np.log([*shapes, noise / 2]), at.terms)

    narrow = t.NEIGHBOR_SHAPE * data.count ** (1 / len(at.shapes)) / np.array(t.NARROW_STARTS)
    starts = [start(at.family, r) for r in narrow if r > t.CLEARLY_NARROWER * at.shapes.max()]
    if data.count > t.EXACT_POINTS and data.given.family is None:
        starts.append(start(KERNELS["matern12"], t.ROUGH_START_SHAPE))
    if not starts:
        return None
    bar = search.first_solvable(at).cost - t.CLEAR_GAIN
    other = min((search.descend(start, bar) for start in starts), key=lambda found: found.cost)
    if other.cost >= bar:
        return None
    tuning.go_on(data.on_blocks(other.candidate), other.candidate)
    return "A narrower or rougher kernel found structure in what had looked like noise."


def _use_all_data(tuning: _Tuning) -> str | None:
    """Blocks see a part of the data. Go on with all of it, where few centres can hold it."""
    if not tuning.wants_all:
        return None
    data, blocks, start = tuning.data, tuning.search, tuning.best.candidate
    n, huge = data.count, data.count > 2 * t.FIRST_ROWS
    if blocks.free_ridge and not _is_structured(tuning):
        start = data.start().with_ridge(t.FAINT_RIDGE)
    if huge:
        rows = np.sort(np.random.default_rng(0).choice(n, t.FIRST_ROWS, replace=False))
        if found := data.on_centers(start, rows, 0):
            start = _choose_again(data, found[0], start).candidate
    result, size = None, 0
    for _ in range(t.BASIS_ROUNDS):
        if not (found := data.on_centers(start, np.arange(n), t.BASIS_GROWTH * size)):
            break
        search, size = found
        result = search, _choose_again(data, search, start)
        start = result[1].candidate
    bar = tuning.best.cost + t.MISSED_DETAIL
    if not result or (huge and blocks.descend(start, bar, t.DETAIL_PRECISION).cost > bar):
        return None
    (tuning.search, tuning.best), tuning.has_all = result, True
    return f"{size:,} centres hold the surface, so all {n:,} points took part in the tuning."


def _choose_kernel(tuning: _Tuning) -> str | None:
    if tuning.data.given.family or tuning.has_all:
        return None
    tuning.best = tuning.search.best_kernel(tuning.best)
    # A smoother kernel may need few enough centres after all.
    return _use_all_data(tuning) if math.isinf(tuning.best.candidate.family.smoothness) else None


STAGES = (
    _choose_trend,
    _choose_axes,
    _use_more_blocks,
    _look_closer,
    _use_all_data,
    _choose_kernel,
)


@cached
def tune(sample: Sample, given: ModelOptions, refine: bool = True) -> Tuned:
    """Make the choices that `given` leaves open. With `refine`, all of a large sample counts."""
    if len(sample) < t.FEWEST_POINTS:
        raise InputError(
            f"X has too few points: choosing parameters or the noise level needs at least "
            f"{t.FEWEST_POINTS} distinct rows, and it has {len(sample)}"
        )
    with single_threaded_blas():
        data = Unitless(sample, given)
        start, decisions = data.start(), []
        if not data.spread:
            return _flat(data, start, 0.0)
        search = data.on_blocks(start, quick=True)
        tuning = _Tuning(
            data, search, search.descend(start), refine and data.count > t.EXACT_POINTS
        )
        for done, stage in enumerate(STAGES):
            report("tuning", done / len(STAGES))
            decisions.append(stage(tuning))
        tuned = _conclude(tuning)
    return replace(tuned, decisions=(*filter(None, decisions), *tuned.decisions))


def _with_axes(data: Unitless, search: Search, best: Scored) -> Scored:
    """With a shape for each axis, if that is asked for or clearly better."""
    extra, scaling = len(best.candidate.shapes) - 1, data.given.scaling
    tied = scaling in ("equal", "range") or not search.free_shape
    if tied or not extra or best.candidate.per_axis:
        return best
    bar = math.inf if scaling else best.cost - t.CLEAR_GAIN - extra
    free = search.descend(replace(best.candidate, per_axis=True), bar)
    return free if free.cost < bar else best


def _choose_again(data: Unitless, search: Search, start: Candidate) -> Scored:
    """The choices of axes and kernel, on another likelihood."""
    best = search.descend(start)
    if start.per_axis and data.given.scaling is None:
        logs = np.append(np.full(len(start.shapes), start.logs[:-1].mean()), start.logs[-1])
        tied = search.descend(replace(start, logs=logs, per_axis=False), best.cost + t.TIED_SLACK)
        best = tied if tied.cost < best.cost + t.CLEAR_GAIN + len(start.shapes) - 1 else best
    else:
        best = _with_axes(data, search, best)
    return best if data.given.family else search.best_kernel(best)


def _without_structure(tuning: _Tuning) -> Scored:
    flat = tuning.best.candidate.with_ridge(t.LARGEST_RIDGE * tuning.data.count)
    return tuning.search.first_solvable(flat)


def _is_structured(tuning: _Tuning) -> bool:
    gain = _without_structure(tuning).score.value - tuning.best.score.value
    return gain > chance_deviance(tuning.data.count)


def _conclude(tuning: _Tuning) -> Tuned:
    """Prefer no structure, or no noise, where the data are as well explained without."""
    data, best, exact = tuning.data, tuning.best, tuning.data.exact
    candidate, given = best.candidate, data.given
    if tuning.search.free_ridge and not _is_structured(tuning):
        flat = _without_structure(tuning)
        return _flat(data, candidate, flat.score.amplitude * flat.candidate.ridge)
    decisions = [] if given.family else [f"The likeliest kernel is {candidate.family.label}."]
    if candidate.per_axis and not given.scaling:
        decisions.append("A shape for each axis is clearly likelier than one for all.")
    if tuning.search.free_ridge and not data.variance and candidate.ridge < t.NEARLY_EXACT_RIDGE:
        sharp = tuning.search.evaluate(candidate.with_ridge(t.SMALLEST_RIDGE))
        if sharp is not None and sharp.cost < best.cost + t.EXACT_SLACK:
            best, exact = sharp, True
            decisions.append("The values are as likely without noise, so the fit meets them.")
    amplitude, ridge = best.score.amplitude * data.spread**2, given.regularization
    if ridge is None:
        ridge = 0.0 if exact else best.candidate.ridge
    return Tuned(data.prior(candidate, ridge, amplitude), ridge * amplitude, True, tuple(decisions))


def _flat(data: Unitless, candidate: Candidate, variance: float) -> Tuned:
    noise, ridge = data.sample.noise, data.given.regularization
    variance = noise.mean if noise.is_known else variance * data.spread**2
    prior = data.prior(candidate, t.FLAT_RIDGE if ridge is None else ridge, variance / t.FLAT_RIDGE)
    return Tuned(prior, variance, False, ("No kernel explains more than it would find in noise.",))
