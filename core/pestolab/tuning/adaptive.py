"""The stages that go beyond a plain Gaussian process. `adapt=False` turns them off."""

import math
from dataclasses import replace

import numpy as np

from pestolab.solvers.widths import CAN_VARY
from pestolab.tuning import thresholds as t
from pestolab.tuning.gaps import gap_test, has_gaps_beyond_reach
from pestolab.tuning.state import Tuned, Tuning, turned
from pestolab.tuning.unitless import Unitless
from pestolab.tuning.width_field import with_varying_width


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


def turn_axes(tuning: Tuning) -> None:
    tuning.best = turned(tuning.data, tuning.search, tuning.best)


def bridge_gaps(tuning: Tuning) -> str | None:
    """A narrow kernel leaves wide gaps to the trend. A rough, wide one is the safer guess there."""
    data, best, plane = tuning.data, tuning.best.candidate, tuning.data.points[:, :2]
    is_map = len(best.shapes) in (2, data.places) and plane.shape[1] == 2
    is_open = data.may_adapt and tuning.search.free_ridge and not data.given.family
    if not (is_open and is_map and data.is_large) or tuning.has_all:
        return None
    error = has_gaps_beyond_reach(plane, best.metric[:2, :2]) and gap_test(data.sample, plane)
    if not error:
        return None
    start = tuning.search.carried_over(tuning.best, "matern12")
    rough = data.on_blocks(best, quick=True).descend(start).candidate
    # Wider and taller alike, this kernel stays the same at short distances.
    rough = replace(rough, logs=rough.logs - math.log(t.GAP_WIDENING))
    before, after = (error(data.prior(one, one.ridge, 1.0)) for one in (best, rough))
    if after > t.GAP_TOLERANCE * before:
        return None
    tuning.best = tuning.search.first_solvable(rough)
    return "The likeliest kernel cannot reach across the gaps, so a rough, wide one takes over."


def question_noise(tuning: Tuning) -> str | None:
    """Noise passes for structure as fine as the points' spacing. Find how much of it may have."""
    data, best = tuning.data, tuning.best
    is_estimated = tuning.search.free_ridge and not data.sample.noise.is_known
    if not (data.given.adapt and is_estimated) or tuning.has_all:
        return None
    # The variance with which the other points predict a value: the last ones come nearest to it.
    unknown = math.exp(2 * np.quantile(best.score.log_sd, 0.25))
    if best.score.amplitude * best.candidate.ridge > t.DOUBTFUL_NOISE * unknown:
        return None
    quick = data.on_blocks(best.candidate, quick=True)
    best = quick.descend(best.candidate) if data.is_large else best
    for share in t.NOISE_SHARES:
        search = replace(quick, variance=share * unknown)
        start = best.candidate.with_ridge(share * unknown / best.score.amplitude)
        found = search.descend(start, best.cost + t.HOPELESS)
        if found.cost < best.cost + t.HOPELESS and not (data.given.family or data.is_large):
            found = search.best_kernel(found)
        noisier = tuning.search.descend(found.candidate) if found.cost < best.cost else tuning.best
        gain, tuning.best = (
            tuning.best.cost - noisier.cost,
            min(noisier, tuning.best, key=lambda one: one.cost),
        )
        noise = noisier.score.amplitude * noisier.candidate.ridge
        if gain > t.STILL_LIKELY and noise > t.NOISE_SHARES[-1] * unknown:
            return "What had looked like fine structure is likelier as noise."
        if found.cost < best.cost + t.STILL_LIKELY:
            break
    tuning.doubt = t.BETWEEN_SHARES * share * unknown * data.spread**2
    return f"Noise of sd up to {math.sqrt(tuning.doubt):.2g} cannot be ruled out."


def vary_width(data: Unitless, tuned: Tuned) -> Tuned:
    given, prior = data.given, tuned.prior
    is_open = data.may_adapt and given.regularization is None and type(prior.kernel) in CAN_VARY
    has_few_inputs = np.count_nonzero(prior.coordinates.stretch) <= len(t.FIELDS)
    if not (is_open and has_few_inputs and t.FEWEST_TO_VARY <= data.count <= t.MOST_TO_VARY):
        return tuned
    found = tuned.structured and with_varying_width(
        data.sample, prior, data.places, not given.family
    )
    if not found:
        return tuned
    prior, saved = found
    widths = prior.kernel.widths(prior.coordinates.place(data.sample.X))
    decision = (
        f"The kernel's width varies {widths.max() / widths.min():,.1f}-fold: that takes "
        f"{saved:.0%} off the squared error at held-out points."
    )
    variance = prior.regularization * (prior.amplitude or 0.0)
    prior = replace(prior, doubt=prior.doubt if variance < t.DOUBTFUL_NOISE * prior.doubt else 0.0)
    return Tuned(prior, variance, True, (*tuned.decisions, decision))
