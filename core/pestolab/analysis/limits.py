"""The sizes that the analysis accepts, and the checks that refuse anything else at once."""

import math

import numpy as np
from numpy.typing import ArrayLike

from pestolab.errors import InputError
from pestolab.inputs import checks
from pestolab.problems.prior import MAX_SEED
from pestolab.runtime.arrays import Floats

#: Rows of a matrix that is factorised in full.
MAX_DENSE = 4_000
#: Points that are only evaluated, or sampled from.
MAX_POINTS = 1_000_000
MAX_FEATURES = 10_000


def within(what: str, value: float, least: float = 1e-100, most: float = 1e100) -> float:
    if not (isinstance(value, int | float | np.integer | np.floating) and least <= value <= most):
        raise InputError(f"{what} must be a number from {least:g} to {most:g}; got {value!r}")
    return float(value)


def noise_variance(noise: float) -> float:
    """σ². Below σ = 1e-6 it would be lost in the rounding of a kernel matrix."""
    return within("noise", noise, least=1e-6, most=1e6) ** 2


def generator(seed: int, stream: int = 0) -> np.random.Generator:
    """Random numbers for one purpose. Streams are independent; a prior draw has stream 1."""
    return np.random.default_rng([stream, checks.whole_number("seed", seed, 0, MAX_SEED)])


def finite(what: str, values: ArrayLike) -> Floats:
    """An array of finite numbers, or just one."""
    array = checks.numbers(what, values if np.iterable(values) else [values])
    return array.reshape(np.shape(values))


def points(what: str, X: ArrayLike, most: int, least: int = 0) -> Floats:
    """`X` with one point a row. A flat array is points on a line."""
    array = checks.points(what, X)
    if not least <= len(array) <= most:
        raise InputError(f"{what} must hold from {least} to {most:,} points; got {len(array):,}")
    return array


def rounding_floor(largest: float, count: int) -> float:
    """Eigenvalues of a `count` × `count` matrix below this level are rounding error."""
    return largest * math.ulp(1.0) * math.sqrt(count)
