"""The Sweep page's parameters, and what they ask for: a plan, and a cut through its runs."""

from dataclasses import dataclass, replace
from functools import lru_cache

from pestolab.experiments.parameters import SWEEP_PARAMETERS
from pestolab.experiments.sweeps import Plan, make_plan
from pestolab.experiments.sweeps.plan import MAX_RUNS, REPEATS, parse_values, values_text
from pestolab.experiments.sweeps.summaries import METRICS
from pestolab.inputs.parameters import Choice, Number, Parameter, Value, as_text
from pestolab_dashboard.framework.state import State, toggle

NONE, ALL, START = "none", "all", "start"
_RANGES = " Type a list, or a range: 5:20:4 is 4 values from 5 to 20; add :log for equal ratios."


@dataclass(frozen=True)
class _Values(Parameter):
    """Several values of a run's parameter, with commas between them. Empty is the default."""

    def parse(self, given: Value) -> str:
        values = parse_values(SWEEP_PARAMETERS[self.key], given) if given else ()
        # A range stays as typed, to be edited. Other values are spelt as their chips are.
        return str(given) if ":" in str(given) else values_text(values)


LISTS = {
    key: _Values(key, p.label, p.help + (_RANGES if isinstance(p, Number) else ""), p.default)
    for key, p in SWEEP_PARAMETERS.items()
}
DRAWS = replace(REPEATS, default=10)
BASELINES = toggle(
    "baselines", "Score the best and last step too", "Adds their MSE and SSIM to the CSV file."
)

VIEW = Choice(
    "view",
    "View",
    "How to show the runs.",
    "lines",
    {
        "lines": "Lines",
        "heatmap": "Heatmap",
        "distributions": "Distributions",
        "steps": "Chosen against best",
        "table": "Table",
        START: "Presets and saved",
    },
)
METRIC = Choice("metric", "Metric", "What to show of each run.", "mse", METRICS)
_KEYS = {NONE: "Nothing", **{key: parameter.label for key, parameter in SWEEP_PARAMETERS.items()}}
ACROSS = Choice("x", "Across", "The parameter along the horizontal axis.", NONE, _KEYS)
BY = Choice("by", "By", "The parameter that sets the colours, or the heatmap's rows.", NONE, _KEYS)
#: For each parameter, the one value of it to show.
HOLDS = {
    key: Parameter(f"only_{key}", p.label, f"Show the runs of one value of {p.label}, or all.", ALL)
    for key, p in SWEEP_PARAMETERS.items()
}

SORT = Choice("sort", "Sort by", "The column that orders the table.", NONE, _KEYS | METRICS)
DESCENDING = toggle("descending", "Descending", "Put the largest first.")
PAGE = Number("page", "Page", "The page of the table.", 1, 1, MAX_RUNS, whole=True)
SAVED = Parameter("id", "Saved sweep", "Which to show, if several releases ran this sweep.", "")
DELETING = Parameter("deleting", "Deleting", "The saved sweep that awaits confirmation.", "")

OPTIONS = (
    *LISTS.values(),
    *(DRAWS, BASELINES, VIEW, METRIC, ACROSS, BY),
    *HOLDS.values(),
    *(SORT, DESCENDING, PAGE, SAVED, DELETING),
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
    held: dict[str, Value]

    @property
    def keys(self) -> list[str]:
        return [key for key in (self.across, self.by) if key]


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
