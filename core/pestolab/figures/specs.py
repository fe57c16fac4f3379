"""What a figure shows, apart from how it is drawn. Texts are plain, but for a `Term`'s."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from pestolab.runtime.arrays import Floats

Span = tuple[float, float]
#: Left, right, bottom and top.
Extent = tuple[float, float, float, float]
Style = Literal["line", "dash", "dot", "faint", "points", "line+points", "floor"]


@dataclass(frozen=True)
class Axis:
    label: str
    log: bool = False
    #: In data units. By default the data decide.
    span: Span | None = None
    #: Names for the positions 0, 1, 2, ...
    names: Sequence[str] = ()
    #: Whether values are days since 1970-01-01, to be written as dates and times.
    dates: bool = False
    #: The span to show in a talk, where it differs. Curves by step find their own.
    talk_span: Span | None = None

    @property
    def decimal(self) -> bool:
        """Whether the ticks of a log axis are short enough to write as 0.02, not 2×10⁻²."""
        return self.span is not None and self.span[0] > 5e-5 and self.span[1] < 1e5


@dataclass(frozen=True)
class Colors:
    """A colour scale. `meaning` is a key of `theme.COLOR_MAPS`."""

    meaning: str
    span: Span
    label: str = ""
    log: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "span", span_of(self.span))  # A scale needs two distinct ends.

    def beyond(self, values: Floats | None) -> tuple[bool, bool]:
        """Whether some values lie clearly below the scale, and whether some lie clearly above."""
        (low, high), shown = self.span, np.empty(0) if values is None else values
        slack = 0.02 * (low if self.log else high - low)
        return bool(np.any(shown < low - slack)), bool(np.any(shown > high + slack))


@dataclass(frozen=True, eq=False)
class Series:
    """A line or points. An empty label keeps it out of the legend; `color` is a theme role."""

    label: str
    x: ArrayLike
    y: ArrayLike
    color: str = "blue"
    style: Style = "line"
    #: The lower and upper edge of a shaded band.
    band: tuple[ArrayLike, ArrayLike] | None = None
    #: The address that a click on each point opens.
    links: Sequence[str] = ()
    #: What the pointer shows at each point, in place of its coordinates.
    tips: Sequence[str] = ()
    #: A page action that is sent a point's index and position all the while it is dragged.
    on_drag: str = ""


@dataclass(frozen=True)
class Level:
    """A labelled horizontal line."""

    label: str
    y: float
    color: str = "muted"


@dataclass(frozen=True)
class Mark:
    """A labelled vertical line."""

    label: str
    x: float
    color: str = "muted"


@dataclass(frozen=True, eq=False)
class Cells:
    """A table of coloured cells; cell [i, k] is at x = k and y = i."""

    values: Floats
    colors: Colors
    #: One address for each cell, row by row.
    links: Sequence[str] = ()
    #: What the pointer shows on each cell, in the same order.
    tips: Sequence[str] = ()


@dataclass(frozen=True)
class Chart:
    title: str
    x: Axis
    y: Axis
    series: Sequence[Series] = ()
    marks: Sequence[Mark] = ()
    cells: Cells | None = None
    #: Whether x is the step: the chart then shows the current one, and a click goes to another.
    by_step: bool = False
    #: A page action that a click on the plot sends its position to.
    on_click: str = ""
    levels: Sequence[Level] = ()
    #: The labels of the series that the user has switched off.
    hidden: Collection[str] = ()
    #: The current step, for a file. On screen it follows the slider.
    cursor: int | None = None


@dataclass(frozen=True, eq=False)
class Map:
    """A field over the plane with points on top. All the maps of a page zoom together."""

    title: str
    #: Rows go up in y; NaN is left blank. None shows only the points.
    field: Floats | None
    colors: Colors
    #: Where the field's outermost samples lie.
    extent: Extent = (0, 1, 0, 1)
    x_label: str = "x"
    y_label: str = "y"
    #: The length on screen of a unit of y over that of a unit of x; None fills the space.
    aspect: float | None = 1.0
    nodes: Floats | None = None
    #: Colours the nodes on the field's scale.
    node_values: Floats | None = None
    #: In the order picked.
    centers: Floats | None = None
    #: Ringed: the next pick, or suggested places.
    next_picks: Floats | None = None
    #: The part in view. By default, all of it.
    window: Extent | None = None
    #: What the pointer shows at each node.
    node_tips: Sequence[str] = ()
    #: Crossed out: points that the fit left out.
    crossed: Floats | None = None
    #: Thin lines, each an array of points: a boundary, or the kernel's footprint.
    outlines: Sequence[Floats] = ()
    #: Multiplies the size of the centres' markers.
    center_scale: float = 1.0
    #: Whether x, and whether y, are days since 1970-01-01.
    dates: tuple[bool, bool] = (False, False)
    #: A page action that a click on the map sends its position to.
    on_click: str = ""
    #: Whether the axes have ticks and labels.
    ticks: bool = True

    @property
    def colored(self) -> Floats | None:
        """The values that the colour bar is mainly for."""
        return self.node_values if self.field is None else self.field

    @property
    def shown(self) -> Extent:
        """The window, or else the extent with a margin for the points on its edge."""
        left, right, bottom, top = self.extent
        across, up = 0.015 * (right - left), 0.015 * (top - bottom)
        return self.window or (left - across, right + across, bottom - up, top + up)


@dataclass(frozen=True)
class Term:
    """Part of a line of mathematics; `color` is a theme role."""

    #: Words, with LaTeX between dollar signs. Keep to the LaTeX that Matplotlib also reads.
    text: str
    color: str = "ink"
    #: Plain lines beneath it, such as its name and its value at this step.
    note: str = ""


@dataclass(frozen=True)
class Line:
    """Terms side by side."""

    terms: Sequence[Term]
    indent: int = 0
    #: Shaded, as the line that matters now.
    marked: bool = False


@dataclass(frozen=True)
class Mathematics:
    """Typeset lines, as large as their panel allows: a formula, or an algorithm."""

    title: str
    lines: Sequence[Line]


Figure = Chart | Map | Mathematics

#: More nodes than this would only paint a map grey.
MOST_NODES_DRAWN = 5000


def span_of(values: ArrayLike) -> Span:
    """The range of the finite values, widened if they are all equal."""
    array = np.asarray(values, dtype=float)
    finite = array[np.isfinite(array)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
    margin = 0.0 if high > low else max(abs(low) * 0.05, 1e-12) if low else 1.0
    return low - margin, high + margin


def padded(values: ArrayLike, share: float = 0.05) -> Span:
    """The span of the values, with this share of it to spare at each end."""
    low, high = span_of(values)
    return low - share * (high - low), high + share * (high - low)


def about_zero(size: float) -> Span:
    """A symmetric span of at least ± `size`, rounded up so that it seldom changes."""
    size = max(size, 1e-15)
    unit = 10.0 ** np.floor(np.log10(size))
    limit = float(next(k for k in (1, 1.5, 2, 3, 5, 8, 10, 15) if k * unit >= size) * unit)
    return -limit, limit
