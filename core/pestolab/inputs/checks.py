"""Input is checked once, here; the numerics behind see only clean float arrays."""

import math
from numbers import Integral, Real
from typing import Any

import numpy as np

from pestolab.errors import InputError
from pestolab.runtime.arrays import Floats

#: Squares of larger numbers, summed over many rows, would overflow.
LARGEST = 1e140
_ROWS_SHOWN = 5


def numbers(name: str, values: Any, gaps: bool = False) -> Floats:
    """A float64 copy of `values`, finite unless it may have `gaps`. Errors name the rows."""
    try:
        if np.iscomplexobj(values) or np.asarray(values).dtype.kind in "mM":
            raise TypeError("it holds complex numbers or dates")
        if np.ma.isMaskedArray(values):
            values = np.ma.filled(values.astype(float), np.nan)
        elif hasattr(values, "iloc"):
            values = values.to_numpy(dtype=float, na_value=np.nan)
        array = np.array(values, dtype=float, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"{name} must be an array of real numbers: {cause}") from error
    if array.ndim == 0:
        raise InputError(f"{name} must be an array; got {type(values).__name__}")
    if not np.abs(array).max(initial=0) < LARGEST:
        array[np.isinf(array)] = np.nan
        refuse_rows(f"{name} has NaN or infinity", np.isnan(array) & (not gaps))
        refuse_rows(f"{name} has numbers beyond ±{LARGEST:g}", np.abs(array) >= LARGEST)
    return array


def refuse_rows(problem: str, bad: Any) -> None:
    """Raise if any entry of `bad` is true, and say in which rows."""
    rows = np.unique(np.nonzero(bad)[0])
    if len(rows):
        shown = ", ".join(map(str, rows[:_ROWS_SHOWN]))
        more = f" and {len(rows) - _ROWS_SHOWN:,} more" if len(rows) > _ROWS_SHOWN else ""
        raise InputError(f"{problem} in row{'s' * (len(rows) > 1)} {shown}{more} (counted from 0)")


def column_names(table: Any) -> tuple[str, ...] | None:
    """The column names of a DataFrame, if they tell its columns apart."""
    names = tuple(map(str, getattr(table, "columns", ())))
    return names if names and len(set(names)) == len(names) else None


def points(name: str, values: Any, gaps: bool = False) -> Floats:
    """One point a row. A flat array is points on a line."""
    array = numbers(name, values, gaps)
    if array.ndim == 1:
        return array[:, None]
    if array.ndim > 2 or not array.shape[1]:
        raise InputError(f"{name} must be a table of one row a point; its shape is {array.shape}")
    return array


def points_like(name: str, values: Any, dimension: int, names: tuple[str, ...] | None) -> Floats:
    """Points with the fitted data's columns, by name where both have names. Gaps are NaN."""
    if names and hasattr(values, "columns"):
        labels = {str(label): label for label in values.columns}
        if missing := [column for column in names if column not in labels]:
            raise InputError(f"{name} has no column {', '.join(map(repr, missing))}")
        values = values[[labels[column] for column in names]]
    array = points(name, values, gaps=True)
    if np.ndim(values) == 1 and dimension > 1 and len(array) in (0, dimension):
        return array.reshape(-1, dimension)
    if array.shape[1] != dimension:
        raise InputError(
            f"{name} must have {dimension} column{'s' * (dimension > 1)}, as X had; "
            f"its shape is {np.shape(values)}"
        )
    return array


def column(name: str, values: Any, rows: int) -> Floats:
    """One number for each of the `rows` points."""
    array = numbers(name, values)
    if array.shape[1:] not in ((), (1,)):
        remedy = "; fit_columns fits several" if name == "y" else ""
        raise InputError(f"{name} must be one column, but its shape is {array.shape}{remedy}")
    if len(array) != rows:
        raise InputError(f"X has {rows:,} rows but {name} has {len(array):,}")
    return array.ravel()


def whole_number(name: str, value: Any, least: int = 1, most: float = math.inf) -> int:
    is_whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not (is_whole and least <= value <= most):
        span = f"of at least {least:,}" if most == math.inf else f"from {least:,} to {most:,}"
        raise InputError(f"{name} must be a whole number {span}; got {value!r}")
    return int(value)


def not_negative(name: str, value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) < LARGEST:
        raise InputError(f"{name} must be a finite number, zero or more; got {value!r}")
    return float(value)


def positive(name: str, value: Any) -> float:
    if not (isinstance(value, int | float | np.number) and 1e-150 < value < 1e150):
        raise InputError(f"{name} must be a positive, finite number; got {value!r}")
    return float(value)
