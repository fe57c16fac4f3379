"""The Sweep page's parameters: the values to run, and what to show of the runs."""

from dataclasses import dataclass, replace

from pestolab.experiments.parameters import SWEEP_PARAMETERS
from pestolab.experiments.sweeps.plan import MAX_RUNS, REPEATS
from pestolab.experiments.sweeps.summaries import METRICS
from pestolab.experiments.sweeps.values import parse_values, values_text
from pestolab.inputs.parameters import Choice, Number, Parameter, Value
from pestolab_dashboard.framework.state import toggle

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
METRIC = Choice(
    "metric", "Metric", "What to show of each run.", "mse", {k: m.label for k, m in METRICS.items()}
)
_KEYS = {NONE: "Nothing", **{key: parameter.label for key, parameter in SWEEP_PARAMETERS.items()}}
ACROSS = Choice("x", "Across", "The parameter along the horizontal axis.", NONE, _KEYS)
BY = Choice("by", "By", "The parameter that sets the colours, or the heatmap's rows.", NONE, _KEYS)
#: For each parameter, the one value of it to show.
HOLDS = {
    key: Parameter(f"only_{key}", p.label, f"Show the runs of one value of {p.label}, or all.", ALL)
    for key, p in SWEEP_PARAMETERS.items()
}

SORT = Choice(
    "sort", "Sort by", "The column that orders the table.", NONE, {**_KEYS, **METRIC.options}
)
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
