"""The data check: which rows are fit to use, and what is odd about them."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pestolab.errors import InputError
from pestolab.io.table import Table
from pestolab.mapping.columns import Columns, choose_columns
from pestolab.mapping.coverage import Coverage, row_keys
from pestolab.mapping.globe import Globe, unwrap_longitudes
from pestolab.runtime.arrays import Floats, Indices

MIN_ROWS = 3

_NO_DATA_CODES = (-999, -999.25, -999.9, -999.99, -9999, -9999.9, -99999, -999999, -32768)
_NO_DATA_SIZE = 1e20  # as in 1e30 or 1.70141e38
_STRAY_SHARE = 0.02
_STRAY_GAP = 2.0  # in extents of the other points
_NEAR = 1e-3  # in typical spacings


@dataclass(frozen=True, eq=False)
class DataCheck:
    """What became of a table's rows. Rows go by their number in the file."""

    total: int
    used: int
    gap_rows: Indices  # dropped for a gap in a chosen column
    stray_rows: Indices  # far from all others; dropped unless `strays_kept`
    strays_kept: bool
    repeats: int  # rows at the very place of an earlier row
    copies: int  # those of the repeats that have its value too
    near_copies: int  # rows a hair from an earlier row
    floor_advised: bool  # the values crowd towards zero and never cross it
    log_advised: bool  # the values are positive and strongly skewed
    notes: tuple[str, ...]

    def counts(self) -> dict[str, int]:
        """The check in numbers, ready for JSON."""
        listed = {"gaps": len(self.gap_rows), "strays": len(self.stray_rows)}
        keys = ("total", "used", "repeats", "copies", "near_copies")
        return {key: getattr(self, key) for key in keys} | listed

    def lines(self) -> list[str]:
        """The check in a few sentences."""
        lines = [f"{self.used:,} of {self.total:,} rows used."]
        if len(self.gap_rows):
            lines.append(f"Dropped for a gap in a chosen column: {_list(self.gap_rows)}.")
        if len(self.stray_rows):
            fate = "Kept" if self.strays_kept else "Left out"
            lines.append(f"{fate}, far from all other points: {_list(self.stray_rows)}.")
        if self.repeats:
            lines.append(f"Repeated places: {self.repeats:,} ({self.copies:,} with equal values).")
        if self.near_copies:
            lines.append(f"Places a hair from another: {self.near_copies:,}.")
        return [*lines, *self.notes]


@dataclass(frozen=True, eq=False)
class Measurements:
    """The usable rows of a table, in the user's units. Longitudes lie in one unbroken range."""

    columns: Columns
    points: Floats
    values: Floats
    errors: Floats | None
    rows: Indices
    check: DataCheck
    coverage: Coverage
    source: str

    def __len__(self) -> int:
        return len(self.values)

    def subsample(self, count: int) -> "Measurements":
        """At most `count` rows, drawn at random but always the same. The coverage stays."""
        if len(self) <= count:
            return self
        keep = np.sort(np.random.default_rng(0).choice(len(self), count, replace=False))
        return replace(
            self,
            points=self.points[keep],
            values=self.values[keep],
            errors=None if self.errors is None else self.errors[keep],
            rows=self.rows[keep],
        )


def check_data(
    table: Table | pd.DataFrame, columns: Columns | None = None, *, keep_strays: bool = False
) -> Measurements:
    """The rows without gaps in the chosen columns and, by default, without far-off points."""
    table = table if isinstance(table, Table) else Table.from_frame(table)
    columns = columns or choose_columns(table)
    names = [*columns.inputs, columns.value, *([columns.error] if columns.error else [])]
    d = len(columns.inputs)
    data = np.column_stack([table.numbers(name) for name in names])
    rows = table.frame.index.to_numpy(np.intp)
    notes = list(table.notes)
    for name, column in zip(names, data.T, strict=True):
        if (coded := no_data(column)).any():
            notes.append(f"{column[coded][0]:g} in {name!r} is taken to mean no data.")
            column[coded] = np.nan

    complete = ~np.isnan(data).any(axis=1)
    gap_rows, data, rows = rows[~complete], data[complete], rows[complete]
    if len(data) < MIN_ROWS:
        raise InputError(
            f"{table.name}: a fit needs {MIN_ROWS} rows with numbers in all of "
            f"{', '.join(map(repr, names))}; found {len(data)}"
        )
    if columns.geographic:
        check_degrees(data, rows, names, table.name)
        data[:, 0] = unwrap_longitudes(data[:, 0])
    stray = np.any([_far_off(column) for column in data.T[:d]], axis=0)
    stray_rows = rows[stray]
    if stray.any() and not keep_strays:
        data, rows = data[~stray], rows[~stray]
    for name, column in zip(names, data.T[:d], strict=False):
        if np.ptp(column) == 0:
            raise InputError(f"{table.name}: input {name!r} is {column[0]:g} in every row")

    points, values = np.ascontiguousarray(data[:, :d]), data[:, d].copy()
    errors = None
    if columns.error:
        errors = _usable_errors(data[:, -1], rows, columns.error, table.name)
        if np.any(errors != data[:, -1]):
            notes.append(f"Errors of 0 are raised to the smallest other error, {errors.min():g}.")
    repeats = _duplicates(points)
    spacing = np.ptp(points, axis=0) / len(points) ** (1 / d)
    skew = pd.Series(values / (np.abs(values).max() or 1)).skew()
    check = DataCheck(
        total=len(table),
        used=len(values),
        gap_rows=gap_rows,
        stray_rows=stray_rows,
        strays_kept=keep_strays,
        repeats=repeats,
        copies=_duplicates(data[:, : d + 1]) if repeats else 0,
        near_copies=_duplicates(np.round((points - points[0]) / (_NEAR * spacing))) - repeats,
        floor_advised=bool(0 <= 2 * values.min() < values.max() and skew > 0.5),
        log_advised=bool(0 < 10 * values.min() < values.max() and skew > 1),
        notes=tuple(notes),
    )
    globe = Globe.around(points) if columns.geographic else None
    coverage = Coverage.of(columns.inputs, points, globe)
    return Measurements(columns, points, values, errors, rows, check, coverage, table.name)


def check_degrees(points: Floats, rows: Indices, names: list[str], source: str) -> None:
    """Refuse a longitude or latitude that is not on the globe."""
    for axis, what, limit in ((0, "longitude", 540), (1, "latitude", 90)):
        if len(wrong := np.flatnonzero(np.abs(points[:, axis]) > limit)):
            raise InputError(
                f"{source}: row {rows[wrong[0]]}, column {names[axis]!r}: "
                f"{points[wrong[0], axis]:g} is not a {what} in degrees"
            )


def no_data(column: Floats) -> NDArray[np.bool_]:
    """Where a code such as -9999 stands, well clear of the real values."""
    huge = np.abs(column) >= _NO_DATA_SIZE
    suspect = np.isin(column, _NO_DATA_CODES) | huge
    others = column[~suspect & ~np.isnan(column)]
    if not suspect.any() or not len(others):
        return np.zeros(len(column), bool)
    low, high = others.min(), others.max()
    coded = (column < low - (high - low) / 2) | ((low >= 0) & (column < 0))
    return np.asarray(suspect & np.where(huge, np.abs(column) > 1e6 * max(-low, high), coded))


def _far_off(column: Floats) -> NDArray[np.bool_]:
    """The few values that a gap, much wider than the range of all others, cuts off."""
    ordered = np.sort(column)
    few = max(1, int(_STRAY_SHARE * len(column)))
    if len(column) < 10:
        return np.zeros(len(column), bool)
    return (column > _last_near(ordered, few)) | (-column > _last_near(-ordered[::-1], few))


def _last_near(ordered: Floats, few: int) -> float:
    levels = np.unique(ordered[few:])
    gaps, extents = np.diff(levels), levels[:-1] - levels[0]
    cuts = (gaps > _STRAY_GAP * extents) & (levels[:-1] >= ordered[-few - 1]) & (extents > 0)
    # Levels such as 1, 10, 100, 1000 are a design, not an accident.
    cuts[1:] &= gaps[:-1] < extents[1:] / 2
    return float(levels[:-1][cuts][0]) if cuts.any() else np.inf


def _usable_errors(errors: Floats, rows: Indices, name: str, source: str) -> Floats:
    if errors.min() < 0 or errors.max() == 0:
        raise InputError(
            f"{source}: row {rows[errors.argmin()]}, column {name!r}: {errors.min():g} cannot be "
            "a standard deviation; choose another error column or none"
        )
    return np.maximum(errors, float(errors[errors > 0].min()))


def _duplicates(rows: Floats) -> int:
    return int(np.sum(np.diff(np.sort(row_keys(rows))) == 0))


def _list(rows: Indices) -> str:
    if len(rows) == 1:
        return f"row {rows[0]}"
    shown = ", ".join(map(str, rows[:5])) + (", …" if len(rows) > 5 else "")
    return f"{len(rows):,} rows ({shown})"
