"""What the tuner's stages share: the best model so far, and the tests of a richer one."""

import math
from dataclasses import dataclass, replace

from pestolab.solvers.path import Prior
from pestolab.tuning import thresholds as t
from pestolab.tuning.search import Candidate, Scored, Search
from pestolab.tuning.unitless import Unitless


@dataclass(frozen=True, eq=False)
class Tuned:
    prior: Prior
    #: The noise variance that goes with it.
    variance: float
    #: Whether the data vary about the trend in any way that noise does not explain.
    structured: bool = True
    #: A sentence for each choice that was made, in order.
    decisions: tuple[str, ...] = ()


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

    def go_on(self, search: Search, start: Candidate) -> None:
        self.search, self.best = search, with_axes(self.data, search, search.descend(start))


def chance_deviance(n: int) -> float:
    """How much of the deviance a tuned kernel may explain in n values of pure noise."""
    return min(2 * math.log(n), n / t.CHANCE_POINTS, t.CHANCE_CAP)


def with_axes(data: Unitless, search: Search, best: Scored) -> Scored:
    """With a shape for each axis, if that is asked for or clearly better."""
    extra, scaling = len(best.candidate.shapes) - 1, data.given.scaling
    tied = scaling in ("equal", "range") or not search.free_shape
    if tied or not extra or best.candidate.per_axis or data.places:
        return best
    bar = math.inf if scaling else best.cost - t.CLEAR_GAIN - extra
    free = search.descend(replace(best.candidate, per_axis=True), bar)
    return free if free.cost < bar else best


def turned(data: Unitless, search: Search, best: Scored) -> Scored:
    """With the plane's metric free to turn, if that is clearly better."""
    at, has_plane = best.candidate, data.places > 1 or len(best.candidate.shapes) == 2
    if not (data.may_adapt and has_plane) or at.shear is not None:
        return best
    bar = best.cost - t.TURN_GAIN - (not at.per_axis)
    turned = search.descend(replace(at, per_axis=at.per_axis or not data.places, shear=0.0), bar)
    return turned if turned.cost < bar else best


def without_structure(tuning: Tuning) -> Scored:
    flat = tuning.best.candidate.with_ridge(t.LARGEST_RIDGE * tuning.data.count)
    return tuning.search.first_solvable(flat)


def is_structured(tuning: Tuning) -> bool:
    gain = without_structure(tuning).score.value - tuning.best.score.value
    return gain > chance_deviance(tuning.data.count)
