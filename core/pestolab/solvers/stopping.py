"""Where a path ends, and which of its steps is the answer.

To add a rule, write a function from `Evidence` to a step and list it in `STOPPING_RULES`.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pestolab.runtime.arrays import Floats
from pestolab.solvers.path import Path


@dataclass(frozen=True, eq=False)
class Evidence:
    """What a rule may look at."""

    path: Path
    points: int
    #: The mean noise variance.
    variance: float
    #: The root mean squared residual that the user would accept.
    tolerance: float
    #: The cross-validated mean squared error at each step, computed when called.
    held_out: Callable[[], Floats]
    #: The leave-one-out mean squared error at each step, likewise.
    loo: Callable[[], Floats]


@dataclass(frozen=True)
class StoppingRule:
    name: str
    label: str
    #: The number of centres at which the rule stops.
    stop: Callable[[Evidence], int]


def _least(curve: Floats, enough: float = -np.inf) -> int:
    """The first step that is low `enough`, or else the lowest."""
    return int(np.maximum(curve, enough).argmin()) + 1


def _plateau(evidence: Evidence) -> int:
    """With a tuned λ, SURE levels off and its minimum is chance: stop where it has settled."""
    sure, error = evidence.path.sure, evidence.path.penalty[-1] / 2
    if error <= 0:
        return len(sure)
    unsettled = np.flatnonzero(np.abs(sure - sure[-1]) > 0.003 * error)
    step = int(unsettled[-1]) + 2 if len(unsettled) else 1
    # With too small a λ it turns up instead, by more than its own noise.
    unshrunk = evidence.path.dof[-1] > 0.995 * len(sure)
    if unshrunk or sure[-1] - sure.min() > error / 2 + 36 * evidence.variance / evidence.points:
        step = _least(sure)
    # Leaving out the last few points would save nothing.
    return len(sure) if step > 0.9 * evidence.points or len(sure) <= 5 else step


def _gcv(evidence: Evidence) -> int:
    # With under one degree of freedom left, the ratio is 0/0.
    left = evidence.points - evidence.path.dof
    return _least(np.where(left >= 1, evidence.path.residual / np.maximum(left, 1) ** 2, np.inf))


STOPPING_RULES = {
    rule.name: rule
    for rule in (
        StoppingRule("sure", "SURE", lambda e: _least(e.path.sure)),
        StoppingRule("plateau", "SURE plateau", _plateau),
        StoppingRule("gcv", "GCV", _gcv),
        StoppingRule("discrepancy", "Discrepancy", lambda e: _least(e.path.residual, e.variance)),
        StoppingRule("cv", "Cross-validation", lambda e: _least(e.held_out())),
        StoppingRule("loo", "Leave-one-out", lambda e: _least(e.loo())),
        StoppingRule("tolerance", "Tolerance", lambda e: _least(e.path.residual, e.tolerance**2)),
    )
}


def out_of_patience(risk: Floats, patience: int) -> int | None:
    """The step at which the risk has not improved for `patience` steps (Remark 3.4), if any."""
    steps = np.arange(len(risk))
    last_record = np.maximum.accumulate(np.where(risk <= np.minimum.accumulate(risk), steps, 0))
    stale = np.flatnonzero(steps - last_record >= patience)
    return int(stale[0]) + 1 if len(stale) else None
