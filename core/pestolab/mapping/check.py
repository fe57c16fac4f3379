"""The data check: which rows are fit to use, and what is odd about them."""

from collections.abc import Mapping, Sized
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pestolab.errors import InputError
from pestolab.io.cells import parse_numbers
from pestolab.io.table import Table, row_list
from pestolab.mapping import headings
from pestolab.mapping.columns import Columns, choose_columns
from pestolab.mapping.coverage import Coverage, row_keys
from pestolab.mapping.globe import Globe, unwrap_longitudes
from pestolab.mapping.outliers import far_off, no_data
from pestolab.runtime.arrays import Floats, Indices

MIN_ROWS = 3

_MAP_GAP, _CURVE_GAP = 2.0, 20.0  # how far off a stray is, in extents of the other points
_NEAR = 1e-3  # in typical spacings


@dataclass(frozen=True, eq=False)
class DataCheck:
    """What became of a table's rows. Rows go by their number in the file."""

    total: int
    used: int
    gap_rows: Indices  # dropped for a gap in a chosen column
    stray_rows: Indices  # far from all others; fitted like any row
    strays_kept: bool  # the map's extent takes them in
    repeats: int  # rows at the very place of an earlier row
    copies: int  # those of the repeats that have its value too
    near_copies: int  # rows a hair from an earlier row
    notes: tuple[str, ...]

    def without(self, wild_rows: Sized) -> "DataCheck":
        """The check of a fit that has left out these rows too."""
        return replace(self, used=self.used - len(wild_rows))

    def counts(self) -> dict[str, int]:
        """The check in numbers, ready for JSON."""
        listed = {"gaps": len(self.gap_rows), "strays": len(self.stray_rows)}
        keys = ("total", "used", "repeats", "copies", "near_copies")
        return {key: getattr(self, key) for key in keys} | listed

    def lines(self) -> list[str]:
        """The check in a few sentences."""
        lines = [f"{self.used:,} of {self.total:,} rows used."]
        if len(self.gap_rows):
            lines.append(f"Dropped for a gap in a chosen column: {row_list(self.gap_rows)}.")
        if len(self.stray_rows):
            fate = "" if self.strays_kept else ", so fitted but outside the map"
            lines.append(f"Far from all other points{fate}: {row_list(self.stray_rows)}.")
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
    crs: str | None  # a raster's coordinate system, as WKT
    units: Mapping[str, str]  # by column, where the file tells them

    def __len__(self) -> int:
        return len(self.values)

    def subsample(self, count: int) -> "Measurements":
        """At most `count` rows, drawn at random but always the same. The coverage stays."""
        if len(self) <= count:
            return self
        keep = np.sort(np.random.default_rng(0).choice(len(self), count, replace=False))
        points, values, rows = self.points[keep], self.values[keep], self.rows[keep]
        errors = None if self.errors is None else self.errors[keep]
        return replace(self, points=points, values=values, errors=errors, rows=rows)


def check_data(
    table: Table | pd.DataFrame, columns: Columns | None = None, *, keep_strays: bool = False
) -> Measurements:
    """The rows without gaps in the inputs and the value.

    Points far from all others are fitted, but the map reaches them only with `keep_strays`.
    """
    table = table if isinstance(table, Table) else Table.from_frame(table)
    columns = columns or choose_columns(table)
    names, d = [*columns.inputs, columns.value], len(columns.inputs)
    read = {name: table.column(name) for name in names}
    columns = replace(columns, dates=tuple(n for n in columns.inputs if read[n].kind == "date"))
    units = {**table.units, **{name: column.unit for name, column in read.items() if column.unit}}
    notes = [*table.notes, *columns.notes, *(column.note for column in read.values())]
    if read[columns.value].kind == "date":
        notes.append(f"The value {columns.value!r} is a date, so it counts days since 1970-01-01.")
    data = np.column_stack([column.values for column in read.values()])
    rows = table.frame.index.to_numpy(np.intp)
    for index, name in enumerate(names):
        notes += _blank_codes(table, name, data[:, index], None if index < d else data[:, :d])

    complete = np.asarray(~np.isnan(data).any(axis=1))
    gap_rows, data, rows = rows[~complete], data[complete], rows[complete]
    if len(data) < MIN_ROWS:
        raise InputError(
            f"{table.name}: a fit needs {MIN_ROWS} rows with numbers in all of "
            f"{', '.join(map(repr, names))}; found {len(data)}"
        )
    if columns.geographic:
        check_degrees(data, rows, names, table.name)
        data[:, 0] = unwrap_longitudes(data[:, 0])
    for name, column in zip(names, data.T[:d], strict=False):
        if np.ptp(column) == 0:
            raise InputError(f"{table.name}: input {name!r} is {column[0]:g} in every row")

    points, values = np.ascontiguousarray(data[:, :d]), data[:, d].copy()
    errors = None
    if columns.error:
        try:
            errors, said = _errors(table, columns.error, columns.value, complete, data)
        except InputError as problem:
            if not columns.error_guessed:
                raise
            said = [f"{columns.error!r} is not used as the error ({problem})."]
            columns = replace(columns, error=None, error_guessed=False)
        notes += said
    gap = _MAP_GAP if d > 1 else _CURVE_GAP
    stray = np.any([far_off(column, gap) for column in points.T], axis=0)
    keep_strays = keep_strays or bool(stray.any() and not np.ptp(points[~stray], axis=0).all())
    outside = stray & (not keep_strays)
    shown = points[~outside] if outside.any() else points
    repeats = _duplicates(points)
    spacing = np.ptp(shown, axis=0) / len(points) ** (1 / d)
    check = DataCheck(
        total=len(table),
        used=len(values),
        gap_rows=gap_rows,
        stray_rows=rows[stray],
        strays_kept=keep_strays,
        repeats=repeats,
        copies=_duplicates(data) if repeats else 0,
        near_copies=_duplicates(np.round((points - points[0]) / (_NEAR * spacing))) - repeats,
        notes=tuple(filter(None, notes)),
    )
    globe = Globe.around(shown) if columns.geographic else None
    coverage = Coverage.of(columns.inputs, shown, globe)
    coverage = replace(coverage, sites=np.vstack([coverage.sites, points[outside]]))
    return Measurements(
        columns, points, values, errors, rows, check, coverage, table.name, table.crs, units
    )


def check_degrees(points: Floats, rows: Indices, names: list[str], source: str) -> None:
    """Refuse a longitude or latitude that is not on the globe."""
    for axis, what, limit in ((0, "longitude", 540), (1, "latitude", 90)):
        if len(wrong := np.flatnonzero(np.abs(points[:, axis]) > limit)):
            raise InputError(
                f"{source}: row {rows[wrong[0]]}, column {names[axis]!r}: "
                f"{points[wrong[0], axis]:g} is not a {what} in degrees"
            )


def is_code(table: Table, column: Floats, points: Floats | None = None) -> NDArray[np.bool_]:
    """Where a column holds a no-data code, named or found. An input has no `points`."""
    named = np.isin(column, parse_numbers(table.notation.no_data, table.notation).values)
    if points is None and named.any() and len(rest := column[~named & ~np.isnan(column)]):
        # A code among the other places is a place too, and so is a 0 at their edge.
        beyond = np.maximum(rest.min() - column, column - rest.max())
        named &= beyond > (column == 0) * np.ptp(rest) / 2
    if "none" in map(str.lower, table.notation.no_data):
        return named
    return named | no_data(np.where(named, np.nan, column), points)


def _blank_codes(table: Table, name: str, column: Floats, points: Floats | None) -> list[str]:
    """Turn the no-data codes in a column into gaps, and say so."""
    coded = is_code(table, column, points)
    rows = table.frame.index.to_numpy(np.intp)
    notes = [
        f"{code:.10g} in {name!r} is taken to mean no data: {row_list(rows[column == code])}."
        for code in np.unique(column[coded])
    ]
    column[coded] = np.nan
    return notes


def _errors(
    table: Table, name: str, value: str, used: NDArray[np.bool_], data: Floats
) -> tuple[Floats, list[str]]:
    """The sd of each value in `data`, which are the `used` rows, and how it was found."""
    column, rows = table.column(name), table.frame.index.to_numpy(np.intp)[used]
    errors = column.values.copy()
    notes = _blank_codes(table, name, errors, None)
    errors = errors[used]
    stated = errors[~np.isnan(errors)]
    if not len(stated):
        raise InputError(f"{table.name}: column {name!r} is empty")
    if stated.min() < 0 or stated.max() == 0:
        raise InputError(
            f"{table.name}: row {rows[np.nanargmin(errors)]}, column {name!r}: {stated.min():g} "
            "cannot be a standard deviation; choose another error column or none"
        )
    if len(stated) < len(errors):
        errors[np.isnan(errors)] = typical = np.median(stated)
        missing = len(errors) - len(stated)
        notes.append(f"Rows without {name!r}, which get its median, {typical:g}: {missing:,}.")
    in_percent = headings.is_percentage(name + column.unit)
    is_alike = headings.is_percentage(value + table.sample[value].unit)
    if headings.has_word(name, headings.SHARES) or (in_percent and not is_alike):
        errors *= np.abs(data[:, -1]) / (100 if in_percent else 1)
        share = "percentage" if in_percent else "share"
        notes.append(f"{name!r} is read as a {share} of the value.")
    if errors.min() == 0 < errors.max():
        errors = np.maximum(errors, errors[errors > 0].min())
        notes.append(f"Errors of 0 are raised to the smallest other error, {errors.min():g}.")
    return errors, notes


def _duplicates(rows: Floats) -> int:
    return int(np.sum(np.diff(np.sort(row_keys(rows))) == 0))
