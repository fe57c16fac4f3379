"""The numbers behind figures, as one table with a row for each point."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pestolab.figures.specs import Axis, Chart, Figure, Map, Mathematics
from pestolab.figures.staging import without_hidden
from pestolab.io.days import date_text

#: Columns by name; a single value stands for a whole column.
Rows = dict[str, Any]


def _as_written(values: ArrayLike, axis: Axis) -> Any:
    """Positions as the axis writes them."""
    places = np.ravel(np.asarray(values, dtype=float))
    if axis.names:
        names = dict(enumerate(axis.names))
        return [names.get(round(place), "") for place in places]
    return (
        [date_text(place) if np.isfinite(place) else "" for place in places]
        if axis.dates
        else places
    )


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

    def rows(name: str, x: ArrayLike, y: ArrayLike, values: Any = None) -> Rows:
        place = {"series": name, "x": _as_written(x, across), "y": _as_written(y, up)}
        return place if values is None else place | {"value": np.ravel(values)}

    if figure.field is not None:
        (left, right, bottom, top), (high, wide) = figure.extent, figure.field.shape
        x, y = np.meshgrid(np.linspace(left, right, wide), np.linspace(bottom, top, high))
        yield rows("field", x, y, figure.field)
    points = {
        "node": figure.nodes,
        "centre": figure.centers,
        "next": figure.next_picks,
        "left out": figure.crossed,
    }
    for name, places in points.items():
        if places is not None:
            yield rows(
                name, places[:, 0], places[:, 1], figure.node_values if name == "node" else None
            )


def _rows(figure: Figure) -> Iterator[Rows]:
    if isinstance(figure, Mathematics):
        terms = [term for line in figure.lines for term in line.terms]
        yield {
            "series": [t.text for t in terms],
            "value": [" ".join(t.note.split()) for t in terms],
        }
    else:
        yield from (
            _map_rows(figure) if isinstance(figure, Map) else _chart_rows(without_hidden(figure))
        )


def table(figures: Sequence[Figure]) -> pd.DataFrame:
    """The columns are panel and series, then those of x, y, value, lower and upper that apply."""
    parts = [pd.DataFrame({"panel": f.title, **rows}) for f in figures for rows in _rows(f)]
    return pd.concat(parts or [pd.DataFrame(columns=["panel", "series"])], ignore_index=True)
