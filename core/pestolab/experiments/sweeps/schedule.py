"""What runs cost, and how to deal them out so that those with one basis stay on one worker."""

import math
from collections import deque
from collections.abc import Container, Hashable
from dataclasses import dataclass, field, replace
from functools import cache

from pestolab.experiments.runs import LONGEST_PATH
from pestolab.experiments.setting import ESTIMATED, Setting, defaults
from pestolab.experiments.sweeps.luggage import needs, pack
from pestolab.experiments.sweeps.plan import Plan
from pestolab.fit_options import AUTO
from pestolab.methods import METHODS
from pestolab.solvers.selection import SELECTIONS

_BATCH_SECONDS = 0.25
_BATCH_DRAWS = 30
#: These decide the values and the stop, and so not the basis. The function gives only its domain.
_OF_THE_VALUES = ("noise", "seed", "noise_model", "prior_kernel", "prior_shape")
_OF_THE_STOP = ("assumed_noise", "stopping", "trace", "tolerance")
#: About where a path ends that does not take every node.
_TYPICAL_STEPS = 140


def basis_key(setting: Setting) -> Setting | None:
    """The plainest setting with the same basis; None if the basis depends on the values."""
    usual = defaults(dimension=setting.dimension)
    plain = {key: usual[key] for key in ("function", *_OF_THE_VALUES, *_OF_THE_STOP)}
    return replace(setting, **plain) if setting.shares_basis else None


def _ends_early(setting: Setting) -> bool:
    return METHODS[setting.method].tunes or setting.n > LONGEST_PATH or setting.patience != AUTO


def _steps(setting: Setting) -> int:
    return min(setting.n, _TYPICAL_STEPS) if _ends_early(setting) else setting.n


def _greedy_seconds(setting: Setting) -> float:
    return 4e-5 * _steps(setting) + 1.2e-10 * setting.n * _steps(setting) ** 2


def _grid_seconds(setting: Setting) -> float:
    return len(setting.domain.grid()) * (1e-8 * _steps(setting) + 3.75e-11 * _steps(setting) ** 2)


def basis_seconds(setting: Setting) -> float:
    """The work on one core that is done once for all the runs with this basis."""
    if setting.is_baseline:
        return 2e-10 * setting.n**3
    return _greedy_seconds(setting) + _grid_seconds(setting) if setting.shares_basis else 0.0


def run_seconds(setting: Setting) -> float:
    """The work on one core for each run."""
    if setting.is_baseline:
        return 3e-3 + (3e-4 if setting.is_tuned else 1e-5) * setting.n
    seconds = 2e-3 + 1e-8 * setting.n * _steps(setting)
    if not setting.shares_basis:
        seconds += _greedy_seconds(setting)
    # A path that ends at another step for each draw has its own functions on the grid.
    if not setting.shares_basis or _ends_early(setting):
        seconds += _grid_seconds(setting)
    if setting.is_tuned or setting.assumed_noise == ESTIMATED:
        seconds += min(1e-4 * setting.n, 0.4)
    if setting.adapts:
        seconds += min(3e-4 * setting.n, 0.2)
    if setting.stopping == "cv" or SELECTIONS[setting.selection].uses_values:
        seconds += 3 * _greedy_seconds(setting)
    return seconds


def estimate_seconds(plan: Plan, workers: int) -> float:
    """The time that the plan takes on started workers, to within a factor of two or three."""
    bases = {basis_key(setting): setting for setting in plan.settings}
    runs = sum(map(run_seconds, plan.settings)) * plan.repeats * (2 if plan.baselines else 1)
    return (sum(map(basis_seconds, bases.values())) + runs) / min(workers, plan.count)


def duration_text(seconds: float) -> str:
    """Such as "40 s" or "3 min": no more digits than an estimate deserves."""
    size, unit = (1, "s") if seconds < 90 else (60, "min") if seconds < 5400 else (3600, "h")
    return f"{max(1, round(seconds / size)):,} {unit}"


@dataclass(frozen=True)
class Batch:
    """Some draws of one setting. The plan alone decides them, whatever the number of workers."""

    #: The place of the setting in the plan.
    cell: int
    setting: Setting
    draws: tuple[int, ...]
    #: As in the plan.
    baselines: bool = False
    measures: bool = True
    #: The user's own objects that the setting names, pickled.
    luggage: bytes = field(default=b"", repr=False)

    @property
    def seconds(self) -> float:
        return run_seconds(self.setting) * len(self.draws)


class Schedule:
    """The batches that remain, in groups that share a basis. Cheap groups come first."""

    def __init__(self, plan: Plan, done: Container[tuple[int, int]] = ()) -> None:
        groups: dict[Hashable, deque[Batch]] = {}
        packed = cache(pack)
        for cell, setting in enumerate(plan.settings):
            most = min(_BATCH_DRAWS, math.ceil(_BATCH_SECONDS / run_seconds(setting)))
            size = math.ceil(plan.repeats / math.ceil(plan.repeats / most))
            key, luggage = basis_key(setting), packed(needs(setting))
            for first in range(0, plan.repeats, size):
                span = range(first, min(first + size, plan.repeats))
                if draws := tuple(draw for draw in span if (cell, draw) not in done):
                    batch = Batch(cell, setting, draws, plan.baselines, plan.measures, luggage)
                    groups.setdefault(key or (first, cell), deque()).append(batch)
        self._waiting = deque(sorted(groups.values(), key=_urgency))
        self._held: dict[object, deque[Batch]] = {}
        self.seconds = sum(map(_seconds, self._waiting))

    def take(self, worker: object) -> Batch | None:
        """The next batch for `worker`, or None if nothing is left that is worth its while."""
        if not self.holds_more(worker):
            self._held[worker] = self._waiting.popleft() if self._waiting else self._split()
        return self._held[worker].popleft() if self.holds_more(worker) else None

    def holds_more(self, worker: object) -> bool:
        """Whether `worker` will need its present basis again."""
        return bool(self._held.get(worker))

    def _split(self) -> deque[Batch]:
        """Half of the largest group, if that saves more time than a second basis costs."""
        group = max(self._held.values(), key=_seconds, default=deque())
        if not group or _seconds(group) < 2 * basis_seconds(group[0].setting):
            return deque()
        return deque(reversed([group.pop() for _ in range(math.ceil(len(group) / 2))]))


def _seconds(group: deque[Batch]) -> float:
    return sum(batch.seconds for batch in group)


def _urgency(group: deque[Batch]) -> tuple[int, float]:
    """Every setting gets its first draws before any gets more, so that pictures fill in early."""
    first = group[0]
    return first.draws[0], basis_seconds(first.setting) + run_seconds(first.setting)
