"""What is left out of a figure, at the user's wish or for a talk. Both renderers share it."""

import re
from dataclasses import replace

import numpy as np

from pestolab.figures.specs import Chart, Figure, Map, Series, Span
from pestolab.runtime.arrays import Floats

# The room above and below the curves on a log axis, as a factor.
_ROOM = 1.5
# A talk shows at least this much of the fall into a minimum, as a factor.
_FALL = 8


def series_key(label: str) -> str:
    """A series' label as it stands in a comma-separated list."""
    return re.sub(r"[\s,]+", "_", label)


def _narrowed(chart: Chart, values: Floats) -> Span | None:
    """The part of the log axis that these values and the chart's levels need."""
    values = np.append(values, [level.y for level in chart.levels])
    values = values[values > 0]
    if not (chart.y.log and chart.y.span and values.size):
        return chart.y.span
    low = max(chart.y.span[0], float(values.min()) / _ROOM)
    high = min(chart.y.span[1], float(values.max()) * _ROOM)
    return (low, high) if low < high else chart.y.span


def without_hidden(chart: Chart) -> Chart:
    """The chart less its hidden series, and less the marks and extras in their own colours."""
    if not chart.hidden:
        return chart
    named = [series for series in chart.series if series.label and series.style != "floor"]
    kept = {series.color for series in named if series.label not in chart.hidden}
    gone = {series.color for series in named} - kept - {"muted", "ink"}
    series = [s for s in chart.series if s.label not in chart.hidden and s.color not in gone]
    drawn = [np.ravel(y) for s in series for y in (s.y, *(s.band or ()))]
    up = replace(chart.y, span=_narrowed(chart, np.concatenate([[], *drawn])))
    marks = [mark for mark in chart.marks if mark.color not in gone]
    return replace(chart, y=up, series=series, marks=marks)


def _turn(series: Series) -> float | None:
    """The step at which a solid curve stops falling and clearly rises again."""
    y = np.asarray(series.y)
    if series.style != "line" or not np.any(y > 0):
        return None
    least = int(np.nanargmin(y))
    is_valley = least > 0 and np.nanmax(y[least:]) > 1.15 * y[least]
    return float(np.asarray(series.x)[least]) if is_valley else None


def _around_minima(chart: Chart) -> Span | None:
    """Leaves out the first steps' large errors, and terms that go on falling."""
    turns = {series: turn for series in chart.series if (turn := _turn(series))}
    if not turns:
        return chart.y.span
    wanted = [_FALL * float(np.nanmin(np.asarray(series.y))) for series in turns]
    for series in chart.series:
        later = np.asarray(series.y)[np.asarray(series.x) >= min(turns.values())]
        if (later := later[later > 0]).size:
            wanted += [later.max(), later.min() if series in turns else later[0]]
    return _narrowed(chart, np.array(wanted))


def for_talk(figure: Figure) -> Figure:
    """Maps drop their ticks, and a chart's y axis closes in on what matters."""
    if isinstance(figure, Map):
        return replace(figure, ticks=False)
    if not isinstance(figure, Chart) or not (figure.y.talk_span or figure.by_step):
        return figure
    span = figure.y.talk_span or _around_minima(without_hidden(figure))
    return replace(figure, y=replace(figure.y, span=span))
