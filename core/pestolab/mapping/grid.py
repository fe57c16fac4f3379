"""A model on a regular grid: a curve, a map, or a slice through three or more inputs."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from pestolab.errors import InputError
from pestolab.io.dates import is_date, parse_dates
from pestolab.io.days import date_text
from pestolab.io.limits import MAX_GRID_CELLS, check_limit
from pestolab.io.table import name_key
from pestolab.mapping.coverage import Coverage
from pestolab.mapping.gis import Boundary
from pestolab.mapping.model import MapModel
from pestolab.runtime.arrays import Floats, chunks
from pestolab.runtime.progress import report

#: A number, or a date for an input of dates.
Coordinate = float | str | date | np.datetime64


@dataclass(frozen=True, eq=False)
class GridLayout:
    """The nodes of a grid: one or two inputs vary, and the others are held at `base`."""

    inputs: tuple[str, ...]
    varied: tuple[int, ...]  # across, then up
    axes: tuple[Floats, ...]  # rising
    base: Floats
    boundary: Boundary | None = None

    @property
    def names(self) -> tuple[str, ...]:
        """The inputs that vary."""
        return tuple(self.inputs[index] for index in self.varied)

    @property
    def fixed(self) -> dict[str, float]:
        """The inputs that are held, and their values."""
        held = zip(self.inputs, self.base.tolist(), strict=True)
        return {name: value for name, value in held if name not in self.names}

    def held(self, dates: Collection[str]) -> dict[str, float | str]:
        """The same for a reader: the inputs among `dates` are written as dates."""
        return {name: date_text(at) if name in dates else at for name, at in self.fixed.items()}

    @property
    def shape(self) -> tuple[int, ...]:
        """(rows, columns) of a map, row 0 in the south; (columns,) of a curve."""
        return tuple(len(axis) for axis in reversed(self.axes))

    @property
    def size(self) -> int:
        """The number of nodes."""
        return int(np.prod(self.shape))

    def points(self, part: slice = slice(None)) -> Floats:
        """The coordinates of the nodes, row by row, or of a part of them."""
        indices = np.unravel_index(np.arange(*part.indices(self.size)), self.shape)
        points = np.tile(self.base, (len(indices[0]), 1))
        for column, axis, index in zip(self.varied, self.axes, reversed(indices), strict=True):
            points[:, column] = axis[index]
        return points

    def shows(self, points: Floats, coverage: Coverage, mask: bool | float) -> NDArray[np.bool_]:
        """Which points are on the visible map: within the boundary, and not masked."""
        shown = self.boundary.contains(points) if self.boundary else np.ones(len(points), bool)
        return shown if mask is False else shown & coverage.near(points, mask)

    def crossed_by(self, points: Floats, coverage: Coverage) -> NDArray[np.bool_]:
        """Which points lie in the slice.

        Along each held input they are those right on it, if several are, and else those within a
        twentieth of its range.
        """
        offsets = np.abs(points - self.base) / (coverage.high - coverage.low)
        on_it = offsets < 1e-9
        close = np.where(on_it.sum(axis=0) > 2, on_it, offsets <= 1 / 20)
        return np.asarray(np.delete(close, self.varied, axis=1).all(axis=1))


@dataclass(frozen=True, eq=False)
class Grid:
    """Predictions in the shape of the layout, NaN where masked."""

    model: MapModel
    layout: GridLayout
    prediction: Floats
    std: Floats | None
    mask_radius: float | None  # in `model.coverage.units`


def grid_layout(
    coverage: Coverage,
    size: int | Sequence[int] = 200,
    *,
    axes: Sequence[str] | None = None,
    fixed: Mapping[str, Coordinate] | None = None,
    extent: Sequence[Coordinate] | None = None,
    boundary: Boundary | None = None,
) -> GridLayout:
    """Nodes over the data, or over `extent` = (left, right, bottom, top), both ends included.

    One `size` counts the nodes along the longer side; two count them across and up. `axes` are
    the inputs that vary: by default the first two that are not `fixed`. With a `boundary`, the
    nodes span that instead of the data, and those outside it stay empty.
    """
    inputs = coverage.inputs
    held = {_position(inputs, name): coordinate(value) for name, value in (fixed or {}).items()}
    varied = [index for index in range(len(inputs)) if index not in held][:2]
    if axes:
        varied = [_position(inputs, name) for name in axes]
    if not 1 <= len(varied) == len(set(varied) - set(held)) <= 2:
        raise InputError("a grid needs one or two different axes that are not held fixed")
    base = coverage.middle.copy()
    base[list(held)] = list(held.values())

    corners = np.array([coverage.low, coverage.high])
    if boundary:
        corners[:, :2] = np.reshape(boundary.area.bounds, (2, 2))
    low, high = corners[:, varied]
    is_globe = coverage.globe is not None and varied == [0, 1]
    if extent is not None:
        if len(extent) != 2 * len(varied):
            raise InputError("the extent needs a low and a high end for each axis of the grid")
        low, high = np.reshape(list(map(coordinate, extent)), (-1, 2)).T
        if is_globe and high[0] < low[0]:
            high[0] += 360  # across the date line
    if not (np.isfinite([*base, *low, *high]).all() and np.all(low < high)):
        raise InputError("a grid needs finite numbers, and each low end below its high end")

    ends = np.array([base, base])
    ends[:, varied] = low, high
    if coverage.globe and np.abs(ends[:, 1]).max() > 90:
        raise InputError("the grid's latitudes must lie within ±90°")

    counts = [int(count) for count in np.atleast_1d(size)]
    if len(counts) not in (1, len(varied)) or min(counts) < 2:
        raise InputError(f"the grid size must be {len(varied)} or 1 numbers of at least 2")
    if len(counts) < len(varied):
        aspect = true_aspect(coverage, varied, (low + high) / 2)
        sides = (high - low) * [1, aspect] if aspect else np.ones(2)
        counts = [max(2, round(counts[0] * side / sides.max())) for side in sides]
    check_limit("the grid", math.prod(counts), MAX_GRID_CELLS, "cells")
    nodes = tuple(map(np.linspace, low, high, counts))
    return GridLayout(inputs, tuple(varied), nodes, base, boundary)


def coordinate(given: Coordinate) -> float:
    """A number as it is, and a date as days since 1970-01-01."""
    text = str(given).strip()
    if is_date(text):
        read = parse_dates([text], None)
        if not (read.problem or np.isnan(read.values[0])):
            return float(read.values[0])
    try:
        return float(text)
    except ValueError:
        raise InputError(f"{text[:40]!r} is no number, nor a date like 2024-05-31 12:00") from None


def true_aspect(coverage: Coverage, varied: Sequence[int], middle: Floats) -> float | None:
    """The length of a unit up over that of a unit across, at the map's `middle`, if known."""
    if coverage.globe is not None and sorted(varied) == [0, 1]:
        shrink = math.cos(math.radians(middle[list(varied).index(1)]))
        return shrink if varied[0] else 1 / shrink
    sides = (coverage.high - coverage.low)[:2]
    is_plan = sorted(varied) == [0, 1] and sides.max() < 10 * sides.min()
    return 1.0 if is_plan else None


def predict_grid(
    model: MapModel,
    layout: GridLayout | None = None,
    *,
    std: bool = True,
    mask: bool | float = True,
) -> Grid:
    """Predict at the nodes that have data nearby. `mask` may be False, or a radius."""
    layout = layout or grid_layout(model.coverage)
    layers = np.empty((1 + std, layout.size))
    for part in chunks(layout.size, 32):
        report("mapping", part.start / layout.size)
        points = layout.points(part)
        points[~layout.shows(points, model.coverage, mask)] = np.nan
        layers[:, part] = (model.predict_with_std if std else model.predict)(points)
    layers = layers.reshape(-1, *layout.shape)
    radius = None if mask is False else model.coverage.radius if mask is True else float(mask)
    return Grid(model, layout, layers[0], layers[1] if std else None, radius)


def _position(inputs: Sequence[str], name: str) -> int:
    keys = [name_key(each) for each in inputs]
    if name_key(name) not in keys:
        raise InputError(f"{name!r} is not an input; the inputs are {', '.join(inputs)}")
    return inputs.index(name) if name in inputs else keys.index(name_key(name))
