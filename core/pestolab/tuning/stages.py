"""From a sample and the user's given to a prior and a noise level, in the user's units."""

import math
from dataclasses import dataclass, replace

import numpy as np

from pestolab.errors import InputError
from pestolab.inputs.coordinates import coordinates_for, inverse_spans
from pestolab.inputs.options import ModelOptions, PathOptions, Prior
from pestolab.inputs.sample import Sample
from pestolab.kernels import KERNELS, Kernel
from pestolab.runtime.arrays import Floats, Indices
from pestolab.runtime.parallel import single_threaded_blas
from pestolab.solvers.adaptive import grow
from pestolab.solvers.refit import moments
from pestolab.tuning.compressed import CompressedLikelihood
from pestolab.tuning.likelihood import EXACT_POINTS, BlockLikelihood, Likelihood
from pestolab.tuning.search import LARGEST_RIDGE, SMALLEST_RIDGE, Candidate, Scored, Search

FEWEST_POINTS_TO_TUNE = 3
#: The λ of a fit that is its trend alone.
FLAT_RIDGE = 1e12
_MOST_COMPRESSED = 800
_FIRST_ROWS = 30_000
_MISSED_DETAIL = 100
_FAINT_RIDGE = 30.0


@dataclass(frozen=True, eq=False)
class Tuned:
    prior: Prior
    #: The noise variance that goes with it.
    variance: float
    #: Whether the data vary about the trend in any way that noise does not explain.
    structured: bool = True


def tune(sample: Sample, given: ModelOptions, refine: bool = True) -> Tuned:
    """Make the choices that `given` leaves open. With `refine`, all of a large sample counts."""
    if len(sample) < FEWEST_POINTS_TO_TUNE:
        raise InputError(
            f"X has too few points: choosing parameters or the noise level needs at least "
            f"{FEWEST_POINTS_TO_TUNE} distinct rows, and it has {len(sample)}"
        )
    with single_threaded_blas():
        return _Tuner(sample, given).run(refine)


def chance_deviance(n: int) -> float:
    """How much of the deviance a tuned kernel may explain in n values of pure noise."""
    return min(2 * math.log(n), n / 3, 15)


class _Tuner:
    """The sample without units, and the order in which the choices are made."""

    def __init__(self, sample: Sample, given: ModelOptions) -> None:
        self.sample, self.given = sample, given
        self.scale = inverse_spans(sample.X)
        self.axes = self.scale > 0
        if not self.axes.any():
            self.axes[0], self.scale[0] = True, 1.0
        self.linear = linear = coordinates_for(sample.X, self.scale, "linear")
        self.points = linear.place(sample.X)[:, self.axes]
        self.spread = float(sample.y.std()) if np.ptp(sample.y) else 0.0
        values = (sample.y - sample.y.mean()) / (self.spread or 1)
        self.columns = np.column_stack([values, linear.trend(sample.X).T])
        self.known = sample.noise_model != "estimated"
        self.exact = self.known and sample.mean_variance <= (1e-12 * self.spread) ** 2

    def run(self, refine: bool) -> Tuned:
        given, start = self.given, self._start()
        if not self.spread:
            return self._flat(start, 0.0)
        large = len(self.sample) > EXACT_POINTS
        search = self._search(self._blocks(start, quick=True), 0.0)
        best = self._choose_axes(replace(search, progress=0.1), self._choose_trend(search, start))
        if large:
            search = self._search(self._blocks(best.candidate), 0.3)
            best = self._choose_axes(search, search.descend(best.candidate))
        if closer := self._look_closer(best):
            search = self._search(self._blocks(closer), 0.4)
            best = self._choose_axes(search, search.descend(closer))
        refined = self._refine(search, best) if refine and large else None
        if refined is None and given.family is None:
            best = replace(search, progress=0.6).best_kernel(best)
            # A smoother kernel may need few enough centres after all.
            if refine and large and math.isinf(best.candidate.family.smoothness):
                refined = self._refine(search, best)
        search, best = refined or (search, best)
        return self._conclude(replace(search, progress=0.95), best)

    def _look_closer(self, best: Scored) -> Candidate | None:
        """Fine structure passes for noise until a narrow or a rough kernel is tried."""
        at, even, n = best.candidate, self._start(), len(self.sample)
        search = self._search(self._blocks(even, quick=len(at.shapes) > 2), 0.35)
        noise = best.score.amplitude * at.ridge
        if not (search.free_shape and search.free_ridge) or noise < 1e-6:
            return None

        def start(family: type[Kernel], shape: float) -> Candidate:
            shapes = even.shapes * shape / even.shapes.max()
            return Candidate(family, np.log([*shapes, noise / 2]), at.terms)

        # At the first of these shapes, neighbouring points are still well correlated.
        narrow = 0.6 * n ** (1 / len(at.shapes)) / np.array([1, 3.5])
        starts = [start(at.family, shape) for shape in narrow if shape > 2.5 * at.shapes.max()]
        if n > EXACT_POINTS and self.given.family is None:
            starts.append(start(KERNELS["matern12"], 0.4))
        if not starts:
            return None
        bar = search.first_solvable(at).cost - 2
        other = min((search.descend(start, bar) for start in starts), key=lambda found: found.cost)
        return other.candidate if other.cost < bar else None

    def _refine(self, blocks: Search, pilot: Scored) -> tuple[Search, Scored] | None:
        """Blocks see a part of the data. Go on with all of it, where few centres can hold it."""
        n, start = len(self.sample), pilot.candidate
        if blocks.free_ridge and not self._is_structured(blocks, pilot):
            # What the blocks cannot see is faint, and faint structure needs few centres.
            start = self._start().with_ridge(_FAINT_RIDGE)
        # A part of a huge sample finds the kernel, which often needs far fewer centres.
        if n > 2 * _FIRST_ROWS:
            rows = np.sort(np.random.default_rng(0).choice(n, _FIRST_ROWS, replace=False))
            if compressed := self._compressed(start, rows, 0):
                start = self._search_all(self._search(compressed, 0.5), start).candidate
        result, size = None, 0
        for _ in range(3):
            compressed = self._compressed(start, np.arange(n), more_than=1.5 * size)
            if compressed is None:
                break
            search, size = self._search(compressed, 0.8), len(compressed.centers)
            result = search, self._search_all(search, start)
            start = result[1].candidate
        # Detail finer than a part of the sample can hold shows in the blocks alone.
        bar = pilot.cost + _MISSED_DETAIL
        if result and n > 2 * _FIRST_ROWS and blocks.descend(start, bar, precision=10).cost > bar:
            return None
        return result

    def _search_all(self, search: Search, start: Candidate) -> Scored:
        """Make the choices of axes and kernel again."""
        best = search.descend(start)
        if start.per_axis and self.given.scaling is None:
            logs = np.append(np.full(len(start.shapes), start.logs[:-1].mean()), start.logs[-1])
            tied = search.descend(replace(start, logs=logs, per_axis=False), best.cost + 3)
            best = tied if tied.cost < best.cost + 1 + len(start.shapes) else best
        else:
            best = self._choose_axes(search, best)
        return search.best_kernel(best) if self.given.family is None else best

    def _compressed(
        self, pilot: Candidate, rows: Indices, more_than: float
    ) -> CompressedLikelihood | None:
        """On a basis somewhat richer than the pilot needs. None if that is too large or not new."""
        if pilot.ridge < 1e-9:
            return None
        sample = replace(self.sample, y=self.columns[:, 0]).take(rows)
        most = min(len(rows) // 4, _MOST_COMPRESSED)
        narrower = self._prior(replace(pilot, logs=pilot.logs + 0.15), pilot.ridge, 1.0)
        prior = replace(
            narrower, coordinates=replace(self.linear, stretch=narrower.coordinates.stretch)
        )
        growth = grow(sample, prior, PathOptions("auto"), most, reuse=False, give_up=most)
        basis = growth.basis
        if not growth.enough or len(basis.order) <= more_than:
            return None
        gram = moments(sample, prior, basis, 0.0)
        trend_last = np.roll(np.arange(len(gram)), -len(prior.coordinates.terms))
        centers, gram = self.points[rows[basis.order]], gram[trend_last][:, trend_last]
        try:
            return CompressedLikelihood(centers, basis.inverse, gram, len(rows))
        except np.linalg.LinAlgError:
            return None

    def _without_structure(self, search: Search, candidate: Candidate) -> Scored:
        return search.first_solvable(candidate.with_ridge(LARGEST_RIDGE * len(self.sample)))

    def _is_structured(self, search: Search, best: Scored) -> bool:
        """Whether the kernel explains more than it would find in noise."""
        flat = self._without_structure(search, best.candidate)
        return flat.score.value - best.score.value > chance_deviance(len(self.sample))

    def _start(self) -> Candidate:
        given, scale = self.given, self.scale[self.axes]
        if given.shapes is not None:
            shapes = np.maximum(given.shapes[self.axes] / scale, 1e-100)
        else:
            shapes = 4 * (scale.min() / scale if given.scaling == "equal" else np.ones(len(scale)))
            shapes /= math.sqrt(max(1, len(scale) / 2))
        if given.regularization is not None or self.exact:
            ridge = given.regularization or 0.0
        else:
            ridge = (
                self.sample.mean_variance / self.spread**2 if self.known and self.spread else 0.03
            )
        logs = np.log([*shapes, max(ridge, SMALLEST_RIDGE)])
        terms = self.columns.shape[1] - 1 if given.trend == "linear" else 1
        return Candidate(given.family or KERNELS["matern52"], logs, terms)

    def _blocks(self, candidate: Candidate, quick: bool = False) -> Likelihood:
        factors = self.sample.ridge_factors
        return BlockLikelihood(self.points, self.columns, factors, candidate.shapes, quick)

    def _search(self, likelihood: Likelihood, progress: float) -> Search:
        free_ridge = self.given.regularization is None and not self.exact
        tied = self.known and not self.exact and self.given.regularization != 0
        variance = self.sample.mean_variance / self.spread**2 if tied else None
        # A kernel much narrower than any gap between points is one more kind of noise.
        largest = 10.0 * len(self.sample)
        return Search(
            likelihood, self.given.shapes is None, free_ridge, variance, largest, progress
        )

    def _choose_trend(self, search: Search, start: Candidate) -> Scored:
        best = search.descend(start)
        n, terms = len(self.sample), self.columns.shape[1] - 1
        explained = np.square(self.columns[:, 0] @ self.columns[:, 1:] / n).sum()
        if self.given.trend is None and terms > 1 and n > terms + 1 and explained > 0.5:
            linear = search.descend(replace(start, terms=terms))
            if linear.cost < best.cost - 2:
                return linear
        return best

    def _choose_axes(self, search: Search, best: Scored) -> Scored:
        extra = len(best.candidate.shapes) - 1
        tied = self.given.scaling in ("equal", "range") or not search.free_shape
        if tied or not extra or best.candidate.per_axis:
            return best
        bar = math.inf if self.given.scaling else best.cost - 2.0 - extra
        free = search.descend(replace(best.candidate, per_axis=True), bar)
        return free if free.cost < bar else best

    def _conclude(self, search: Search, best: Scored) -> Tuned:
        """Prefer no structure, or no noise, where the data are as well explained without."""
        candidate, exact = best.candidate, self.exact
        if search.free_ridge:
            if not self._is_structured(search, best):
                flat = self._without_structure(search, candidate)
                return self._flat(candidate, flat.score.amplitude * flat.candidate.ridge)
            if not self.known and candidate.ridge < 1e-3:
                sharp = search.evaluate(candidate.with_ridge(SMALLEST_RIDGE))
                if sharp is not None and sharp.cost < best.cost + 0.5:
                    best, exact = sharp, True
        amplitude = best.score.amplitude * self.spread**2
        ridge = self.given.regularization
        if ridge is None:
            ridge = 0.0 if exact else best.candidate.ridge
        return Tuned(self._prior(candidate, ridge, amplitude), ridge * amplitude)

    def _flat(self, candidate: Candidate, variance: float) -> Tuned:
        variance = self.sample.mean_variance if self.known else variance * self.spread**2
        ridge = FLAT_RIDGE if self.given.regularization is None else self.given.regularization
        prior = self._prior(candidate, ridge, variance / FLAT_RIDGE)
        return Tuned(prior, variance, structured=False)

    def _prior(self, candidate: Candidate, ridge: float, amplitude: float) -> Prior:
        shapes: Floats = np.zeros(len(self.scale))
        shapes[self.axes] = candidate.shapes * self.scale[self.axes]
        if self.given.shapes is not None:
            shapes = self.given.shapes * self.axes
        shape = float(shapes.max())
        if np.allclose(shapes[self.axes] / shape, 1, rtol=1e-9, atol=0) and not candidate.per_axis:
            scaling, stretch = "equal", self.axes.astype(float)
        else:
            free = candidate.per_axis or self.given.shapes is not None
            scaling, stretch = "per-axis" if free else "range", shapes / shape
        trend = self.given.trend or ("linear" if candidate.terms > 1 else "constant")
        coordinates = coordinates_for(self.sample.X, stretch, trend)
        return Prior(candidate.family(shape), coordinates, ridge, scaling, trend, amplitude)
