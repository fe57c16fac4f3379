"""The exact error of predicting each value from the others, at every step of a path.

It needs no noise level. Unlike SURE, it sees a fit that swings between the nodes.
"""

import numpy as np

from pestolab.prediction.surface import Surface
from pestolab.runtime.arrays import Floats, chunks
from pestolab.runtime.parallel import in_parallel
from pestolab.solvers.sparse import SparseExpansion, estimated_curves

# With less freedom than this left at a point, its miss is 0/0.
_LEAST_FREEDOM = 1e-11


def leave_one_out_curve(fit: Surface) -> Floats:
    """The mean squared miss; entry j − 1 belongs to j centres, whose places stay as they are."""
    if isinstance(fit.functions, SparseExpansion):
        in_order = fit.data.take(fit.order)
        return np.asarray(estimated_curves(fit.functions, fit.path.coefficients, in_order)[3])
    return _of_interpolation(fit) if fit.functions.refit_inverse is None else _of_refit(fit)


def _of_interpolation(fit: Surface) -> Floats:
    """The miss is the residual, except at a centre i: there it is (A⁻¹y)_i / (A⁻¹)_ii (Rippa)."""
    inverse, steps = fit.functions.inverse, len(fit.order)
    coefficients, sums = fit.path.coefficients[-steps:], fit.path.residual * len(fit.sample)
    for band in chunks(steps, steps, 2**16):
        # These centres count from their own steps on.
        columns = inverse[band.start :, band]
        weights = np.cumsum(columns * coefficients[band.start :, None], axis=0)
        diagonal = np.maximum(np.cumsum(np.square(columns), axis=0), 1e-100)
        gains = np.square(weights) * (diagonal**-2 - fit.functions.ridge**2)
        sums[band.start :] += gains.sum(axis=1)
    return sums / len(fit.sample)


def _of_refit(fit: Surface) -> Floats:
    """The miss is the residual over 1 − H_ii."""
    sample, functions, factors = fit.sample, fit.functions, fit.sample.ridge_factors

    def sums(part: slice) -> Floats:
        values = functions.evaluate(sample.X[part], len(fit.order))
        gaps = sample.y[part] - np.cumsum(values * fit.path.coefficients[:, None], axis=0)
        freedom = 1 - np.cumsum(np.square(values), axis=0) / factors[part]
        misses = np.where(
            freedom > _LEAST_FREEDOM, gaps / np.maximum(freedom, _LEAST_FREEDOM), np.inf
        )
        return np.asarray(np.square(misses).sum(axis=1))

    total = np.sum(in_parallel(sums, chunks(len(sample), len(fit.order), 2**18)), axis=0)
    return np.asarray(total[functions.terms(0) :] / len(sample))
