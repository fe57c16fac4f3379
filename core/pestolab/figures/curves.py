"""The lines and log axes that charts share."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pestolab.figures.specs import Axis, Chart, Level, Mark, Series, Span, Style
from pestolab.runtime.arrays import Floats

UNIT_INTERVAL = Axis("x", span=(0, 1))
# On a longer path the minimum would be squeezed against the axis.
_LONGEST_LINEAR_AXIS = 700
_MOST_DECADES = 16


def by_step(label: str, values: Floats, color: str, style: Style = "line") -> Series:
    """A curve whose entry j − 1 belongs to j centres."""
    return Series(label, np.arange(1, len(values) + 1), values, color, style)


def level(label: str, y: float, across: Span, color: str, style: Style = "dash") -> Series:
    """A horizontal line."""
    return Series(label, across, (y, y), color, style)


def least(label: str, curve: Series) -> Mark:
    """A mark at the curve's minimum."""
    step = int(np.argmin(curve.y)) + 1
    return Mark(f"{label} {step}", step, curve.color)


def log_chart(
    title: str,
    x: Axis,
    label: str,
    curves: Sequence[Series],
    marks: Sequence[Mark] = (),
    decades: float = 20,
) -> Chart:
    """A chart with a log y axis over at most `decades`. Zeros and infinities leave gaps."""
    arrays = [np.asarray(curve.y, dtype=float) for curve in curves]
    gapped = [np.where(np.isfinite(y) & (y > 0), y, np.nan) for y in arrays]
    values = np.concatenate(gapped)
    known = np.ones(1) if np.isnan(values).all() else values[~np.isnan(values)]
    high = 2 * float(known.max())
    low = max(float(known.min()) / 2, high / 10**decades)
    drawn = [replace(curve, y=y) for curve, y in zip(curves, gapped, strict=True)]
    shown = [curve for curve in drawn if not np.isnan(curve.y).all()]
    return Chart(title, x, Axis(label, True, (low, high)), shown, marks)


def _in_strides(low: float, high: float) -> Span:
    """A log span with room for both values. It moves in strides, and so mostly rests."""
    return 2.0 ** math.floor(math.log2(low / 1.3)), 2.0 ** math.ceil(math.log2(high * 1.2))


def step_chart(
    title: str, curves: Sequence[Series], marks: Sequence[Mark], label: str = "MSE"
) -> Chart:
    """A log axis cannot hold values ≤ 0, so those are drawn as triangles along its floor."""
    values = np.concatenate([np.asarray(curve.y, dtype=float) for curve in curves])
    values = values[np.isfinite(values)]
    positive = values[values > 0] if np.any(values > 0) else np.ones(1)
    low, high = _in_strides(max(positive.min(), positive.max() / 10**_MOST_DECADES), positive.max())
    floor = low * (high / low) ** 0.025
    drawn = []
    for curve in curves:
        x, y = np.asarray(curve.x), np.asarray(curve.y)
        band = curve.band and (np.maximum(curve.band[0], low), np.maximum(curve.band[1], low))
        drawn.append(replace(curve, y=np.where((y > 0) & (y < np.inf), y, np.nan), band=band))
        if count := np.count_nonzero(y <= 0):
            name = f"{curve.label} ≤ 0 at {count:,} step{'s' if count > 1 else ''}"
            drawn.append(Series(name, x[y <= 0], np.full(count, floor), curve.color, "floor"))
    steps = max(2, *(int(np.max(curve.x)) for curve in curves))
    across = Axis("Centres j", steps > _LONGEST_LINEAR_AXIS, (1, steps))
    return Chart(title, across, Axis(label, True, (low, high)), drawn, marks, by_step=True)


def with_levels(chart: Chart, levels: Sequence[Level]) -> Chart:
    """The log chart with these lines too, and room for them. It has none for a level of zero."""
    shown = [line for line in levels if line.y > 0]
    ends = [*(chart.y.span or ()), *(end for line in shown for end in _in_strides(line.y, line.y))]
    y = replace(chart.y, span=(min(ends), max(ends)))
    return replace(chart, y=y, levels=[*chart.levels, *shown])


def with_ghosts(chart: Chart, held: Chart) -> Chart:
    """The chart over faint copies of the solid curves of another."""
    ghosts = [
        replace(curve, label=f"Held: {curve.label}", style="faint", band=None)
        for curve in held.series
        if curve.style == "line"
    ]

    def widened(axis: Axis, other: Axis) -> Axis:
        ends = [*(axis.span or ()), *(other.span or ())]
        return replace(axis, span=(min(ends), max(ends)), log=axis.log or other.log)

    x, y = widened(chart.x, held.x), widened(chart.y, held.y)
    return replace(chart, x=x, y=y, series=[*chart.series, *ghosts])
