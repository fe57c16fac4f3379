"""A grid as CSV, NetCDF or GeoTIFF."""

import json
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pyproj import CRS

from pestolab.errors import InputError, look_up
from pestolab.io.atomic import AnyPath, atomic_path
from pestolab.io.days import date_cells
from pestolab.io.table import with_added
from pestolab.io.write_csv import write_csv
from pestolab.mapping.gis import coordinate_system
from pestolab.mapping.grid import Grid, GridLayout
from pestolab.mapping.model import Placed
from pestolab.runtime.arrays import Floats

_FORMATS = {".csv": "CSV", ".nc": "NetCDF", ".tif": "GeoTIFF", ".tiff": "GeoTIFF"}


def write_grid(grid: Grid, path: AnyPath, *, epsg: int | None = None) -> None:
    """Write atomically, in the format of the suffix. `epsg` names the inputs' projection."""
    system = check_grid_file(grid.model, grid.layout, path, epsg)
    if (kind := _FORMATS[Path(path).suffix.lower()]) == "CSV":
        return write_csv(_as_table(grid), path)
    if system and grid.layout.varied != (0, 1):
        # A grid with a place on Earth has east across, whichever way it is shown.
        turned = replace(grid.layout, varied=(0, 1), axes=grid.layout.axes[::-1])
        std = None if grid.std is None else grid.std.T
        grid = replace(grid, layout=turned, prediction=grid.prediction.T, std=std)
    with atomic_path(path) as temporary:
        (_write_netcdf if kind == "NetCDF" else _write_geotiff)(grid, temporary, system)


def check_grid_file(
    source: Placed, layout: GridLayout, path: AnyPath, epsg: int | None = None
) -> CRS | None:
    """The grid's coordinate system. Call it before long work, to refuse what cannot be written."""
    kind = look_up("a grid file's suffix", Path(path).suffix.lower(), _FORMATS)
    if kind == "GeoTIFF" and len(layout.axes) != 2:
        raise InputError("a GeoTIFF needs a map with two axes; write a curve as CSV or NetCDF")
    system = coordinate_system(source, epsg)
    if sorted(layout.varied) == [0, 1]:
        return system
    if epsg is not None:
        raise InputError(f"an EPSG code needs a map of {' and '.join(layout.inputs[:2])}")
    return None


def _layers(grid: Grid) -> dict[str, Floats]:
    return {"prediction": grid.prediction} | ({} if grid.std is None else {"std": grid.std})


def _settings(grid: Grid) -> str:
    units = grid.model.coverage.units
    fixed = grid.layout.held(grid.model.columns.dates)
    about: dict[str, Any] = {"fixed": fixed, "mask_radius": grid.mask_radius, "mask_units": units}
    if grid.layout.boundary:
        about["boundary"] = grid.layout.boundary.name
    return json.dumps(grid.model.summary() | {"grid": about})


def _as_table(grid: Grid) -> pd.DataFrame:
    layout, places = grid.layout, {}
    indices = dict(zip(layout.varied, np.indices(layout.shape, sparse=True)[::-1], strict=True))
    for k, name in enumerate(layout.inputs):
        nodes = layout.axes[layout.varied.index(k)] if k in indices else layout.base[[k]]
        cells: Any = np.array(date_cells(nodes)) if name in grid.model.columns.dates else nodes
        if len(nodes) < layout.size:  # as categories, repeated places take little memory
            cells = pd.Categorical(cells)
        places[name] = cells[np.broadcast_to(indices.get(k, 0), layout.shape).ravel()]
    return with_added(places, {name: layer.ravel() for name, layer in _layers(grid).items()})


def _write_netcdf(grid: Grid, path: Path, system: CRS | None) -> None:
    from scipy.io import netcdf_file

    layout, value = grid.layout, grid.model.columns.value
    names = [name if re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) else "" for name in layout.names]
    if not all(names) or {*names} & {*_layers(grid), "crs"}:
        names = ["x", "y"][: len(names)]
    with netcdf_file(path, "w", version=2) as file:

        def add(name: str, axes: Iterable[str], values: Any, about: dict[str, Any]) -> None:
            variable = file.createVariable(name, "d", tuple(axes))
            variable.data[...] = values
            for key, item in about.items():
                # SciPy would store a plain float in single precision.
                exact = item.encode() if isinstance(item, str) else np.array(item, float)
                setattr(variable, key, exact)

        file.Conventions = "CF-1.8"
        file.source = "pestolab"
        file.pestolab_settings = _settings(grid)
        for index, (name, axis) in enumerate(zip(names, layout.axes, strict=True)):
            file.createDimension(name, len(axis))
            about = {"long_name": layout.names[index], "axis": "XY"[index]}
            add(name, [name], axis, about | _axis_meaning(grid, layout.varied[index], system))
        placed = {"units": grid.model.units[value]} if value in grid.model.units else {}
        if system:
            placed["grid_mapping"] = "crs"
            add("crs", [], 0, system.to_cf())
        for name, layer in _layers(grid).items():
            labels = {"long_name": f"{name} of {value}", "_FillValue": np.nan}
            add(name, reversed(names), layer, labels | placed)


def _axis_meaning(grid: Grid, column: int, system: CRS | None) -> dict[str, str]:
    """An input's standard name and unit under the CF conventions, as far as they are known."""
    called = grid.layout.inputs[column]
    if called in grid.model.columns.dates:
        return {"standard_name": "time", "units": "days since 1970-01-01", "axis": "T"}
    if column < 2 and (system.is_geographic if system else grid.model.coverage.globe):
        name, unit = [("longitude", "degrees_east"), ("latitude", "degrees_north")][column]
    elif system:
        name, unit = f"projection_{'xy'[column]}_coordinate", system.cs_to_cf()[0]["units"]
    else:
        return {"units": grid.model.units[called]} if called in grid.model.units else {}
    return {"standard_name": name, "units": unit}


def _write_geotiff(grid: Grid, path: Path, system: CRS | None) -> None:
    import rasterio

    (x, y), layers = grid.layout.axes, _layers(grid)
    width, height = np.ptp(x) / (len(x) - 1), np.ptp(y) / (len(y) - 1)
    west = x[0] - 360 if system and system.is_geographic and x[0] >= 180 else x[0]
    corner = rasterio.Affine(width, 0, west - width / 2, 0, -height, y[-1] + height / 2)
    place = {"crs": system, "transform": corner, "nodata": np.nan, "interleave": "band"}
    # Python writes the bytes, since GDAL may only print that the disk is full.
    with rasterio.MemoryFile() as memory:
        with memory.open("GTiff", len(x), len(y), len(layers), dtype="float64", **place) as image:
            image.update_tags(pestolab_settings=_settings(grid))
            image.descriptions = tuple(layers)
            image.units = (grid.model.units.get(grid.model.columns.value, ""),) * len(layers)
            for band, layer in enumerate(layers.values(), 1):
                image.write(layer[::-1], band)
        path.write_bytes(memory.getbuffer())
