"""The numbers behind figures, as one table with a row for each point."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pestolab.figures.specs import Axis, Chart, Figure, Map, Mathematics
from pestolab.figures.staging import without_hidden
from pestolab.io.days import date_text
from pestolab.runtime.arrays import Floats

#: Columns by name; a single value stands for a whole column.
Rows = dict[str, Any]


def _as_written(values: ArrayLike, axis: Axis) -> Any:
    """Positions as the axis writes them."""
    places = np.ravel(np.asarray(values, dtype=float))
    if axis.names:
        names = dict(enumerate(axis.names))
        return [names.get(round(place), "") for place in places]
    if axis.dates:
        return [date_text(place) if np.isfinite(place) else "" for place in places]
    return places


def _chart_rows(chart: Chart) -> Iterator[Rows]:
    for series in chart.series:
        rows = {"series": series.label, "x": _as_written(series.x, chart.x)}
        # Triangles on the floor say only where a value is not positive.
        rows |= {} if series.style == "floor" else {"y": _as_written(series.y, chart.y)}
        yield rows | dict(zip(("lower", "upper"), series.band or (), strict=False))
    for mark in chart.marks:
        yield {"series": mark.label, "x": _as_written(mark.x, chart.x)}
    for level in chart.levels:
        yield {"series": level.label, "y": [level.y]}
    if cells := chart.cells:
        up, across = np.indices(cells.values.shape)
        place = {"x": _as_written(across, chart.x), "y": _as_written(up, chart.y)}
        yield {"series": cells.colors.label, **place, "value": cells.values.ravel()}


def _map_rows(figure: Map) -> Iterator[Rows]:
    across, up = (Axis("", dates=dates) for dates in figure.dates)

    def rows(name: str, points: Floats, values: Floats | None = None) -> Rows:
        place = {"x": _as_written(points[..., 0], across), "y": _as_written(points[..., 1], up)}
        return {"series": name, **place} | ({} if values is None else {"value": values.ravel()})

    if figure.field is not None:
        (left, right, bottom, top), (high, wide) = figure.extent, figure.field.shape
        grid = np.meshgrid(np.linspace(left, right, wide), np.linspace(bottom, top, high))
        yield rows("field", np.dstack(grid), figure.field)
    if figure.nodes is not None:
        yield rows("node", figure.nodes, figure.node_values)
    marked = {"centre": figure.centers, "next": figure.next_picks, "left out": figure.crossed}
    yield from (rows(name, points) for name, points in marked.items() if points is not None)


def _rows(figure: Figure) -> Iterable[Rows]:
    if not isinstance(figure, Mathematics):
        return _map_rows(figure) if isinstance(figure, Map) else _chart_rows(without_hidden(figure))
    terms = [term for line in figure.lines for term in line.terms]
    notes = [" ".join(term.note.split()) for term in terms]
    return [{"series": [term.text for term in terms], "value": notes}]


def table(figures: Sequence[Figure]) -> pd.DataFrame:
    """The columns are panel and series, then those of x, y, value, lower and upper that apply."""
    parts = [pd.DataFrame({"panel": f.title, **rows}) for f in figures for rows in _rows(f)]
    return pd.concat(parts or [pd.DataFrame(columns=["panel", "series"])], ignore_index=True)
