"""The panels of a fit or map model: the Data page's figures, of the data that the model holds."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np
from scipy.spatial import KDTree

from pestolab.figures.curves import by_step, step_chart
from pestolab.figures.map_pictures import Look, at_random, beside_diagonal, pictures, sample_note
from pestolab.figures.specs import MOST_NODES_DRAWN, Chart, Figure, Map, Mark, Series
from pestolab.figures.words import number
from pestolab.mapping import DataCheck, MapModel, Measurements, grid_layout


def _data(model: MapModel) -> Measurements:
    """In the user's units. On the globe, the places are the nearest that were saved."""
    X, y, coverage = model.fit.data.X, model.transform.backward(model.fit.data.y), model.coverage
    if coverage.globe:
        X = coverage.sites[KDTree(model.embed(coverage.sites)).query(X)[1]]
    rows, check = np.arange(len(X)), cast(DataCheck, None)  # No figure reads the check.
    return Measurements(model.columns, X, y, None, rows, check, coverage, "", None, model.units)


def _picture(name: str, model: MapModel) -> Figure:
    """A map is left blank far from the data. Beyond two inputs it is a slice, and says where."""
    look = Look({}, len(model.columns.inputs) == 2, name, nodes=True, centers=True)
    draw = partial(pictures, model, _data(model), sketch=False)
    figures = draw(look) or draw(replace(look, mask=False))
    figure = figures.get("second", figures["fit"])
    held = grid_layout(model.coverage, 2).held(model.columns.dates)
    if not (held and isinstance(figure, Map) and figure.field is not None):
        return figure
    where = [f"{key} = {at if isinstance(at, str) else number(at)}" for key, at in held.items()]
    place = ", ".join(where) if len(where) <= 2 else "the middle of the others"
    return replace(figure, x_label=f"{figure.x_label}\nA slice at {place}")


def _agreement(model: MapModel) -> Chart:
    data = model.fit.data
    rows = at_random(len(data), MOST_NODES_DRAWN)
    measured = model.transform.backward(data.y[rows])
    points = Series("", measured, model.restore(model.fit.predict(data.X[rows])), style="points")
    title = "The fit at its own data" + sample_note(len(rows), len(data))
    return beside_diagonal(title, points, "Measured", "Fitted")


def _risk(title: str, label: str, key: str, model: MapModel) -> Chart:
    stop = Mark(f"Stop {model.n_centers:,}", model.n_centers, "blue")
    unit = "MSE of log" if model.transform.name == "log" else "MSE"
    return step_chart(title, [by_step(label, getattr(model.fit, key), "blue")], [stop], unit)


FIT_PANELS: dict[str, Callable[[MapModel], Figure]] = {
    **{name: partial(_picture, name) for name in ("fit", "data", "std", "residuals", "footprint")},
    "agreement": _agreement,
    "sure": partial(_risk, "Estimated error at the data", "SURE", "sure"),
    "loo": partial(_risk, "Error of predicting each value", "Leave-one-out", "loo"),
}


def overview(model: MapModel) -> list[str]:
    """The panels that sum a model up. A slice shows little, so it comes with every row's fit."""
    return ["fit", "std", "sure", *(["agreement"] if len(model.columns.inputs) > 2 else [])]
