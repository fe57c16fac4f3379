"""A grid as CSV, NetCDF or GeoTIFF."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.sax.saxutils import escape

import numpy as np
import pandas as pd

from pestolab.errors import InputError, look_up
from pestolab.io.atomic import AnyPath, atomic_path
from pestolab.io.table import distinct_names
from pestolab.io.write_csv import print_csv, text_encoding
from pestolab.mapping.grid import Grid, GridLayout
from pestolab.runtime.arrays import Floats, chunks
from pestolab.runtime.progress import report

_WGS84 = 4326


def write_grid(
    grid: Grid, path: AnyPath, *, epsg: int | None = None, inputs: Iterable[AnyPath] = ()
) -> None:
    """Write atomically, in the format of the suffix. `epsg` names a GeoTIFF's projection."""
    check_grid_file(grid.layout, path, epsg)
    with atomic_path(path, inputs=inputs) as temporary:
        GRID_FORMATS[Path(path).suffix.lower()](grid, temporary, epsg)


def check_grid_file(layout: GridLayout, path: AnyPath, epsg: int | None = None) -> None:
    """Refuse a file that cannot hold such a grid. Call it before long work."""
    write = look_up("a grid file's suffix", Path(path).suffix.lower(), GRID_FORMATS)
    if write is _write_geotiff and len(layout.axes) != 2:
        raise InputError("a GeoTIFF needs a map with two axes; write a curve as CSV or NetCDF")
    if epsg is not None and not 1024 <= epsg <= 32766:
        raise InputError(f"an EPSG code lies between 1024 and 32766; got {epsg}")


def _layers(grid: Grid) -> dict[str, Floats]:
    return {"prediction": grid.prediction} | ({} if grid.std is None else {"std": grid.std})


def _is_globe(grid: Grid) -> bool:
    return grid.model.columns.geographic and grid.layout.varied == (0, 1)


def _settings(grid: Grid) -> str:
    units = grid.model.coverage.units
    about = {"fixed": grid.layout.fixed, "mask_radius": grid.mask_radius, "mask_units": units}
    return json.dumps(grid.model.summary() | {"grid": about})


def _write_csv(grid: Grid, path: Path, epsg: int | None) -> None:
    layout, layers = grid.layout, _layers(grid)
    names = distinct_names([*layout.inputs, *layers])

    def parts() -> Iterator[pd.DataFrame]:
        for part in chunks(layout.size, 8 * len(names)):
            report("writing", part.start / layout.size)
            values = [layer.ravel()[part] for layer in layers.values()]
            yield pd.DataFrame(np.column_stack([layout.points(part), *values]), columns=names)

    with path.open("w", encoding=text_encoding(names), newline="") as file:
        print_csv(parts(), file)


def _write_netcdf(grid: Grid, path: Path, epsg: int | None) -> None:
    from scipy.io import netcdf_file

    layout, value = grid.layout, grid.model.columns.value
    names = [name if re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) else "" for name in layout.names]
    if not all(names) or {*names} & {*_layers(grid)}:
        names = ["x", "y"][: len(names)]
    with netcdf_file(path, "w", version=2) as file:
        file.Conventions = "CF-1.8"
        file.source = "pestolab"
        file.pestolab_settings = _settings(grid)
        for index, (name, axis) in enumerate(zip(names, layout.axes, strict=True)):
            file.createDimension(name, len(axis))
            variable = file.createVariable(name, "d", (name,))
            variable[:] = axis
            variable.long_name = layout.names[index].encode()
            variable.axis = "XY"[index]
            if _is_globe(grid):
                variable.standard_name = ("longitude", "latitude")[index]
                variable.units = ("degrees_east", "degrees_north")[index]
        for name, layer in _layers(grid).items():
            variable = file.createVariable(name, "d", tuple(reversed(names)))
            variable[:] = layer
            variable.long_name = f"{name} of {value}".encode()
            variable._FillValue = np.float64(np.nan)


def _write_geotiff(grid: Grid, path: Path, epsg: int | None) -> None:
    import tifffile

    x, y = grid.layout.axes
    width, height = np.ptp(x) / (len(x) - 1), np.ptp(y) / (len(y) - 1)
    west = x[0] - 360 if _is_globe(grid) and x[0] >= 180 else x[0]
    # GeoKeys: 1024 is the kind of coordinates, 1025 says a pixel is an area, and 2048 or 3072
    # hold the EPSG code of geographic or projected coordinates.
    keys = {1025: 1}
    if _is_globe(grid):
        keys |= {1024: 2, 2048: epsg or _WGS84}
    elif epsg:
        keys |= {1024: 2, 2048: epsg} if 4000 <= epsg < 5000 else {1024: 1, 3072: epsg}
    directory = [1, 1, 0, len(keys), *(n for key in sorted(keys) for n in (key, 0, 1, keys[key]))]
    layers = _layers(grid)
    # GDAL unescapes its items twice.
    items = [f'<Item name="pestolab_settings">{escape(escape(_settings(grid)))}</Item>'] + [
        f'<Item name="DESCRIPTION" sample="{band}" role="description">{name}</Item>'
        for band, name in enumerate(layers)
    ]
    tags = [
        (33550, "d", 3, (width, height, 0.0), True),  # pixel size
        (33922, "d", 6, (0, 0, 0, west - width / 2, y[-1] + height / 2, 0), True),  # top left
        (42112, "s", 0, f"<GDALMetadata>{''.join(items)}</GDALMetadata>", True),
        (42113, "s", 0, "nan", True),  # no data
    ]
    if 1024 in keys:
        tags.append((34735, "H", len(directory), tuple(directory), True))
    bands = np.stack([layer[::-1] for layer in layers.values()])
    tifffile.imwrite(
        path,
        bands if len(bands) > 1 else bands[0],
        photometric="minisblack",
        planarconfig="separate" if len(bands) > 1 else None,
        rowsperstrip=64,
        metadata=None,
        software="pestolab",
        extratags=tags,
    )


GRID_FORMATS = {
    ".csv": _write_csv,
    ".nc": _write_netcdf,
    ".tif": _write_geotiff,
    ".tiff": _write_geotiff,
}
