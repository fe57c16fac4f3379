"""The expected squared error of a fit, if the surface is a draw from the prior."""

import numpy as np

from pestolab.runtime.arrays import Floats, Indices, chunks
from pestolab.runtime.parallel import in_parallel
from pestolab.runtime.progress import report
from pestolab.solvers.expansion import Expansion, MatrixExpansion, lower_product
from pestolab.solvers.greedy import RANK_TOLERANCE
from pestolab.solvers.refit import LEAST_RIDGE


def error_variance(
    functions: Expansion, dof: Floats, amplitude: float, noise: float, Z: Floats
) -> Floats:
    """At the points Z: what the basis misses, plus what the noise leaves open of the rest.

    `dof` holds the degrees of freedom of each step up to the one in question.
    """
    variance, step = np.empty(len(Z)), len(dof)
    # Exact data too carry rounding error, in the functions that they determine. The others, which
    # only tell the trend from the kernel, keep their prior variance.
    gains = np.diff(dof, prepend=np.arange(functions.terms(0) + 1))
    noises = np.maximum(noise, amplitude * np.where(gains > 0.5, RANK_TOLERANCE, LEAST_RIDGE))
    refit = functions.refit_inverse if isinstance(functions, MatrixExpansion) else None

    def fill(part: slice) -> None:
        newton = functions.newton(Z[part], step)
        variance[part] = amplitude * np.maximum(1 - _squares(newton), RANK_TOLERANCE)
        if refit is not None:
            features = np.vstack([functions.coordinates.trend(Z[part]), newton])
            variance[part] += noises @ np.square(lower_product(refit, features))

    functions.newton(Z[:1], step)  # a factor that is built on demand is built once, here
    parts = list(chunks(len(Z), 1, 512))
    for group in chunks(len(parts), 1, 8):
        report("computing the uncertainty", group.start / len(parts))
        in_parallel(fill, parts[group])
    return variance


def _squares(rows: Floats) -> Floats:
    squares: Floats = np.einsum("ij,ij->j", rows, rows)
    return squares


def posterior_covariance(functions: Expansion, step: int, lam: float, Z: Floats) -> Floats:
    """Between the points Z, over the amplitude."""
    newton = functions.newton(Z, step)
    covariance = functions.kernel(functions.coordinates.place(Z)) - newton.T @ newton
    if isinstance(functions, MatrixExpansion) and functions.refit_inverse is not None:
        nested = functions.evaluate(Z, step)
        covariance += lam * nested.T @ nested
    return covariance


def greedy_picks(covariance: Floats, ridge: float, count: int) -> Indices:
    """Each pick has the largest variance left once those before it have been measured."""
    left, rows = np.diagonal(covariance).copy(), np.empty((count, len(covariance)))
    picks = np.empty(count, dtype=np.intp)
    for k in range(count):
        picks[k] = pick = left.argmax()
        pivot = max(left[pick], 0) + max(ridge, RANK_TOLERANCE)
        rows[k] = (covariance[pick] - rows[:k, pick] @ rows[:k]) / np.sqrt(pivot)
        left -= np.square(rows[k])
        left[pick] = -np.inf
    return picks
