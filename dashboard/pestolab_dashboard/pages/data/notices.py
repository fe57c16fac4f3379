"""What the page says: the headline, the data check, its tables, and bars that offer a next step."""

from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd
from dash import html
from dash.development.base_component import Component

from pestolab import mapping
from pestolab.figures.words import about_the_kernel, number
from pestolab.io.cells import AmbiguityError
from pestolab.io.days import date_text
from pestolab.io.table import Table, row_list
from pestolab.mapping.grid import coordinate
from pestolab.mapping.model import IN_BLOCKS
from pestolab.prediction.validation import CrossValidation
from pestolab.solvers.stopping import STOPPING_RULES
from pestolab_dashboard.components import controls as ui
from pestolab_dashboard.components import slots
from pestolab_dashboard.components.controls import Child
from pestolab_dashboard.framework.state import address
from pestolab_dashboard.pages.data import options as o
from pestolab_dashboard.pages.data.choices import numbered
from pestolab_dashboard.pages.stops import stop_sentence

_PREVIEW_ROWS, _PREVIEW_COLUMNS, _CELL_LETTERS = 12, 30, 40
#: The ends of a path that cut a fit short, whatever its stopping rule would have chosen.
_LIMITS = {"max_centers": f"“{o.MOST.label}”", "memory": "The memory budget"}


def headline(model: mapping.MapModel, scores: CrossValidation | None) -> str:
    values = model.fit.data.y
    if values.min() == values.max():
        return f"Every value is {model.restore(values)[0]:.6g}, so the fit is flat."
    start = _why_it_stopped(model)
    if scores is None:
        return f"{start}."
    held = "held-out areas" if scores.in_blocks else "held-out values"
    share = min(scores.r2, 0.999)
    explained = "none" if share <= 0 else f"{share:.{1 if share > 0.99 else 0}%}"
    return (
        f"{start}: {held} are missed by about {number(scores.rmse)}, "
        f"and {explained} of their variance is explained."
    )


def _why_it_stopped(model: mapping.MapModel) -> str:
    """In the past tense, since the maps may show another step."""
    fit, nodes, steps = model.fit, len(model.fit.sample), len(model.order)
    if fit.n_centers == nodes:
        return f"The fit went on to all {nodes:,} nodes"
    if fit.ended in _LIMITS and fit.n_centers >= 0.9 * steps:
        used = f", of which the stop took {fit.n_centers:,}" if fit.n_centers < steps else ""
        return f"{_LIMITS[fit.ended]} ended the path at {steps:,} of {nodes:,} nodes{used}"
    if fit.n_centers == 1 and fit.prior.trend in ("constant", "linear"):
        return f"The fit found nothing beyond a {fit.prior.trend} trend"
    if fit.n_centers == steps:
        return f"The fit went to the end of its path, {steps:,} of {nodes:,} nodes"
    return stop_sentence(fit.options.stopping, fit.n_centers, nodes)


def findings(
    data: mapping.Measurements, model: mapping.MapModel | None, scores: CrossValidation | None
) -> list[Component]:
    """The data check, and what the fit and its cross-validation have to add."""
    check = data.check.without(model.wild_rows if model else ())
    lines: list[Component] = [html.P(line) for line in check.lines()]
    if len(check.stray_rows) and not check.strays_kept:
        lines.append(ui.set_button("Show far-off points", {o.STRAYS.key: "on"}))
    if model is None:
        return lines
    lines += [html.P(warning) for warning in model.fit.warnings]
    if scores and scores.in_blocks:
        lines.append(html.P(IN_BLOCKS))
    if model.floor:
        lines.append(html.P("The fit is kept from going below zero."))
    if model.log_advised:
        lines.append(html.P("The values are skewed: their logarithm may predict them better."))
        lines.append(ui.set_button("Fit the logarithm", {o.SCALE.key: "log", slots.STEP.key: None}))
    if model.fit.decisions:
        lines += [html.H3("How the fit was tuned"), *map(html.P, model.fit.decisions)]
    return lines


def chosen_values(model: mapping.MapModel) -> dict[str, str]:
    """What each open choice came to, to stand beside its control."""
    fit, coverage = model.fit, model.coverage
    scale = "never below zero" if model.floor else "any sign"
    rates = np.ravel(fit.shape)
    if coverage.globe and len(rates) > 1:  # the fit's third axis points up, and all are in km
        rates = np.append(rates[:2], rates[3:] * coverage.globe.stretch)
    shapes = [number(rate) for rate in rates]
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


def preview(table: Table, columns: mapping.Columns | None) -> Component:
    """The first rows, with the chosen columns in front."""
    roles = dict.fromkeys(columns.inputs, "input") | {columns.value: "value"} if columns else {}
    roles |= {columns.error: "error"} if columns and columns.error else {}
    names = [*roles, *(name for name in table.columns if name not in roles)][:_PREVIEW_COLUMNS]
    cells = table.preview(_PREVIEW_ROWS, names)
    header = [
        ui.element("span", name, css="chosen" if name in roles else "", title=roles.get(name))
        for name in names
    ]
    return slots.table(header, [[cell[:_CELL_LETTERS] for cell in row] for row in cells])


def site_table(sites: pd.DataFrame, held: Collection[str]) -> list[Component]:
    """The inputs that a slice holds are left out: they are the same in every row."""
    sites = sites.drop(columns=held)
    rows = [[*map(_place, place), number(std)] for *place, _, std in sites.to_numpy()]
    title = html.H3("Measure next in this slice" if held else "Measure next")
    return [title, slots.table([*sites.columns[:-2], "sd now"], rows)]


def _place(at: float | str) -> str:
    return date_text(coordinate(at)) if isinstance(at, str) else f"{at:.7g}"


def _bar(text: str, *controls: Child, css: str = "") -> Component:
    return ui.element("div", html.P(text), *controls, css=f"offer {css}", role="status")


def kernel_choice(model: mapping.MapModel) -> Component:
    """The tuner's last word on the kernel, which is its weightiest."""
    said = about_the_kernel(model.fit.decisions)
    return _bar(said[-1] if said else f"The kernel is {model.fit.kernel.label}, alike everywhere.")


def failed_stop(model: mapping.MapModel, better: int) -> Component:
    fit = model.fit
    missed, least = (number(fit.loo[step - 1] ** 0.5) for step in (fit.n_centers, better))
    scale = " in the logarithm" if model.transform.name == "log" else ""
    why = "swings between the points" if better < fit.n_centers else "is too coarse"
    return _bar(
        f"The {STOPPING_RULES[fit.options.stopping].label} stop has failed: the fit {why}. A value "
        f"that is left out is missed by {missed}{scale}, against {least} at step {better:,}.",
        ui.set_button("Stop by leave-one-out", {o.STOPPING.key: "loo", slots.STEP.key: None}),
        css="warning",
    )


def wild_values(model: mapping.MapModel, data: mapping.Measurements) -> Component:
    wild = model.fit.wild_rows
    shown = ", ".join(f"{value:.12g}" for value in data.values[wild[:3]])
    shown += ", …" if len(wild) > 3 else ""
    label = "Keep them" if len(wild) > 1 else "Keep it"
    keep = ui.set_button(label, {o.WILD.key: "keep", slots.STEP.key: None})
    return _bar(f"Left out as wild: {shown} in {row_list(data.rows[wild])}.", keep)


def questions(table: Table, names: Iterable[str]) -> list[Component]:
    """Asks how to read those of the columns whose cells have two readings."""
    doubts = (table.sample[name].problem for name in names)
    asked = {doubt.option: doubt for doubt in doubts if isinstance(doubt, AmbiguityError)}
    bars = []
    for option in (o.DECIMAL, o.DATES):
        if doubt := asked.get(option.key):
            answers = (ui.set_button(option.options[a], {option.key: a}) for a in doubt.answers)
            bars.append(_bar(f"{table.name}: {doubt}:", *answers))
    return bars


def offer(key: str, name: str) -> Component:
    """Asks what a table is for that was dropped on a fit."""
    anew = address("/data", {o.FILE.key: key})
    return _bar(
        f"What is {name} for?",
        ui.set_button("Predict at its points", o.as_points(key)),
        ui.element("a", "Fit it instead", href=anew, css="button"),
        ui.set_button("×", {o.OFFERED.key: None}, "Neither"),
    )


def points(text: str, table: Table | None, inputs: tuple[str, ...], ready: bool) -> Component:
    """The user's points: which column holds each input, and their download."""
    menus = []
    if table is not None:
        names = {"": "Choose"} | numbered(table, table.columns)
        for name, match in zip(inputs, o.MATCHED, strict=False):
            menu = ui.element("select", *ui.options(names), data_key=match.key, title=match.help)
            menus.append(ui.element("label", name, menu))
    save = ui.element("button", "Save predictions", css="primary", data_download="points")
    remove = ui.set_button("×", o.as_points(None), "Remove the points")
    return _bar(text, *menus, save if ready else None, remove)


def blank(is_slice: bool, is_masked: bool) -> list[Component]:
    """Stands in for a map of which nothing is left."""
    if not is_masked:
        return [html.P("No cell of this map lies within the boundary.")]
    where, remedy = ("slice", "Move the slice") if is_slice else ("map", "Widen the radius")
    return [
        html.P(f"No cell of this {where} is within the mask radius of the data. {remedy}."),
        ui.set_button("Show the extrapolation", {o.MASK.key: "off"}),
    ]
