"""A sample as the search sees it, without units; and the way back to the user's."""

import math
from dataclasses import replace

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
from pestolab.tuning.compressed import CompressedLikelihood
from pestolab.tuning.likelihood import BlockLikelihood, Likelihood
from pestolab.tuning.search import Candidate, Search


class Unitless:
    """Points relative to each axis's range, without the constant axes; values of unit variance."""

    def __init__(self, sample: Sample, given: ModelOptions) -> None:
        self.sample, self.given, self.count = sample, given, len(sample)
        places = given.places if self.is_free else 0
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

    @property
    def is_free(self) -> bool:
        """Whether the user has left the kernel's footprint to the data."""
        return self.given.shapes is None and self.given.scaling is None

    @property
    def may_adapt(self) -> bool:
        return self.given.adapt and self.is_free

    @property
    def is_large(self) -> bool:
        """Whether the likelihood is taken over blocks."""
        return self.count > t.EXACT_POINTS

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
        return Candidate(
            given.family or KERNELS[t.START_KERNEL], logs, terms, 0 < self.places < len(scale)
        )

    def on_blocks(self, candidate: Candidate, quick: bool = False) -> Search:
        """A search on blocks that are compact for this candidate."""
        factors = self.sample.ridge_factors
        blocks = BlockLikelihood(self.points, self.columns, factors, candidate.metric, quick)
        search, seen = self._search(blocks), sum(len(block[0]) for block in blocks.blocks)
        coarser = max(1, seen / t.POINTS_A_PRECISION) if self.given.adapt else 1
        return replace(search, precision=coarser * search.precision)

    def on_centers(
        self, pilot: Candidate, rows: Indices, more_than: float
    ) -> tuple[Search, int] | None:
        """A search on a basis somewhat richer than the pilot needs, and the size of that basis.

        None if that basis is too large, or has no `more_than` centres.
        """
        if pilot.ridge < t.COMPRESSIBLE_RIDGE:
            return None
        sample = replace(self.sample, y=self.columns[:, 0]).take(rows)
        most = min(len(rows) // t.POINTS_A_CENTER, t.MOST_COMPRESSED)
        richer = replace(pilot, logs=pilot.logs + t.RICHER_BASIS * np.append(pilot.active, 1))
        prior = self.prior(richer, pilot.ridge, 1.0)
        prior = replace(prior, coordinates=replace(prior.coordinates, terms=self.linear.terms))
        growth = grow(sample, prior, PathOptions(), most, reuse=False, give_up=most)
        basis = growth.basis
        if not growth.enough or len(basis.order) <= more_than:
            return None
        gram = moments(sample, prior, basis, 0.0)
        trend_last = np.roll(np.arange(len(gram)), -len(prior.coordinates.terms))
        centers, gram = self.points[rows[basis.order]], gram[trend_last][:, trend_last]
        try:
            likelihood = CompressedLikelihood(centers, basis.inverse, gram, len(rows))
        except np.linalg.LinAlgError:
            return None
        return self._search(likelihood), len(centers)

    def _search(self, likelihood: Likelihood) -> Search:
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
