"""From checked data to a map model."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

import pestolab
from pestolab.arrays import Floats
from pestolab.errors import InputError
from pestolab.mapping.check import Measurements
from pestolab.mapping.model import MapModel
from pestolab.mapping.transforms import TRANSFORMS

ROUGH_ROWS = 500

_GLOBE_AXES = ("km east of the centre", "km north of the centre", "km above the centre")


def fit_map(
    data: Measurements, *, log: bool = False, noise: float | str | None = None, **options: Any
) -> MapModel:
    """Fit checked data. `options` are those of `pestolab.fit`; a shape on the globe is in 1/km.

    `noise` is in the value's units, also with `log`, and takes the place of an error column.
    """
    transform = TRANSFORMS["log" if log else "none"]
    if len(wrong := np.flatnonzero(data.values <= transform.lower_bound)):
        raise InputError(
            f"{data.source}: row {data.rows[wrong[0]]}, column {data.columns.value!r}: "
            f"the log transform needs positive values; got {data.values[wrong[0]]:g}"
        )
    columns = data.columns if noise is None else replace(data.columns, error=None)
    errors: Any = data.errors if noise is None else noise
    if log and noise == "poisson":
        errors = np.sqrt(data.values)
    if errors is not None and not isinstance(errors, str) and np.all(errors > 0):
        errors = transform.forward_std(data.values, errors)

    globe = data.coverage.globe
    if globe and options.get("scaling") is None:
        options["scaling"] = "equal"
    # With names, the bare fit too matches a DataFrame's columns, and refuses degrees for km.
    names = (*_GLOBE_AXES, *columns.inputs[2:]) if globe else columns.inputs
    points = pd.DataFrame(globe.embed(data.points) if globe else data.points, columns=names)
    values = transform.forward(data.values)
    extra = _unexplained_std(points, values, errors, options) if columns.error else 0.0
    fit = pestolab.fit(
        points, values, noise=np.hypot(errors, extra) if extra else errors, **options
    )
    if extra:
        warning = f"The values scatter more than their errors allow: added an sd of {extra:.3g}."
        fit = replace(fit, warnings=(*fit.warnings, warning))
    return MapModel(fit, columns, data.coverage, transform)


def rough_map(data: Measurements, **options: Any) -> MapModel:
    """A first look, from a few hundred rows, with the extent and mask of all the data."""
    return fit_map(data.subsample(ROUGH_ROWS), **options)


def _unexplained_std(
    points: pd.DataFrame, values: Floats, errors: Floats, options: dict[str, Any]
) -> float:
    """The noise that stated errors leave out, if it is beyond doubt; else 0.

    Instruments often report their precision only, and a fit that believes them chases noise.
    """
    if options.get("method", "auto") != "auto":
        return 0.0
    # The noise level comes from the tuning, which needs no path.
    options = dict(options, max_centers=1)
    seen = float(pestolab.fit(points, values, **options).noise) ** 2
    stated = float(np.mean(errors**2))
    by_chance = float(np.sqrt(2 * np.sum((errors**2 / stated) ** 2))) / len(errors)
    return float(np.sqrt(seen - stated)) if seen > stated * max(2, 1 + 4 * by_chance) else 0.0
