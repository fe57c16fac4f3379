"""Dealing a plan out to workers, so that runs with one basis stay on one worker."""

import math
from collections import deque
from collections.abc import Container, Hashable
from dataclasses import dataclass, field
from functools import cache

from pestolab.experiments.setting import Setting
from pestolab.experiments.sweeps.cost import basis_key, basis_seconds, run_seconds
from pestolab.experiments.sweeps.luggage import needs, pack
from pestolab.experiments.sweeps.plan import Plan

_BATCH_SECONDS = 0.25
_BATCH_DRAWS = 30


@dataclass(frozen=True)
class Batch:
    """Some draws of one setting. The plan alone decides them, whatever the number of workers."""

    #: The place of the setting in the plan.
    cell: int
    setting: Setting
    draws: tuple[int, ...]
    baselines: bool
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
                    group = groups.setdefault(key or (first, cell), deque())
                    group.append(Batch(cell, setting, draws, plan.baselines, luggage))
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
