"""Fitting a varying width, by Fisher scoring on the exact likelihood of a few hundred points.

The likeliest widths overfit, so they are adopted only if they predict rows that they have not seen.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import lapack
from scipy.spatial.distance import cdist

from pestolab.inputs.coordinates import unit_scale
from pestolab.inputs.sample import Sample
from pestolab.kernels import KERNELS, Gaussian
from pestolab.runtime.arrays import Floats, Indices, chunks
from pestolab.runtime.parallel import in_parallel
from pestolab.runtime.progress import stop_if_cancelled
from pestolab.solvers.greedy import build_basis
from pestolab.solvers.neighbors import Neighborhoods
from pestolab.solvers.path import Prior
from pestolab.solvers.widths import CAN_VARY, VaryingKernel
from pestolab.tuning import thresholds as t
from pestolab.tuning.state import Unitless


@dataclass(frozen=True, eq=False)
class _Point:
    """Log amplitude, log noise variance, the log of all widths, then the field's coefficients."""

    parameters: Floats
    cost: float
    slope: Floats
    curvature: Floats
    #: The mean squared leave-one-out miss. It flatters the widths, which have seen all the rows.
    miss: float


class _Widths:
    """The likelihood of the widths, on some rows of a sample."""

    def __init__(self, sample: Sample, prior: Prior, places: int, rows: Indices) -> None:
        self.sample, self.prior, coordinates = sample.take(rows), prior, prior.coordinates
        placed = coordinates.place(self.sample.X)
        self.dimension = int(np.count_nonzero(coordinates.stretch))
        scale = unit_scale(sample.X, places)
        # Three map coordinates lie on the globe's surface.
        self.sd, length = t.FIELDS[self.dimension - 1 - (places == self.dimension == 3)]
        unplace = np.linalg.pinv(coordinates.metric / np.where(scale, scale, 1)[:, None])
        self.to_field = unplace[:, coordinates.stretch > 0] / (length * math.sqrt(2))
        where = placed @ self.to_field
        self.basis = build_basis(where, Gaussian(1.0), 1e-6, t.FIELD_ANCHORS)
        self.anchors = where[self.basis.order]
        self.field = np.column_stack([np.ones(len(rows)), self.sd * self.basis.at_nodes.T])
        self.squared = cdist(placed, placed, "sqeuclidean") * prior.kernel.shape**2
        self.trend = coordinates.trend(self.sample.X).T
        self.values = (self.sample.y - self.sample.y.mean()) / math.sqrt(prior.amplitude or 1)
        self.start = np.zeros(2 + self.field.shape[1])
        self.start[1] = math.log(max(prior.regularization, t.LEAST_ADAPTED_RIDGE))
        self.precision = np.append([t.LOOSE_PRECISION] * 3, np.ones(len(self.anchors)))
        if sample.noise.is_known:
            self.precision[1] = 1e9

    def at(self, parameters: Floats) -> _Point | None:
        stop_if_cancelled()
        amplitude = math.exp(parameters[0])
        noises = math.exp(parameters[1]) * self.sample.ridge_factors
        widths, profile = np.exp(self.field @ parameters[2:]), self.prior.kernel.profile
        # Entry (i, k) of K changes with the log width at i at this rate.
        K, rate = np.empty((2, len(widths), len(widths)))
        for rows in chunks(len(widths), len(widths), 2**13):
            own = widths[rows, None]
            inverse_mean = 2 / (own**2 + widths**2)
            scaled = self.squared[rows] * inverse_mean
            height = amplitude * (own * widths * inverse_mean) ** (self.dimension / 2)
            further = profile(scaled * (1 + 1e-5), self.dimension) * height
            K[rows] = here = profile(scaled, self.dimension) * height
            here, slope = here * (self.dimension / 2), (further - here) * 1e5
            rate[rows] = here - own**2 * inverse_mean * (here + slope)
        matrix = K.copy()
        matrix[np.diag_indices_from(K)] += noises
        factor, failed = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True)
        if failed:
            return None
        volume = 2 * np.log(factor.diagonal()).sum()
        inverse = lapack.dpotri(factor, lower=True, overwrite_c=True)[0]
        inverse = inverse + inverse.T
        inverse[np.diag_indices_from(K)] /= 2
        along = inverse @ self.trend
        inverse -= along @ np.linalg.lstsq(self.trend.T @ along, along.T)[0]
        volume += np.linalg.slogdet(self.trend.T @ along)[1]
        alpha, strayed = inverse @ self.values, parameters - self.start
        # What each parameter's change in the covariance does to α gives the average information.
        moves = self.field * (rate @ alpha)[:, None] + rate.T @ (self.field * alpha[:, None])
        moves = np.column_stack([K @ alpha, noises * alpha, moves])
        by_width = 2 * np.einsum("ij,ij->i", inverse, rate) @ self.field
        traces = np.append([np.vdot(inverse, K), inverse.diagonal() @ noises], by_width)
        return _Point(
            parameters,
            float(self.values @ alpha + volume + self.precision @ strayed**2),
            traces - alpha @ moves + 2 * self.precision * strayed,
            moves.T @ inverse @ moves + 2 * np.diag(self.precision),
            float(np.mean(np.square(alpha / inverse.diagonal()) / self.sample.ridge_factors)),
        )

    def descend(self, point: _Point, iterations: int) -> _Point:
        for _ in range(iterations):
            step = -np.linalg.solve(point.curvature, point.slope)
            step /= max(1, np.abs(np.append(step[:2] / 2, self.field @ step[2:])).max())
            tries = (self.at(point.parameters + length * step) for length in t.STEP_LENGTHS)
            better = next((one for one in tries if one and one.cost < point.cost), point)
            gain, point = point.cost - better.cost, better
            if gain < t.WIDTH_PRECISION:
                break
        return point

    def adapted(self, point: _Point) -> Prior:
        gain, noise, level, *coefficients = point.parameters
        base = type(self.prior.kernel)(self.prior.kernel.shape / math.exp(level))
        heights = self.sd * np.array(coefficients) @ self.basis.inverse
        is_exact = not self.prior.regularization and noise < self.start[1] + t.STILL_EXACT
        return replace(
            self.prior,
            kernel=VaryingKernel(base.shape, base, self.to_field, self.anchors, heights),
            regularization=0.0 if is_exact else math.exp(noise - gain),
            amplitude=(self.prior.amplitude or 1) * math.exp(gain),
        )


def vary_width(data: Unitless, prior: Prior) -> tuple[Prior, str] | None:
    """The prior with a varying width, and the reason for it, if that clearly predicts better."""
    sample, places, n = data.sample, data.places, data.count
    is_open = data.may_adapt and data.given.regularization is None
    can_vary = type(prior.kernel) in CAN_VARY and t.FEWEST_TO_VARY <= n <= t.MOST_TO_VARY
    if not (is_open and can_vary) or np.count_nonzero(prior.coordinates.stretch) > len(t.FIELDS):
        return None
    shuffled = np.random.default_rng(0).permutation(n)
    seen = shuffled if n <= t.EXACT_POINTS else shuffled[: t.WIDTH_POINTS]
    whole = _Widths(sample, prior, places, seen)
    first = plain = whole.at(whole.start)
    if plain is None or (not prior.regularization and plain.miss < t.ALREADY_EXACT):
        return None
    if not data.given.family and prior.kernel.smoothness < 2:
        # One sharp feature calls for a rough kernel everywhere, until the width can vary.
        name = "matern32" if prior.kernel.smoothness < 1 else "matern52"
        smoother = KERNELS[name](prior.kernel.shape * t.shape_ratio(prior.kernel.name, name))
        whole = _Widths(sample, replace(prior, kernel=smoother), places, seen)
        first = whole.at(whole.start)
    if first is None:
        return None
    early = whole.descend(first, t.WIDTH_EARLY)
    misses_fall = early.miss <= (1 - t.WIDTH_PROMISE) * plain.miss
    if not misses_fall and early.cost > plain.cost - t.WIDTH_GAIN / 2:
        return None
    best = whole.descend(early, t.WIDTH_ITERATIONS)
    if best.cost > plain.cost - t.WIDTH_GAIN:
        return None
    adapted = whole.adapted(best)

    def fitted(rows: Indices) -> Prior:
        widths = _Widths(sample, whole.prior, places, rows)
        first = widths.at(widths.start)
        return widths.adapted(widths.descend(first, t.WIDTH_ITERATIONS)) if first else prior

    if len(seen) < n:
        tests = [(adapted, shuffled[len(seen) :][: t.WIDTH_TESTS])]
    else:
        folds = [shuffled[k :: t.WIDTH_FOLDS] for k in range(t.WIDTH_FOLDS)]
        tests = in_parallel(lambda held: (fitted(np.setdiff1d(seen, held)), held), folds)

    def squared_misses(model: Prior, held: Indices) -> Floats:
        misses = Neighborhoods.of(sample, model, t.WIDTH_SITES).leave_one_out(held)[0]
        return misses**2 / sample.ridge_factors[held]

    before = squared_misses(prior, np.concatenate([held for _, held in tests]))
    saved = before - np.concatenate([squared_misses(*test) for test in tests])
    confidence = t.WIDTH_CONFIDENCE if len(seen) == n else t.SUBSET_CONFIDENCE
    confidence *= math.sqrt(max(1, t.CONFIDENT_POINTS / n))
    if saved.mean() <= confidence * saved.std() / math.sqrt(len(saved)):
        return None
    widths = adapted.kernel.widths(prior.coordinates.place(sample.X))
    is_doubtful = adapted.regularization * (adapted.amplitude or 0) < t.DOUBTFUL_NOISE * prior.doubt
    return replace(adapted, doubt=prior.doubt if is_doubtful else 0.0), (
        f"The kernel's width varies {widths.max() / widths.min():,.1f}-fold: that takes "
        f"{saved.sum() / before.sum():.0%} off the squared error at held-out points."
    )
