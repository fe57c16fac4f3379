"""Whether a column of errors agrees with the scatter of the values, and what follows if not."""

from typing import Any

import numpy as np
import pandas as pd

from pestolab import fitting
from pestolab.errors import look_up
from pestolab.mapping.columns import Columns
from pestolab.methods import METHODS
from pestolab.runtime.arrays import Floats

#: The options of a fit that its trial fits share.
MODEL_OPTIONS = ("kernel", "shape", "scaling", "trend", "places")

_TRIAL_ROWS = 2_000
_QUARTILE = 0.6745  # half of all Gaussian errors are within so many sd
_CLEAR_DEVIANCE = 20.0


def noise_to_assume(
    points: pd.DataFrame, values: Floats, errors: Floats, columns: Columns, options: dict[str, Any]
) -> tuple[Floats | None, str]:
    """The errors to fit with, and what to tell the user. Only a guessed column is set aside."""
    model = {key: options[key] for key in MODEL_OPTIONS if key in options}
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
