"""The charts of a kernel's function space."""

import math
from collections.abc import Sequence

import numpy as np

from pestolab.analysis.function_space import (
    BumpNorms,
    ConfidenceBand,
    Envelope,
    NormGrowth,
    Posterior,
)
from pestolab.figures.curves import UNIT_INTERVAL, by_step, level, log_chart
from pestolab.figures.specs import Axis, Chart, Mark, Series, Style, about_zero
from pestolab.figures.words import number

#: Points lie within ± this, on an axis that stays put as they are clicked in.
HEIGHT = 3.0


def _points(fit: Posterior) -> Series:
    return Series("", fit.X[:, 0], fit.y, "ink", "points")


def _mean(fit: Posterior) -> Series:
    return Series("Mean μ", fit.at[:, 0], fit.mean)


def sum_of_bumps(fit: Posterior, on_click: str) -> Chart:
    x = fit.at[:, 0]
    # One broken line draws far sooner than a line for each bump.
    broken = np.column_stack([fit.bumps, np.full(len(fit.bumps), np.nan)]).ravel()
    bumps = Series("Bumps", np.tile(np.append(x, np.nan), len(fit.y)), broken, "red", "faint")
    mean = Series("Mean μ ± 2 sd", x, fit.mean, band=(fit.mean - 2 * fit.sd, fit.mean + 2 * fit.sd))
    up = Axis("f(x)", span=(-HEIGHT, HEIGHT))
    series = [mean, bumps, _points(fit)]
    return Chart("The mean is a sum of bumps", UNIT_INTERVAL, up, series, on_click=on_click)


def _reaching(title: str, size: float, series: Sequence[Series]) -> Chart:
    return Chart(title, UNIT_INTERVAL, Axis("f(x)", span=about_zero(max(size, HEIGHT))), series)


def norm_bounds(fit: Posterior, limits: Envelope) -> Chart:
    x, size = fit.at[:, 0], fit.norm
    series = [
        _mean(fit),
        level("Value bound ±‖μ‖", size, (0, 1), "pink"),
        level("", -size, (0, 1), "pink"),
        Series("Change bound", x, limits.upper, "green"),
        Series("", x, limits.lower, "green"),
    ]
    if math.isfinite(fit.slope_bound):
        ends = np.array([0.0, 1.0])
        rise = fit.slope_bound * (ends - limits.x)
        series.append(Series("Slope bound", ends, limits.y + rise, "orange", "dot"))
        series.append(Series("", ends, limits.y - rise, "orange", "dot"))
    return _reaching("What the norm guarantees", 1.5 * size, [*series, _points(fit)])


def confidence(fit: Posterior, band: ConfidenceBand) -> Chart:
    label = f"The band's centre ± {number(band.width)} sd"
    centre = Series(label, fit.at[:, 0], band.centre, "green", "dash", (band.lower, band.upper))
    size = float(np.abs([band.lower, band.upper]).max())
    return _reaching("The confidence band", size, [centre, _mean(fit), _points(fit)])


def growing_norms(growth: NormGrowth) -> Chart:
    curves = [
        by_step("A prior draw", growth.draw, "orange"),
        Series("n", growth.counts, growth.counts, "muted", "dot"),
        by_step(f"The mean, up to {number(growth.limit)}", growth.mean, "blue"),
    ]
    across = Axis("Inputs n", span=(0, len(growth.counts)))
    return Chart("The norms of a draw and of the mean", across, Axis("Squared norm"), curves)


def narrowing_bump(own: BumpNorms, gaussian: BumpNorms, lengthscale: float) -> Chart:
    """`gaussian` is for the Gaussian kernel of the same lengthscale, which has a closed form."""
    assert gaussian.exact is not None and gaussian.critical_width is not None
    most, widths = len(own.sampled), own.widths / lengthscale
    looks: dict[int, tuple[str, Style]] = {most: ("blue", "line")}
    looks.setdefault(max(1, most // 2), ("green", "dot"))
    curves = [
        Series(f"{count} input{'s' * (count > 1)}", widths, own.sampled[count - 1], *look)
        for count, look in looks.items()
    ]
    curves.append(Series("Gaussian kernel, exact", widths, gaussian.exact, "red", "dash"))
    across = Axis("Bump's width w, in lengthscales", True, (widths[0], widths[-1]))
    marks = [Mark("ℓ/√2", gaussian.critical_width / lengthscale, "red")]
    title = f"The cheapest bump here is {number(widths[own.sampled[-1].argmin()], 2)} ℓ wide"
    return log_chart(title, across, "Squared norm", curves, marks)
