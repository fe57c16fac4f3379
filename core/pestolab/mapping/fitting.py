"""From checked data to a map model. Stated errors are believed only if the scatter agrees."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pestolab import fitting
from pestolab.errors import InputError, look_up
from pestolab.inputs.coordinates import unit_scale
from pestolab.io.table import row_list
from pestolab.mapping import headings
from pestolab.mapping.check import Measurements
from pestolab.mapping.columns import Columns
from pestolab.mapping.model import TRANSFORMS, MapModel, crowd_towards_zero
from pestolab.methods import METHODS
from pestolab.runtime.arrays import Floats

ROUGH_ROWS = 500

_GLOBE_AXES = ("km east of the centre", "km north of the centre", "km above the centre")
#: The options of a fit that its trial fits share.
_MODEL_OPTIONS = ("kernel", "shape", "scaling", "trend", "places")
_TRIAL_ROWS = 2_000
_QUARTILE = 0.6745  # half of all Gaussian errors are within so many sd
_CLEAR_DEVIANCE = 20.0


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
    need = "the log transform needs positive values" if log else "Poisson noise needs counts"
    wrong = np.flatnonzero(data.values <= 0 if log else data.values < 0)
    if len(wrong) and (log or noise == "poisson"):
        raise InputError(
            f"{data.source}: row {data.rows[wrong[0]]}, column {data.columns.value!r}: "
            f"{need}; got {data.values[wrong[0]]:g}"
        )
    columns, transform = data.columns, TRANSFORMS["log" if log else "none"]
    errors: Any = data.errors if noise is None else noise
    if log and noise == "poisson":
        errors = np.sqrt(data.values)
    if log and errors is not None and not isinstance(errors, str) and np.all(errors > 0):
        errors = np.sqrt(np.log1p((errors / data.values) ** 2))

    globe = data.coverage.globe
    options.setdefault("places", 3 if globe else 2 * _is_plan(data))
    # With names, the bare fit too matches a DataFrame's columns, and refuses degrees for km.
    names = (*_GLOBE_AXES, *columns.inputs[2:]) if globe else columns.inputs
    points = pd.DataFrame(globe.embed(data.points) if globe else data.points, columns=names)
    values = np.log(data.values) if log else data.values
    warning = ""
    if columns.error and noise is None:
        errors, warning = _noise_to_assume(points, values, errors, columns, options)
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


def _noise_to_assume(
    points: pd.DataFrame, values: Floats, errors: Floats, columns: Columns, options: dict[str, Any]
) -> tuple[Floats | None, str]:
    """The errors to fit with, and what to tell the user. Only a guessed column is set aside."""
    model = {key: options[key] for key in _MODEL_OPTIONS if key in options}
    rows = np.sort(np.random.default_rng(0).permutation(len(values))[:_TRIAL_ROWS])

    def misses(noise: Floats | None) -> Floats:
        trial = fitting.fit(points.iloc[rows], values[rows], noise=noise, **model)
        held_out = trial.cross_validate(blocks=False)
        return (held_out.predicted - held_out.observed) * (held_out.fold >= 0)

    plain, name = misses(None), repr(columns.error)
    seen = fitting.tune(points, values, adapt=True, **model).variance
    stated = float(np.mean(errors**2))
    by_chance = float(np.sqrt(2 * np.sum((errors**2 / stated) ** 2))) / len(errors)
    # Instruments often report their precision only, and a fit that believes them chases noise.
    if seen > stated * max(2, 1 + 4 * by_chance):
        finding = f"The values scatter more than their errors in {name} allow"
        extra = float(np.sqrt(seen - stated))
        widened = np.hypot(errors, extra)
        if not look_up("method", options.get("method", "auto"), METHODS).tunes:
            return errors, f"{finding}."
        if not columns.error_guessed or np.mean(misses(widened[rows]) ** 2) < np.mean(plain**2):
            return widened, f"{finding}: added an sd of {extra:.3g}."
    elif not (finding := _disagreement(plain, errors[rows], name)):
        return errors, ""
    if columns.error_guessed:
        return None, f"{finding}, so that column is set aside and the noise is estimated."
    return errors, f"{finding}; the fit uses them, as chosen."


def _disagreement(misses: Floats, errors: Floats, name: str) -> str:
    """How the errors are at odds with what a fit without them misses at rows it has not seen."""
    # A miss holds the noise and more, so no more than half of them should be this small.
    within = np.mean(np.abs(misses) < _QUARTILE * errors)
    is_large = np.median(np.abs(misses) / errors) < _QUARTILE / 1.5
    if is_large and within > min(0.5 + 1.5 / np.sqrt(len(errors)), 0.99):
        return f"The values scatter far less than errors of {np.median(errors):.3g} in {name} would"
    squares = np.minimum(misses**2, np.quantile(misses**2, 0.99)) + np.finfo(float).tiny
    variances = errors**2 + max(np.mean(squares - errors**2), 0.1 * squares.mean())
    variances *= np.mean(squares / variances)
    if np.sum(np.log(variances / squares.mean())) > _CLEAR_DEVIANCE:
        return f"The values scatter no more where {name} is large than where it is small"
    return ""
