"""Rows of a table that are about the data, and so are not data."""

import re

import numpy as np
import pandas as pd

from pestolab.io.cells import Notation
from pestolab.io.quantities import is_quantity, read_column
from pestolab.runtime.arrays import Floats, Indices

_FOOTER_ROWS = 20
_SHEET_CELLS = 100_000  # nobody adds rows of statistics to a larger table by hand
_TOTAL = r"(?:grand |sub-?)?totals?|(?:zwischen)?sum(?:me)?|mean|average|mittelwert|gesamt"
_SUMMARY = re.compile(rf"{_TOTAL}|median|(min|max)(imum)?|count", re.I)
_SPREAD = re.compile(r"n|s\.?[de]\.?m?|st(an)?d.*|var.*|range", re.I)


def summary_rows(frame: pd.DataFrame, notation: Notation) -> Indices:
    """The numbers of the rows of totals, and of the remarks and statistics below the data."""
    is_total = np.zeros(len(frame), bool)
    if frame.size <= _SHEET_CELLS:
        labels = frame.iloc[:, 0].astype(str).str.strip(": ")
        is_total = labels.str.fullmatch(_TOTAL, case=False).to_numpy(bool, copy=True)
        is_total &= is_total.mean() < 0.2  # more are a kind of data
    is_total[len(frame) - _footer_rows(frame, notation) :] = True
    return np.asarray(frame.index[is_total], np.intp)


def _footer_rows(frame: pd.DataFrame, notation: Notation) -> int:
    """How many of the last rows are remarks, or statistics by their label or by their numbers."""
    tail = [
        [str(cell).strip() for cell in row if not pd.isna(cell)]
        for row in frame.iloc[1:].tail(_FOOTER_ROWS).itertuples(index=False)
    ]
    width, labels = frame.shape[1], [cells[0].rstrip(":") for cells in tail]
    remark = np.array([2 * len(r) <= width > 1 and not any(map(is_quantity, r)) for r in tail])
    named = np.array([bool(_SUMMARY.fullmatch(label)) for label in labels])
    spread = np.array([bool(_SPREAD.fullmatch(label)) for label in labels])
    numbers = np.empty((len(frame), 0))
    if frame.size <= _SHEET_CELLS:
        numbers = np.column_stack([read_column(frame[k], notation).values for k in frame])
        numbers = numbers[:, ~np.isnan(numbers).all(axis=0)]
    for count in range(len(tail), 0, -1):
        if named[:-count].any() and not remark[-count:].all():
            continue  # such labels are the data's own
        sure, likely = _statistics(numbers[-count:], numbers[:-count])
        sure |= named[-count:]
        follows = np.maximum.accumulate(sure) & spread[-count:]  # before them, SD may be a state
        if np.all(remark[-count:] | sure | follows | (sure.any() & likely)):
            return count
    return 0


def _statistics(rows: Floats, above: Floats) -> tuple[np.ndarray, np.ndarray]:
    """Which rows are the sum, mean or sd of those above, and which are any statistic of them."""
    filled = ~np.isnan(above)
    count = filled.sum(axis=0)
    if not above.size or count.min() < 5:
        return np.zeros(len(rows), bool), np.zeros(len(rows), bool)
    with np.errstate(all="ignore"):
        sd = np.nanstd(above, axis=0, ddof=1)
        quartiles = np.nanquantile(above, np.linspace(0, 1, 5), axis=0)
        totals = [np.nansum(above, axis=0), np.nanmean(above, axis=0), sd]
        others = [sd**2, sd / np.sqrt(count), np.nanstd(above, axis=0), count, *quartiles]
        # Each is true to the digits that are shown, if it is no further off than their rounding.
        rounding = np.full(rows.shape, 1e-9) * np.abs(rows)
        for digits in range(8, -1, -1):
            rounding[np.round(rows, digits) == rows] = 0.51 * 10.0**-digits
        agrees = np.array([~(np.abs(rows - each) > rounding) for each in totals + others])
        agrees = np.asarray(agrees.all(axis=2) & ~np.isnan(rows).all(axis=1))
        # The chance that a row of data agrees so well. A design's centre point has round numbers.
        is_design = np.abs(rows - totals[1]) < 1e-9 * sd
        chance = np.where(np.isnan(rows) | (is_design & (rounding > 1e-3)), 1, rounding / sd)
        bar = np.where(np.isnan(rows).any(axis=1), 1e-2, 1e-5)  # data seldom have gaps
        is_sure = agrees[: len(totals)].any(axis=0) & (chance.clip(max=1).prod(axis=1) < bar)
    return is_sure, np.asarray(agrees.any(axis=0))


def starts_with_preface(frame: pd.DataFrame) -> bool:
    """Whether the first row numbers the columns, or holds a far-off count of the other rows."""
    if len(frame) < 10 or not all(map(pd.api.types.is_numeric_dtype, frame.dtypes)):
        return False
    # Above numbered rows, the corner is empty.
    frame = frame.iloc[:, 1:] if pd.isna(frame.iat[0, 0]) else frame
    first = frame.iloc[0].to_numpy(float)
    if np.any(first != np.round(first)):
        return False
    if len(first) > 2 and first[0] in (0, 1) and np.all(np.diff(first) == 1):
        return bool((frame.iloc[1:10] % 1 != 0).any().all())
    for index in np.flatnonzero(first == len(frame) - 1):
        rest = frame.iloc[1:, index]
        if abs(first[index] - rest.median()) > 2 * (rest.max() - rest.min()):
            return True
    return False
