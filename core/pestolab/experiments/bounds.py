"""The expected error of the paper's fit at the nodes: its exact split, and two bounds on it."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from pestolab.experiments.problem import truth
from pestolab.experiments.runs import LONGEST_PATH, Run
from pestolab.experiments.sampled import errors_by_step, gram, leading_sums
from pestolab.kernels import Kernel
from pestolab.runtime.arrays import Floats
from pestolab.runtime.cache import cached
from pestolab.solvers.expansion import Expansion

_JITTER = 1e-10


@dataclass(frozen=True, eq=False)
class Bounds:
    """Means over the nodes; entry j − 1 of each curve belongs to j centres."""

    #: An estimate of ‖f‖², from below. It grows without end if f is outside the kernel's space.
    squared_norm: float
    #: E_P = 2‖f‖²·mean(P²).
    power_term: Floats
    #: E_Λ = 2jσ²·mean(Λ²).
    lebesgue_term: Floats
    squared_bias: Floats
    #: σ²·mean(Λ²).
    variance: Floats

    @property
    def paper(self) -> Floats:
        """The bound E of Corollary 2.4."""
        return self.power_term + self.lebesgue_term

    @property
    def sharp(self) -> Floats:
        """‖f‖²·mean(P²) + σ²·mean(Λ²): the cross term has mean zero, so both factors can go."""
        return self.power_term / 2 + self.variance

    @property
    def expected_error(self) -> Floats:
        return self.squared_bias + self.variance


@cached
def squared_norm(kernel: Kernel, points: Floats, values: Floats) -> float:
    """fᵀK⁻¹f, the squared norm of the interpolant, which approaches ‖f‖² from below."""
    matrix = kernel(points)
    matrix[np.diag_indices_from(matrix)] += _JITTER
    factor = cholesky(matrix.T, overwrite_a=True, check_finite=False)
    return float(np.sum(solve_triangular(factor, values, trans="T", check_finite=False) ** 2))


@cached
def mean_power(
    functions: Expansion, regularization: float, points: Floats
) -> tuple[Floats, Floats]:
    """The means of P² and of Λ² over the points at every step, for a Newton basis."""
    products, inverse = gram(functions, points), functions.inverse
    lebesgue = leading_sums(products * (inverse @ inverse.T))
    power = 1 - np.cumsum(np.diagonal(products)) - regularization * lebesgue
    return np.maximum(power, 0), lebesgue


def truth_norm(run: Run) -> float:
    """An estimate of ‖f‖², from below."""
    kernel, problem = run.fit.kernel, run.problem
    samples = problem.domain.grid(problem.domain.sparse)
    # At the nodes only f's values there matter, so their interpolant's norm keeps the bound true.
    return max(
        squared_norm(kernel, samples, truth(run.setting, samples)),
        squared_norm(kernel, problem.X[:LONGEST_PATH], problem.truth_at_nodes[:LONGEST_PATH]),
    )


def bounds(run: Run) -> Bounds:
    """For a run of the paper's method, taking the order of its centres as given."""
    fit, problem = run.fit, run.problem
    X, true_values, inverse = problem.X, problem.truth_at_nodes, fit.functions.inverse
    norm = truth_norm(run)
    power, lebesgue = mean_power(fit.functions, fit.regularization, X)
    noise = np.broadcast_to(np.square(problem.sd), len(X))[fit.order]
    return Bounds(
        norm,
        2 * norm * power,
        2 * np.cumsum(noise) * lebesgue,
        errors_by_step(fit.functions, inverse @ true_values[fit.order], X, true_values),
        leading_sums(gram(fit.functions, X) * ((inverse * noise) @ inverse.T)),
    )
