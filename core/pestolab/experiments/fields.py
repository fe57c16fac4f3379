"""The power function, the Lebesgue functions and the uncertainty of any step, as pictures."""

import math

import numpy as np
from numpy.typing import NDArray

from pestolab.experiments import runs
from pestolab.experiments.bounds import truth_norm
from pestolab.experiments.runs import Run
from pestolab.experiments.setting import Setting
from pestolab.inputs import checks
from pestolab.problems.domain import Domain
from pestolab.runtime.arrays import Floats, chunks, column_squares
from pestolab.runtime.cache import cached, is_cached
from pestolab.runtime.parallel import in_parallel
from pestolab.solvers.expansion import Expansion, lower_product

# Longer paths take the coarse grid, as do the fields that cost j² a pixel at each step.
_LONGEST_FINE_PATH = 640
# Tables of this many steps are quick, and cover the first picture of most runs.
_FIRST_STEPS = 128


@cached
def _tables(functions: Expansion, domain: Domain, steps: int) -> NDArray[np.float32]:
    """P² and Λ², each with one row a step and one column a pixel."""
    points = domain.grid(domain.coarse if len(functions.centers) > _LONGEST_FINE_PATH else None)
    tables = np.empty((2, steps, len(points)), dtype=np.float32)
    # Λ²_j = Σ_{a,b≤j} M_ab V_a V_b with M = L⁻¹L⁻ᵀ, so each step adds one row's worth.
    inverse = functions.inverse[:steps, :steps]
    products = inverse @ inverse.T
    increments = np.tril(products) + np.tril(products, -1)

    def fill(part: slice) -> None:
        V = functions.newton(points[part], steps)
        lebesgue = np.cumsum(V * lower_product(increments, V), axis=0)
        power = 1 - np.cumsum(V * V, axis=0) - functions.ridge * lebesgue
        tables[0, :, part], tables[1, :, part] = power, lebesgue

    in_parallel(fill, chunks(len(points), 1, 256))
    return tables


def _from_table(run: Run, step: int, which: int) -> Floats:
    functions, domain, steps = run.fit.functions, run.problem.domain, run.steps
    if not is_cached(_tables, functions, domain, steps):
        steps = tabulated_steps(functions, step)
    squares = _tables(functions, domain, steps)[which, step - 1]
    return domain.picture(np.sqrt(np.maximum(squares, 0)))


def power_function(run: Run, step: int) -> Floats:
    """P of equation (3): the largest error that a function of unit norm can have."""
    return _from_table(run, step, 0)


def lebesgue_l2(run: Run, step: int) -> Floats:
    """Λ, the root sum of squares of the cardinal functions: the factor on the noise sd."""
    return _from_table(run, step, 1)


@cached
def _coarse_basis(functions: Expansion, domain: Domain, steps: int) -> Floats:
    return functions.newton(domain.grid(domain.coarse), steps)


def tabulated_steps(functions: Expansion, step: int) -> int:
    """The length of the table that holds `step`: a short one, or that of the whole path."""
    steps = len(functions.centers)
    return steps if step > _FIRST_STEPS else min(steps, _FIRST_STEPS)


def coarse_basis(functions: Expansion, domain: Domain, step: int) -> Floats:
    """The first `step` functions of the greedy basis on the coarse grid, one a row."""
    return _coarse_basis(functions, domain, tabulated_steps(functions, step))[:step]


def cardinal_functions(functions: Expansion, newton: Floats) -> Floats:
    """From the leading basis functions at some points, their centres' cardinal functions there."""
    return functions.inverse[: len(newton), : len(newton)].T @ newton


def lebesgue_l1(run: Run, step: int) -> Floats:
    """The usual Lebesgue function, the sum of the cardinal functions' sizes (Remark 2.2)."""
    functions, domain = run.fit.functions, run.problem.domain
    V = coarse_basis(functions, domain, step)
    parts = in_parallel(
        lambda part: np.abs(cardinal_functions(functions, V[:, part])).sum(axis=0),
        chunks(V.shape[1], 1, 1000),
    )
    return domain.picture(np.concatenate(parts))


def cardinal_function(run: Run, step: int, center: int) -> Floats:
    """The weight that the interpolant on `step` centres gives to one of them, counted from 0."""
    functions, domain = run.fit.functions, run.problem.domain
    column = functions.inverse[:step, checks.whole_number("the centre", center, 0, step - 1)]
    return domain.picture(column @ coarse_basis(functions, domain, step))


def pointwise_bound(run: Run, step: int) -> Floats:
    """Proposition 2.1's bound on the expected squared error: 2‖f‖²P² + 2jσ²Λ²."""
    noise = np.broadcast_to(np.square(run.problem.sd), len(run.problem.X))[run.fit.order[:step]]
    power, lebesgue = power_function(run, step) ** 2, lebesgue_l2(run, step) ** 2
    return np.asarray(2 * truth_norm(run) * power + 2 * noise.sum() * lebesgue)


def lebesgue_bound(run: Run, step: int) -> float:
    """A bound on Λ of Remark 2.3's form F/√λ, with the largest Q as F. Infinite if λ = 0.

    The paper leaves F open. This one holds because λΛ² = Q² − P², and it falls with the fill
    distance as the remark says.
    """
    functions = run.fit.functions
    V = coarse_basis(functions, run.problem.domain, step)
    largest = max(1 - column_squares(V).min(), 0)
    return math.sqrt(largest / functions.ridge) if functions.ridge else math.inf


def uncertainty(run: Run, step: int) -> Floats:
    """The sd of the surface, in the units of the values."""
    return _sd(run.setting, step)


@cached
def _sd(setting: Setting, step: int) -> Floats:
    fit, domain = runs.run(setting).fit.at(step), setting.domain
    return domain.picture(fit.predict_std(domain.grid(domain.coarse)))
