"""The sizes that the analysis accepts, and the checks that refuse anything else at once."""

import math

import numpy as np
from numpy.typing import ArrayLike

from pestolab.errors import InputError
from pestolab.runtime.arrays import Floats

#: Rows of a matrix that is factorised in full.
MAX_DENSE = 4_000
#: Points that are only evaluated, or sampled from.
MAX_POINTS = 1_000_000
MAX_FEATURES = 10_000
MAX_DIMENSION = 10
MAX_SEED = 2**64 - 1


def whole(what: str, value: int, most: int, least: int = 1) -> int:
    if isinstance(value, bool) or not (
        isinstance(value, int | np.integer) and least <= value <= most
    ):
        raise InputError(f"{what} must be a whole number from {least} to {most:,}; got {value!r}")
    return int(value)


def within(what: str, value: float, least: float = 1e-100, most: float = 1e100) -> float:
    if not (isinstance(value, int | float | np.integer | np.floating) and least <= value <= most):
        raise InputError(f"{what} must be a number from {least:g} to {most:g}; got {value!r}")
    return float(value)


def noise_variance(noise: float) -> float:
    """σ². Below σ = 1e-6 it would be lost in the rounding of a kernel matrix."""
    return within("noise", noise, least=1e-6, most=1e6) ** 2


def generator(seed: int, stream: int = 0) -> np.random.Generator:
    """Random numbers for one purpose. Streams of the same seed are independent."""
    return np.random.default_rng([stream, whole("seed", seed, MAX_SEED, least=0)])


def finite(what: str, values: ArrayLike) -> Floats:
    try:
        array = np.array(values, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"{what} must be an array of numbers") from None
    if not np.isfinite(array).all():
        raise InputError(f"{what} must not hold NaN or infinity")
    return array


def points(
    what: str, X: ArrayLike, most: int, dimension: int | None = None, least: int = 0
) -> Floats:
    """`X` with one point a row. A flat array is points on a line."""
    array = finite(what, X)
    if array.ndim == 1:
        array = array.reshape(-1, 1 if array.size else dimension or 1)
    if array.ndim != 2 or array.shape[1] == 0 or dimension not in (None, array.shape[1]):
        wanted = f"(n, {dimension or 'dimension'})"
        raise InputError(f"{what} must have shape {wanted}; got {array.shape}")
    if not least <= len(array) <= most:
        raise InputError(f"{what} must hold from {least} to {most:,} points; got {len(array):,}")
    return array


def values_at(what: str, values: ArrayLike, count: int) -> Floats:
    array = finite(what, values)
    if array.shape != (count,):
        raise InputError(f"{what} must have shape ({count},), one a point; got {array.shape}")
    return array


def rounding_floor(largest: float, count: int) -> float:
    """Eigenvalues of a `count` × `count` matrix below this level are rounding error."""
    return largest * math.ulp(1.0) * math.sqrt(count)
