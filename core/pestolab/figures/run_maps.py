"""The maps of a run on a test problem."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from pestolab.experiments import fields
from pestolab.experiments.runs import Run, run
from pestolab.experiments.setting import Setting
from pestolab.figures.specs import MOST_NODES_DRAWN, Colors, Map, about_zero, padded
from pestolab.runtime.arrays import Floats
from pestolab.runtime.cache import cached


def _value_colors(run: Run) -> Colors:
    """Shared by the truth and every fit, with a little room for overshoot."""
    return Colors("values", padded(run.problem.truth_on_grid))


def _drawn(run: Run) -> slice:
    return slice(None, None, -(-len(run.problem.X) // MOST_NODES_DRAWN))


def truth(run: Run) -> Map:
    return Map("Truth", run.problem.true_picture, _value_colors(run))


def measurements(run: Run) -> Map:
    X, y = run.problem.X[_drawn(run)], run.problem.y[_drawn(run)]
    return Map("Measurements", None, _value_colors(run), nodes=X, node_values=y)


def _with_nodes(figure: Map, run: Run, step: int) -> Map:
    picked = run.fit.functions.centers
    nodes = run.problem.X[_drawn(run)]
    return replace(figure, nodes=nodes, centers=picked[:step], next_picks=picked[step : step + 1])


def reconstruction(run: Run, step: int, show_nodes: bool = True) -> Map:
    title = f"Fit with {step:,} centre{'s' if step > 1 else ''}"
    figure = Map(title, run.picture(step), _value_colors(run))
    return _with_nodes(figure, run, step) if show_nodes else figure


@cached
def _error_at_stop(setting: Setting) -> float:
    stopped = run(setting)
    return float(np.std(stopped.picture(stopped.fit.n_centers) - stopped.problem.true_picture))


def _error(run: Run, step: int) -> Map:
    """The scale stays that of the chosen step, so that steps can be compared by eye."""
    colors = Colors("difference", about_zero(3 * _error_at_stop(run.setting)))
    return Map("Error: fit − truth", run.picture(step) - run.problem.true_picture, colors)


def _power(run: Run, step: int) -> Map:
    last_pivot = 1 / float(run.fit.functions.inverse[-1, -1])
    colors = Colors("magnitude", (min(last_pivot, 0.3), 1), log=True)
    return Map("Power function P", fields.power_function(run, step), colors)


@cached
def _sd(setting: Setting, step: int) -> Floats:
    return fields.uncertainty(run(setting), step)


def _end_of_path(run: Run, step: int) -> Map:
    figure = reconstruction(run, run.steps, show_nodes=False)
    return replace(figure, title=f"Fit at the end of the path, {run.steps:,} centres")


@dataclass(frozen=True)
class Panel:
    """A choice for the third map."""

    label: str
    draw: Callable[[Run, int], Map]
    shows_nodes: bool = False
    changes_with_step: bool = True
    #: Whether drawing the last step prepares all the others.
    tabulated: bool = False


def _magnitude(label: str, field: Callable[[Run, int], Floats], at_least: float) -> Panel:
    """A field on a scale from zero to its peak, or to `at_least` if that is more."""

    def draw(run: Run, step: int) -> Map:
        values = field(run, step)
        top = about_zero(max(float(values.max()), at_least))[1]
        return Map(label, values, Colors("magnitude", (0, top)))

    return Panel(label, draw)


PANELS = {
    "error": Panel("Error: fit − truth", _error),
    "power": Panel("Power function P", _power, shows_nodes=True, tabulated=True),
    "lebesgue": replace(
        _magnitude("ℓ2-Lebesgue function Λ", fields.lebesgue_l2, 1.5), tabulated=True
    ),
    "lebesgue1": _magnitude("Lebesgue function", fields.lebesgue_l1, 3),
    "std": _magnitude("Uncertainty: one sd", lambda run, step: _sd(run.setting, step), 0),
    "truth": Panel("Truth", lambda run, step: truth(run), changes_with_step=False),
    "all": Panel("Fit with all nodes", _end_of_path, changes_with_step=False),
}


def third_map(name: str, run: Run, step: int, show_nodes: bool) -> Map:
    figure = PANELS[name].draw(run, step)
    return _with_nodes(figure, run, step) if show_nodes and PANELS[name].shows_nodes else figure
