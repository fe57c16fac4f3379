"""The user's own problem: formulas, dropped files, and nodes that are clicked or dragged."""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import IO

from pestolab.errors import InputError
from pestolab.experiments.edits import Edit, edited
from pestolab.experiments.problem import kept_rows, make_problem
from pestolab.experiments.setting import PARAMETERS, Setting, functions_in, label_of, prior_of
from pestolab.figures.run_maps import DATA, drawn_rows
from pestolab.figures.specs import Chart, Figure, Mathematics
from pestolab.fit_options import AUTO
from pestolab.inputs import checks
from pestolab.inputs.formulas import Formula
from pestolab.inputs.parameters import Choice
from pestolab.io.limits import MAX_BYTES, check_limit
from pestolab.problems.layouts import FEWEST_NODES
from pestolab.problems.own import is_own, keep_file
from pestolab_dashboard.components import slots
from pestolab_dashboard.components.controls import Native
from pestolab_dashboard.framework.page import Gesture, Outcome
from pestolab_dashboard.framework.state import State
from pestolab_dashboard.pages.links import setting_of

#: The variables of each parameter's formula, and what is written before it.
_FORMULAS = {"function": (("x", "y"), "f="), "kernel": (("d",), r"\kappa\propto ")}
_FORMULAS["prior_kernel"] = _FORMULAS["kernel"]


def _listed(key: str) -> dict[str, str]:
    parameter = PARAMETERS[key]
    assert isinstance(parameter, Choice)
    return dict(parameter.options)


def typeset(setting: Setting) -> dict[str, list[Native]]:
    """The parts beneath the formula boxes."""
    parts = {}
    for key, (variables, start) in _FORMULAS.items():
        text = getattr(setting, key)
        is_formula = text not in _listed(key) and not is_own(text)
        formulas = [Formula(text, variables)] if is_formula else []
        parts[f"typeset-{key}"] = [slots.math(start + formula.latex) for formula in formulas]
    return parts


def menus(setting: Setting) -> dict[str, dict[str, str]]:
    """The entries that exist in this dimension, and what the user dropped."""
    entries = {key: _listed(key) for key in ("layout", "kernel")}
    entries["function"] = functions_in(setting.dimension)
    if prior_of(setting) and setting.kernel != AUTO:
        # The Auto button takes its place, since that keeps the drawn truth as it is.
        del entries["kernel"][AUTO]
    for key, labels in entries.items():
        if is_own(name := getattr(setting, key)):
            labels[name] = label_of(key, name)
    return entries


def upload(stream: IO[bytes], name: str) -> Outcome:
    """A picture becomes the truth, and a table the nodes."""
    check_limit(name, stream.seek(0, 2), MAX_BYTES, "bytes")
    stream.seek(0)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "dropped")
        with path.open("wb") as copy:
            shutil.copyfileobj(stream, copy)
        changes = keep_file(path, name)
    # What counted the old nodes, or may be for the other dimension, no longer holds.
    stale = ("edits", "start", "n") if "layout" in changes else ()
    return Outcome(dict.fromkeys(stale) | changes)


def with_gestures(figure: Figure, slot: str, picks_center: bool) -> Figure:
    """A click edits the nodes that are drawn, unless it picks a cardinal function's centre."""
    if isinstance(figure, Mathematics):
        return figure
    if picks_center and slot != "first":
        figure = replace(figure, on_click="center")
    elif slot != "third" and (isinstance(figure, Chart) or figure.nodes is not None):
        figure = replace(figure, on_click="node")
    if isinstance(figure, Chart) and slot == "fit":
        series = [
            replace(one, on_drag="drag") if one.label == DATA else one for one in figure.series
        ]
        return replace(figure, series=series)
    return figure


def edit_node(state: State, gesture: Gesture, drags: bool = False) -> Outcome:
    """Add a node, or drag or drop the one that is hit. On the line, the height is its value."""
    setting, row = setting_of(state), None
    point = tuple(round(min(max(x, 0.0), 1.0), 4) for x in (gesture.x, gesture.y))
    if gesture.argument:
        rows = kept_rows(setting)[drawn_rows(make_problem(setting))]
        row = int(rows[checks.whole_number("the node", int(gesture.argument), 0, len(rows) - 1)])
        if len(rows) <= FEWEST_NODES and not drags:
            raise InputError(f"at least {FEWEST_NODES} nodes must stay")
    placed = Edit(row, point) if setting.dimension == 2 else Edit(row, point[:1], gesture.y)
    change = placed if drags or row is None else Edit(row)
    return Outcome({"edits": edited(setting.edits, setting.n, change) or None})
