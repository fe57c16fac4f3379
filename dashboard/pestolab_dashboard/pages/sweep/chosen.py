"""What the Sweep page's state asks for: a plan, and a cut through its runs."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from pestolab.experiments.sweeps.plan import Plan, make_plan
from pestolab.inputs.parameters import Value, as_text
from pestolab_dashboard.framework.state import State
from pestolab_dashboard.pages.sweep.options import (
    ACROSS,
    BASELINES,
    BY,
    DRAWS,
    HOLDS,
    LISTS,
    NONE,
    VIEW,
)


@lru_cache(maxsize=8)
def _plan(texts: tuple[tuple[str, Value], ...], draws: int, baselines: bool) -> Plan:
    return make_plan(repeats=draws, baselines=baselines, **dict(texts)).essential


def plan_of(state: State) -> Plan:
    texts = tuple((key, text) for key, text in state.given.items() if key in LISTS and text)
    return _plan(texts, state.whole(DRAWS.key), state.on(BASELINES.key))


@dataclass(frozen=True)
class Cut:
    #: The keys on the horizontal axis and in the colours or rows, where the view has them.
    across: str | None
    by: str | None
    #: The other varied keys, and the values at which some of them are held.
    others: tuple[str, ...]
    held: Mapping[str, Value]

    @property
    def keys(self) -> list[str]:
        return [key for key in (self.across, self.by) if key]

    @property
    def pooled(self) -> list[str]:
        return [key for key in self.others if key not in self.held]


def cut_of(state: State, plan: Plan) -> Cut:
    """Unless the state says otherwise, the numeric parameter with most values goes across.

    The method comes next, since a median over several methods means little.
    """
    axes, view = plan.axes, state[VIEW.key]
    free = sorted(
        axes, key=lambda key: (isinstance(axes[key][0], str), key != "method", -len(axes[key]))
    )

    def take(asked: Value | None, spared: Value | None = None) -> str | None:
        key = min(free, key=lambda key: (key != asked, key == spared), default=None)
        if key:
            free.remove(key)
        return key

    asked_by, across, by = state.given.get(BY.key), None, None
    if view not in ("steps", "table"):
        across = take(state[ACROSS.key], asked_by)
    if view == "heatmap" or (view != "table" and asked_by != NONE):
        by = take(asked_by)
    held = {key: v for key in free for v in axes[key] if as_text(v) == state[HOLDS[key].key]}
    return Cut(across, by, tuple(key for key in axes if key in free), held)
