"""The power function, the Lebesgue functions and the uncertainty of any step, as pictures."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pestolab.experiments.problem import GRID
from pestolab.model import Fit
from pestolab.problems import unit_grid
from pestolab.runtime.arrays import Floats, chunks, frozen
from pestolab.runtime.cache import cached, is_cached
from pestolab.runtime.parallel import in_parallel
from pestolab.solvers.expansion import Expansion, lower_product

# For fields that cost j² a pixel at each step, and for very long paths.
_COARSE_GRID = frozen(unit_grid(100))
_LONGEST_FINE_PATH = 640
# Tables of this many steps are quick, and cover the first picture of most runs.
_FIRST_STEPS = 128


@dataclass(frozen=True, eq=False)
class _Tables:
    """One row a step and one column a pixel."""

    power: NDArray[np.float32]
    lebesgue: NDArray[np.float32]


@cached
def _tables(functions: Expansion, steps: int) -> _Tables:
    points = GRID if len(functions.centers) <= _LONGEST_FINE_PATH else _COARSE_GRID
    tables = _Tables(*(np.empty((steps, len(points)), dtype=np.float32) for _ in range(2)))
    # Λ²_j = Σ_{a,b≤j} M_ab V_a V_b with M = L⁻¹L⁻ᵀ, so each step adds one row's worth.
    inverse = functions.inverse[:steps, :steps]
    products = inverse @ inverse.T
    increments = np.tril(products) + np.tril(products, -1)

    def fill(part: slice) -> None:
        V = functions.newton(points[part], steps)
        lebesgue = np.cumsum(V * lower_product(increments, V), axis=0)
        power = 1 - np.cumsum(V * V, axis=0) - functions.ridge * lebesgue
        tables.power[:, part], tables.lebesgue[:, part] = power, lebesgue

    in_parallel(fill, chunks(len(points), 1, 256))
    return tables


def _tables_through(functions: Expansion, step: int) -> _Tables:
    steps = len(functions.centers)
    early = step <= _FIRST_STEPS < steps and not is_cached(_tables, functions, steps)
    return _tables(functions, _FIRST_STEPS if early else steps)


def _square(values: NDArray[np.floating]) -> Floats:
    side = round(len(values) ** 0.5)
    return values.astype(float).reshape(side, side)


def power_function(fit: Fit, step: int) -> Floats:
    """P of equation (3): the largest error that a function of unit norm can have."""
    return _square(np.sqrt(np.maximum(_tables_through(fit.functions, step).power[step - 1], 0)))


def lebesgue_l2(fit: Fit, step: int) -> Floats:
    """Λ, the root sum of squares of the cardinal functions: the factor on the noise sd."""
    return _square(np.sqrt(np.maximum(_tables_through(fit.functions, step).lebesgue[step - 1], 0)))


@cached
def _coarse_basis(functions: Expansion) -> Floats:
    return functions.newton(_COARSE_GRID, len(functions.centers))


def lebesgue_l1(fit: Fit, step: int) -> Floats:
    """The usual Lebesgue function, the sum of the cardinal functions' sizes (Remark 2.2)."""
    V, inverse = _coarse_basis(fit.functions), fit.functions.inverse[:step, :step]
    parts = in_parallel(
        lambda part: np.abs(inverse.T @ V[:step, part]).sum(axis=0), chunks(V.shape[1], 1, 1000)
    )
    return _square(np.concatenate(parts))


def uncertainty(fit: Fit, step: int) -> Floats:
    """The sd of the surface, in the units of the values."""
    return _square(fit.at(step).predict_std(_COARSE_GRID))
