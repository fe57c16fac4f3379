"""What the tuner's stages share: the sample without its units, and the best model so far."""

import math
from dataclasses import dataclass, replace

import numpy as np

from pestolab.inputs.coordinates import coordinates_for, unit_scale
from pestolab.inputs.options import ModelOptions, PathOptions
from pestolab.inputs.sample import Sample
from pestolab.kernels import KERNELS
from pestolab.runtime.arrays import Floats, Indices
from pestolab.solvers.adaptive import grow
from pestolab.solvers.path import Prior
from pestolab.solvers.refit import moments
from pestolab.tuning import thresholds as t
from pestolab.tuning.likelihood import BlockLikelihood, CompressedLikelihood
from pestolab.tuning.search import Candidate, Scored, Search


class Unitless:
    """Points relative to each axis's range, without the constant axes; values of unit variance."""

    def __init__(self, sample: Sample, given: ModelOptions) -> None:
        self.sample, self.given, self.count = sample, given, len(sample)
        is_free = given.shapes is None and given.scaling is None
        #: Adapting needs the user to have left the kernel's footprint to the data.
        self.may_adapt = given.adapt and is_free
        #: Whether the likelihood is taken over blocks.
        self.is_large = self.count > t.EXACT_POINTS
        places = given.places if is_free else 0
        self.scale = unit_scale(sample.X, places)
        self.axes = self.scale > 0
        if not self.axes.any():
            self.axes[0], self.scale[0] = True, 1.0
        self.places = int(self.axes[:places].sum())
        self.linear = coordinates_for(sample.X, self.scale, "linear")
        self.points = self.linear.place(sample.X)[:, self.axes]
        self.spread = float(sample.y.std()) if np.ptp(sample.y) else 0.0
        values = (sample.y - sample.y.mean()) / (self.spread or 1)
        #: The values, then the functions of a linear trend.
        self.columns = np.column_stack([values, self.linear.trend(sample.X).T])
        noise = sample.noise
        self.exact = noise.is_known and noise.mean <= (t.NEGLIGIBLE_NOISE * self.spread) ** 2
        #: The noise variance, where it is known and not zero.
        self.variance = None
        if noise.is_known and self.spread and not self.exact:
            self.variance = noise.mean / self.spread**2

    def start(self) -> Candidate:
        """What the user gave, and a plain guess for the rest."""
        given, scale = self.given, self.scale[self.axes]
        if given.shapes is not None:
            shapes = np.maximum(given.shapes[self.axes] / scale, 1e-100)
        else:
            relative = scale.min() / scale if given.scaling == "equal" else np.ones(len(scale))
            shapes = t.START_SHAPE * relative / math.sqrt(max(1, len(scale) / 2))
        ridge = given.regularization
        if ridge is None:
            ridge = 0.0 if self.exact else self.variance or t.START_RIDGE
        logs = np.log([*shapes, max(ridge, t.SMALLEST_RIDGE)])
        terms = self.columns.shape[1] - 1 if given.trend == "linear" else 1
        family = given.family or KERNELS[t.START_KERNEL]
        return Candidate(family, logs, terms, per_axis=0 < self.places < len(scale))

    def on_blocks(self, candidate: Candidate, quick: bool = False) -> Search:
        """A search on blocks that are compact for this candidate."""
        factors = self.sample.ridge_factors
        blocks = BlockLikelihood(self.points, self.columns, factors, candidate.metric, quick)
        search, seen = self.search(blocks), sum(len(block[0]) for block in blocks.blocks)
        coarser = max(1, seen / t.POINTS_A_PRECISION) if self.given.adapt else 1
        return replace(search, precision=coarser * search.precision)

    def on_centers(
        self, pilot: Candidate, rows: Indices, least: float
    ) -> CompressedLikelihood | None:
        """On a basis somewhat richer than the pilot needs, if that is small but over `least`."""
        if pilot.ridge < t.COMPRESSIBLE_RIDGE:
            return None
        sample = replace(self.sample, y=self.columns[:, 0]).take(rows)
        most = min(len(rows) // t.POINTS_A_CENTER, t.MOST_COMPRESSED)
        richer = replace(pilot, logs=pilot.logs + t.RICHER_BASIS * np.append(pilot.active, 1))
        prior = self.prior(richer, pilot.ridge, 1.0)
        prior = replace(prior, coordinates=replace(prior.coordinates, terms=self.linear.terms))
        basis, enough = grow(sample, prior, PathOptions(), most, reuse=False, give_up=most)
        if not enough or len(basis.order) <= least:
            return None
        gram = moments(sample, prior, basis, 0.0)
        trend_last = np.roll(np.arange(len(gram)), -len(prior.coordinates.terms))
        centers, gram = self.points[rows[basis.order]], gram[trend_last][:, trend_last]
        try:
            return CompressedLikelihood(centers, basis.inverse, gram, len(rows))
        except np.linalg.LinAlgError:
            return None

    def search(self, likelihood: BlockLikelihood | CompressedLikelihood) -> Search:
        """Over all that the user has left open."""
        given = self.given
        free_ridge = given.regularization is None and not self.exact
        variance = None if given.regularization == 0 else self.variance
        largest = t.LARGEST_SHAPE_A_POINT * self.count
        return Search(likelihood, given.shapes is None, free_ridge, variance, largest, self.places)

    def prior(self, candidate: Candidate, ridge: float, amplitude: float) -> Prior:
        """The candidate in the user's units."""
        shapes: Floats = np.zeros(len(self.scale))
        rates = np.linalg.norm(candidate.metric, axis=1)
        shapes[self.axes] = rates * candidate.active * self.scale[self.axes]
        if self.given.shapes is not None:
            shapes = self.given.shapes * self.axes
        shape, free = float(shapes.max()), candidate.per_axis or candidate.shear is not None
        if np.allclose(shapes[self.axes] / shape, 1, rtol=1e-9, atol=0) and not free:
            scaling, stretch = "equal", self.axes.astype(float)
        else:
            free = free or self.given.shapes is not None
            scaling, stretch = "per-axis" if free else "range", shapes / shape
        trend = self.given.trend or ("linear" if candidate.terms > 1 else "constant")
        coordinates = coordinates_for(self.sample.X, stretch, trend)
        if candidate.shear is not None:
            turn = np.eye(len(shapes))
            turn[np.ix_(self.axes, self.axes)] = candidate.metric / rates[:, None]
            coordinates = replace(coordinates, turn=turn)
        return Prior(candidate.family(shape), coordinates, ridge, scaling, trend, amplitude)


@dataclass
class Tuning:
    """The best model so far, and the search that scored it."""

    data: Unitless
    search: Search
    best: Scored
    #: Whether the likelihood has seen all of a large sample.
    has_all: bool = False
    #: As in `Prior`.
    doubt: float = 0.0

    def go_on(self, start: Candidate) -> None:
        """From `start`, on blocks that suit it."""
        self.search = self.data.on_blocks(start)
        self.best = self.search.descend(start)
        self.choose_axes()

    def choose_axes(self) -> None:
        """Give each axis a shape, if that is asked for or clearly better."""
        at, scaling = self.best.candidate, self.data.given.scaling
        extra, tied = len(at.shapes) - 1, scaling in ("equal", "range") or self.data.places
        if extra and self.search.free_shape and not (tied or at.per_axis):
            bar = math.inf if scaling else self.best.cost - t.CLEAR_GAIN - extra
            self._try(replace(at, per_axis=True), bar)

    def turn_axes(self) -> None:
        """Let the plane's metric turn, if that is clearly better."""
        at, places = self.best.candidate, self.data.places
        if self.data.may_adapt and (places > 1 or len(at.shapes) == 2) and at.shear is None:
            bar = self.best.cost - t.TURN_GAIN - (not at.per_axis)
            self._try(replace(at, per_axis=at.per_axis or not places, shear=0.0), bar)

    def as_noise(self) -> Scored | None:
        """The model without structure, unless the best one explains more than chance would."""
        if not self.search.free_ridge:
            return None
        n = self.data.count
        flat = self.search.first_solvable(self.best.candidate.with_ridge(t.LARGEST_RIDGE * n))
        return None if flat.score.value - self.best.score.value > t.chance_deviance(n) else flat

    def _try(self, start: Candidate, bar: float) -> None:
        if (found := self.search.descend(start, bar)).cost < bar:
            self.best = found
