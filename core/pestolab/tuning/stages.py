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
from pestolab.solvers.widths import CAN_VARY
from pestolab.tuning import thresholds as t
from pestolab.tuning.adaptation import with_varying_width
from pestolab.tuning.gaps import gap_test, has_gaps_beyond_reach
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
    doubt: float = 0.0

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
        return replace(even, family=family, logs=np.log([*shapes, noise / 2]), terms=at.terms)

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


def _screen_inputs(tuning: _Tuning) -> str | None:
    """Among many inputs, the idle ones hide those that matter. So start from the latter alone."""
    data, at, search = tuning.data, tuning.best.candidate, tuning.search
    if not (data.given.adapt and data.is_free and len(at.shapes) > 2) or data.places:
        return None
    rows = np.random.default_rng(0).permutation(data.count)[: t.SCREEN_ROWS]
    values = data.columns[rows, 0]
    along = values[np.argsort(data.points[rows], axis=0, kind="stable")]
    scores = 1 - np.square(np.diff(along, axis=0)).mean(axis=0) / (2 * values.var() or 1)
    active = scores * math.sqrt(len(values)) > t.SCREEN_SCORE
    if active.all() or not active.any():
        return None
    logs = np.append(
        np.log(np.where(active, t.ACTIVE_SHAPES[1], t.IDLE_SHAPE)), data.start().logs[-1]
    )
    start = replace(at, logs=logs, per_axis=True)
    quick = data.on_blocks(start, quick=True)
    best = quick.descend(start)
    while len(idle := np.flatnonzero(~best.candidate.active)):
        tries = [
            best.candidate.with_shape(k, shape) for k in idle.tolist() for shape in t.ACTIVE_SHAPES
        ]
        richer = min(map(quick.first_solvable, tries), key=lambda scored: scored.score.value)
        if richer.score.value > best.score.value - t.CLEAR_GAIN:
            break
        if (richer := quick.descend(richer.candidate, best.cost)).cost > best.cost:
            break
        best = richer
    bar = tuning.best.cost - t.CLEAR_GAIN
    if search.descend(best.candidate, bar).cost > bar:
        return None
    tuning.go_on(data.on_blocks(best.candidate), best.candidate)
    count = best.candidate.active.sum()
    return f"The values depend on {count} of the {len(active)} inputs." if len(idle) else None


def _turn_axes(tuning: _Tuning) -> None:
    tuning.best = _turned(tuning.data, tuning.search, tuning.best)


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
    if not result or (
        huge and replace(blocks, precision=t.DETAIL_PRECISION).descend(start, bar).cost > bar
    ):
        return None
    (tuning.search, tuning.best), tuning.has_all = result, True
    return f"{size:,} centres hold the surface, so all {n:,} points took part in the tuning."


def _choose_kernel(tuning: _Tuning) -> str | None:
    if tuning.data.given.family or tuning.has_all:
        return None
    tuning.best = tuning.search.best_kernel(tuning.best)
    # A smoother kernel may need few enough centres after all.
    return _use_all_data(tuning) if math.isinf(tuning.best.candidate.family.smoothness) else None


def _bridge_gaps(tuning: _Tuning) -> str | None:
    """A narrow kernel leaves wide gaps to the trend. A rough, wide one is the safer guess there."""
    data, best, plane = tuning.data, tuning.best.candidate, tuning.data.points[:, :2]
    is_map = len(best.shapes) in (2, data.places) and plane.shape[1] == 2
    is_open = (
        data.given.adapt and data.is_free and tuning.search.free_ridge and not data.given.family
    )
    if not (is_open and is_map) or tuning.has_all or data.count <= t.EXACT_POINTS:
        return None
    if not has_gaps_beyond_reach(plane, best.metric[:2, :2]) or not (
        error := gap_test(data.sample, plane)
    ):
        return None
    rough = (
        data.on_blocks(best, quick=True)
        .descend(tuning.search.carried_over(tuning.best, "matern12"))
        .candidate
    )
    # Wider and taller alike, this kernel stays the same at short distances.
    rough = replace(rough, logs=rough.logs - math.log(t.GAP_WIDENING))
    before, after = (error(data.prior(one, one.ridge, 1.0)) for one in (best, rough))
    if after > t.GAP_TOLERANCE * before:
        return None
    tuning.best = tuning.search.first_solvable(rough)
    return "The likeliest kernel cannot reach across the gaps, so a rough, wide one takes over."


def _question_noise(tuning: _Tuning) -> str | None:
    """Noise passes for structure as fine as the points' spacing. Find how much of it may have."""
    data, best = tuning.data, tuning.best
    if (
        not (data.given.adapt and tuning.search.free_ridge)
        or data.sample.noise.is_known
        or tuning.has_all
    ):
        return None
    # The variance with which the other points predict a value: the last ones come nearest to it.
    unknown = math.exp(2 * np.quantile(best.score.log_sd, 0.25))
    if best.score.amplitude * best.candidate.ridge > t.DOUBTFUL_NOISE * unknown:
        return None
    quick = data.on_blocks(best.candidate, quick=True)
    best = quick.descend(best.candidate) if data.count > t.EXACT_POINTS else best
    for share in t.NOISE_SHARES:
        search = replace(quick, variance=share * unknown)
        start = best.candidate.with_ridge(share * unknown / best.score.amplitude)
        found = search.descend(start, best.cost + t.HOPELESS)
        if (
            found.cost < best.cost + t.HOPELESS
            and not data.given.family
            and data.count <= t.EXACT_POINTS
        ):
            found = search.best_kernel(found)
        cost = found.cost
        if (
            cost < best.cost
            and (found := tuning.search.descend(found.candidate)).cost < tuning.best.cost
        ):
            tuning.best = found
            return "What had looked like fine structure is likelier as noise."
        if cost < best.cost + t.STILL_LIKELY:
            break
    # The bound lies between this share and the one before.
    tuning.doubt = 1.5 * share * unknown * data.spread**2
    return f"Noise of sd up to {math.sqrt(tuning.doubt):.2g} cannot be ruled out."


STAGES = (
    _choose_trend,
    _choose_axes,
    _use_more_blocks,
    _look_closer,
    _screen_inputs,
    _turn_axes,
    _use_all_data,
    _choose_kernel,
    _bridge_gaps,
    _question_noise,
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
        tuned = _vary_width(data, _conclude(tuning))
    return replace(tuned, decisions=(*filter(None, decisions), *tuned.decisions))


def _with_axes(data: Unitless, search: Search, best: Scored) -> Scored:
    """With a shape for each axis, if that is asked for or clearly better."""
    extra, scaling = len(best.candidate.shapes) - 1, data.given.scaling
    tied = scaling in ("equal", "range") or not search.free_shape
    if tied or not extra or best.candidate.per_axis or data.places:
        return best
    bar = math.inf if scaling else best.cost - t.CLEAR_GAIN - extra
    free = search.descend(replace(best.candidate, per_axis=True), bar)
    return free if free.cost < bar else best


def _turned(data: Unitless, search: Search, best: Scored) -> Scored:
    """With the plane's metric free to turn, if that is clearly better."""
    at, has_plane = best.candidate, data.places > 1 or len(best.candidate.shapes) == 2
    if not (data.given.adapt and data.is_free and has_plane) or at.shear is not None:
        return best
    bar = best.cost - t.TURN_GAIN - (not at.per_axis)
    turned = search.descend(replace(at, per_axis=at.per_axis or not data.places, shear=0.0), bar)
    return turned if turned.cost < bar else best


def _vary_width(data: Unitless, tuned: Tuned) -> Tuned:
    given, prior = data.given, tuned.prior
    may_vary = given.adapt and data.is_free and given.regularization is None and tuned.structured
    if (
        not may_vary
        or type(prior.kernel) not in CAN_VARY
        or not t.FEWEST_TO_VARY <= data.count <= t.MOST_TO_VARY
    ):
        return tuned
    if np.count_nonzero(prior.coordinates.stretch) > len(t.FIELD_WIDTHS):
        return tuned
    if not (found := with_varying_width(data.sample, prior, given.places, not given.family)):
        return tuned
    prior, saved = found
    widths = prior.kernel.widths(prior.coordinates.place(data.sample.X[: t.SCREEN_ROWS]))
    decision = (
        f"The kernel's width varies {widths.max() / widths.min():,.0f}-fold, with the profile "
        f"{prior.kernel.stationary.label}: that takes {saved:.0%} off the squared error at "
        "held-out points."
    )
    variance = prior.regularization * (prior.amplitude or 0.0)
    prior = replace(prior, doubt=prior.doubt if variance < prior.doubt / 4 else 0.0)
    return Tuned(prior, variance, True, (*tuned.decisions, decision))


def _choose_again(data: Unitless, search: Search, start: Candidate) -> Scored:
    """The choices of axes and kernel, on another likelihood."""
    best = search.descend(start)
    if (
        start.per_axis
        and start.active.all()
        and start.shear is None
        and not (data.given.scaling or data.places)
    ):
        logs = np.append(np.full(len(start.shapes), start.logs[:-1].mean()), start.logs[-1])
        tied = search.descend(replace(start, logs=logs, per_axis=False), best.cost + t.TIED_SLACK)
        best = tied if tied.cost < best.cost + t.CLEAR_GAIN + len(start.shapes) - 1 else best
    else:
        best = _with_axes(data, search, best)
    best = _turned(data, search, best)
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
    decisions = [] if given.family else [f"The kernel is {candidate.family.label}."]
    if candidate.shear is not None:
        decisions.append("The structure runs at a slant, so the kernel is stretched along it.")
    elif candidate.per_axis and not (given.scaling or data.places):
        decisions.append("A shape for each axis is clearly likelier than one for all.")
    if tuning.search.free_ridge and not data.variance and candidate.ridge < t.NEARLY_EXACT_RIDGE:
        sharp = tuning.search.evaluate(candidate.with_ridge(t.SMALLEST_RIDGE))
        if sharp is not None and sharp.cost < best.cost + t.EXACT_SLACK:
            best, exact = sharp, True
            decisions.append("The values are as likely without noise, so the fit meets them.")
    amplitude, ridge = best.score.amplitude * data.spread**2, given.regularization
    if ridge is None:
        ridge = 0.0 if exact else best.candidate.ridge
    prior = replace(data.prior(candidate, ridge, amplitude), doubt=tuning.doubt, varies=given.adapt)
    return Tuned(prior, ridge * amplitude, True, tuple(decisions))


def _flat(data: Unitless, candidate: Candidate, variance: float) -> Tuned:
    noise, ridge = data.sample.noise, data.given.regularization
    variance = noise.mean if noise.is_known else variance * data.spread**2
    prior = data.prior(candidate, t.FLAT_RIDGE if ridge is None else ridge, variance / t.FLAT_RIDGE)
    return Tuned(prior, variance, False, ("No kernel explains more than it would find in noise.",))
