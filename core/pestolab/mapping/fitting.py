"""From checked data to a map model."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pestolab import fitting
from pestolab.errors import InputError
from pestolab.inputs.coordinates import unit_scale
from pestolab.io.table import row_list
from pestolab.mapping import headings
from pestolab.mapping.check import Measurements
from pestolab.mapping.model import MapModel
from pestolab.mapping.stated_errors import noise_to_assume
from pestolab.mapping.transforms import TRANSFORMS, crowd_towards_zero

ROUGH_ROWS = 500

_GLOBE_AXES = ("km east of the centre", "km north of the centre", "km above the centre")


def fit_map(
    data: Measurements,
    *,
    log: bool = False,
    floor: bool | None = None,
    noise: float | str | None = None,
    **options: Any,
) -> MapModel:
    """Fit checked data. `options` are those of `pestolab.fit`; a shape on the globe is in 1/km.

    `noise` is in the value's units, also with `log`, and takes the place of an error column.
    `floor` stops predictions at zero: by default, if the values crowd towards it and never cross.
    """
    transform = TRANSFORMS["log" if log else "none"]
    if len(wrong := np.flatnonzero(data.values <= transform.lower_bound)):
        raise InputError(
            f"{data.source}: row {data.rows[wrong[0]]}, column {data.columns.value!r}: "
            f"the log transform needs positive values; got {data.values[wrong[0]]:g}"
        )
    columns = data.columns
    errors: Any = data.errors if noise is None else noise
    if log and noise == "poisson":
        errors = np.sqrt(data.values)
    if errors is not None and not isinstance(errors, str) and np.all(errors > 0):
        errors = transform.forward_std(data.values, errors)

    globe = data.coverage.globe
    options.setdefault("places", 3 if globe else 2 * _is_plan(data))
    # With names, the bare fit too matches a DataFrame's columns, and refuses degrees for km.
    names = (*_GLOBE_AXES, *columns.inputs[2:]) if globe else columns.inputs
    points = pd.DataFrame(globe.embed(data.points) if globe else data.points, columns=names)
    values = transform.forward(data.values)
    warning = ""
    if columns.error and noise is None:
        errors, warning = noise_to_assume(points, values, errors, columns, options)
    if errors is None or noise is not None:
        columns = replace(columns, error=None, error_guessed=False)
    fit = fitting.fit(points, values, noise=errors, **options)
    wild = tuple(data.rows[fit.wild_rows].tolist())
    named = f"Wild in {columns.value!r}: {row_list(wild)}." if wild else ""
    fit = replace(fit, warnings=tuple(filter(None, (*fit.warnings, named, warning))))
    if floor is None:
        floor = not log and crowd_towards_zero(np.delete(data.values, fit.wild_rows), 2, 0.5)
    return MapModel(fit, columns, data.coverage, transform, floor, data.crs, data.units, wild)


def _is_plan(data: Measurements) -> bool:
    """Whether the first two inputs are distances on a map, in one unit."""
    names, spreads = data.columns.inputs[:2], 1 / (unit_scale(data.points[:, :2]) + 1e-300)
    is_named = len(names) == 2 and headings.map_axes(names) is not None
    is_alike = set(names).isdisjoint(data.columns.dates) and spreads.max() < 100 * spreads.min()
    return is_named and is_alike


def rough_map(data: Measurements, **options: Any) -> MapModel:
    """A first look, from a few hundred rows, with the extent and mask of all the data."""
    return fit_map(data.subsample(ROUGH_ROWS), **options)
