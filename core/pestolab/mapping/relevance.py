"""Whether a column that is not an input explains the values, by a quick fit to neighbours."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from pestolab.io.table import Table
from pestolab.mapping import headings
from pestolab.mapping.outliers import no_data
from pestolab.runtime.arrays import Floats
from pestolab.runtime.cache import cached

_LEAST_ROWS = 20
_NEIGHBOURS = 3
_MOST_CANDIDATES = 20
_WEIGHTS = (0.3, 1.0, 4.0, 30.0)  # of the further column, against the inputs
_UNEXPLAINED = 0.75  # of the variance: with more left over, the inputs have failed


def explaining_column(
    table: Table, inputs: Sequence[str], value: str, unused: Sequence[str]
) -> str | None:
    """The unused column that explains most of what the inputs leave, if one does beyond doubt.

    Measurements at one place tend to agree with each other, which is no reason to map one over
    another. So time and depth are always tried, but the rest only if the inputs fail.
    """
    known = np.column_stack([table.sample[name].values for name in (value, *inputs)])
    likely = [name for name in unused if _is_dimension(table, name)]
    others = [name for name in unused if name not in likely]
    tried = likely + others if others and not explains(table, inputs, value) else likely
    gains = {name: _gain(known, _numbers(table, name)) for name in tried[:_MOST_CANDIDATES]}
    found = [name for name in gains if gains[name] > 1]
    numeric = table.numeric_columns
    return max(found, key=lambda name: (name in likely, name in numeric, gains[name]), default=None)


def explains(table: Table, inputs: Sequence[str], value: str) -> bool:
    """Whether the inputs explain a fair share of the values."""
    known = np.column_stack([table.sample[name].values for name in (value, *inputs)])
    return _left_over(known) <= _UNEXPLAINED


def _is_dimension(table: Table, name: str) -> bool:
    kind = table.sample[name].kind
    is_named = headings.has_word(name, headings.TIMES | headings.DEPTHS) or name.lower() == "z"
    return kind in ("date", "time") or (is_named and kind != "text")


def _numbers(table: Table, name: str) -> Floats:
    """A column's sample, with a few groups as numbers, and any other words as gaps."""
    if table.sample[name].kind != "text":
        return table.sample[name].values
    codes, groups = pd.factorize(table.sampled_rows[name])
    return np.asarray(codes * (1.0 if len(groups) <= len(codes) / 5 else np.nan))


@cached
def _gain(known: Floats, further: Floats) -> float:
    """How far the further column cuts the error, in units of what chance could do."""
    filled = ~np.isnan(further)
    if filled.sum() < max(_LEAST_ROWS, 0.8 * len(further)):
        return 0.0
    both = np.column_stack([known, further])[filled]
    after = min(_left_over(both, weight) for weight in _WEIGHTS)
    by_chance = max(0.5, 5.5 / np.sqrt(len(both)))
    before = min(_left_over(both[:, :-1]), 1)
    return float(np.log((before + 1e-3) / (after + 1e-3)) / by_chance)


@cached
def _left_over(columns: Floats, weight: float = 1.0) -> float:
    """The share of the first column's variance that its neighbours in the others leave."""
    columns = columns[~np.isnan(columns).any(axis=1) & ~no_data(columns[:, 0], columns[:, 1:])]
    rows = pd.DataFrame(columns).drop_duplicates()  # a copy would predict its row for nothing
    values = rows[0].clip(*rows[0].quantile([0.05, 0.95])).to_numpy()  # which tames wild ones
    if len(rows) < _LEAST_ROWS or not np.ptp(values):
        return 0.0
    points = rows.iloc[:, 1:].rank().to_numpy() * [*[1.0] * (rows.shape[1] - 2), weight]
    # Among rows at one place, the order of the file must not choose the neighbours.
    points = points + np.random.default_rng(0).normal(0, 1e-3, points.shape)
    nearest = KDTree(points).query(points, k=_NEIGHBOURS + 1)[1][:, 1:]
    error = np.mean((values[nearest].mean(axis=1) - values) ** 2)
    return float(error / values.var() / (1 + 1 / _NEIGHBOURS))
