"""Nested functions sampled at fixed points, which gives the error of every step at once."""

import numpy as np

from pestolab.arrays import Floats, chunks
from pestolab.cache import cached
from pestolab.nested import NestedFunctions
from pestolab.parallel import in_parallel
from pestolab.paths import squared_errors
from pestolab.progress import report

# Below this share of the terms being summed, the quadratic form has lost too many digits.
_CANCELLATION = 1e-8
_STRIDE = 32


@cached
def sampled(functions: NestedFunctions, points: Floats) -> Floats:
    """Every function at the points, one row a function."""
    return functions.evaluate(points, len(functions.centers))


@cached
def gram(functions: NestedFunctions, points: Floats) -> Floats:
    """The mean over the points of each product of two functions."""
    report("computing the true error", 0.0)
    values = sampled(functions, points)
    report("computing the true error", 0.5)
    parts = in_parallel(
        lambda part: values[:, part] @ values[:, part].T, chunks(len(points), 1, 10_000)
    )
    return np.asarray(sum(parts) / len(points))


@cached
def _overlap(functions: NestedFunctions, points: Floats, target: Floats) -> Floats:
    return sampled(functions, points) @ target / len(points)


def partial_sum(
    functions: NestedFunctions, coefficients: Floats, points: Floats, terms: int
) -> Floats:
    """The sum of the first `terms` functions, taken from the nearest kept one to be quick."""
    kept = terms // _STRIDE * _STRIDE
    rest = coefficients[kept:terms] @ sampled(functions, points)[kept:terms]
    return rest + _kept_sum(functions, coefficients, points, kept) if kept else rest


@cached
def _kept_sum(
    functions: NestedFunctions, coefficients: Floats, points: Floats, terms: int
) -> Floats:
    return coefficients[:terms] @ sampled(functions, points)[:terms]


def by_step(functions: NestedFunctions, by_term: Floats) -> Floats:
    """Drop the entries of the leading trend terms, so that entry j − 1 belongs to j centres."""
    return by_term[functions.terms(1) - 1 :]


def leading_sums(symmetric: Floats) -> Floats:
    """The sum of each leading square block."""
    return np.cumsum(2 * np.tril(symmetric).sum(axis=1) - np.diagonal(symmetric))


def errors_by_step(
    functions: NestedFunctions, coefficients: Floats, points: Floats, target: Floats
) -> Floats:
    """The mean squared gap between `target` and the fit at the points, for every step."""
    squares = leading_sums(gram(functions, points) * np.outer(coefficients, coefficients))
    cross = np.cumsum(coefficients * _overlap(functions, points, target))
    errors = squares - 2 * cross + np.mean(target**2)
    if errors.min() < _CANCELLATION * squares.max():
        errors = squared_errors(coefficients, sampled(functions, points), target)
    return by_step(functions, errors)
