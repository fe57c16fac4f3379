"""A matrix with its axes: x along the first row, y down the first column, values between."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from pestolab.io.cells import is_number
from pestolab.io.days import as_dates
from pestolab.io.quantities import read_column
from pestolab.io.table import Table
from pestolab.runtime.arrays import Floats

_LEAST = 3  # values along either axis


def unfold_matrix(table: Table, above: Sequence[str], first: Sequence[str]) -> Table | None:
    """A row for each cell, if the table is such a matrix.

    `first` are the cells of the table's first row, and `above` those of the line over it.
    """
    frame, count = table.frame, len(table.columns) - 1
    if min(count, len(frame) - 1) < _LEAST:
        return None
    top = list(table.columns) if table.has_header else ["", *above]
    if not table.has_header and (len(above) != count or not all(map(is_number, above))):
        top, frame = list(first), frame.iloc[1:]
    along = read_column(pd.Series(top[1:], dtype=object), table.decimal, None, ())
    if along.kind == "date" or not _is_axis(across := along.values):
        return None
    body = Table(frame, table.name, decimal=table.decimal)
    if body.numeric_columns[:1] != body.columns[:1] or not _is_axis(up := body.numbers(1)):
        return None
    values = np.column_stack([body.numbers(name) for name in body.columns[1:]])
    # Any table may have its rows and columns numbered, or a first row that happens to rise.
    is_plain = is_number(top[0]) or np.array_equal(across - across[0], np.arange(count))
    is_even = np.allclose(np.diff(across), across[1] - across[0], rtol=0.01)
    if is_plain and not (is_even and is_field(values)):
        return None
    corner = [name.strip() for name in re.split(r"[\\/]", top[0])]
    names = corner if len(set(corner) - {""}) == len(corner) == 2 else ["y", "x"]
    x, y = np.meshgrid(across, up)
    rows = as_dates(y.ravel()) if body.sample[body.columns[0]].kind == "date" else y.ravel()
    cells = {names[1]: x.ravel(), names[0]: rows, "value": values.ravel()}
    unfolded = pd.DataFrame(cells, index=np.repeat(frame.index, count))
    note = f"Read as a matrix, with {names[1]} along the top and {names[0]} down the side."
    return Table(unfolded, table.name, notes=(note,))


def _is_axis(values: Floats) -> bool:
    return bool(np.all(values[1:] > values[:-1]) or np.all(values[1:] < values[:-1]))


def is_field(values: Floats) -> bool:
    """Whether each row is more like the next than like the one after, and so is each column."""

    def step(rows: Floats, k: int) -> float:
        return float(pd.Series(np.abs(rows[k:] - rows[:-k]).ravel()).median())

    return all(len(v) > _LEAST + 1 and step(v, 1) < 0.85 * step(v, 2) for v in (values, values.T))
