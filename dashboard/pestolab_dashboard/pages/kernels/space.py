"""The function-space view: the user's points, their posterior, and what its norm means."""

import math
from dataclasses import replace

import numpy as np

from pestolab import analysis
from pestolab.analysis.function_space import NormGrowth, Posterior
from pestolab.errors import InputError
from pestolab.figures.curves import UNIT_INTERVAL, by_step, level, log_chart
from pestolab.figures.specs import Axis, Chart, Mark, Series, about_zero
from pestolab.figures.words import counted, number
from pestolab.inputs.parameters import Parameter, Value, as_text
from pestolab.kernels import Gaussian, Kernel
from pestolab.runtime.cache import cached
from pestolab_dashboard.framework.page import Gesture, Outcome, View
from pestolab_dashboard.framework.state import State
from pestolab_dashboard.pages.kernels.chosen import chosen_kernel, chosen_noise, panels, script_head
from pestolab_dashboard.pages.kernels.options import DELTA, DRAW, GUARANTEE, NORM_BOUND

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

Point = tuple[float, float]
NONE = "none"
MOST_POINTS = 40
#: Points lie within ± this, on an axis that stays put as they are clicked in.
HEIGHT = 3.0
# A click within this much of a point, across and up, is a click on it.
_REACH = (0.022, 0.25)
_INPUTS = 100
# A bump's cost depends only on its width over ℓ. At this ℓ, the inputs see every bump drawn.
_BUMP_SCALE = 0.1
_posterior, _bump_norms = cached(analysis.posterior), cached(analysis.bump_norms)


def _read(text: str) -> list[Point]:
    pairs = [] if text == NONE else [pair.split(":") for pair in text.replace(",", " ").split()]
    return [(float(x), float(y)) for x, y in pairs]


def _write(points: list[Point]) -> str:
    return ",".join(f"{as_text(x)}:{as_text(y)}" for x, y in points) or NONE


class _Points(Parameter):
    def parse(self, given: Value) -> str:
        try:
            points = _read(str(given).replace("−", "-"))
        except ValueError:
            raise self.refuse(given, "pairs like 0.2:1, 0.7:-0.5") from None
        if len(points) > MOST_POINTS:
            raise self.refuse(given, f"at most {MOST_POINTS} pairs")
        if not all(0 <= x <= 1 and abs(y) <= HEIGHT for x, y in points):
            raise self.refuse(given, f"pairs x:y with x from 0 to 1 and y within ±{HEIGHT:g}")
        return _write(points)


POINTS = _Points(
    "points",
    "Points",
    "Pairs x:y, separated by commas. Type them here, or click on the first chart.",
    "0.1:0.6,0.3:-0.9,0.42:0.4,0.55:1.2,0.85:-0.5",
)


def points_of(state: State) -> list[Point]:
    return _read(state.text(POINTS.key))


def add_or_remove(state: State, gesture: Gesture) -> Outcome:
    """A click on a point removes it, and a click anywhere else adds one."""
    points = points_of(state)
    gaps = [math.hypot((x - gesture.x) / _REACH[0], (y - gesture.y) / _REACH[1]) for x, y in points]
    if gaps and min(gaps) <= 1:
        del points[gaps.index(min(gaps))]
    elif len(points) == MOST_POINTS:
        raise InputError(f"There is room for {MOST_POINTS} points; click on one to remove it")
    else:
        points.append((round(float(gesture.x), 3), round(float(gesture.y), 2)))
    return Outcome({POINTS.key: POINTS.parse(_write(points))})


def remove_last(state: State, gesture: Gesture) -> Outcome:
    return Outcome({POINTS.key: _write(points_of(state)[:-1])})


def _over_points(title: str, fit: Posterior, series: list[Series], size: float = 0) -> Chart:
    points = Series("", fit.X[:, 0], fit.y, "ink", "points")
    up = Axis("f(x)", span=about_zero(max(size, HEIGHT)))
    return Chart(title, UNIT_INTERVAL, up, [*series, points])


def _sum_of_bumps(fit: Posterior) -> Chart:
    x = fit.at[:, 0]
    # One broken line draws far sooner than a line for each bump.
    broken = np.column_stack([fit.bumps, np.full(len(fit.bumps), np.nan)]).ravel()
    bumps = Series("Bumps", np.tile(np.append(x, np.nan), len(fit.y)), broken, "red", "faint")
    mean = Series("Mean μ ± 2 sd", x, fit.mean, band=(fit.mean - 2 * fit.sd, fit.mean + 2 * fit.sd))
    return replace(_over_points("The mean is a sum of bumps", fit, [mean, bumps]), on_click="point")


def _norm_bounds(fit: Posterior) -> tuple[Chart, str]:
    """What the mean's norm guarantees, as a chart and a headline."""
    x, limits, norm = fit.at[:, 0], analysis.envelope(fit), number(fit.norm)
    series = [
        Series("Mean μ", x, fit.mean),
        level("Value bound ±‖μ‖", fit.norm, (0, 1), "pink"),
        level("", -fit.norm, (0, 1), "pink"),
        Series("Change bound", x, limits.upper, "green"),
        Series("", x, limits.lower, "green"),
    ]
    slope = ". This kernel has a corner, so the norm does not limit the slope."
    if math.isfinite(limit := fit.slope_bound):
        rise = limit * (np.array([0, 1]) - limits.x)
        series.append(Series("Slope bound", (0, 1), limits.y + rise, "orange", "dot"))
        series.append(Series("", (0, 1), limits.y - rise, "orange", "dot"))
        steepest = number(limits.slope)
        slope = f" and its slope within ±{number(limit)}; the steepest drawn is {steepest}."
    headline = f"The mean has norm {norm}, so it stays within ±{norm}{slope}"
    if not len(fit.y):
        headline = (
            "With no points the mean is zero and the sd is the prior's. Click to add a point."
        )
    return _over_points("What the norm guarantees", fit, series, 1.5 * fit.norm), headline


def _confidence(fit: Posterior, bound: float, delta: float) -> tuple[Chart, str]:
    """The band for the unknown truth, as a chart and a headline."""
    x, band = fit.at[:, 0], analysis.confidence_band(fit, bound, delta)
    width, edges = number(band.width), (band.lower, band.upper)
    centre = Series(f"The band's centre ± {width} sd", x, band.centre, "green", "dash", edges)
    series = [centre, Series("Mean μ", x, fit.mean)]
    return _over_points("The confidence band", fit, series, float(np.abs(edges).max())), (
        f"With probability {100 * (1 - delta):.6g}% or more, a truth of norm at most {bound:g} "
        f"lies everywhere within {width} sd of the band's centre."
    )


def _growing_norms(growth: NormGrowth) -> Chart:
    curves = [
        by_step("A prior draw", growth.draw, "orange"),
        Series("n", growth.counts, growth.counts, "muted", "dot"),
        by_step(f"The mean, up to {number(growth.limit)}", growth.mean, "blue"),
    ]
    across = Axis("Inputs n", span=(0, len(growth.counts)))
    return Chart("The norms of a draw and of the mean", across, Axis("Squared norm"), curves)


def _narrowing_bump(kernel: Kernel) -> Chart:
    """Beside the Gaussian kernel of the same lengthscale, which has a closed form."""
    own = _bump_norms(replace(kernel, shape=kernel.unit_shape / _BUMP_SCALE))
    exact = _bump_norms(Gaussian(Gaussian.unit_shape / _BUMP_SCALE), n=1).exact
    most, widths = len(own.sampled), own.widths / _BUMP_SCALE
    curves = [Series(counted(most, "input"), widths, own.sampled[-1])]
    if half := most // 2:
        curves.append(Series(counted(half, "input"), widths, own.sampled[half - 1], "green", "dot"))
    curves.append(Series("Gaussian kernel, exact", widths, np.asarray(exact), "red", "dash"))
    across = Axis("Bump's width w, in lengthscales", True, (widths[0], widths[-1]))
    title = f"The cheapest bump here is {number(widths[own.sampled[-1].argmin()], 2)} ℓ wide"
    return log_chart(title, across, "Squared norm", curves, [Mark("ℓ/√2", math.sqrt(0.5), "red")])


def view(state: State) -> View:
    x, y = np.reshape(points_of(state), (-1, 2)).T
    fit = _posterior(chosen_kernel(state), x, y, chosen_noise(state))
    if state[GUARANTEE.key] == "band":
        bound = state.number(NORM_BOUND.key)
        chart, headline = _confidence(fit, bound, state.number(DELTA.key))
        note = "The band's centre, sd and gain γ use the noise variance 1 + 2/T, for T points."
        if fit.norm > bound:
            note += f" B may be too small: the mean's norm is {number(fit.norm)}."
    else:
        (chart, headline), note = _norm_bounds(fit), "Norms read at some inputs are lower bounds."
    growth = analysis.norm_growth(fit, _INPUTS, state.whole(DRAW.key))
    figures = panels(_sum_of_bumps(fit), chart, _growing_norms(growth), _narrowing_bump(fit.kernel))
    texts = {"headline": headline, "note": note}
    return View(figures, texts, flags=["random", state.text(GUARANTEE.key)])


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
