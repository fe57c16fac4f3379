"""What a model says about points: predictions, residuals, centres, and where to measure next."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pestolab.errors import InputError
from pestolab.io.days import date_cells, round_dates
from pestolab.io.table import Table, with_added
from pestolab.mapping.check import Measurements, check_degrees, is_code
from pestolab.mapping.columns import find_inputs
from pestolab.mapping.grid import GridLayout, grid_layout
from pestolab.mapping.model import MapModel, Placed
from pestolab.runtime.arrays import Floats, chunks
from pestolab.runtime.progress import report

MAX_SUGGESTIONS = 1_000

_CANDIDATES_PER_AXIS = 100
_WHOLE = r"(?:[1-9]\d{0,2}(?:[. \u00a0\u202f]\d{3})+|\d*)"
# A number with a decimal comma, perhaps between a sign or a limit and a unit.
_WITH_COMMA = re.compile(rf"([^\d.,]*)({_WHOLE}(?:,\d+)?)((?:[eE][+-]?\d+)?(?:[^\d.,][^.,]*)?)")
_TO_POINT = str.maketrans(",", ".", ". \u00a0\u202f")


@dataclass(frozen=True, eq=False)
class PointPredictions:
    """A table with `prediction` and `std` added as its last columns."""

    frame: pd.DataFrame
    gaps: int  # rows without a prediction, for a gap in an input
    far: int  # rows whose prediction has no data nearby
    table: Table

    def as_written(self) -> pd.DataFrame:
        """The frame for a file: the table's own cells keep their text, but for a decimal comma."""
        own = self.table.texts()
        if self.table.notation.mark != ".":
            own = own.apply(_with_decimal_point, table=self.table)
        return pd.concat([own, self.frame.iloc[:, own.shape[1] :]], axis="columns")

    def lines(self) -> list[str]:
        """What a user should know about these predictions."""
        counts = {
            "Rows without a prediction, for a gap in an input": self.gaps,
            "Rows far from any data, where the prediction is an extrapolation": self.far,
        }
        return [f"{what}: {count:,}." for what, count in counts.items() if count]


def predict_table(
    model: MapModel, table: Table, inputs: Sequence[str | int] | None = None, *, std: bool = True
) -> PointPredictions:
    """Predict at every row. `inputs` are its columns for the model's, if their names differ."""
    points = table_points(table, model, inputs)
    added = np.empty((1 + std, len(points)))
    for part in chunks(len(points), 32):
        report("predicting", part.start / len(points))
        added[:, part] = (model.predict_with_std if std else model.predict)(points[part])
    complete = points[np.isfinite(points).all(axis=1)]
    frame = with_added(dict(table.frame), dict(zip(("prediction", "std"), added, strict=False)))
    far = int(np.sum(~model.coverage.near(complete)))
    return PointPredictions(frame, len(points) - len(complete), far, table)


def table_points(table: Table, source: Placed, inputs: Sequence[str | int] | None = None) -> Floats:
    """The points in a table, NaN at gaps. Call it to refuse a bad table before a long fit."""
    columns, coverage = source.columns, source.coverage
    if inputs and len(inputs) != len(columns.inputs):
        raise InputError(f"the model has the inputs {', '.join(columns.inputs)}; got {len(inputs)}")
    names = list(map(table.find, inputs or find_inputs(table, columns.inputs, columns.geographic)))
    if len(set(names)) < len(names):
        raise InputError(f"{table.name}: one column is chosen for two inputs")
    pairs = zip(names, columns.inputs, strict=True)
    points = np.column_stack([_input(table, name, own in columns.dates) for name, own in pairs])
    for column, ends in zip(points.T, np.column_stack([coverage.low, coverage.high]), strict=True):
        # The ends of the data tell a code from a place, however few the points are.
        column[is_code(table, np.append(column, ends))[:-2]] = np.nan
    if columns.geographic:
        check_degrees(points, table.frame.index.to_numpy(np.intp), names, table.name)
    return points


def _input(table: Table, name: str, as_dates: bool) -> Floats:
    """A column, which must hold dates exactly if the model's input does."""
    column = table.column(name)
    if (column.kind == "date") == as_dates or np.isnan(column.values).all():
        return column.values
    if not as_dates and pd.api.types.is_numeric_dtype(table.frame[name]):
        return np.array(table.frame[name], float)  # the model took the likes of 20240531 as numbers
    kind = "dates, such as 2024-05-31" if as_dates else "numbers"
    raise InputError(f"{table.name}: column {name!r} must hold {kind}")


def center_table(model: MapModel, data: Measurements) -> pd.DataFrame:
    """The centres in the order picked, with their rows in the file. `data` are those fitted."""
    picked = model.fit.order[: model.fit.n_centers]
    points = data.points[picked]
    own = _places(model, points) | {data.columns.value: data.values[picked]}
    steps, rows = np.arange(1, len(picked) + 1), data.rows[picked]
    return with_added(own, {"prediction": model.predict(points), "step": steps, "row": rows})


def check_suggestions(count: int) -> None:
    """Refuse a number of places past the limit. Call it before a long fit."""
    if not 1 <= count <= MAX_SUGGESTIONS:
        raise InputError(f"the number of suggestions must be 1 to {MAX_SUGGESTIONS:,}; got {count}")


def suggest_sites(
    model: MapModel, count: int, layout: GridLayout | None = None, *, mask: bool | float = True
) -> pd.DataFrame:
    """The next places to measure: the greedy selection, continued over the visible map."""
    check_suggestions(count)
    layout = layout or grid_layout(model.coverage)
    nodes = round(_CANDIDATES_PER_AXIS ** (2 / len(layout.axes)))
    axes = [axis[:: max(1, len(axis) // nodes)] for axis in layout.axes]
    named = zip(layout.names, axes, strict=True)
    axes = [round_dates(axis) if name in model.columns.dates else axis for name, axis in named]
    candidates = replace(layout, axes=tuple(axes)).points()
    candidates = candidates[layout.shows(candidates, model.coverage, mask)]
    if len(candidates) < count:
        raise InputError(f"only {len(candidates)} places are left on the visible map")
    points = candidates[model.suggest(candidates, count)]
    added = dict(zip(("prediction", "std"), model.predict_with_std(points), strict=True))
    return with_added(_places(model, points), added)


def _places(model: MapModel, points: Floats) -> dict[str, object]:
    """The points by input, with dates as their text."""
    named = zip(model.columns.inputs, points.T, strict=True)
    return {name: date_cells(at) if name in model.columns.dates else at for name, at in named}


def _with_decimal_point(cells: pd.Series, table: Table) -> pd.Series:
    """A column of numbers like 1.022,50 as 1022.50, digit for digit. Any other stays as it is."""
    if table.sample[str(cells.name)].kind not in ("number", "amount", "angle"):
        return cells
    marked = [c for c in cells.unique() if isinstance(c, str) and re.search(r"[.,]\d", c)]
    found = {cell: match for cell in marked if (match := _WITH_COMMA.fullmatch(cell))}
    is_proven = table.notation.mark == "," or any("," in cell for cell in found)
    if not is_proven or any("." in cell for cell in marked if cell not in found):
        return cells
    rewritten = {cell: m[1] + m[2].translate(_TO_POINT) + m[3] for cell, m in found.items()}
    return cells.map(rewritten).where(cells.isin(rewritten), cells)
