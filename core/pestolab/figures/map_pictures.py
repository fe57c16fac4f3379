"""The figures of a model of someone's own data: maps, slices or curves, and its checks."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pestolab.figures import specs
from pestolab.figures.specs import Axis, Chart, Colors, Figure, Map, Series, padded, span_of
from pestolab.figures.words import counted, number
from pestolab.mapping import GridLayout, MapModel, Measurements, grid_layout, predict_grid
from pestolab.mapping.grid import coordinate, true_aspect
from pestolab.prediction.validation import CrossValidation
from pestolab.runtime.arrays import Floats, Indices

_SIDE, _CURVE_POINTS, _FOOTPRINTS = 240, 600, 12
# More would hide the map under them.
_MOST_CENTERS_DRAWN, _MOST_NODES_ON_A_FIELD = 800, 1500
_MOST_CONSIDERED = 50_000


@dataclass(frozen=True)
class Look:
    #: The arguments of `grid_layout` that pick a slice, and the boundary.
    slicing: dict[str, Any]
    mask: bool | float
    #: "std", "residuals", "data", "footprint", or anything else for no second figure.
    second: str
    nodes: bool
    centers: bool = False


def at_random(count: int, most: int) -> Indices:
    """At most so many of `count` rows, in a random order that is always the same."""
    return np.random.default_rng(0).choice(count, min(count, most), replace=False)


def thinned(places: Floats, most: int) -> Indices:
    """At most so many rows, spread evenly: crowded areas lose points, and sparse ones keep them."""
    if len(places) <= most:
        return np.arange(len(places))
    rows = at_random(len(places), _MOST_CONSIDERED)
    side = int(most ** (1 / places.shape[1]))
    low, high = np.quantile(places[rows], [0.001, 0.999], axis=0)
    cells = (side * (places[rows] - low) / np.where(high > low, high - low, 1)).clip(0, side - 1)
    cell = pd.Series(cells.astype(int) @ side ** np.arange(places.shape[1]))
    turn = cell.groupby(cell).cumcount().to_numpy()
    return np.sort(rows[np.argsort(turn, kind="stable")[:most]])


def _wild_rows(data: Measurements, model: MapModel | None) -> Indices:
    """The rows that the fit left out. A rough model's rows are not the data's."""
    return model.fit.wild_rows if model and len(model.fit.data) == len(data) else np.arange(0)


def sample_note(drawn: int, count: int) -> str:
    """The end of a title, which owns up to drawing only some of the points."""
    return " (points sampled)" if drawn < count else ""


def _tips(data: Measurements, rows: Indices, model: MapModel | None = None) -> list[str]:
    """Each point's row in the file, its value and, given a model, its residual."""
    values = data.values[rows]
    lines = [f"Row {row}: {value:.12g}" for row, value in zip(data.rows[rows], values, strict=True)]
    if model is None:
        return lines
    gaps = map(number, values - model.predict(data.points[rows]))
    fates = np.where(np.isin(rows, _wild_rows(data, model)), ", left out", "")
    return list(map("{}, residual {}{}".format, lines, gaps, fates))


def _layout(data: Measurements, look: Look, side: float = 2) -> GridLayout:
    return grid_layout(data.coverage, int(side), **look.slicing)


def _side(cost: float, sketch: bool, least: int) -> float:
    """Nodes along a map's side, for a sketch or at rest, if each takes `cost` kernel values."""
    budget, least = (2e6, least) if sketch else (3e8, 3 * least)
    return float(np.clip(np.sqrt(budget / cost), least, _SIDE))


def _value_colors(data: Measurements, model: MapModel | None) -> Colors:
    """A few wild values do not get to take up the whole scale."""
    values = np.delete(data.values, _wild_rows(data, model))
    values = values[at_random(len(values), _MOST_CONSIDERED)]
    log = model is not None and model.transform.name == "log"
    low, high = np.quantile(values, [0.005, 0.995])
    room = 0.15 * (high - low) or np.inf
    return Colors("values", span_of(values.clip(low - room, high + room)), log=log)


def _is_rounding(spread: float, values: Floats) -> bool:
    """Whether differences of this size are no more than rounding error among such values."""
    return bool(spread <= 1e-9 * np.ptp(values) + 1e-13 * np.abs(values).max())


def _blank(title: str, data: Measurements, layout: GridLayout, colors: Colors) -> Map:
    across, up = layout.axes
    aspect = true_aspect(data.coverage, layout.varied, np.array([across.mean(), up.mean()]))
    extent = (across[0], across[-1], up[0], up[-1])
    x, y = layout.names
    dates = x in data.columns.dates, y in data.columns.dates
    figure = Map(title, None, colors, extent, x, y, None if any(dates) else aspect, dates=dates)
    if layout.boundary and sorted(layout.varied) == [0, 1]:
        rings = [ring[:, layout.varied] for ring in layout.boundary.outlines()]
        return replace(figure, outlines=rings)
    return figure


def _chart(title: str, data: Measurements, y: Axis, *series: Series) -> Chart:
    ends = np.array([data.coverage.low[0], data.coverage.high[0]])
    x = Axis(data.columns.inputs[0], span=padded(ends), dates=bool(data.columns.dates))
    return Chart(title, x, y, series)


def _drawn(data: Measurements, look: Look, most: int = specs.MOST_NODES_DRAWN) -> Indices:
    return thinned(data.points[:, _layout(data, look).varied], most)


def scatter(
    data: Measurements, look: Look, model: MapModel | None = None, sketch: bool = False
) -> Figure:
    """The measurements or their residuals: as colours on a map, or as heights over one input."""
    layout, is_residual = _layout(data, look), look.second == "residuals"
    rows = _drawn(data, look, 1000 if sketch and is_residual else specs.MOST_NODES_DRAWN)
    title, values, colors = "Measurements", data.values[rows], _value_colors(data, model)
    kept = ~np.isin(rows, _wild_rows(data, model))
    if model and is_residual:
        title, values = "Residuals: measured − fit", values - model.predict(data.points[rows])
        size = float(np.quantile(np.abs(values[kept]), 0.98))
        if _is_rounding(np.abs(values).max(), data.values):
            title, values, size = f"{title} is zero at every point", np.zeros(len(rows)), 1.0
        colors = Colors("difference", specs.about_zero(size))
    places, labels = data.points[rows][:, layout.varied], [] if sketch else _tips(data, rows, model)
    title += (", in all slices" if layout.fixed else "") + sample_note(len(rows), len(data))
    if len(layout.axes) == 1:
        points = Series("", places[:, 0], values, "muted", "points", tips=labels)
        return _chart(title, data, Axis(data.columns.value, span=padded(values[kept])), points)
    figure = _blank(title, data, layout, colors)
    return replace(figure, nodes=places, node_values=values, node_tips=labels)


def _footprints(fit: Figure, model: MapModel, data: Measurements, look: Look) -> Figure:
    """How far the kernel reaches: as ellipses on the map of the `fit`, or as a curve."""
    title = "Kernel footprint"
    layout = _layout(data, look, _FOOTPRINTS if isinstance(fit, Map) else _CURVE_POINTS)
    places = layout.points()
    if not isinstance(fit, Map):
        reach = np.abs(model.footprints(places)).ravel()
        up = Axis("Lengthscale", span=(0, 1.1 * reach.max() or 1))
        return _chart(title, data, up, Series("", places[:, 0], reach, "orange"))
    # One ellipse stands in the middle of each cell of a coarse grid.
    cell = np.array([axis[1] - axis[0] for axis in layout.axes])
    places = places.reshape(*layout.shape, -1)[1:, 1:].reshape(-1, len(layout.base))
    places[:, layout.varied] -= cell / 2
    if (shown := layout.shows(places, data.coverage, look.mask)).any():
        places = places[shown]
    # The slice through each ellipsoid, in cells. Along an idle input it has no end, and is cut.
    rates = np.linalg.pinv(model.footprints(places))[:, layout.varied] * cell[:, None]
    axes, rates, _ = np.linalg.svd(rates, full_matrices=False)
    radii = 1 / np.maximum(rates, rates[:, :1] / 50 + 1e-6)
    shrink = int(np.ceil(2.4 * radii.max()))
    turn = np.linspace(0, 2 * np.pi, 41)
    circle = np.column_stack([np.cos(turn), np.sin(turn)])
    rings = circle * radii[:, None] @ axes.transpose(0, 2, 1) * cell / shrink
    title += ": one lengthscale" + (f", at 1/{shrink:,} size" if shrink > 1 else "")
    outlines = [*fit.outlines, *(places[:, None, layout.varied] + rings)]
    return replace(fit, title=title, nodes=None, node_values=None, node_tips=(), outlines=outlines)


def _uncertainty(model: MapModel, data: Measurements, look: Look, sketch: bool) -> Figure:
    steps, title = model.n_centers, "Uncertainty: one sd"
    layout = _layout(data, look, _side(steps + steps**2 / 30, sketch, 30))
    std = np.asarray(predict_grid(model, layout, mask=look.mask).std)
    # The sd soars at the rim, which would leave the rest of the map black.
    known = np.sort(std[np.isfinite(std)])
    span = span_of(known[: 1 + int(0.95 * len(known))])
    if len(known) and _is_rounding(known[-1], data.values):
        title, std, span = f"{title} is zero everywhere", 0 * std, (0, 1)
    elif len(known) and known[-1] - known[0] < 1e-3 * known[0]:
        title, span = f"{title} is {number(known[0])} everywhere", (0, 2 * known[0])
    if len(layout.axes) == 1:
        line = Series("One sd", layout.axes[0], std, "orange")
        return _chart(title, data, Axis(data.columns.value, span=(0, padded(std)[1])), line)
    return replace(_blank(title, data, layout, Colors("magnitude", span)), field=std)


def _curve(title: str, model: MapModel, data: Measurements, look: Look, sketch: bool) -> Chart:
    layout, rows = _layout(data, look, _CURVE_POINTS), _drawn(data, look)
    x, grid = layout.axes[0], predict_grid(model, layout, std=False, mask=look.mask)
    # A band cannot have gaps, so where the curve is masked it closes.
    low, high = model.predict_band(x)
    hidden, middle = np.isnan(grid.prediction), (low + high) / 2
    band = np.where(hidden, middle, low), np.where(hidden, middle, high)
    series = [Series("Fit and 95% band", x, grid.prediction, "blue", band=band)]
    title = _flat_title(data, grid.prediction) or title

    def points(label: str, rows: Indices, color: str) -> Series:
        labels = [] if sketch else _tips(data, rows, model)
        return Series(label, data.points[rows, 0], data.values[rows], color, "points", tips=labels)

    if look.nodes:
        series[:0] = [points("Measurements", rows, "muted")]
        title += sample_note(len(rows), len(data))
    if len(centers := _center_rows(model, data, look)):
        series.append(points("Centres", centers, "orange"))
    if len(wild := _wild_rows(data, model)):
        series.append(points("Left out", wild, "red"))
    span = padded(np.concatenate([data.values[np.setdiff1d(rows, wild)], grid.prediction]))
    return _chart(title, data, Axis(data.columns.value, span=span), *series)


def _center_rows(model: MapModel, data: Measurements, look: Look) -> Indices:
    """None for a rough model, whose rows are not the data's, and none if they are a crowd."""
    shown = look.centers and len(model.fit.data) == len(data)
    rows: Indices = model.order[: model.n_centers]
    return rows if shown and len(rows) <= _MOST_CENTERS_DRAWN else rows[:0]


def _flat_title(data: Measurements, field: Floats) -> str:
    known = field[np.isfinite(field)]
    is_flat = len(known) > 1 and _is_rounding(np.ptp(known), data.values)
    return f"{data.columns.value}: the fit is {known[0]:.6g} everywhere" if is_flat else ""


def _surface(title: str, model: MapModel, data: Measurements, look: Look, sketch: bool) -> Map:
    layout = _layout(data, look, _side(model.n_centers, sketch, 60))
    field = predict_grid(model, layout, std=False, mask=look.mask).prediction
    colors = _value_colors(data, model)
    figure = replace(_blank(_flat_title(data, field) or title, data, layout, colors), field=field)
    in_slice, places = np.arange(len(data)), data.points[:, layout.varied]
    if layout.fixed:
        in_slice = in_slice[layout.crossed_by(data.points, data.coverage)]
    else:  # Centres are numbered by their place in the list, which a slice would upset.
        figure = replace(figure, centers=places[_center_rows(model, data, look)], center_scale=0.7)
    wild = in_slice[np.isin(in_slice, _wild_rows(data, model))]
    figure = replace(figure, crossed=places[wild])
    if not look.nodes:
        return figure
    rows = in_slice[thinned(places[in_slice], _MOST_NODES_ON_A_FIELD)]
    rows = np.union1d(rows, wild)
    labels = [] if sketch else _tips(data, rows, model)
    figure = replace(figure, nodes=places[rows], node_values=data.values[rows], node_tips=labels)
    return replace(figure, title=figure.title + sample_note(len(rows), len(in_slice)))


def pictures(
    model: MapModel, data: Measurements, look: Look, sketch: bool, rough: bool = False
) -> dict[str, Figure]:
    """The figures "fit" and "second", or none if the whole map is masked.

    A `rough` model has seen only some of the data.
    """
    count = counted(model.n_centers, "centre")
    held = _layout(data, look).held(data.columns.dates)
    when = "".join(f" at {at}" for at in held.values() if isinstance(at, str))
    title = f"{data.columns.value}{when}: {'a first rough fit' if rough else f'fit with {count}'}"
    draw_fit = _surface if len(data.columns.inputs) > 1 else _curve
    fit = draw_fit(title, model, data, look, sketch and not rough)
    if isinstance(fit, Map) and np.isnan(np.asarray(fit.field)).all():
        return {}
    figures: dict[str, Figure] = {"fit": fit}
    if look.second in ("data", "residuals"):
        figures["second"] = scatter(data, look, model, sketch)
    elif look.second == "std":
        figures["second"] = _uncertainty(model, data, look, sketch)
    elif look.second == "footprint":
        figures["second"] = _footprints(fit, model, data, look)
    return figures


def ringed(figure: Figure, sites: pd.DataFrame, data: Measurements, look: Look) -> Figure:
    """The figure with the suggested places on it."""
    places = sites[list(_layout(data, look).names)].map(coordinate).to_numpy(float)
    if isinstance(figure, Map):
        return replace(figure, next_picks=places)
    assert isinstance(figure, Chart)
    return replace(figure, marks=[specs.Mark("", float(x), "orange") for x in places[:, 0]])


def held_out(scores: CrossValidation) -> Chart:
    scored = np.flatnonzero(scores.fold >= 0)  # wild values are in no fold
    rows = scored[at_random(len(scored), 1500)]
    observed, predicted = scores.observed[rows], scores.predicted[rows]
    # Long labels would leave no room in so small a chart.
    low, high = span_of(observed)
    if _is_rounding(np.abs(observed - predicted).max(), observed):
        predicted = observed
    unit = 10 ** np.ceil(np.log10(high - low))
    base = unit * np.floor(low / unit) if abs(low) > 100 * (high - low) else 0.0
    observed, predicted = observed - base, predicted - base
    less = f" {'−' if base > 0 else '+'} {abs(base):,.15g}" if base else ""
    title = "Whole areas held out" if scores.in_blocks else "Cross-validation"
    labels = "Measured" + less, "Predicted, likewise" if base else "Predicted"
    points = Series("Held-out node", observed, predicted, style="points")
    return beside_diagonal(f"{title}: RMSE {number(scores.rmse)}", points, *labels)


def beside_diagonal(title: str, points: Series, across: str, up: str) -> Chart:
    """Points that should lie on the diagonal, with one span for both axes."""
    span = padded(np.append(points.x, points.y))
    diagonal = Series("", span, span, "muted", "faint")
    return Chart(title, Axis(across, span=span), Axis(up, span=span), [diagonal, points])
