"""The function-space view: a posterior on a line, and what its norm means."""

import math
from dataclasses import replace

from pestolab import analysis
from pestolab.analysis.function_space import Posterior
from pestolab.figures import kernel_space as charts
from pestolab.figures.words import number
from pestolab.inputs.user_kernels import kernel
from pestolab.kernels import Kernel
from pestolab.runtime.cache import cached
from pestolab_dashboard.framework.page import View
from pestolab_dashboard.framework.state import State
from pestolab_dashboard.pages.kernels.chosen import chosen_kernel, chosen_noise, script_head
from pestolab_dashboard.pages.kernels.options import DELTA, DRAW, GUARANTEE, NORM_BOUND
from pestolab_dashboard.pages.kernels.points import Point, points_of

FORMULAS = (
    r"\mu = \sum_i \alpha_i \, \kappa(\cdot, x_i), \quad \|\mu\|^2 = \alpha^\top K \alpha",
    r"{|\mu(x) - \mu(z)|} \le {\|\mu\|} \sqrt{2 - 2\kappa(x, z)}",
    r"{|f - \tilde\mu|} \le (B + \sigma \sqrt{2 \gamma + 2 \log(e / \delta)}) \, \mathrm{sd}",
)
WORDS = (
    "The fit places one bump on each point, and its norm is the price of those bumps. A small "
    "norm caps both how high a function can go and how much it can change. In a draw from the "
    "prior, each input that the others leave free adds about 1 to the squared norm."
)

_INPUTS = 100
# A bump's cost depends only on its width over ℓ. At this ℓ, the inputs see every bump drawn.
_BUMP_SCALE = 0.1
_bump_norms = cached(analysis.bump_norms)


@cached
def _posterior(chosen: Kernel, points: tuple[Point, ...], noise: float) -> Posterior:
    return analysis.posterior(chosen, [x for x, _ in points], [y for _, y in points], noise)


def _norm_sentence(fit: Posterior, steepest: float) -> str:
    if not len(fit.y):
        return "With no points the mean is zero and the sd is the prior's. Click to add a point."
    norm = number(fit.norm)
    start = f"The mean has norm {norm}, so it stays within ±{norm}"
    if math.isinf(fit.slope_bound):
        return f"{start}. This kernel has a corner, so the norm does not limit the slope."
    limit = number(fit.slope_bound)
    return f"{start} and its slope within ±{limit}; the steepest drawn is {number(steepest)}."


def view(state: State) -> View:
    chosen = chosen_kernel(state)
    fit = _posterior(chosen, tuple(points_of(state)), chosen_noise(state))
    flags, note = ["random"], "Norms read at some inputs are lower bounds."
    if state[GUARANTEE.key] == "band":
        bound, delta = state.number(NORM_BOUND.key), state.number(DELTA.key)
        band = analysis.confidence_band(fit, bound, delta)
        guarantee = charts.confidence(fit, band)
        headline = (
            f"With probability {100 * (1 - delta):.6g}% or more, a truth of norm at most {bound:g} "
            f"lies everywhere within {number(band.width)} sd of the band's centre."
        )
        note = "The band's centre, sd and gain γ use the noise variance 1 + 2/T, for T points."
        flags.append("band")
    else:
        limits = analysis.envelope(fit)
        guarantee, headline = charts.norm_bounds(fit, limits), _norm_sentence(fit, limits.slope)
    bumps = _bump_norms(replace(chosen, shape=chosen.unit_shape / _BUMP_SCALE))
    gaussian = _bump_norms(kernel("gaussian", lengthscale=_BUMP_SCALE), n=1)
    figures = {
        "first": charts.sum_of_bumps(fit, on_click="point"),
        "second": guarantee,
        "third": charts.growing_norms(analysis.norm_growth(fit, _INPUTS, state.whole(DRAW.key))),
        "fourth": charts.narrowing_bump(bumps, gaussian, _BUMP_SCALE),
    }
    return View(figures, {"headline": headline, "note": note}, flags=flags)


def script(state: State) -> str:
    points = points_of(state)
    lines = script_head(state) + (
        f"x, y = {[x for x, _ in points]}, {[y for _, y in points]}\n"
        f"fit = analysis.posterior(kernel, x, y, noise={chosen_noise(state)})\n"
        f"band = analysis.confidence_band(fit, {state[NORM_BOUND.key]}, {state[DELTA.key]})\n"
        f"growth = analysis.norm_growth(fit, {_INPUTS}, seed={state[DRAW.key]})\n"
        f"bumps = analysis.bump_norms(pestolab.kernel(kernel.name, lengthscale={_BUMP_SCALE}))\n"
        'print("Squared norm:", growth.limit)\n'
    )
    if state[GUARANTEE.key] == "band":
        return lines + 'print("Width of the band:", band.width)\n'
    return lines + (
        'print("Norm:", fit.norm)\n'
        'print("Slope bound:", fit.slope_bound)\n'
        'print("Steepest slope:", analysis.envelope(fit).slope)\n'
    )
