"""What a referee asks of a set of centres. To add a measure, list it in `MEASURES`.

All but the largest error depend on the basis alone, so runs that share one share them too.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import svdvals
from scipy.linalg.blas import strmm
from scipy.spatial import KDTree

from pestolab.experiments.fields import cardinal_functions, coarse_basis, tabulated_steps
from pestolab.experiments.runs import Run
from pestolab.experiments.sampled import sampled
from pestolab.problems.domain import Domain
from pestolab.runtime.arrays import Floats, Indices, chunks, column_squares
from pestolab.runtime.cache import cached
from pestolab.runtime.progress import report
from pestolab.solvers.expansion import Expansion
from pestolab.solvers.path import gaps_by_step

#: A curve has about this many steps, in equal ratios.
_CURVE_STEPS = 48


@dataclass(frozen=True)
class Measure:
    name: str
    label: str
    #: The value for a run with so many centres.
    at: Callable[[Run, int], float]
    #: From the kernel's smoothness ν and the dimension, the power of j that theory gives.
    exponent: Callable[[float, int], float]
    #: Whether that holds only without noise.
    needs_exact_values: bool = False

    def curve(self, run: Run) -> tuple[Indices, Floats]:
        """Steps from the first to the last, the chosen one among them, and the value at each."""
        spread = np.geomspace(1, run.steps, _CURVE_STEPS).round().astype(np.intp)
        steps, values = np.union1d(spread, [run.fit.n_centers]), []
        for step in steps.tolist():
            report(f"measuring: {self.label}", step / run.steps)
            values.append(self.at(run, step))
        return steps, np.array(values)

    def rate(self, run: Run) -> float | None:
        """The slope against j on log-log axes that theory gives for this run, if it gives one.

        The rates are those of evenly spread centres. For all but the two distances they are bounds.
        """
        setting = run.setting
        exponent = self.exponent(run.fit.kernel.smoothness, setting.dimension)
        applies = setting.selection in EVEN_SELECTIONS and not (
            self.needs_exact_values and setting.noise
        )
        return exponent if applies and math.isfinite(exponent) else None


#: The selection rules that are known to spread their centres evenly.
EVEN_SELECTIONS = ("p", "q", "farthest")


@cached
def fill_distances(centers: Floats, domain: Domain) -> Floats:
    """How far a point of the fine grid can be from the nearest of the first 1, 2, … centres."""
    axis, largest = np.linspace(0, 1, domain.fine), np.empty(len(centers))
    nearest = np.full([domain.fine] * domain.dimension, np.inf)
    for j, center in enumerate(centers):
        np.minimum(nearest, sum(np.ix_(*(axis - center[:, None]) ** 2)), out=nearest)
        largest[j] = nearest.max()
    return np.sqrt(largest)


@cached
def separation(centers: Floats) -> float:
    """Half the least distance between two centres; NaN if there is only one."""
    least = float(KDTree(centers).query(centers, 2)[0][:, 1].min())
    return least / 2 if len(centers) > 1 else math.nan


@cached
def _max_error(functions: Expansion, coefficients: Floats, grid: Floats, truth: Floats) -> Floats:
    gaps = gaps_by_step(coefficients, sampled(functions, grid), truth)
    return np.array([max(gap.max(), -gap.min()) for gap in gaps])[functions.terms(0) :]


def _largest_error(run: Run, step: int) -> float:
    fit, problem = run.fit, run.problem
    errors = _max_error(fit.functions, fit.path.coefficients, run.grid, problem.truth_on_grid)
    return float(errors[step - 1] / problem.unit)


@cached
def _max_power(functions: Expansion, domain: Domain, step: int) -> float:
    """On the coarse grid. P² = Q² − λΛ², so only points with a large Q² need their Λ²."""
    V = coarse_basis(functions, domain, step)
    unexplained = 1 - column_squares(V)

    def largest(points: Indices) -> float:
        lebesgue = np.square(cardinal_functions(functions, V[:, points])).sum(axis=0)
        return float((unexplained[points] - functions.ridge * lebesgue).max(initial=0))

    first = largest(np.array([unexplained.argmax()]))
    return math.sqrt(max(first, largest(np.flatnonzero(unexplained > first))))


def _single(values: Floats) -> NDArray[np.float32]:
    """Tiny entries go: their products would be subnormal, which stalls a matrix product."""
    return np.where(np.abs(values) > 1e-15, values, 0).astype(np.float32)


@cached
def _single_basis(functions: Expansion, domain: Domain, steps: int) -> NDArray[np.float32]:
    return np.ascontiguousarray(_single(coarse_basis(functions, domain, steps)).T)


@cached
def _lebesgue(functions: Expansion, domain: Domain, step: int) -> float:
    """On the coarse grid. Single precision finds the place, and double precision the value."""
    V = _single_basis(functions, domain, tabulated_steps(functions, step))
    inverse, sums = np.asfortranarray(_single(functions.inverse[:step, :step])), []
    for part in chunks(len(V), 1, 500):
        cardinal = strmm(1, inverse, V[part, :step].T, lower=True, trans_a=True)
        sums.append(np.ones(step, np.float32) @ np.abs(cardinal, out=cardinal))
    worst = coarse_basis(functions, domain, step)[:, np.concatenate(sums).argmax()]
    return float(np.abs(cardinal_functions(functions, worst)).sum())


@cached
def _condition(functions: Expansion, step: int) -> float:
    """Of K + λI = LLᵀ. L⁻¹ still has digits where that matrix's least eigenvalue has none."""
    values = svdvals(functions.inverse[:step, :step])
    return float(values[0] / values[-1]) ** 2


MEASURES = {
    measure.name: measure
    for measure in (
        Measure("max_error", "Maximum error", _largest_error, lambda nu, d: -nu / d, True),
        Measure(
            "fill_distance",
            "Fill distance",
            lambda run, j: fill_distances(run.fit.functions.centers, run.problem.domain)[j - 1],
            lambda nu, d: -1 / d,
        ),
        Measure(
            "separation",
            "Separation distance",
            lambda run, j: separation(run.fit.functions.centers[:j]),
            lambda nu, d: -1 / d,
        ),
        Measure(
            "max_power",
            "Largest P",
            lambda run, j: _max_power(run.fit.functions, run.problem.domain, j),
            lambda nu, d: -nu / d,
        ),
        Measure(
            "lebesgue",
            "Lebesgue constant",
            lambda run, j: _lebesgue(run.fit.functions, run.problem.domain, j),
            lambda nu, d: 0.5 if math.isfinite(nu) else math.nan,
        ),
        Measure(
            "condition",
            "Condition number",
            lambda run, j: _condition(run.fit.functions, j),
            lambda nu, d: 1 + 2 * nu / d,
        ),
    )
}


def fitted_slope(x: Floats, y: Floats) -> float | None:
    """The least-squares slope on log-log axes, if at least three points have a place on them."""
    x, y = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
    shown = (x > 0) & (y > 0) & np.isfinite(x + y)
    if len(np.unique(x[shown])) < 3:
        return None
    return float(np.polyfit(np.log(x[shown]), np.log(y[shown]), 1)[0])
