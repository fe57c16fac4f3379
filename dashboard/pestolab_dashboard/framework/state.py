"""A page's state, which is its address's query, checked against the page's parameters."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from urllib.parse import urlencode

from pestolab.errors import InputError
from pestolab.figures.specs import Extent
from pestolab.figures.staging import series_key
from pestolab.inputs.parameters import Choice, Parameter, Value, as_text

ON, OFF = "on", "off"


def toggle(key: str, label: str, help: str, default: bool = False) -> Choice:
    """A parameter that is on or off."""
    return Choice(key, label, help, ON if default else OFF, {ON: "On", OFF: "Off"})


def _edges(text: str) -> Extent:
    left, right, bottom, top = map(float, text.split(","))
    return left, right, bottom, top


class _Window(Parameter):
    def parse(self, given: Value) -> str:
        try:
            left, right, bottom, top = _edges(str(given))
        except ValueError:
            left = right = bottom = top = math.nan
        for low, high in ((left, right), (bottom, top)):
            if not (-1e30 < low < high < 1e30 and high - low > 1e-9 * max(abs(low), 1e-21)):
                raise self.refuse(given, "four numbers: left, right, bottom, top")
        return str(given)


ZOOM = _Window("zoom", "Zoom", "The part of the maps in view.", "")
FOCUS = Parameter("focus", "Focus", "One panel to fill the page, or two joined by a dash.", "all")
HIDE = Parameter("hide", "Hidden series", "The series that are switched off in legends.", "")
EXPORT_SIZE = Choice(
    "export_size",
    "Size",
    "The size of an exported figure.",
    "page",
    {"column": "Column, 3.4 in", "page": "Page, 7.2 in", "slide": "Slide, 16:9"},
)
#: What every page has besides its own parameters.
COMMON = (ZOOM, FOCUS, HIDE, EXPORT_SIZE)


@dataclass(frozen=True)
class State:
    parameters: Mapping[str, Parameter]
    #: The checked values that the address holds; the rest are at their defaults.
    given: Mapping[str, Value]
    #: Set on the first request after a change. A view may then leave out its slow parts.
    quick: bool = False
    #: Tells browser tabs apart, for pages that work in the background on their behalf.
    tab: str = ""
    #: The message for each value of the address that was refused, and so is not among `given`.
    errors: Mapping[str, str] = field(default_factory=dict)

    def __getitem__(self, key: str) -> Value:
        return self.given.get(key, self.parameters[key].default)

    def text(self, key: str) -> str:
        return as_text(self[key])

    def number(self, key: str) -> float:
        return float(self[key])

    def whole(self, key: str) -> int:
        return int(self[key])

    def on(self, key: str) -> bool:
        return self[key] == ON

    def shows(self, panel: str) -> bool:
        """Whether a panel is in view. A page may skip those that another one has displaced."""
        focus = self.text(FOCUS.key)
        return focus in ("", FOCUS.default) or f"-{panel}-" in f"-{focus}-"

    def hides(self, panel: str, label: str) -> bool:
        """Whether the series with this label is switched off in a panel's legend."""
        return f"{panel}:{series_key(label)}" in self.text(HIDE.key).split(",")

    @property
    def window(self) -> Extent | None:
        return _edges(str(self.given[ZOOM.key])) if ZOOM.key in self.given else None


def read_state(
    parameters: Iterable[Parameter],
    query: Mapping[str, str],
    last_good: Mapping[str, str] | None = None,
    quick: bool = False,
) -> tuple[State, dict[str, str]]:
    """The state, and a message for each bad value, whose last good value stands in for it."""
    known = {parameter.key: parameter for parameter in (*parameters, *COMMON)}
    given: dict[str, Value] = {}
    errors: dict[str, str] = {}
    for key in [key for key in query if key in known]:
        for source in (query, last_good or {}):
            try:
                if key in source and key not in given:
                    given[key] = known[key].parse(source[key].strip())
            except InputError as error:
                errors.setdefault(key, str(error))
    return State(known, given, quick, errors=errors), errors


def address(path: str, values: Mapping[str, Value]) -> str:
    """The link that opens a page with these values."""
    query = urlencode({key: as_text(value) for key, value in values.items()}, safe=",:/")
    return f"{path}?{query}" if query else path
