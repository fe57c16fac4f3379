"""From a basis and values to the fit at every step."""

from dataclasses import dataclass

import numpy as np

from pestolab.arrays import Floats
from pestolab.greedy import Basis


@dataclass(frozen=True, eq=False)
class Path:
    """The fits with 1, 2, ... centres. Entry j − 1 of each curve belongs to j centres."""

    #: Of the nested functions, which all steps share.
    coefficients: Floats
    #: Mean squared difference between the fit and the data.
    residual: Floats
    #: Degrees of freedom: the trace of the map from data to fitted values.
    dof: Floats
    #: SURE's noise term, 2σ²·dof/n.
    penalty: Floats
    #: Stein's unbiased estimate of the mean squared error at the nodes.
    sure: Floats


def paper_path(
    basis: Basis, y: Floats, regularization: float, noise: float, exact_trace: bool
) -> Path:
    """Algorithm 1: the fit with j centres is the regularised interpolant of their j values."""
    coefficients = basis.inverse @ y[basis.order]
    residual = squared_errors(coefficients, basis.at_nodes, y)
    dof = np.arange(1.0, len(coefficients) + 1)
    if exact_trace:
        dof -= regularization * np.cumsum(np.einsum("ij,ij->i", basis.inverse, basis.inverse))
    penalty = 2 * noise**2 * dof / len(y)
    return Path(coefficients, residual, dof, penalty, residual + penalty - noise**2)


def squared_errors(coefficients: Floats, functions: Floats, target: Floats) -> Floats:
    """The mean squared gap to `target` of each partial sum of coefficients × functions."""
    gap = target.copy()
    sums = np.empty(len(coefficients))
    for k, coefficient in enumerate(coefficients):
        gap -= coefficient * functions[k]
        sums[k] = gap @ gap
    return sums / len(target)
