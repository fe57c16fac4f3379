"""Rules that pick the next centre. To add one, list it in `SELECTIONS`."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pestolab.runtime.arrays import Floats


@dataclass(frozen=True)
class Selection:
    """The next centre maximises `score(P², residual)`."""

    name: str
    label: str
    score: Callable[[Floats, Floats], Floats]
    #: Whether the score looks at the values. One that does not must be P² itself.
    uses_values: bool = True
    #: Whether P² is the paper's equation (3), Q² − λΛ², rather than Q² as in pivoted Cholesky.
    subtracts_lebesgue: bool = True


def _power(power: Floats, residual: Floats) -> Floats:
    return power


def _residual(power: Floats, residual: Floats) -> Floats:
    return np.square(residual)


def _residual_times_power(power: Floats, residual: Floats) -> Floats:
    return np.square(residual) * np.maximum(power, 0)


def _residual_over_power(power: Floats, residual: Floats) -> Floats:
    return np.square(residual) / np.maximum(power, 1e-15)


SELECTIONS = {
    rule.name: rule
    for rule in (
        Selection("p", "P: power function", _power, uses_values=False),
        Selection("q", "Q: posterior sd", _power, uses_values=False, subtracts_lebesgue=False),
        Selection("f", "f: residual", _residual),
        Selection("fp", "f·P", _residual_times_power),
        Selection("f/p", "f/P", _residual_over_power),
    )
}
