"""Which measurements a map draws, and what the pointer says about each."""

import numpy as np
import pandas as pd

from pestolab.figures.words import number
from pestolab.mapping import MapModel, Measurements
from pestolab.runtime.arrays import Floats, Indices

_MOST_CONSIDERED = 50_000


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


def wild_rows(data: Measurements, model: MapModel | None) -> Indices:
    """The rows that the fit left out. A rough model's rows are not the data's."""
    return model.fit.wild_rows if model and len(model.fit.data) == len(data) else np.arange(0)


def sample_note(drawn: int, count: int) -> str:
    """The end of a title, which owns up to drawing only some of the points."""
    return " (points sampled)" if drawn < count else ""


def tips(data: Measurements, rows: Indices, model: MapModel | None = None) -> list[str]:
    """Each point's row in the file, its value and, given a model, its residual."""
    values = data.values[rows]
    lines = [f"Row {row}: {value:.12g}" for row, value in zip(data.rows[rows], values, strict=True)]
    if model is None:
        return lines
    gaps = map(number, values - model.predict(data.points[rows]))
    fates = np.where(np.isin(rows, wild_rows(data, model)), ", left out", "")
    return list(map("{}, residual {}{}".format, lines, gaps, fates))
