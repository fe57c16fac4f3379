"""Nested functions sampled at fixed points, which gives the error of every step at once."""

import numpy as np

from pestolab.runtime.arrays import Floats, chunks
from pestolab.runtime.cache import cached, cached_briefly
from pestolab.runtime.parallel import in_parallel
from pestolab.runtime.progress import report
from pestolab.solvers.expansion import Expansion
from pestolab.solvers.path import gaps_by_step, squared_errors

# Below this share of the terms being summed, the quadratic form has lost too many digits.
_CANCELLATION = 1e-8
_STRIDE = 32


@cached
def sampled(functions: Expansion, points: Floats) -> Floats:
    """Every function at the points, one row a function."""
    report("computing the true error", 0.0)
    return functions.evaluate(points, len(functions.centers))


@cached
def gram(functions: Expansion, points: Floats) -> Floats:
    """The mean over the points of each product of two functions."""
    values = sampled(functions, points)
    parts = in_parallel(
        lambda part: values[:, part] @ values[:, part].T, chunks(len(points), 1, 10_000)
    )
    return np.asarray(sum(parts) / len(points))


@cached
def _overlap(functions: Expansion, points: Floats, target: Floats) -> Floats:
    return sampled(functions, points) @ target / len(points)


@cached_briefly
def walk(
    functions: Expansion, coefficients: Floats, points: Floats, target: Floats
) -> tuple[Floats, list[Floats]]:
    """In one pass: the mean squared gap of each partial sum, and every `_STRIDE`th sum itself."""
    squares, sums = [], [np.zeros(len(points))]
    for gap in gaps_by_step(coefficients, sampled(functions, points), target):
        squares.append(gap.dot(gap))
        if len(squares) % _STRIDE == 0:
            sums.append(target - gap)
    return np.array(squares) / len(points), sums


def partial_sum(
    functions: Expansion, coefficients: Floats, points: Floats, target: Floats, terms: int
) -> Floats:
    """The sum of the first `terms` functions, from the pass that found its errors to `target`."""
    sums, rest = walk(functions, coefficients, points, target)[1], terms % _STRIDE
    rows = slice(terms - rest, terms)
    return sums[terms // _STRIDE] + coefficients[rows] @ sampled(functions, points)[rows]


def leading_sums(symmetric: Floats) -> Floats:
    """The sum of each leading square block."""
    return np.cumsum(2 * np.tril(symmetric).sum(axis=1) - np.diagonal(symmetric))


def errors_by_step(
    functions: Expansion,
    coefficients: Floats,
    points: Floats,
    target: Floats,
    one_of_many: bool = False,
) -> Floats:
    """The mean squared gap between `target` and the fit at the points; entry j − 1 has j centres.

    When many fits share the functions, their Gram matrix gives each one's errors far sooner.
    """
    first = functions.terms(1) - 1
    if one_of_many:
        squares = leading_sums(gram(functions, points) * np.outer(coefficients, coefficients))
        cross = np.cumsum(coefficients * _overlap(functions, points, target))
        errors: Floats = squares - 2 * cross + np.mean(target**2)
        if errors.min() >= _CANCELLATION * squares.max():
            return errors[first:]
    return squared_errors(coefficients, sampled(functions, points), target)[first:]
