"""Every point as a centre, for rough data of any size.

The points are put in order from coarse to fine, as a rough kernel's greedy selection would. Step j
is the Gaussian process of the first j, with each place conditioned on a few of them. The curves
are estimated from a sample of the points at some of the steps, and joined by straight lines.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import lapack, solve

from pestolab.inputs.sample import Sample
from pestolab.runtime.arrays import Floats, Indices
from pestolab.runtime.cache import digest
from pestolab.runtime.progress import report, stop_if_cancelled
from pestolab.solvers.expansion import Expansion
from pestolab.solvers.neighbors import Neighborhoods
from pestolab.solvers.path import Path, Prior, Solution

# The nearest sites are doubled for as long as that takes this much off the expected error.
_FEWEST_NEAREST, _MOST_NEAREST, _WORTH_DOUBLING = 24, 384, 0.03
# Beyond this many, one matrix for all points is better and no slower, if the memory holds it.
_DENSE_NEAREST = 48
_TREND_POINTS = 600
_CURVE_POINTS = 300


@dataclass(frozen=True, eq=False)
class SparseExpansion(Expansion):
    """Its coefficients are the trend's, and then what the trend leaves of each centre's value."""

    #: What is added to the kernel matrix at each centre.
    diagonal: Floats
    nearest: int

    @property
    def fingerprint(self) -> bytes:
        coordinates = vars(self.coordinates).values()
        return digest(self.kernel, *coordinates, self.centers, self.diagonal, self.nearest)

    def weights(self, coefficients: Floats, step: int) -> Floats:
        return coefficients[: self.terms(step)]

    def surface(self, weights: Floats, Z: Floats) -> Floats:
        trend = weights[: self.terms(0)] @ self.coordinates.trend(Z)
        return np.asarray(trend + self.neighborhoods(weights).krige(self.coordinates.place(Z))[0])

    def neighborhoods(self, weights: Floats) -> Neighborhoods:
        """The first centres, as many as have a weight."""
        step, values = len(weights) - self.terms(0), weights[self.terms(0) :]
        sites, ridges = self.coordinates.place(self.centers[:step]), self.diagonal[:step]
        return Neighborhoods(self.kernel, sites, values, ridges, self.nearest, ordered=True)


@dataclass(frozen=True, eq=False)
class DenseExpansion(SparseExpansion):
    """Its surface is conditioned on all the centres. Only its variance comes from the nearest."""

    def weights(self, coefficients: Floats, step: int) -> Floats:
        leading, placed = self.terms(0), self.coordinates.place(self.centers[:step])
        for jitter in (0, *np.geomspace(1e-14, 1, 8)):
            matrix = self.kernel(placed)
            matrix[np.diag_indices(step)] += self.diagonal[:step] + jitter
            stop_if_cancelled()
            values = coefficients[leading : leading + step]
            *_, solved, failed = lapack.dposv(matrix.T, values, overwrite_a=True)
            if not failed:
                break
        return np.append(coefficients[:leading], solved)

    surface = Expansion.surface


def solve_sparsely(sample: Sample, prior: Prior, memory: int = 0) -> Solution:
    report("ordering the points", 0.0)
    order = coarse_to_fine(prior.coordinates.place(sample.X))
    sample, lam = sample.take(order), prior.regularization
    functions = SparseExpansion(
        prior.kernel, prior.coordinates, sample.X, lam, lam * sample.ridge_factors, _FEWEST_NEAREST
    )
    slopes = _trend(sample.take(np.arange(min(len(sample), _TREND_POINTS))), prior)
    coefficients = np.concatenate([slopes, sample.y - slopes @ prior.coordinates.trend(sample.X)])
    most = 2 * _DENSE_NEAREST if 8 * len(sample) ** 2 <= memory else _MOST_NEAREST
    nearest = _enough_sites(functions.neighborhoods(coefficients), most)
    functions = replace(functions, nearest=nearest)
    if nearest == most < _MOST_NEAREST:
        functions = DenseExpansion(**vars(functions))
    residual, dof, penalty, _ = estimated_curves(functions, coefficients, sample)
    path = Path(coefficients, residual, dof, penalty, residual + penalty - sample.noise.mean)
    return Solution(functions, path, order, "all nodes")


def coarse_to_fine(points: Floats) -> Indices:
    """One point from each empty cell of ever finer grids, and then the last half at random."""
    rng, n = np.random.default_rng(0), len(points)
    rows = rng.permutation(n)
    points = (points[rows] - points.min(axis=0)) / (np.ptp(points, axis=0).max() or 1)
    mix, picked = rng.random(points.shape[1]), 0
    for level in range(40):
        keys = np.floor(points * 4 ** (level / max(points.shape[1], 2)) + np.pi) @ mix
        # Picked points stand first, so they are the ones found in the cells that they hold.
        first = np.sort(np.unique(keys, return_index=True)[1])
        is_picked = np.arange(n) < picked
        is_picked[first] = True
        moved = np.argsort(~is_picked, kind="stable")
        rows, points, picked = rows[moved], points[moved], int(is_picked.sum())
        if picked > n / 2:
            break
    return rows


def _trend(coarse: Sample, prior: Prior) -> Floats:
    """By generalised least squares on the first points, which hold nearly all that bears on it."""
    matrix = prior.kernel(prior.coordinates.place(coarse.X))
    matrix[np.diag_indices_from(matrix)] += prior.regularization * coarse.ridge_factors + 1e-8
    trend = prior.coordinates.trend(coarse.X)
    weighted = solve(matrix, trend.T, assume_a="pos").T
    return np.asarray(np.linalg.lstsq(weighted @ trend.T, weighted @ coarse.y)[0])


def _enough_sites(near: Neighborhoods, most: int) -> int:
    """Noisy or smooth data, and many dimensions, spread their weights over more sites."""
    rows = np.linspace(0, len(near.sites) - 1, 40).astype(np.intp)

    def error(nearest: int) -> float:
        vars(near)["nearest"] = nearest  # the trees stay
        return float(np.mean(near.leave_one_out(rows)[1] - near.ridges[rows]))

    nearest, before = _FEWEST_NEAREST, error(_FEWEST_NEAREST)
    while nearest < most and (after := error(2 * nearest)) < (1 - _WORTH_DOUBLING) * before:
        nearest, before = 2 * nearest, after
    return nearest


def estimated_curves(functions: SparseExpansion, coefficients: Floats, sample: Sample) -> Floats:
    """Rows of residual, dof, SURE's penalty and leave-one-out error. `sample` is in order."""
    n, whole = len(sample), functions.neighborhoods(coefficients)
    kernel, sites, values, ridges = whole.kernel, whole.sites, whole.values, whole.ridges
    noise = np.broadcast_to(sample.noise.variance, n)
    steps = np.unique(np.maximum(n // np.array([1, 2, 4, 8, 24, 100, 500, 5000, n]), 1))
    count, sums = _CURVE_POINTS * _FEWEST_NEAREST // min(functions.nearest, 96), []
    for done, step in enumerate(steps):
        report("measuring the risk", done / len(steps))
        near = Neighborhoods(kernel, sites[:step], values[:step], ridges[:step], whole.nearest)
        most = count * (4 if step == n else 1)
        centers = np.linspace(0, step - 1, min(step, most)).astype(np.intp)
        others = np.linspace(step, n - 1, min(n - step, most)).astype(np.intp)
        misses, variances = near.leave_one_out(centers)
        kept = ridges[centers] / variances  # 1 − H_ii
        gaps = values[others] - near.krige(sites[others])[0]
        off = np.square(gaps).sum() * (n - step) / max(len(others), 1)
        residual, penalty = (kept * misses) ** 2, 2 * (1 - kept) * noise[centers]
        at_centers = np.mean([residual, n * (1 - kept), penalty, misses**2], axis=1)
        sums.append(step * at_centers + [off, 0, 0, off])
    every = np.arange(1, n + 1)
    return np.array([np.interp(every, steps, curve) for curve in np.transpose(sums) / n])
