"""Axes and lines that the kernel lab's charts share."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pestolab.figures.specs import Axis, Chart, Mark, Series, Span, Style

UNIT_INTERVAL = Axis("x", span=(0, 1))


def level(label: str, y: float, across: Span, color: str, style: Style = "dash") -> Series:
    """A horizontal line."""
    return Series(label, across, (y, y), color, style)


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
