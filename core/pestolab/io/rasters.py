"""Reading a raster, such as a GeoTIFF or a matrix with its axes, as a table of its cells."""

import io
import re
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from pestolab.errors import InputError
from pestolab.io.cells import is_number
from pestolab.io.days import as_dates
from pestolab.io.limits import MAX_CELLS, MAX_PIXELS, check_limit, check_table_size
from pestolab.io.quantities import read_column
from pestolab.io.table import Table
from pestolab.runtime.arrays import Floats

RASTER_SAMPLES = 100_000

_LEAST = 3  # values along either axis of a matrix
# Naming the driver keeps GDAL from the formats that refer to other files or to the web.
_DRIVERS = {"GTiff": rb"II[*+]\0|MM\0[*+]", "AAIGrid": rb"(?i)\s*n(cols|rows)\s+\d"}
# Anything in an ESRI grid but a number, a word of its header, or a gap that GDAL knows.
_WORD_AMONG_CELLS = re.compile(
    rb"(?i)\s(?![-+]?[.,]?\d|-?nan\b|null\b|ncols|nrows|[xy]ll|cellsize|d[xy]\s|nodata)(\S+)"
)


def raster_driver(data: bytes) -> str | None:
    """GDAL's name for the format of a file that starts like a raster."""
    return next((name for name, start in _DRIVERS.items() if re.match(start, data)), None)


def is_photograph(path: Path) -> bool:
    """Whether a TIFF holds colours or plain shades of grey, and not measurements."""
    import rasterio

    try:
        with warnings.catch_warnings(action="ignore"), rasterio.open(path, driver="GTiff") as tiff:
            is_placed = tiff.crs or not tiff.transform.is_identity or tiff.nodata is not None
            is_colour = rasterio.enums.ColorInterp.red in tiff.colorinterp
            return is_colour or (tiff.dtypes[0] == "uint8" and not is_placed)
    except rasterio.errors.RasterioError:
        return True  # the reader of pictures will name the cause


def read_raster(data: bytes, path: Path | None, name: str, samples: int | None, seed: int) -> Table:
    """The centres of the cells that have data, and a column for each band."""
    import rasterio

    driver = raster_driver(data)
    if driver == "AAIGrid" and (word := _WORD_AMONG_CELLS.search(data)):  # GDAL would read 0
        raise InputError(f"has the cell {word[1][:40].decode('latin-1')!r}, which is no number")
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            rasterio.Env(AAIGRID_DATATYPE="Float64"),  # which keeps every digit
            rasterio.open(path or io.BytesIO(data), driver=driver) as raster,
        ):
            check_limit("the raster", raster.width * raster.height, MAX_PIXELS, "cells")
            check_limit("the raster", raster.count * np.prod(raster.shape), MAX_CELLS, "values")
            bands = raster.read(masked=True).reshape(raster.count, -1)
            crs, transform, (height, width) = raster.crs, raster.transform, raster.shape
            about = list(zip(raster.descriptions, raster.units, strict=True))
            scales, offsets = np.array([raster.scales, raster.offsets])
    except (rasterio.errors.RasterioError, UnicodeError) as error:
        raise InputError(f"is a damaged raster ({error.__cause__ or error})") from None

    filled = np.flatnonzero(~np.ma.getmaskarray(np.ma.masked_invalid(bands)).all(axis=0))
    notes = [f"A raster of {width:,} × {height:,} cells, of which {len(filled):,} have data."]
    if len(filled) > (samples := samples or RASTER_SAMPLES):
        filled = np.sort(np.random.default_rng(seed).choice(filled, samples, replace=False))
        notes.append(f"{samples:,} cells were drawn at random; set the samples to use more.")
    check_table_size("the raster", len(filled), len(bands) + 2)
    rows, columns = np.divmod(filled, width)
    places = rasterio.transform.xy(transform, rows, columns)
    if transform.is_identity:
        places = columns, height - 1 - rows
        notes.append("It has no coordinates, so cells are counted from the bottom left.")
    values = bands[:, filled].astype(float).filled(np.nan).T * scales + offsets
    axes = ["longitude", "latitude"] if crs and crs.is_geographic else ["x", "y"]
    titles = [title or (f"band {k}" if k > 1 else "value") for k, (title, _) in enumerate(about, 1)]
    frame = pd.DataFrame(np.column_stack([*places, values]), columns=axes + titles)
    table = Table.from_frame(frame, name).noting(*notes)
    units = [crs.units_factor[0] if crs else None] * 2 + [unit for _, unit in about]
    known = {column: unit for column, unit in zip(table.columns, units, strict=True) if unit}
    return replace(table, crs=crs.to_wkt() if crs else None, units=known, drawn="cells")


def unfold_matrix(table: Table, above: Sequence[str], first: Sequence[str]) -> Table | None:
    """A row for each cell, if the table has x along its top, y down its side and values between.

    `first` are the cells of the table's first row, and `above` those of the line over it.
    """
    frame, count = table.frame, len(table.columns) - 1
    if min(count, len(frame) - 1) < _LEAST:
        return None
    top = list(table.columns) if table.has_header else ["", *above]
    if not table.has_header and (len(above) != count or not all(map(is_number, above))):
        top, frame = list(first), frame.iloc[1:]
    along = read_column(pd.Series(top[1:], dtype=object), table.notation)
    if along.kind == "date" or not _is_axis(across := along.values):
        return None
    body = Table(frame, table.name, notation=table.notation)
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
    return Table(unfolded, table.name, notes=(note,), notation=table.notation)


def _is_axis(values: Floats) -> bool:
    return bool(np.all(values[1:] > values[:-1]) or np.all(values[1:] < values[:-1]))


def is_field(values: Floats) -> bool:
    """Whether each row is more like the next than like the one after, and so is each column."""

    def step(rows: Floats, k: int) -> float:
        return float(pd.Series(np.abs(rows[k:] - rows[:-k]).ravel()).median())

    return all(len(v) > _LEAST + 1 and step(v, 1) < 0.85 * step(v, 2) for v in (values, values.T))
