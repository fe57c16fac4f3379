"""Numbers that lie apart from the rest of their column: no-data codes and far-off places."""

import re

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from pestolab.runtime.arrays import Floats

# What people and programs write for "nothing": nines, a run of one digit, the end of a data type.
_CODE_FORM = re.compile(
    r"-?(9{2,}(\.9+|\.25)?|9\.9+|([1-8])\3{3,}|777|888|3276[78]|214748364[78]|.*e\+[2-9]\d|.*e\+\d{3})"
    r"|-1|-9|255|65535|4294967295"
)
_MOST_CODES = 3  # at either end of a column
_STRAY_SHARE = 0.05


def no_data(column: Floats, points: Floats | None = None) -> NDArray[np.bool_]:
    """Where a column holds a code: a value far from the rest that is repeated or looks like one.

    `points` are the places of measured values. Without them the column is an input, which a design
    may well repeat far from the rest, so that only the form of a number tells.
    """
    levels = np.unique(column)
    levels = levels[: np.searchsorted(levels, np.nan)]
    ends = {*levels[:_MOST_CODES].tolist(), *levels[-_MOST_CODES:].tolist()}
    formed = [level for level in ends if _CODE_FORM.fullmatch(f"{level:.10g}")]
    if points is None and 0 in ends and len(levels) > 20 and np.sum(column == 0) > 1:
        formed.append(0.0)  # as of a receiver without a fix; among few levels, it is a baseline
    rest = np.delete(levels, np.searchsorted(levels, formed))
    codes = [level for level in formed if _is_code(level, rest, column == level, points, True)]
    for sign in (1, -1) if points is not None else ():
        # From the inside out, so that neither a wild value nor a second code hides one.
        inner = rest[::sign][:-_MOST_CODES]
        for level in rest[::sign][len(inner) :].tolist():
            close = len(inner) and np.sum(np.abs(rest - level) < abs(inner[-1] - inner[0]) / 4)
            if close == 1 and _is_code(level, inner[::sign], column == level, points, False):
                codes.append(level)
            else:
                inner = np.append(inner, level)
        rest = inner[::sign]
    return np.isin(column, codes)


def _is_code(
    level: float, others: Floats, marked: NDArray[np.bool_], points: Floats | None, has_form: bool
) -> bool:
    """Whether a value is a code, beside the `others` in rising order."""
    is_glaring, repeats = has_form and abs(level) >= 999, int(marked.sum())
    if len(others) < (1 if is_glaring else 2 if has_form else 5):
        return False
    gap, extent = max(others[0] - level, level - others[-1]), others[-1] - others[0]
    far = float(gap / extent) if extent else np.inf
    # Below amounts, a code need only be clear of the few smallest.
    is_negative = bool(level < 0 <= others[0] and gap > 2 * np.ptp(others[:5]))
    if is_glaring:
        return far > (0.5 if level < 0 or repeats > 1 else 2) or is_negative
    if points is None:
        return far > (4 if level < 0 else 20)
    if has_form and (repeats > 1 or level <= -99):
        return far > 0.5 or is_negative
    # Among a few levels, as of rounded values, one may be missing by chance.
    if far < max(2 if level % 1 else 0.5, 6 / len(others)) or far * (repeats - 1) < 2:
        return False
    # A wide plateau is real. A code is strewn among the values, marks an outage, or is absurd.
    is_outage = far > 2 and 2 < repeats < len(marked) / 10
    return (level % 1 == 0 and (far > 10 or is_outage)) or _strewn(marked, points)


def _strewn(marked: NDArray[np.bool_], points: Floats) -> bool:
    """Whether the nearest neighbours of the marked points are mostly not marked."""
    known = ~np.isnan(points).any(axis=1)
    points, marked = points[known], marked[known]
    if not marked.any():
        return False
    points = points / np.where(points.std(axis=0) > 0, points.std(axis=0), 1)
    nearest = KDTree(points).query(points[marked][:1000], k=2)[1].clip(max=len(points) - 1)
    return bool(marked[nearest].all(axis=1).mean() < (1 + marked.mean()) / 2)


def far_off(column: Floats, gap: float) -> NDArray[np.bool_]:
    """The few values that are cut off by more than `gap` times the range of all others."""
    if len(column) < 10:
        return np.zeros(len(column), bool)
    ordered, few = np.sort(column), max(1, int(_STRAY_SHARE * len(column)))
    high, low = _last_near(ordered, few, gap), -_last_near(-ordered[::-1], few, gap)
    return (column > high) | (column < low)


def _last_near(ordered: Floats, few: int, gap: float) -> float:
    levels = np.unique(ordered[few:])
    gaps, extents = np.diff(levels), levels[:-1] - levels[0]
    cuts = (gaps > gap * extents) & (levels[:-1] >= ordered[-few - 1]) & (extents > 0)
    # Levels such as 1, 10, 100, 1000 are a design, not an accident.
    cuts[1:] &= gaps[:-1] < extents[1:] / 2
    return float(levels[:-1][cuts][0]) if cuts.any() else np.inf
