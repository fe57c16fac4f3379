"""The tuner: `STAGES` improve one model in turn, and each says what it decided."""

import math
from dataclasses import dataclass, replace

from pestolab.errors import InputError
from pestolab.inputs.options import ModelOptions
from pestolab.inputs.sample import Sample
from pestolab.runtime.cache import cached
from pestolab.runtime.parallel import single_threaded_blas
from pestolab.runtime.progress import report
from pestolab.solvers.path import Prior
from pestolab.tuning import adaptive, gaps, plain
from pestolab.tuning import thresholds as t
from pestolab.tuning.search import Candidate
from pestolab.tuning.state import Tuning, Unitless
from pestolab.tuning.width_field import vary_width

STAGES = (
    plain.choose_trend,
    Tuning.choose_axes,
    plain.use_more_blocks,
    plain.look_closer,
    adaptive.screen_inputs,
    Tuning.turn_axes,
    plain.use_all_data,
    plain.choose_kernel,
    gaps.bridge_gaps,
    adaptive.question_noise,
    adaptive.follow_ripples,
)


@dataclass(frozen=True, eq=False)
class Tuned:
    prior: Prior
    #: The noise variance that goes with it.
    variance: float
    #: Whether the data vary about the trend in any way that noise does not explain.
    structured: bool = True
    #: A sentence for each choice that was made, in order.
    decisions: tuple[str, ...] = ()


@cached
def tune(sample: Sample, given: ModelOptions) -> Tuned:
    """Make the choices that `given` leaves open. The answer is kept, for whoever asks again."""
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
        tuning = Tuning(data, search, search.descend(start))
        for done, stage in enumerate(STAGES):
            report("tuning", done / len(STAGES))
            decisions.append(stage(tuning))
        if flat := tuning.as_noise():
            return _flat(data, tuning.best.candidate, flat.noise, *decisions)
        prior = _conclude(tuning, decisions)
        if varying := vary_width(data, prior):
            prior = varying[0]
            decisions.append(varying[1])
    if not given.family:
        decisions.insert(0, f"The {prior.kernel.stationary.label} kernel suits the data best.")
    variance = prior.regularization * (prior.amplitude or 0.0)
    return Tuned(prior, variance, True, tuple(filter(None, decisions)))


def _conclude(tuning: Tuning, decisions: list[str | None]) -> Prior:
    """The best model, without noise if the data are as well explained so. Adds to `decisions`."""
    data, best, exact = tuning.data, tuning.best, tuning.data.exact
    candidate, given = best.candidate, data.given
    if candidate.shear is not None:
        logs, axes = candidate.plane
        ratio, angle = math.exp(logs[1] - logs[0]), math.degrees(math.atan2(axes[1, 0], axes[0, 0]))
        kind = "turned" if round(angle) % 90 else "stretched"
        decisions.append(
            f"A {kind} kernel is likelier: it reaches {ratio:,.1f} times as far along its length, "
            f"at {round(angle) % 180}° to the first axis, as across."
        )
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
    varies = given.adapt and given.regularization is None
    return replace(data.prior(candidate, ridge, amplitude), doubt=tuning.doubt, varies=varies)


def _flat(data: Unitless, candidate: Candidate, variance: float, *decisions: str | None) -> Tuned:
    noise, ridge = data.sample.noise, data.given.regularization
    variance = noise.mean if noise.is_known else variance * data.spread**2
    prior = data.prior(candidate, t.FLAT_RIDGE if ridge is None else ridge, variance / t.FLAT_RIDGE)
    said = *filter(None, decisions), "No kernel explains more than it would find in noise."
    return Tuned(prior, variance, False, said)
