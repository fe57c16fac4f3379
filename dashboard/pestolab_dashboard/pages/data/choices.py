"""The choices that depend on the file, such as columns and slices: their controls and meaning."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from dash.development.base_component import Component

from pestolab import mapping
from pestolab.errors import InputError
from pestolab.inputs.parameters import Parameter, Value
from pestolab.io.days import date_text
from pestolab.io.table import Table
from pestolab.mapping.columns import find_inputs
from pestolab.mapping.grid import coordinate
from pestolab_dashboard.components import controls as ui
from pestolab_dashboard.framework.state import ZOOM, State
from pestolab_dashboard.pages.data import options as o

_SLIDER_STOPS, _DATE_STOPS = 41, 400


def shows_centers(state: State) -> bool:
    """At the stop the measurements matter more, and the centres would cover them."""
    return state.on(o.CENTERS.key) if o.CENTERS.key in state.given else state["step"] != "stop"


def column_number(table: Table, name: str) -> str:
    return str(table.columns.index(name) + 1)


def numbered(table: Table, names: Iterable[str]) -> dict[str, str]:
    """These columns, by the number that stands for them in the state."""
    return {column_number(table, name): name for name in names}


def columns(state: State, table: Table) -> tuple[mapping.Columns | None, dict[str, str]]:
    """The columns, guessed where the state is silent, and messages for their controls."""
    names = numbered(table, table.columns)
    errors: dict[str, str] = {}

    def named(parameter: Parameter) -> list[str]:
        numbers = [n for n in state.text(parameter.key).split(",") if n not in ("", o.NONE)]
        if not names.keys() >= set(numbers):
            errors[parameter.key] = f"The file's columns are numbered from 1 to {len(names)}"
        return [names[number] for number in numbers if number in names]

    inputs, value, error = named(o.INPUTS), named(o.VALUE), named(o.ERROR)
    if state.given.get(o.INPUTS.key) == "":
        return None, errors | {o.INPUTS.key: "Tick at least one input"}
    try:
        chosen = mapping.choose_columns(
            table,
            inputs or None,
            value[0] if value else None,
            False if state[o.ERROR.key] == o.NONE else error[0] if error else None,
            state.on(o.GEOGRAPHIC.key) if o.GEOGRAPHIC.key in state.given else None,
        )
    except InputError as problem:
        return None, errors | {o.INPUTS.key: str(problem)}
    return chosen, errors


def column_controls(state: State, table: Table, columns: mapping.Columns | None) -> list[Component]:
    """The chips start with the inputs, in their order, which is the order that a tick sends."""
    numeric = numbered(table, table.numeric_columns)
    inputs = numbered(table, columns.inputs if columns else ())
    changes = swap(state, table, columns) if columns and len(inputs) > 1 else None
    button = [ui.set_button("Swap", changes, "Exchange across and up")] if changes else []
    chips = ui.resetting(o.OF_THE_INPUTS, ui.ticks(o.INPUTS.key, inputs | numeric))
    values = numeric if columns else {"": "Choose", **numeric}
    roles = [
        ui.resetting(o.OF_THE_VALUE, ui.select(o.VALUE, values)),
        ui.resetting(o.OF_THE_ERROR, ui.select(o.ERROR, {o.NONE: "None", **numeric})),
    ]
    return [
        ui.labelled(o.INPUTS, chips, beside=button),
        *([ui.row(*roles)] if max(map(len, numeric.values()), default=0) < 11 else roles),
    ]


def column_values(table: Table, columns: mapping.Columns) -> dict[str, Value]:
    return {
        o.INPUTS.key: ",".join(numbered(table, columns.inputs)),
        o.VALUE.key: column_number(table, columns.value),
        o.ERROR.key: column_number(table, columns.error) if columns.error else o.NONE,
        o.GEOGRAPHIC.key: "on" if columns.geographic else "off",
    }


def slicing(state: State, coverage: mapping.Coverage) -> dict[str, Any]:
    """For `grid_layout`: the two inputs that vary, and where the others are held."""
    inputs = coverage.inputs
    if len(inputs) < 2:
        return {}
    across = min(state.whole(o.ACROSS.key), len(inputs)) - 1
    up = min(state.whole(o.UP.key), len(inputs)) - 1
    up = int(across == 0) if up == across else up
    fixed = {}
    for k, name in enumerate(inputs):
        asked = state.given.get(o.HELD_DATES[k].key, state.given.get(o.HELD[k].key))
        if asked is not None and k not in (across, up):
            fixed[name] = float(min(max(coordinate(asked), coverage.low[k]), coverage.high[k]))
    is_plain = len(inputs) == 2 and across == 0
    return {} if is_plain else {"axes": [inputs[across], inputs[up]], "fixed": fixed}


def slice_controls(
    state: State, data: mapping.Measurements
) -> tuple[list[Component], dict[str, Value]]:
    """Which inputs span the map and a slider for each other one, and the values that they show."""
    layout = mapping.grid_layout(data.coverage, 2, **slicing(state, data.coverage))
    names = {str(k + 1): name for k, name in enumerate(layout.inputs)}
    axes = ui.row(ui.select(o.ACROSS, names), ui.select(o.UP, names))
    controls: list[Component] = [ui.resetting([ZOOM.key], axes)]
    values: dict[str, Value] = {o.ACROSS.key: layout.varied[0] + 1, o.UP.key: layout.varied[1] + 1}
    for name, value in layout.fixed.items():
        k = layout.inputs.index(name)
        held, typed, is_date = o.HELD[k], o.HELD_DATES[k], name in data.columns.dates
        stops = _stops(data, k, is_date)
        if is_date:
            track = ui.resetting([typed.key], ui.track(replace(held, label=name, stops=stops)))
            box = ui.resetting([held.key], ui.text_input(typed))
            controls.append(ui.labelled(replace(typed, label=name), track, beside=[box]))
            values[typed.key] = date_text(value)
        else:
            controls.append(ui.slider(replace(held, label=name, stops=stops)))
        values[held.key] = value
    return controls, values


def _stops(data: mapping.Measurements, k: int, is_date: bool) -> tuple[float, ...]:
    """The positions of the slider of input `k`: its own values if they are few, else round ones."""
    low, high = data.coverage.low[k], data.coverage.high[k]
    stops = np.unique(data.subsample(50_000).points[:, k].clip(low, high))
    if len(stops) > _SLIDER_STOPS and is_date:
        stops = stops[np.linspace(0, len(stops) - 1, min(len(stops), _DATE_STOPS)).astype(int)]
    elif len(stops) > _SLIDER_STOPS:
        stops = np.linspace(low, high, _SLIDER_STOPS)
        stops = stops.round(2 - int(np.floor(np.log10(stops[1] - stops[0]))))
    return tuple(stops.tolist())


def swap(state: State, table: Table, chosen: mapping.Columns) -> dict[str, Value | None]:
    """The changes that exchange across and up."""
    first, second, *others = chosen.inputs
    swapped = (second, first, *others)
    reset: dict[str, Value | None] = dict.fromkeys(o.OF_THE_PLACES)
    if not others and mapping.choose_columns(table, swapped, chosen.value).inputs == swapped:
        return reset | {o.INPUTS.key: ",".join(numbered(table, swapped))}
    # Where the names say which input is east, it stays east, and only the picture turns.
    across, up = state.whole(o.ACROSS.key), state.whole(o.UP.key)
    return reset | {o.ACROSS.key: up if up != across else 1 + (up == 1), o.UP.key: across}


def matching(state: State, points: Table, chosen: mapping.Columns) -> dict[str, str]:
    """The column of `points` for each input: as chosen, or else by name, or else ""."""
    found = dict.fromkeys(chosen.inputs, "")
    for inputs in (*zip(chosen.inputs), chosen.inputs):
        with suppress(InputError):
            found |= dict(zip(inputs, find_inputs(points, inputs, chosen.geographic), strict=True))
    names = numbered(points, points.columns)
    asked = zip(chosen.inputs, (state.text(match.key) for match in o.MATCHED), strict=False)
    return found | {name: names[number] for name, number in asked if number in names}
