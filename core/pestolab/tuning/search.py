"""The search for the most likely model, by Fisher scoring.

Coordinates are relative to each axis's range and values have unit variance, so nothing here
depends on the user's units.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from pestolab.kernels import KERNELS, Kernel
from pestolab.runtime.arrays import Floats
from pestolab.runtime.progress import stop_if_cancelled
from pestolab.tuning import thresholds as t
from pestolab.tuning.likelihood import Deviance, Likelihood, score


@dataclass(frozen=True, eq=False)
class Candidate:
    family: type[Kernel]
    #: The log of each axis's shape, then of λ.
    logs: Floats
    #: How many trend functions it has.
    terms: int
    per_axis: bool = False

    @property
    def shapes(self) -> Floats:
        return np.exp(self.logs[:-1])

    @property
    def ridge(self) -> float:
        return math.exp(self.logs[-1])

    def with_ridge(self, ridge: float) -> "Candidate":
        return replace(self, logs=np.append(self.logs[:-1], math.log(ridge)))


@dataclass(frozen=True, eq=False)
class Scored:
    candidate: Candidate
    score: Deviance
    #: The deviance, with the priors' share.
    cost: float


@dataclass(frozen=True, eq=False)
class Search:
    likelihood: Likelihood
    free_shape: bool
    free_ridge: bool
    #: The noise variance where it is known, which ties the amplitude to λ.
    variance: float | None
    largest_shape: float

    def evaluate(self, candidate: Candidate) -> Scored | None:
        stop_if_cancelled()
        whitened = self.likelihood.whiten(candidate.family, candidate.shapes, candidate.ridge)
        if whitened is None:
            return None
        amplitude = self.variance / candidate.ridge if self.variance else None
        result = score(whitened, candidate.terms, amplitude)
        trial = t.KERNEL_TRIALS.get(candidate.family.name)
        cost = result.value + _prior_cost(candidate)[0]
        return Scored(candidate, result, float(cost) + (trial.handicap if trial else 0))

    def first_solvable(self, candidate: Candidate) -> Scored:
        while (scored := self.evaluate(candidate)) is None:
            candidate = candidate.with_ridge(10 * candidate.ridge)
        return scored

    def descend(
        self, start: Candidate, rival: float = math.inf, precision: float = t.PRECISION
    ) -> Scored:
        """Improve until under `precision` is left to gain, or the cost `rival` is out of reach."""
        current, directions = self.first_solvable(start), self._directions(start)
        slack = t.FORECAST_SLACK
        for _ in range(t.MOST_ITERATIONS if len(directions) else 0):
            step, gain = self._newton_step(current, directions)
            if gain < precision / slack or current.cost - slack * gain - 1 > rival:
                break
            better = self._line_search(current, step, gain)
            if better is None:
                break
            gained, current = current.cost - better.cost, better
            if gained < precision or (gain < slack * precision and gained < t.AS_PROMISED * gain):
                break
        return current

    def best_kernel(self, origin: Scored) -> Scored:
        """Try the neighbours of the first kernel, and those of each one that matches it."""
        tried = {origin.candidate.family.name: origin}
        best, waiting = origin, [origin]
        while waiting:
            parent = waiting.pop(0)
            for name in t.KERNEL_TRIALS[parent.candidate.family.name].neighbors:
                if name not in tried and parent.cost < origin.cost + t.CLEAR_GAIN:
                    tried[name] = self.descend(self._carried_over(parent, name), parent.cost)
                    waiting.append(tried[name])
                    best = min(best, tried[name], key=lambda scored: scored.cost)
        return best

    def _carried_over(self, parent: Scored, name: str) -> Candidate:
        """A start for another kernel, from what suited this one."""
        at, logs = parent.candidate, parent.candidate.logs.copy()
        if self.free_shape:
            logs[:-1] += math.log(
                t.KERNEL_TRIALS[name].shape / t.KERNEL_TRIALS[at.family.name].shape
            )
        start = replace(at, family=KERNELS[name], logs=logs)
        excess = math.log(parent.score.amplitude)
        to_analytic = math.isinf(start.family.smoothness) and math.isfinite(at.family.smoothness)
        if not (to_analytic and excess > 1 and self.free_shape):
            return start
        # A wide, tall Matérn kernel acts like a narrow, low one. Analytic kernels do not.
        valley = np.append(np.full(len(at.shapes), 0.5 / at.family.smoothness), self.free_ridge)
        starts = [replace(start, logs=logs + share * excess * valley) for share in t.VALLEY_SHARES]
        return min(map(self.first_solvable, starts), key=lambda scored: scored.cost).candidate

    def _directions(self, candidate: Candidate) -> Floats:
        """The moves that are open, one a row."""
        axes = np.eye(len(candidate.logs))
        shapes = axes[:-1] if candidate.per_axis else axes[:-1].sum(axis=0, keepdims=True)
        return np.vstack([shapes[: len(shapes) * self.free_shape], axes[-1:][: self.free_ridge]])

    def _bounds(self, size: int) -> tuple[Floats, Floats]:
        low = np.log([t.SMALLEST_SHAPE] * (size - 1) + [t.SMALLEST_RIDGE])
        high = np.log([self.largest_shape] * (size - 1) + [t.LARGEST_RIDGE])
        fixed = ~np.array([self.free_shape] * (size - 1) + [self.free_ridge])
        return np.where(fixed, -np.inf, low), np.where(fixed, np.inf, high)

    def _newton_step(self, current: Scored, directions: Floats) -> tuple[Floats, float]:
        """A step by the Fisher information, from differences; and the gain that it promises."""
        at, here = current.candidate, current.score
        h = t.DIFFERENCE if at.ridge > t.NOISY_RIDGE else t.COARSE_DIFFERENCE
        probes = [
            self.evaluate(replace(at, logs=at.logs + h * move)) or current for move in directions
        ]
        d_log_sd = np.array([probe.score.log_sd - here.log_sd for probe in probes]) / h
        d_mean = np.array([probe.score.errors - here.errors for probe in probes]) / h
        d_mean += here.errors * d_log_sd
        curvature = 2 * d_mean @ d_mean.T + 4 * (d_log_sd * here.counts) @ d_log_sd.T
        curvature += 2 * directions[:, :-1] @ _prior_cost(at)[1] @ directions[:, :-1].T
        slope = np.array([probe.cost - current.cost for probe in probes]) / h
        slope -= h / 2 * np.diagonal(curvature)

        low, high = self._bounds(len(at.logs))
        blocked = np.where(
            slope > 0, directions @ (at.logs <= low + 1e-9), directions @ (at.logs >= high - 1e-9)
        )
        kept = blocked == 0
        if not kept.any():
            return np.zeros(len(at.logs)), 0.0
        directions, slope, curvature = directions[kept], slope[kept], curvature[kept][:, kept]
        reach = np.where(directions[:, -1] > 0, t.LONGEST_RIDGE_STEP, t.LONGEST_SHAPE_STEP)
        damping, move = 1e-6, np.linalg.lstsq(curvature, -slope)[0]
        gain = -float(slope @ move) / 2
        while np.abs(move / reach).max() > 1:
            damping *= 2
            move = np.linalg.lstsq(curvature + np.diag(damping / reach**2), -slope)[0]
        return move @ directions, gain

    def _line_search(self, current: Scored, step: Floats, gain: float) -> Scored | None:
        at = current.candidate
        low, high = self._bounds(len(step))

        def trial(length: float) -> Scored | None:
            logs = np.clip(at.logs + length * step, low, high)
            if not at.per_axis:  # the axes move as one, also at a bound
                moved = logs[:-1] - at.logs[:-1]
                logs[:-1] = at.logs[:-1] + moved[np.abs(moved).argmin()]
            return self.evaluate(replace(at, logs=logs))

        for length in t.STEP_LENGTHS:
            scored = trial(length)
            if scored is not None and scored.cost < current.cost:
                goes_on = current.cost - scored.cost > t.GOOD_SURPRISE * gain
                further = trial(t.STRETCHED_STEP) if goes_on else None
                return further if further and further.cost < scored.cost else scored
        return None


def _prior_cost(candidate: Candidate) -> tuple[float, Floats]:
    """The prior's deviance at the log shapes, and its precision matrix there."""
    logs, axes = candidate.logs[:-1], len(candidate.logs) - 1
    # Axes that matter set the level; one that does not may fall far below it at little cost.
    shares = np.exp(logs - logs.max()) / np.exp(logs - logs.max()).sum()
    level = float(shares @ logs)
    cost = ((level - math.log(t.TYPICAL_SHAPE)) / t.SHAPE_SPREAD) ** 2
    precision = np.outer(shares, shares) / t.SHAPE_SPREAD**2
    if candidate.per_axis:
        strays, about = 1 + np.square((logs - level) / t.AXIS_SPREAD), np.eye(axes) - shares
        cost += float(np.log(strays).sum())
        precision += (about.T / strays) @ about / t.AXIS_SPREAD**2
    return cost, precision
