"""One quantity in several columns: a date and its time, or degrees, minutes and hemisphere."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from pestolab.io.cells import Parsed
from pestolab.io.quantities import COORDINATE_NAME
from pestolab.runtime.arrays import Floats

Reader = Callable[[pd.Series], Parsed]

_SIGNS = {"N": 1.0, "E": 1.0, "S": -1.0, "W": -1.0}
# The names of degrees and of their next part, as in 'lat_deg lat_min' and 'lat_deg Sec (2)'.
_SIXTIETHS = [
    re.compile(rf".*(deg|grad|°).*\n((lat|lon)\w*?)?[\W_]*({part})[\W\d]*", re.I)
    for part in ("min(ute[sn]?)?", "se[ck](onds?|unden?)?")
]


def read_joined(rows: pd.DataFrame, name: str, read: Reader) -> Parsed:
    """The column `name`, with what the next columns add to it."""
    column = read(rows[name])
    for other in rows.loc[:, name:].columns[1:]:
        if (values := _joined(column, name, rows[other], read)) is None:
            break
        column = replace(column, values=values, joined=(*column.joined, other))
    note = f"{column.note} {name!r} is joined with {', '.join(map(repr, column.joined))}."
    return replace(column, note=note.strip()) if column.joined else column


def _joined(column: Parsed, name: str, cells: pd.Series, read: Reader) -> Floats | None:
    values, parts = column.values, len(column.joined)
    if column.kind == "date" and not np.any(values % 1 > 0):
        time = read(cells)
        is_clock = time.kind == "time" and not time.problem and not np.any(time.values > 24)
        return values + time.values / 24 if is_clock else None
    if column.kind == "text" or not COORDINATE_NAME.search(name):
        return None
    if parts < 2 and _SIXTIETHS[parts].fullmatch(f"{name}\n{cells.name}"):
        part = read(cells).values / 60 ** (parts + 1)
        return np.asarray(np.copysign(np.abs(values) + np.abs(part), np.minimum(values, part)))
    if not pd.api.types.is_numeric_dtype(cells):
        signs = {cell: _SIGNS.get(str(cell).strip().upper()) for cell in cells.dropna().unique()}
        if signs and all(signs.values()):
            return np.asarray(np.abs(values) * cells.map(signs), float)
    return None
