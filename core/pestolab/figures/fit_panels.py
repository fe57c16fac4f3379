"""The panels of a fit or map model, from what it holds. Beyond two inputs, maps are slices."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from pestolab.figures.curves import by_step, step_chart
from pestolab.figures.map_points import at_random, sample_note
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
)
from pestolab.figures.words import counted, number
from pestolab.mapping.grid import GridLayout, grid_layout, predict_grid, true_aspect
from pestolab.mapping.model import MapModel
from pestolab.runtime.arrays import Floats, Indices

_SIDE, _CURVE_POINTS = 160, 600
# More would hide the picture under them.
_MOST_CENTERS_DRAWN = 800


def _layout(model: MapModel, side: int = _SIDE) -> GridLayout:
    return grid_layout(model.coverage, side if len(model.columns.inputs) > 1 else _CURVE_POINTS)


def _places(model: MapModel, rows: Indices) -> Floats:
    """Rows of the data in the user's coordinates: on the globe, the nearest that were saved."""
    X, sites = model.fit.data.X[rows], model.coverage.sites
    return X if model.coverage.globe is None else sites[KDTree(model.embed(sites)).query(X)[1]]


def _values(model: MapModel, rows: Indices | slice = slice(None)) -> Floats:
    return model.transform.backward(model.fit.data.y[rows])


def _rows(model: MapModel) -> tuple[Indices, str]:
    """The rows to draw, and the end of a title that says if they are a sample."""
    rows = np.sort(at_random(len(model.fit.data), MOST_NODES_DRAWN))
    return rows, sample_note(len(rows), len(model.fit.data))


def _map(title: str, model: MapModel, field: Floats | None, colors: Colors) -> Map:
    layout = _layout(model)
    (across, up), held = layout.axes, layout.held(model.columns.dates)
    x, y = layout.names
    dates = x in model.columns.dates, y in model.columns.dates
    if held and field is not None:
        where = [
            f"{name} = {at if isinstance(at, str) else number(at)}" for name, at in held.items()
        ]
        x += f"\nA slice at {', '.join(where) if len(where) <= 2 else 'the middle of the others'}"
    aspect = true_aspect(model.coverage, layout.varied, np.array([across.mean(), up.mean()]))
    extent = across[0], across[-1], up[0], up[-1]
    return Map(title, field, colors, extent, x, y, None if any(dates) else aspect, dates=dates)


def _chart(title: str, model: MapModel, *series: Series) -> Chart:
    x = Axis(model.columns.inputs[0], dates=bool(model.columns.dates))
    return Chart(title, x, Axis(model.columns.value), series)


def _scatter(title: str, model: MapModel, values: Floats, colors: Colors) -> Figure:
    rows, sampled = _rows(model)
    places = _places(model, rows)
    if places.shape[1] == 1:
        return _chart(title + sampled, model, Series("", places[:, 0], values, "muted", "points"))
    figure = _map(title + sampled, model, None, colors)
    return replace(figure, nodes=places[:, :2], node_values=values)


def _fit(model: MapModel) -> Figure:
    layout, (rows, sampled) = _layout(model), _rows(model)
    title, field = f"Fit with {counted(model.n_centers, 'centre')}", _surface(model)
    few = model.n_centers <= min(_MOST_CENTERS_DRAWN, len(model.fit.data) - 1)
    picked = model.order[: model.n_centers if few else 0]
    nodes, centers = _places(model, rows), _places(model, picked)
    if field.ndim == 1:
        x = layout.axes[0]
        return _chart(
            title + sampled,
            model,
            Series("Data", nodes[:, 0], _values(model, rows), "muted", "points"),
            Series(
                "Centres" if few else "", centers[:, 0], _values(model, picked), "green", "points"
            ),
            Series("Fit and 95% band", x, field, band=model.predict_band(x)),
        )
    figure = _map(title, model, field, Colors("values", padded(_values(model))))
    if layout.fixed:
        return figure
    return replace(figure, title=title + sampled, nodes=nodes, centers=centers)


def _surface(model: MapModel) -> Floats:
    """A map is left blank far from the data."""
    masked = len(model.columns.inputs) == 2
    return predict_grid(model, _layout(model), std=False, mask=masked).prediction


def _data(model: MapModel) -> Figure:
    colors = Colors("values", padded(_values(model)))
    return _scatter("Measurements", model, _values(model, _rows(model)[0]), colors)


def _fitted(model: MapModel) -> tuple[Floats, Floats]:
    """The measured and the fitted values of the rows that are drawn."""
    rows = _rows(model)[0]
    return _values(model, rows), model.restore(model.fit.predict(model.fit.data.X[rows]))


def _residuals(model: MapModel) -> Figure:
    gaps = np.subtract(*_fitted(model))
    colors = Colors("difference", about_zero(float(np.quantile(np.abs(gaps), 0.98))))
    return _scatter("Residuals: measured − fit", model, gaps, colors)


def _uncertainty(model: MapModel) -> Figure:
    layout, title = _layout(model, _SIDE // 2), "Uncertainty: one sd"
    sd = np.asarray(predict_grid(model, layout, mask=len(model.columns.inputs) == 2).std)
    if sd.ndim == 1:
        return _chart(title, model, Series("", layout.axes[0], sd, "green"))
    return _map(title, model, sd, Colors("magnitude", (0, padded(sd)[1])))


def _agreement(model: MapModel) -> Chart:
    measured, fitted = _fitted(model)
    span = padded([measured, fitted])
    series = [
        Series("", span, span, "muted", "faint"),
        Series("", measured, fitted, style="points"),
    ]
    title = "The fit at its own data" + _rows(model)[1]
    return Chart(title, Axis("Measured", span=span), Axis("Fitted", span=span), series)


def _risk(
    title: str, label: str, curve: Callable[[MapModel], Floats]
) -> Callable[[MapModel], Chart]:
    def draw(model: MapModel) -> Chart:
        stop = Mark(f"Stop {model.n_centers:,}", model.n_centers, "blue")
        unit = "MSE of log" if model.transform.name == "log" else "MSE"
        return step_chart(title, [by_step(label, curve(model), "blue")], [stop], unit)

    return draw


FIT_PANELS: dict[str, Callable[[MapModel], Figure]] = {
    "fit": _fit,
    "data": _data,
    "std": _uncertainty,
    "residuals": _residuals,
    "agreement": _agreement,
    "sure": _risk("Estimated error at the data", "SURE", lambda model: model.sure),
    "loo": _risk("Error of predicting each value", "Leave-one-out", lambda model: model.fit.loo),
}


def overview(model: MapModel) -> list[str]:
    """The panels that sum a model up. A slice shows little, so it comes with every row's fit."""
    return ["fit", "std", "sure", *(["agreement"] if len(model.columns.inputs) > 2 else [])]
