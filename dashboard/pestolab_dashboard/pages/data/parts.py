"""The parts of the page that depend on the file: its controls and tables."""

from dataclasses import replace

import numpy as np
import pandas as pd
from dash import html
from dash.development.base_component import Component

from pestolab import mapping
from pestolab.figures.words import number
from pestolab.inputs.parameters import Value
from pestolab.io.days import date_text
from pestolab.io.table import Table
from pestolab.solvers.stopping import STOPPING_RULES
from pestolab_dashboard.components import controls as ui
from pestolab_dashboard.components import slots
from pestolab_dashboard.components.controls import resetting
from pestolab_dashboard.framework.state import ZOOM, State
from pestolab_dashboard.pages.data import options as o
from pestolab_dashboard.pages.data.choices import column_number, numbered, swap

_PREVIEW_ROWS, _PREVIEW_COLUMNS, _CELL_LETTERS = 12, 30, 40
_SLIDER_STOPS, _DATE_STOPS = 41, 400


def column_controls(state: State, table: Table, columns: mapping.Columns | None) -> list[Component]:
    """The chips start with the inputs, in their order, which is the order that a tick sends."""
    numeric = numbered(table, table.numeric_columns)
    inputs = numbered(table, columns.inputs if columns else ())
    changes = swap(state, table, columns) if columns and len(inputs) > 1 else None
    button = [ui.set_button("Swap", changes, "Exchange across and up")] if changes else []
    chips = resetting(o.OF_THE_INPUTS, ui.ticks(o.INPUTS.key, inputs | numeric))
    values = numeric if columns else {"": "Choose", **numeric}
    roles = [
        resetting(o.OF_THE_VALUE, ui.select(o.VALUE, values)),
        resetting(o.OF_THE_ERROR, ui.select(o.ERROR, {o.NONE: "None", **numeric})),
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


def preview(table: Table, columns: mapping.Columns | None) -> Component:
    """The first rows, with the chosen columns in front."""
    roles = dict.fromkeys(columns.inputs, "input") | {columns.value: "value"} if columns else {}
    roles |= {columns.error: "error"} if columns and columns.error else {}
    names = [*roles, *(name for name in table.columns if name not in roles)][:_PREVIEW_COLUMNS]
    cells = replace(table, frame=table.frame.head(_PREVIEW_ROWS)[names]).preview(_PREVIEW_ROWS)
    header = [
        ui.element("span", name, css="chosen" if name in roles else "", title=roles.get(name))
        for name in names
    ]
    return slots.table(header, [[cell[:_CELL_LETTERS] for cell in row] for row in cells])


def slice_controls(
    data: mapping.Measurements, layout: mapping.GridLayout
) -> tuple[list[Component], dict[str, Value]]:
    """Which inputs span the map and a slider for each other one, and the values that they show."""
    names = {str(k + 1): name for k, name in enumerate(layout.inputs)}
    axes = ui.row(ui.select(o.ACROSS, names), ui.select(o.UP, names))
    controls: list[Component] = [resetting([ZOOM.key], axes)]
    values: dict[str, Value] = {o.ACROSS.key: layout.varied[0] + 1, o.UP.key: layout.varied[1] + 1}
    for name, value in layout.fixed.items():
        k = layout.inputs.index(name)
        held, typed, is_date = o.HELD[k], o.HELD_DATES[k], name in data.columns.dates
        stops = _stops(data, k, is_date)
        if is_date:
            track = resetting([typed.key], ui.track(replace(held, label=name, stops=stops)))
            box = resetting([held.key], ui.text_input(typed))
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


def site_table(sites: pd.DataFrame) -> list[Component]:
    rows = [
        [*(x if isinstance(x, str) else f"{x:.7g}" for x in place), number(std)]
        for *place, _, std in sites.to_numpy()
    ]
    return [html.H3("Measure next"), slots.table([*sites.columns[:-2], "sd now"], rows)]


def chosen_values(model: mapping.MapModel) -> dict[str, str]:
    """What each open choice came to, to stand beside its control."""
    fit, coverage = model.fit, model.coverage
    scale = "never below zero" if model.floor else "any sign"
    shapes = [number(shape) for shape in np.ravel(fit.shape)]
    chosen = {
        o.KERNEL.key: fit.kernel.label,
        o.SHAPE.key: shapes[0] if len(set(shapes)) == 1 else "",
        "shapes": "" if len(set(shapes)) == 1 else "By axis: " + ", ".join(shapes),
        o.RIDGE.key: number(fit.regularization),
        o.NOISE.key: number(fit.summary()["noise"]),
        o.SCALE.key: "logarithm" if model.transform.name == "log" else scale,
        o.SCALING.key: o.SCALING.options[fit.prior.scaling].lower(),
        o.TREND.key: fit.prior.trend or "none",
        o.MOST.key: f"{len(fit.order):,}",
        o.STOPPING.key: STOPPING_RULES[fit.options.stopping].label,
        o.RADIUS.key: f"{number(coverage.radius)} {'km' if coverage.globe else ''}",
    }
    return {f"chosen-{key}": text for key, text in chosen.items()}
