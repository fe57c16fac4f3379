"""From checked data to a map model."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pestolab import fitting
from pestolab.errors import InputError, look_up
from pestolab.mapping.check import Measurements
from pestolab.mapping.model import MapModel
from pestolab.mapping.transforms import TRANSFORMS
from pestolab.methods import METHODS
from pestolab.runtime.arrays import Floats

ROUGH_ROWS = 500

_TRIAL_ROWS = 2_000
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
    warning = ""
    if columns.error and look_up("method", options.get("method", "auto"), METHODS).tunes:
        errors, warning = _noise_to_assume(points, values, errors, options)
    fit = fitting.fit(points, values, noise=errors, **options)
    if warning:
        fit = replace(fit, warnings=(*fit.warnings, warning))
    floor = data.check.floor_advised and not log if floor is None else floor
    return MapModel(fit, columns, data.coverage, transform, floor)


def rough_map(data: Measurements, **options: Any) -> MapModel:
    """A first look, from a few hundred rows, with the extent and mask of all the data."""
    return fit_map(data.subsample(ROUGH_ROWS), **options)


def _noise_to_assume(
    points: pd.DataFrame, values: Floats, errors: Floats, options: dict[str, Any]
) -> tuple[Floats | None, str]:
    """The stated errors, unless they are too small beyond doubt; and what to tell the user.

    Instruments often report their precision only, and a fit that believes them chases noise.
    """
    model = {key: options.get(key) for key in ("kernel", "shape", "scaling", "trend")}
    seen = fitting.tune(points, values, **model).variance
    stated = float(np.mean(errors**2))
    by_chance = float(np.sqrt(2 * np.sum((errors**2 / stated) ** 2))) / len(errors)
    if seen <= stated * max(2, 1 + 4 * by_chance):
        return errors, ""
    extra = float(np.sqrt(seen - stated))
    widened = np.hypot(errors, extra)
    rows = np.sort(np.random.default_rng(0).permutation(len(values))[:_TRIAL_ROWS])
    weighted, plain = (
        fitting.fit(points.iloc[rows], values[rows], noise=noise, **options).cross_validate().rmse
        for noise in (widened[rows], None)
    )
    finding = "The values scatter more than their errors allow"
    if weighted < plain:
        return widened, f"{finding}: added an sd of {extra:.3g}."
    return None, f"{finding}, and the errors do not improve the fit: the noise is estimated."
