"""The kernel's reproducing kernel Hilbert space: what its norm measures and guarantees."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import solve_triangular

from pestolab.analysis import limits
from pestolab.analysis.information import noisy_factor
from pestolab.errors import InputError
from pestolab.inputs.checks import column, whole_number
from pestolab.kernels import Gaussian, Kernel
from pestolab.problems.domain import corners, midpoints
from pestolab.problems.spectrum import check_kernel
from pestolab.runtime.arrays import Floats, Indices
from pestolab.solvers.greedy import build_basis
from pestolab.solvers.selection import SELECTIONS

_MAX_ENTRIES = 2**24
_MAX_INPUTS = 1_000
# In lengthscales. The extra ones follow the norm up as it diverges at 1/√2.
_WIDTHS = np.union1d(np.geomspace(0.1, 3, 151), (1 + np.geomspace(1e-4, 0.02, 8)) / math.sqrt(2))


@dataclass(frozen=True, eq=False)
class Posterior:
    """μ = Σ α_i κ(·, x_i) and its uncertainty, at the points `at`."""

    kernel: Kernel
    X: Floats
    y: Floats
    noise: float
    at: Floats
    #: α.
    weights: Floats
    #: Row i is α_i κ(·, x_i). The rows sum to the mean.
    bumps: Floats
    mean: Floats
    sd: Floats
    #: ‖μ‖ = √(αᵀKα). |μ| never exceeds it, since κ(0) is 1.
    norm: float
    #: ½ log det(I + K/σ²).
    information: float

    @property
    def slope_bound(self) -> float:
        """μ's slope never exceeds ‖μ‖√(−κ″(0)). Infinite if the kernel has a corner at 0."""
        step = 1e-4 * self.kernel.lengthscale
        near, far = self.change_bound([step, 2 * step]) / np.array([step, 2 * step])
        # Only at a corner does the ratio keep growing as the step shrinks. Elsewhere,
        # extrapolating from two steps to zero removes the first-order error.
        return math.inf if near > 1.002 * far else float(2 * near - far)

    def change_bound(self, distance: ArrayLike) -> Floats:
        """The most that μ can differ between points `distance` apart: ‖μ‖√(2κ(0) − 2κ(d))."""
        similarity = self.kernel.at_distance(limits.finite("distance", distance), self.X.shape[1])
        bound: Floats = self.norm * np.sqrt(2 * np.maximum(1 - similarity, 0))
        return bound


def posterior(
    kernel: Kernel, X: ArrayLike, y: ArrayLike, noise: float = 0.1, at: ArrayLike | None = None
) -> Posterior:
    """Condition the prior on values y at X, which may be empty.

    In one dimension `at` defaults to 401 points from 0 to 1.
    """
    variance = limits.noise_variance(noise)
    wanted = corners(400) if at is None else limits.points("at", at, limits.MAX_POINTS, least=1)
    most = min(limits.MAX_DENSE, _MAX_ENTRIES // len(wanted))
    points, dimension = limits.points("X", X, most), wanted.shape[1]
    if points.size and points.shape[1] != dimension:
        raise InputError(f"X must have shape (n, {dimension}), as at has; got {points.shape}")
    points, values = points.reshape(-1, dimension), column("y", y, len(points))

    factor, information = noisy_factor(kernel, points, variance)
    weights = solve_triangular(factor.T, solve_triangular(factor, values, lower=True))
    cross = kernel(points, wanted)
    explained = np.square(solve_triangular(factor, cross, lower=True)).sum(axis=0)
    return Posterior(
        kernel=kernel,
        X=points,
        y=values,
        noise=float(noise),
        at=wanted,
        weights=weights,
        bumps=weights[:, None] * cross,
        mean=weights @ cross,
        sd=np.sqrt(np.maximum(1 - explained, 0)),
        norm=math.sqrt(max(weights @ kernel(points) @ weights, 0)),
        information=information,
    )


@dataclass(frozen=True, eq=False)
class Envelope:
    """How far the norm lets μ stray from its value at the place where it is steepest."""

    x: float
    y: float
    #: |μ′| there, to compare with the posterior's `slope_bound`.
    slope: float
    #: y ∓ ‖μ‖√(2κ(0) − 2κ(d)), at the posterior's points.
    lower: Floats
    upper: Floats


def envelope(fit: Posterior) -> Envelope:
    """For a posterior on a line, at points in rising order."""
    x = fit.at[:, 0]
    if fit.at.shape[1] != 1 or len(x) < 2 or (np.diff(x) <= 0).any():
        raise InputError("an envelope needs a posterior at two or more rising points on a line")
    slopes = np.abs(np.diff(fit.mean) / np.diff(x))
    index = int(slopes.argmax()) if slopes.any() else len(x) // 2 - 1
    y, reach = float(fit.mean[index]), fit.change_bound(x - x[index])
    return Envelope(float(x[index]), y, float(slopes[index]), y - reach, y + reach)


@dataclass(frozen=True, eq=False)
class ConfidenceBand:
    """centre ± width × sd, at the posterior's points."""

    centre: Floats
    lower: Floats
    upper: Floats
    #: B + R√(2(γ + 1 + log(1/δ))).
    width: float


def confidence_band(fit: Posterior, norm_bound: float, delta: float = 0.05) -> ConfidenceBand:
    """A band that holds a fixed f with ‖f‖ ≤ `norm_bound` everywhere, with probability 1 − δ.

    After Chowdhury and Gopalan (2017), Theorem 2. Its centre, sd and γ use the noise variance
    1 + 2/T, not the fit's, so the centre is flatter than the fit's mean. γ is that of the
    points given.
    """
    norm_bound = limits.within("norm_bound", norm_bound, least=0)
    delta = limits.within("delta", delta, most=1)
    damped = posterior(fit.kernel, fit.X, fit.y, math.sqrt(1 + 2 / max(1, len(fit.y))), fit.at)
    width = norm_bound + fit.noise * math.sqrt(2 * (damped.information + 1 - math.log(delta)))
    reach = width * damped.sd
    return ConfidenceBand(damped.mean, damped.mean - reach, damped.mean + reach, width)


@dataclass(frozen=True, eq=False)
class NormGrowth:
    """fᵀK⁻¹f, the least squared norm that fits f at n inputs, for each n in `counts`."""

    counts: Indices
    #: A prior draw's, which grows like n.
    draw: Floats
    #: The posterior mean's, which levels off below `limit` = ‖μ‖².
    mean: Floats
    limit: float


def norm_growth(fit: Posterior, n: int = 100, seed: int = 0) -> NormGrowth:
    """Read the posterior mean and a prior draw through 1 to n of the points `fit.at`."""
    n = whole_number("n", n, 1, min(_MAX_INPUTS, len(fit.at), _MAX_ENTRIES // len(fit.at)))
    mean = _squared_norms(fit.kernel, fit.at, fit.mean, n)
    # A draw is Lz with K = LLᵀ, so fᵀK⁻¹f is Σz² exactly, even where rounding hides L.
    draw = np.cumsum(np.square(limits.generator(seed, stream=6).standard_normal(n)))
    # Once K is singular to rounding, the mean's norm is held at its last value.
    held = np.pad(mean, (0, n - len(mean)), mode="edge")
    return NormGrowth(np.arange(1, n + 1), draw, held, fit.norm**2)


@dataclass(frozen=True, eq=False)
class BumpNorms:
    """Squared norms of exp(−(x − ½)²/2w²), one for each width w."""

    widths: Floats
    #: Row j − 1 is fᵀK⁻¹f at j inputs in [0, 1]. It rises to the squared norm on that interval.
    sampled: Floats
    #: On the whole line, w²/(ℓ√(2w² − ℓ²)), and infinite up to the critical width ℓ/√2.
    #: Both are None unless the kernel is Gaussian.
    exact: Floats | None
    critical_width: float | None


def bump_norms(kernel: Kernel, widths: ArrayLike | None = None, n: int = 200) -> BumpNorms:
    """What a Gaussian bump costs as it narrows. Widths default to 0.1 to 3 lengthscales.

    `sampled` has n rows, or fewer if the kernel matrix runs out of numerical rank.
    """
    n = whole_number("n", n, 1, _MAX_INPUTS)
    check_kernel(kernel, 1)
    scale = kernel.lengthscale
    sizes = scale * _WIDTHS if widths is None else limits.finite("widths", widths)
    if sizes.ndim != 1 or len(sizes) > _MAX_INPUTS or (sizes <= 0).any():
        raise InputError(f"widths must be a list of at most {_MAX_INPUTS:,} positive numbers")
    inputs = midpoints(n)
    sampled = _squared_norms(kernel, inputs, np.exp(-0.5 * np.square((inputs - 0.5) / sizes)), n)
    if type(kernel) is not Gaussian:
        return BumpNorms(sizes, sampled, None, None)
    with np.errstate(divide="ignore"):
        exact = sizes**2 / (scale * np.sqrt(np.maximum(2 * sizes**2 - scale**2, 0)))
    return BumpNorms(sizes, sampled, exact, scale / math.sqrt(2))


def _squared_norms(kernel: Kernel, points: Floats, values: Floats, steps: int) -> Floats:
    """fᵀK⁻¹f at the first 1, 2, … greedy picks, an order that keeps K⁻¹ computable longest."""
    basis = build_basis(points, kernel, 0.0, steps, rule=SELECTIONS["q"])
    return np.cumsum(np.square(basis.inverse @ values[basis.order]), axis=0)
