"""The figures of a model of someone's own data: maps, slices or curves, and its checks."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pestolab import mapping
from pestolab.figures.curves import by_step, step_chart
from pestolab.figures.specs import (
    MOST_NODES_DRAWN,
    Axis,
    Chart,
    Colors,
    Figure,
    Map,
    Mark,
    Series,
    about_zero,
    padded,
    span_of,
)
from pestolab.mapping import GridLayout, MapModel, Measurements
from pestolab.mapping.grid import true_aspect
from pestolab.prediction.validation import CrossValidation
from pestolab.runtime.arrays import Floats, Indices

_SIDE, _CURVE_POINTS = 240, 600
# More would hide the map under them.
_MOST_CENTERS_DRAWN, _MOST_NODES_ON_A_FIELD = 800, 2500


@dataclass(frozen=True)
class Look:
    #: The arguments of `grid_layout` that pick a slice.
    slicing: dict[str, Any]
    mask: bool | float
    #: "std", "residuals", "data", or anything else for no second figure.
    second: str
    nodes: bool


def _some(count: int, most: int = MOST_NODES_DRAWN) -> Indices:
    """Drawn at random, since every k-th row of a survey makes stripes."""
    return np.sort(np.random.default_rng(0).choice(count, min(count, most), replace=False))


def _layout(data: Measurements, look: Look, side: float = 2) -> GridLayout:
    return mapping.grid_layout(data.coverage, int(side), **look.slicing)


def _side(cost: float, sketch: bool, least: int) -> float:
    """Nodes along a map's side, for a sketch or at rest, if each takes `cost` kernel values."""
    return float(
        np.clip(np.sqrt((2e6 if sketch else 3e8) / cost), least * (1 if sketch else 3), _SIDE)
    )


def _value_colors(data: Measurements, log: bool = False) -> Colors:
    """A few wild values do not get to take up the whole scale."""
    values = data.values[_some(len(data), 50_000)]
    low, high = np.quantile(values, [0.005, 0.995])
    room = 0.15 * (high - low) or np.inf
    return Colors("values", span_of(values.clip(low - room, high + room)), log=log)


def _blank(title: str, data: Measurements, layout: GridLayout, colors: Colors) -> Map:
    across, up = layout.axes
    aspect = true_aspect(data.coverage, layout.varied, np.array([across.mean(), up.mean()]))
    extent = (across[0], across[-1], up[0], up[-1])
    return Map(title, None, colors, extent, layout.names[0], layout.names[1], aspect)


def _scatter(title: str, data: Measurements, look: Look, values: Floats, colors: Colors) -> Map:
    layout = _layout(data, look)
    title += ", in all slices" if layout.fixed else ""
    figure = _blank(title, data, layout, colors)
    return replace(figure, nodes=data.points[:, layout.varied], node_values=values)


def _chart(title: str, data: Measurements, y: Axis, *series: Series) -> Chart:
    ends = np.array([data.coverage.low[0], data.coverage.high[0]])
    return Chart(title, Axis(data.columns.inputs[0], span=padded(ends)), y, series)


def measurements(data: Measurements, look: Look, log: bool = False) -> Figure:
    some = data.subsample(MOST_NODES_DRAWN)
    if len(data.columns.inputs) > 1:
        return _scatter("Measurements", some, look, some.values, _value_colors(data, log))
    points = Series("Measurements", some.points[:, 0], some.values, "muted", "points")
    return _chart("Measurements", data, Axis(data.columns.value, span=padded(some.values)), points)


def _residuals(model: MapModel, data: Measurements, look: Look, sketch: bool) -> Figure:
    some = data.subsample(1000 if sketch else MOST_NODES_DRAWN)
    gaps, title = mapping.residuals(model, some), "Residuals: measured − fit"
    if len(data.columns.inputs) > 1:
        size = float(np.quantile(np.abs(gaps), 0.98))
        return _scatter(title, some, look, gaps, Colors("difference", about_zero(size)))
    points = Series("Measured − fit", some.points[:, 0], gaps, "muted", "points")
    return _chart(title, data, Axis(data.columns.value), points)


def _uncertainty(model: MapModel, data: Measurements, look: Look, sketch: bool) -> Figure:
    steps, title = model.n_centers, "Uncertainty: one sd"
    layout = _layout(data, look, _side(steps + steps**2 / 30, sketch, 30))
    std = np.asarray(mapping.predict_grid(model, layout, mask=look.mask).std)
    if len(layout.axes) == 1:
        line = Series("One sd", layout.axes[0], std, "orange")
        return _chart(title, data, Axis(data.columns.value, span=(0, padded(std)[1])), line)
    # The sd soars at the rim, which would leave the rest of the map black.
    known = np.sort(std[np.isfinite(std)])
    colors = Colors("magnitude", span_of(known[: 1 + int(0.95 * len(known))]))
    return replace(_blank(title, data, layout, colors), field=std)


def _curve(title: str, model: MapModel, data: Measurements, look: Look) -> Chart:
    grid = mapping.predict_grid(
        model, _layout(data, look, _CURVE_POINTS), std=False, mask=look.mask
    )
    x, some = grid.layout.axes[0], data.subsample(MOST_NODES_DRAWN)
    # A band cannot have gaps, so where the curve is masked it closes.
    low, high = model.predict_band(x)
    hidden, middle = np.isnan(grid.prediction), (low + high) / 2
    band = np.where(hidden, middle, low), np.where(hidden, middle, high)
    series = [Series("Fit and 95% band", x, grid.prediction, "blue", band=band)]
    if look.nodes:
        centers = model.order[: min(model.n_centers, _MOST_CENTERS_DRAWN)]
        series[:0] = [Series("Nodes", some.points[:, 0], some.values, "muted", "points")]
        if len(model.fit.data) == len(data) > 2 * model.n_centers:
            picked = data.points[centers, 0], data.values[centers]
            series.append(Series("Centres", *picked, "orange", "points"))
    span = padded(np.concatenate([some.values, grid.prediction]))
    return _chart(title, data, Axis(data.columns.value, span=span), *series)


def _surface(title: str, model: MapModel, data: Measurements, look: Look, sketch: bool) -> Map:
    layout = _layout(data, look, _side(model.n_centers, sketch, 60))
    figure = _blank(title, data, layout, _value_colors(data, model.transform.name == "log"))
    field = mapping.predict_grid(model, layout, std=False, mask=look.mask).prediction
    if not look.nodes:
        return replace(figure, field=field)

    def in_slice(points: Floats) -> Floats:
        return points[layout.crossed_by(points, data.coverage)][:, layout.varied]

    nodes = in_slice(data.points[_some(len(data), 50_000)])
    nodes = nodes[_some(len(nodes), _MOST_NODES_ON_A_FIELD)]
    # Centres are numbered by their place in the list, which a slice would upset.
    whole = not layout.fixed and len(model.fit.data) == len(data)
    crowd = model.n_centers > _MOST_CENTERS_DRAWN or model.n_centers == len(data) > 100
    shown = 0 if crowd else model.n_centers
    centers = data.points[model.order[:shown]][:, layout.varied] if whole else None
    return replace(figure, field=field, nodes=nodes, centers=centers)


def pictures(
    model: MapModel, data: Measurements, look: Look, sketch: bool, rough: bool = False
) -> dict[str, Figure]:
    """The figures "fit" and "second". A `rough` model has seen only some of the data."""
    count = f"{model.n_centers:,} centre{'s' if model.n_centers > 1 else ''}"
    title = f"{data.columns.value}: {'a first rough fit' if rough else f'fit with {count}'}"
    figures: dict[str, Figure] = {
        "fit": _surface(title, model, data, look, sketch and not rough)
        if len(data.columns.inputs) > 1
        else _curve(title, model, data, look)
    }
    if look.second == "data":
        figures["second"] = measurements(data, look, model.transform.name == "log")
    elif draw := {"std": _uncertainty, "residuals": _residuals}.get(look.second):
        figures["second"] = draw(model, data, look, sketch)
    return figures


def ringed(figure: Figure, sites: pd.DataFrame, data: Measurements, look: Look) -> Figure:
    """The figure with the suggested places on it."""
    places = sites.to_numpy(float)[:, _layout(data, look).varied]
    if isinstance(figure, Map):
        return replace(figure, next_picks=places)
    return replace(figure, marks=[Mark("", float(x), "orange") for x in places[:, 0]])


def risk_curve(model: MapModel) -> Chart:
    stop = Mark(f"Stop {model.n_centers:,}", model.n_centers, "blue")
    label = "MSE of log" if model.transform.name == "log" else "MSE"
    curve = by_step("SURE", model.sure, "blue")
    return step_chart("Estimated error at each step", [curve], [stop], label)


def held_out(scores: CrossValidation, title: str) -> Chart:
    rows = _some(len(scores.observed), 1500)
    observed, predicted = scores.observed[rows], scores.predicted[rows]
    # Long labels would leave no room in so small a chart.
    low, high = span_of(observed)
    unit = 10 ** np.ceil(np.log10(high - low))
    base = unit * np.floor(low / unit) if abs(low) > 100 * (high - low) else 0.0
    observed, predicted = observed - base, predicted - base
    less = f" {'−' if base > 0 else '+'} {abs(base):,.15g}" if base else ""
    span = padded(np.concatenate([observed, predicted]))
    series = [
        Series("", span, span, "muted", "faint"),
        Series("Held-out node", observed, predicted, "blue", "points"),
    ]
    return Chart(
        title,
        Axis("Measured" + less, span=span),
        Axis("Predicted, likewise" if base else "Predicted", span=span),
        series,
    )
