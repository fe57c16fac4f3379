"""The search for the most likely model, by Fisher scoring.

Coordinates are relative to each axis's range and values have unit variance, so nothing here
depends on the user's units.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from pestolab.kernels import KERNELS, Kernel
from pestolab.runtime.arrays import Floats
from pestolab.runtime.progress import stop_if_cancelled
from pestolab.tuning import thresholds as t
from pestolab.tuning.likelihood import BlockLikelihood, CompressedLikelihood, Deviance, score


@dataclass(frozen=True, eq=False)
class Candidate:
    family: type[Kernel]
    #: The log of each axis's shape, then of λ.
    logs: Floats
    #: How many trend functions it has.
    terms: int
    per_axis: bool = False
    #: With the first two logs on the diagonal, this makes the logarithm of the plane's metric.
    #: None for a metric that is not turned.
    shear: float | None = None

    @property
    def metric(self) -> Floats:
        metric = np.diag(self.shapes)
        if self.shear is not None:
            logs, axes = self.plane
            metric[:2, :2] = (axes * np.exp(logs)) @ axes.T
        return metric

    @property
    def plane(self) -> tuple[Floats, Floats]:
        """The log shapes along the principal axes of the first two inputs, and those axes."""
        shear = self.shear or 0.0
        return np.linalg.eigh([[self.logs[0], shear], [shear, self.logs[1]]])

    @property
    def active(self) -> NDArray[np.bool_]:
        """Which inputs the kernel sees at all."""
        return np.abs(self.logs[:-1] - math.log(t.IDLE_SHAPE)) > 1e-12

    def moved(self, step: Floats) -> "Candidate":
        """A step has an entry for each of the logs, then one for the shear."""
        shear = None if self.shear is None else self.shear + step[-1]
        return replace(self, logs=self.logs + step[:-1], shear=shear)

    @property
    def shapes(self) -> Floats:
        return np.exp(self.logs[:-1])

    @property
    def ridge(self) -> float:
        return math.exp(self.logs[-1])

    def with_value(self, index: int, value: float) -> "Candidate":
        """With another shape along an axis or, at the index −1, another λ."""
        logs = self.logs.copy()
        logs[index] = math.log(value)
        return replace(self, logs=logs)

    def with_ridge(self, ridge: float) -> "Candidate":
        return self.with_value(-1, ridge)


@dataclass(frozen=True, eq=False)
class Scored:
    candidate: Candidate
    score: Deviance
    #: The deviance, with the priors' share.
    cost: float

    @property
    def noise(self) -> float:
        """The noise variance."""
        return self.score.amplitude * self.candidate.ridge

    def __lt__(self, other: "Scored") -> bool:
        return self.cost < other.cost


@dataclass(frozen=True, eq=False)
class Search:
    likelihood: BlockLikelihood | CompressedLikelihood
    free_shape: bool
    free_ridge: bool
    #: The noise variance where it is known, which ties the amplitude to λ.
    variance: float | None
    largest_shape: float
    #: How many of the first axes are map coordinates, which share one shape unless turned.
    places: int
    #: The gain in cost below which a descent ends.
    precision: float = t.PRECISION

    def evaluate(self, candidate: Candidate) -> Scored | None:
        stop_if_cancelled()
        try:
            whitened = self.likelihood.whiten(candidate.family, candidate.metric, candidate.ridge)
        except np.linalg.LinAlgError:
            return None
        amplitude = self.variance / candidate.ridge if self.variance else None
        result = score(whitened, candidate.terms, amplitude)
        trial = t.KERNEL_TRIALS.get(candidate.family.name)
        cost = result.value + _prior_cost(candidate)[0]
        if candidate.shear is not None:
            # Thinner than the points' spacing, a turned kernel finds streaks in any scatter.
            excess = candidate.plane[0][1] - math.log(self.largest_shape) / 2
            cost += t.STREAK_COST * max(excess, 0) ** 2
        return Scored(candidate, result, float(cost) + (trial.handicap if trial else 0))

    def first_solvable(self, candidate: Candidate) -> Scored:
        while (scored := self.evaluate(candidate)) is None:
            candidate = candidate.with_ridge(10 * candidate.ridge)
        return scored

    def descend(self, start: Candidate, rival: float = math.inf) -> Scored:
        """Improve until little is left to gain, or the cost `rival` is out of reach."""
        current, directions = self.first_solvable(start), self._directions(start)
        slack, precision = t.FORECAST_SLACK, self.precision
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
        waiting = [origin]
        for parent in waiting:
            for name in t.KERNEL_TRIALS[parent.candidate.family.name].neighbors:
                if name not in tried and parent.cost < origin.cost + t.CLEAR_GAIN:
                    tried[name] = self.descend(self.carried_over(parent, name), parent.cost)
                    waiting.append(tried[name])
        return min(waiting)

    def carried_over(self, parent: Scored, name: str) -> Candidate:
        """A start for another kernel, from what suited this one."""
        at, logs = parent.candidate, parent.candidate.logs.copy()
        if self.free_shape:
            logs[:-1] += at.active * math.log(t.shape_ratio(at.family.name, name))
        start = replace(at, family=KERNELS[name], logs=logs)
        excess = math.log(parent.score.amplitude)
        to_analytic = math.isinf(start.family.smoothness) and math.isfinite(at.family.smoothness)
        if not (to_analytic and excess > 1 and self.free_shape):
            return start
        # A wide, tall Matérn kernel acts like a narrow, low one. Analytic kernels do not.
        valley = np.append(at.active * 0.5 / at.family.smoothness, self.free_ridge)
        starts = [replace(start, logs=logs + share * excess * valley) for share in t.VALLEY_SHARES]
        return min(map(self.first_solvable, starts)).candidate

    def _directions(self, candidate: Candidate) -> Floats:
        """The moves that are open, one a row."""
        *axes, ridge, shear = np.eye(len(candidate.logs) + 1)
        tied = max(self.places, 1) if candidate.per_axis else len(axes)
        moves = [np.sum(axes[:tied], axis=0), *axes[tied:]]
        moves = [move for move in moves if np.any(move[:-2] * candidate.active)]
        if candidate.shear is not None:
            moves += [shear, axes[0] - axes[1]] if tied > 1 else [shear]
        return np.array(moves * self.free_shape + [ridge] * self.free_ridge)

    def _room(self, at: Candidate) -> tuple[Floats, Floats]:
        """How far a step may go down and up."""
        low = np.log([t.SMALLEST_SHAPE] * len(at.shapes) + [t.SMALLEST_RIDGE]) - at.logs
        high = np.log([self.largest_shape] * len(at.shapes) + [t.LARGEST_RIDGE]) - at.logs
        free = np.append(at.active & self.free_shape, [self.free_ridge, False])
        return np.where(free, [*low, 0], -np.inf), np.where(free, [*high, 0], np.inf)

    def _newton_step(self, current: Scored, directions: Floats) -> tuple[Floats, float]:
        """A step by the Fisher information, from differences; and the gain that it promises."""
        at, here = current.candidate, current.score
        h = t.DIFFERENCE if at.ridge > t.NOISY_RIDGE else t.COARSE_DIFFERENCE
        probes = [self.evaluate(at.moved(h * move)) or current for move in directions]
        d_log_sd = np.array([probe.score.log_sd - here.log_sd for probe in probes]) / h
        d_mean = np.array([probe.score.errors - here.errors for probe in probes]) / h
        d_mean += here.errors * d_log_sd
        curvature = 2 * d_mean @ d_mean.T + 4 * (d_log_sd * here.counts) @ d_log_sd.T
        curvature += 2 * directions @ _prior_cost(at)[1] @ directions.T
        slope = np.array([probe.cost - current.cost for probe in probes]) / h
        slope -= h / 2 * np.diagonal(curvature)

        low, high = self._room(at)
        blocked = np.where(slope > 0, directions @ (low >= -1e-9), directions @ (high <= 1e-9))
        kept = blocked == 0
        if not kept.any():
            return np.zeros(len(low)), 0.0
        directions, slope, curvature = directions[kept], slope[kept], curvature[kept][:, kept]
        reach = np.where(directions[:, -2] > 0, t.LONGEST_RIDGE_STEP, t.LONGEST_SHAPE_STEP)
        damping, move = 1e-6, np.linalg.lstsq(curvature, -slope)[0]
        gain = -float(slope @ move) / 2
        while np.abs(move / reach).max() > 1:
            damping *= 2
            move = np.linalg.lstsq(curvature + np.diag(damping / reach**2), -slope)[0]
        return move @ directions, gain

    def _line_search(self, current: Scored, step: Floats, gain: float) -> Scored | None:
        at = current.candidate
        low, high = self._room(at)

        def trial(length: float) -> Scored | None:
            move = np.clip(length * step, low, high)
            if not at.per_axis and at.shear is None:  # the axes move as one, also at a bound
                move[:-2] = move[np.abs(move[:-2]).argmin()]
            return self.evaluate(at.moved(move))

        for length in t.STEP_LENGTHS:
            scored = trial(length)
            if scored and scored < current:
                goes_on = current.cost - scored.cost > t.GOOD_SURPRISE * gain
                further = trial(t.STRETCHED_STEP) if goes_on else None
                return further if further and further < scored else scored
        return None


def _prior_cost(candidate: Candidate) -> tuple[float, Floats]:
    """The prior's deviance at the log shapes, and about its precision matrix for a step there."""
    logs, active = candidate.logs[:-1].copy(), np.flatnonzero(candidate.active)
    if candidate.shear is not None:
        logs[:2] = candidate.plane[0][:: 1 if logs[0] < logs[1] else -1]
    # Choosing an input among many costs what the best of them would gain by chance.
    cost = 2 * math.log(len(logs)) * len(active) if len(active) < len(logs) else 0.0
    logs, precision = logs[active], np.zeros((len(logs) + 2, len(logs) + 2))
    # Axes that matter set the level; one that does not may fall far below it at little cost.
    shares = np.exp(logs - logs.max()) / np.exp(logs - logs.max()).sum()
    level = float(shares @ logs)
    cost += ((level - math.log(t.TYPICAL_SHAPE)) / t.SHAPE_SPREAD) ** 2
    of_shapes = np.outer(shares, shares) / t.SHAPE_SPREAD**2
    if candidate.per_axis or candidate.shear is not None:
        strays, about = 1 + np.square((logs - level) / t.AXIS_SPREAD), np.eye(len(logs)) - shares
        cost += float(np.log(strays).sum())
        of_shapes += (about.T / strays) @ about / t.AXIS_SPREAD**2
        precision[-1, -1] = 2 / strays[:2].max() / t.AXIS_SPREAD**2
    precision[np.ix_(active, active)] = of_shapes
    return cost, precision
