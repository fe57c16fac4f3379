"""Ready-made plans: the presets, and the sweep of one control around a view."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pestolab.errors import look_up
from pestolab.experiments.problem import kept_rows
from pestolab.experiments.setting import LINE_SIZES, PARAMETERS, Setting, essentials, functions_in
from pestolab.experiments.smoothers import BASELINES
from pestolab.experiments.sweeps.plan import Plan, make_plan
from pestolab.fit_options import AUTO
from pestolab.inputs.parameters import Choice, Number, Value
from pestolab.methods import METHODS
from pestolab.solvers.stopping import STOPPING_RULES

_DRAWS = 10
#: A slider's sweep takes this many stops, within a third of the slider on either side.
_STOPS = 7


@dataclass(frozen=True)
class Preset:
    label: str
    #: What the sweep answers, in a sentence.
    question: str
    plan: Plan
    #: How to show it first: over these keys, x first, as "lines", "heatmap" or "distributions".
    by: tuple[str, ...] = ("n", "method")
    view: str = "lines"
    metric: str = "mse"


_SIZES = "49,100,169,289,441,784"
PRESETS = {
    "methods": Preset(
        "Error against n",
        "How much does each method gain from more data?",
        make_plan(n=_SIZES, method=list(METHODS), repeats=5),
    ),
    "baselines": Preset(
        "Against baselines",
        "How does pESTO fare against ridge, a spline and a tuned GP?",
        make_plan(n=_SIZES, method=["paper", *BASELINES], repeats=5),
    ),
    "shape-ridge": Preset(
        "Shape × λ",
        "How much do the kernel's shape and the ridge matter?",
        make_plan(shape="1,2,3,5,10,20,40", regularization="1e-8:1:5:log", n=289, repeats=10),
        ("shape", "regularization"),
        "heatmap",
    ),
    "stopping": Preset(
        "Stopping rules",
        "How close to the best step does each rule stop?",
        make_plan(function="franke,product", n=289, stopping=list(STOPPING_RULES), repeats=30),
        ("stopping", "function"),
        "distributions",
        "mse_ratio",
    ),
    "wrong-noise": Preset(
        "A wrong σ",
        "Where does SURE stop when it is told the wrong noise level?",
        make_plan(n=289, noise="0.05,0.1", assumed_noise="0.5:1:6,1.2,1.5,2,4", repeats=30),
        ("assumed_noise", "noise"),
        metric="n_centers",
    ),
}


def plan_around(current: Setting, key: str) -> Plan:
    """A sweep of `key` that holds the rest of `current` fixed, and has `current` among its runs."""
    parameter = look_up("a parameter", key, PARAMETERS)
    # Defaults stay left out, so that a sweep over methods leaves auto free to tune.
    given: dict[str, Any] = essentials(current)
    value = getattr(current, key)
    others: list[Value] = []
    if isinstance(parameter, Choice):
        options = functions_in(current.dimension) if key == "function" else parameter.options
        others = [name for name in options if name != AUTO or key == "method"]
    elif key == "start":
        others = np.linspace(0, len(kept_rows(current)) - 1, _STOPS).round().tolist()
    elif key == "edits":
        value, others = value or "none", ["none"]
    elif isinstance(parameter, Number) and key not in ("seed", "dimension"):
        is_line = (key, current.dimension) == ("n", 1)
        others = _stops_around(LINE_SIZES if is_line else parameter.stops, value, parameter.default)
    given[key] = [*others, value]
    if key == "layout":
        given["n"] = current.n
    return make_plan(**given, repeats=_DRAWS if others else 3 * _DRAWS)


def _stops_around(positions: tuple[float, ...], value: Value, default: Value) -> list[Value]:
    stops = np.array(positions)
    centre = next(one for one in (value, default, np.median(stops)) if not isinstance(one, str))
    middle = np.abs(stops - centre).argmin()
    places = middle + np.linspace(-1, 1, _STOPS) * len(stops) / 3
    return list(stops[np.clip(places.round().astype(int), 0, len(stops) - 1)].tolist())
