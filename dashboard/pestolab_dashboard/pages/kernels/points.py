"""The points of the function-space view: their text in the address, and the edits to them."""

import math

from pestolab.errors import InputError
from pestolab.inputs.parameters import Parameter, Value, as_text
from pestolab_dashboard.framework.page import Gesture, Outcome
from pestolab_dashboard.framework.state import State

Point = tuple[float, float]

NONE = "none"
MOST_POINTS = 40
#: Points lie within ± this, on an axis that stays put as they are clicked in.
HEIGHT = 3.0
# A click within this much of a point, across and up, is a click on it.
_REACH = (0.022, 0.25)


def _read(text: str) -> list[Point]:
    pairs = [] if text == NONE else [pair.split(":") for pair in text.replace(",", " ").split()]
    return [(float(x), float(y)) for x, y in pairs]


def _write(points: list[Point]) -> str:
    return ",".join(f"{as_text(x)}:{as_text(y)}" for x, y in points) or NONE


class _Points(Parameter):
    def parse(self, given: Value) -> str:
        try:
            points = _read(str(given).replace("−", "-"))
        except ValueError:
            raise self.refuse(given, "pairs like 0.2:1, 0.7:-0.5") from None
        if len(points) > MOST_POINTS:
            raise self.refuse(given, f"at most {MOST_POINTS} pairs")
        if not all(0 <= x <= 1 and abs(y) <= HEIGHT for x, y in points):
            raise self.refuse(given, f"pairs x:y with x from 0 to 1 and y within ±{HEIGHT:g}")
        return _write(points)


POINTS = _Points(
    "points",
    "Points",
    "Pairs x:y, separated by commas. Type them here, or click on the first chart.",
    "0.1:0.6,0.3:-0.9,0.42:0.4,0.55:1.2,0.85:-0.5",
)


def points_of(state: State) -> list[Point]:
    return _read(state.text(POINTS.key))


def add_or_remove(state: State, gesture: Gesture) -> Outcome:
    """A click on a point removes it, and a click anywhere else adds one."""
    points = points_of(state)
    gaps = [math.hypot((x - gesture.x) / _REACH[0], (y - gesture.y) / _REACH[1]) for x, y in points]
    if gaps and min(gaps) <= 1:
        del points[gaps.index(min(gaps))]
    elif len(points) == MOST_POINTS:
        raise InputError(f"There is room for {MOST_POINTS} points; click on one to remove it")
    else:
        points.append((round(float(gesture.x), 3), round(float(gesture.y), 2)))
    return Outcome({POINTS.key: POINTS.parse(_write(points))})


def remove_last(state: State, gesture: Gesture) -> Outcome:
    return Outcome({POINTS.key: _write(points_of(state)[:-1])})
