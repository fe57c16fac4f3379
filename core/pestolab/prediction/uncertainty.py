"""How far a fit may be off, and so where to measure next. A fit is given its way when made."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

import numpy as np
from scipy.spatial.distance import cdist

from pestolab.inputs.sample import Sample
from pestolab.prediction.local_scale import LocalScale, local_scale
from pestolab.prediction.shared_error import SharedError, shared_error
from pestolab.prediction.surface import Surface
from pestolab.runtime.arrays import Floats, Indices, chunks, column_squares
from pestolab.runtime.cache import cached_property
from pestolab.runtime.parallel import in_parallel
from pestolab.runtime.progress import report
from pestolab.solvers.expansion import lower_product
from pestolab.solvers.greedy import RANK_TOLERANCE
from pestolab.solvers.neighbors import Neighborhoods
from pestolab.solvers.path import Prior
from pestolab.solvers.refit import LEAST_RIDGE
from pestolab.solvers.sparse import SparseExpansion
from pestolab.tuning import thresholds as t

#: Suggestions are picked among at most this many places.
SHORTLIST = 2000


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """The expected squared error of a fit on greedy centres, if the surface is from its prior."""

    sample: Sample
    prior: Prior
    #: Gives a tuned fit of the sample, since an untuned kernel says little about the error.
    yardstick: Callable[[Sample], tuple[Surface, "Uncertainty"]]

    _scale_rows = t.SCALE_ROWS

    def sd(self, fit: Surface, Z: Floats, measurement: bool) -> Floats:
        """Of the surface's error at the points Z, or of a new measurement's."""
        if self.prior.amplitude is None:
            tuned, its = self.yardstick(self.sample)
            return np.hypot(fit.values(Z) - tuned.values(Z), its.sd(tuned, Z, measurement))
        variance, noise, n = self._variance(fit, Z), self.sample.noise, len(self.sample)
        if self.prior.regularization == t.FLAT_RIDGE and (noise.is_known or not measurement):
            # Structure this faint goes unseen. An estimated noise level has it already.
            variance += noise.mean * 2 * t.chance_deviance(n) / n
        if measurement:
            variance += noise.of_new(lambda: fit.values(Z))
        if not noise.is_known:
            # Few points leave the noise level and the kernel's parameters in doubt.
            variance *= 1 + 8 / n
        # Noise that the fit may have followed is in its surface, and again in a new measurement.
        variance = np.maximum(variance, (1 + measurement) * self.prior.doubt)
        if self._scale:
            factors = self._scale(Z)
            # The fit is not weighted, so it is no surer of the surface where the noise is low.
            held = 1 if measurement else np.minimum(factors, 1) ** self._scale.noise_share
            variance *= factors / held
        return np.sqrt(variance + (self._shared(Z, measurement) if self._shared else 0))

    def covariance(self, fit: Surface, Z: Floats) -> Floats:
        """Between the points Z, over the amplitude."""
        functions = fit.functions
        newton = functions.newton(Z, fit.n_centers)
        covariance = functions.kernel(functions.coordinates.place(Z)) - newton.T @ newton
        if functions.refit_inverse is not None:
            values = functions.evaluate(Z, fit.n_centers)
            covariance += fit.prior.regularization * values.T @ values
        return covariance

    def suggest(self, fit: Surface, points: Floats, count: int) -> Indices:
        """Rows of `points`, each with the most variance left once those before it are measured."""
        rows = np.arange(len(points))
        if len(points) > SHORTLIST:
            sd = self.sd(fit, points, False)
            # The very worst places lie side by side, so the rest is drawn from everywhere.
            keys = np.random.default_rng(0).exponential(size=len(sd))
            keys /= (sd / (sd.max() or 1) + 1e-9) ** 4
            keys[np.argsort(-sd)[:100]] = -1
            rows = np.sort(np.argsort(keys)[:SHORTLIST])
        covariance = self.covariance(fit, points[rows])
        left, factor = np.diagonal(covariance).copy(), np.empty((count, len(rows)))
        picks, ridge = np.empty(count, dtype=np.intp), fit.prior.regularization
        # A flat fit expects to learn nothing anywhere, so its picks are simply spread out.
        ridge = RANK_TOLERANCE if ridge == t.FLAT_RIDGE else max(ridge, RANK_TOLERANCE)
        for k in range(count):
            picks[k] = pick = left.argmax()
            pivot = max(left[pick], 0) + ridge
            factor[k] = (covariance[pick] - factor[:k, pick] @ factor[:k]) / np.sqrt(pivot)
            left -= np.square(factor[k])
            left[pick] = -np.inf
        return rows[picks]

    @cached_property
    def _scale(self) -> LocalScale | None:
        return local_scale(self.sample, self.prior, self._scale_rows)

    @cached_property
    def _shared(self) -> SharedError | None:
        return shared_error(self.sample) if self.prior.varies else None

    def _variance(self, fit: Surface, Z: Floats) -> Floats:
        """What the basis misses, plus what the noise leaves open of the rest."""
        functions, step, amplitude = fit.functions, fit.n_centers, fit.prior.amplitude or 0.0
        # Exact data too carry rounding error, in the functions that they determine. The others,
        # which only tell the trend from the kernel, keep their prior variance.
        gains = np.diff(fit.path.dof[:step], prepend=np.arange(functions.terms(0) + 1))
        least = amplitude * np.where(gains > 0.5, RANK_TOLERANCE, LEAST_RIDGE)
        variance, noises = np.empty(len(Z)), np.maximum(fit.sample.noise.mean, least)

        def fill(part: slice) -> None:
            newton = functions.newton(Z[part], step)
            missed = 1 - column_squares(newton)
            variance[part] = amplitude * np.maximum(missed, RANK_TOLERANCE)
            if (refit := functions.refit_inverse) is not None:
                features = np.vstack([functions.coordinates.trend(Z[part]), newton])
                variance[part] += noises @ np.square(lower_product(refit, features))

        parts = list(chunks(len(Z), 1, 512))
        for group in chunks(len(parts), 1, 8):
            report("computing the uncertainty", group.start / len(parts))
            in_parallel(fill, parts[group])
        return variance


class SparseUncertainty(Uncertainty):
    """From the same few sites that a sparse fit predicts from."""

    _scale_rows = 4 * t.SCALE_ROWS

    def covariance(self, fit: Surface, Z: Floats) -> Floats:
        """Roughly: the correlation of two places fades over their gaps to the nearest sites."""
        near, points = self._sites(fit), self.prior.coordinates.place(Z)
        sd, gaps = np.sqrt(near.krige(points)[1]), near.gaps(points) + 1e-6 / near.kernel.shape
        # Paciorek and Schervish's kernel stays positive definite while its width varies.
        mean = (gaps[:, None] ** 2 + gaps**2) / 2
        overlap = (np.outer(gaps, gaps) / mean) ** (points.shape[1] / 2) * np.outer(sd, sd)
        return np.asarray(overlap * np.exp(-cdist(points, points, "sqeuclidean") / mean / 2))

    def _variance(self, fit: Surface, Z: Floats) -> Floats:
        kriged = self._sites(fit).krige(self.prior.coordinates.place(Z))
        return np.asarray((self.prior.amplitude or 0.0) * kriged[1])

    def _sites(self, fit: Surface) -> Neighborhoods:
        return cast(SparseExpansion, fit.functions).neighborhoods(fit.weights)
