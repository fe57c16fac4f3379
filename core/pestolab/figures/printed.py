"""Figures drawn by Matplotlib, for files."""

import textwrap
import threading
from collections.abc import Callable, Sequence
from itertools import chain, cycle
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm, Normalize
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure as Sheet
from matplotlib.offsetbox import AnchoredOffsetbox, HPacker, TextArea, VPacker
from matplotlib.text import Text
from matplotlib.textpath import TextPath
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter
from scipy.optimize import isotonic_regression

from pestolab.figures import specs
from pestolab.figures.fonts import supply_glyphs
from pestolab.figures.specs import Chart, Figure, Map, Mathematics
from pestolab.figures.staging import for_talk, without_hidden
from pestolab.figures.theme import COLOR_MAPS, COLORS
from pestolab.runtime.arrays import Floats, Indices

_ROLES = COLORS["light"]
_FORMATS = {"dash": "--", "dot": ":", "points": "o", "line+points": "o-", "floor": "v"}
#: Widths in inches. At `_DPI` a slide has 1920 × 1080 pixels, and its least type 27 of them.
WIDTHS = {"column": 3.4, "page": 7.2, "slide": 6.4}
_DPI = 300
# The heights of a row of charts and of a legend's line, in inches.
_CHART_ROW, _LEGEND_ROW = 2.4, 0.14
_TYPE = 7.5
# Marks and levels are told apart by these, in black and white too.
_DASHES = (
    (4, 2),
    (1, 1.5),
    (6, 2, 1, 2),
    (10, 2),
    (4, 2, 1, 2, 1, 2),
    (1, 4),
    (2.5, 2.5),
    (8, 5),
    (8, 2, 3, 2),
)
_CENTERED: dict[str, Any] = {"ha": "center", "va": "center_baseline"}
# As on screen: all of a few centres carry their number, and only the earliest of a crowd.
_FEW, _EARLIEST, _CROWD = 36, 12, 400
# As on screen: more lines than this keep their legend on a slide.
_MOST_LABELLED = 7
# Journals refuse Matplotlib's default Type 3 fonts.
matplotlib.rcParams["pdf.fonttype"] = 42
# Matplotlib's settings are shared by all threads.
_saving = threading.Lock()


def _plain(text: str) -> str:
    """Matplotlib reads what lies between dollar signs as mathematics."""
    return text.replace("$", r"\$")


def _is_formula(figure: Figure) -> bool:
    is_one_line = isinstance(figure, Mathematics) and len(figure.lines) == 1
    return is_one_line and bool(figure.title)  # a table has no title


def _rows(figures: Sequence[Figure], size: str) -> list[Sequence[Figure]]:
    """The maps in rows of up to three, then the others in rows of up to two or three."""
    # As on screen: a formula stands above its partner, and two charts on a line share it.
    on_line = all(isinstance(figure, Chart) and figure.x.label == "x" for figure in figures)
    if size == "column" or (len(figures) == 2 and (on_line or any(map(_is_formula, figures)))):
        return [[figure] for figure in sorted(figures, key=_is_formula, reverse=True)]
    if len(figures) <= 2:
        return [figures]
    rows: list[Sequence[Figure]] = []
    for are_maps in (True, False):
        group = [figure for figure in figures if isinstance(figure, Map) == are_maps]
        across = 3 if len(group) in (3, 5, 6) else 2
        rows += [group[start : start + across] for start in range(0, len(group), across)]
    return rows


def sheet(
    figures: Sequence[Figure], size: str = "page", make: Callable[..., Sheet] = Sheet
) -> Sheet:
    """The figures on one sheet, whose `size` is a key of `WIDTHS`. A slide looks as in a talk."""
    width = WIDTHS[size]
    rows = _rows([for_talk(f) if size == "slide" else f for f in figures], size)
    heights = [max(_height(figure, width / len(row)) for figure in row) for row in rows]
    height = width * 9 / 16 if size == "slide" else sum(heights)
    paper = make(figsize=(width, height), layout="constrained")
    if all(len(row) == 1 for row in rows):
        places = paper.subplots(len(rows), 1, squeeze=False, height_ratios=heights)[:, 0]
    else:
        strips = paper.subfigures(len(rows), 1, squeeze=False, height_ratios=heights)[:, 0]
        widths = [[1 + 0.3 * isinstance(figure, Chart) for figure in row] for row in rows]
        pairs = zip(strips, widths, strict=True)
        places = np.hstack([strip.subplots(1, len(w), width_ratios=w) for strip, w in pairs])
    for figure, axes in zip(chain(*rows), places, strict=True):
        draw(figure, axes, direct=size == "slide")
    return paper


def save(paper: Sheet, path: Path) -> None:
    """Write a PNG, or an SVG or PDF whose text stays text."""
    with _saving, matplotlib.rc_context({"svg.fonttype": "none"}):
        paper.savefig(path, dpi=_DPI)


def draw(figure: Figure, axes: Axes, direct: bool = False) -> None:
    """Draw one figure into Matplotlib axes, with `direct` labels in place of a short legend."""
    letters = int(1.15 * _room(axes)[0] / (0.54 * (_TYPE + 1)))
    axes.set_title(_plain(textwrap.fill(figure.title, max(letters, 20))), fontsize=_TYPE + 1)
    axes.tick_params(which="both", labelsize=_TYPE - 0.5, width=0.5)
    axes.spines[:].set_linewidth(0.5)
    if isinstance(figure, Map):
        _map(axes, figure)
    elif isinstance(figure, Chart):
        _chart(axes, without_hidden(figure), direct)
    else:
        _mathematics(axes, figure)
    supply_glyphs(axes)


def _room(axes: Axes) -> Floats:
    """The width and height of the axes in points."""
    return np.asarray(np.multiply(axes.bbox.size, 72 / axes.figure.dpi))


def _depth(text: str) -> float:
    """How far a text reaches below its baseline, in units of its size."""
    return -float(TextPath((0, 0), f"p{text}", size=10).vertices[:, 1].min()) / 10


def _mathematics(axes: Axes, figure: Mathematics) -> None:
    def row(line: specs.Line, size: float) -> HPacker:
        terms = []
        # Notes share a baseline, however deep their terms reach.
        depths = [size * _depth(term.text) if term.note else 0 for term in line.terms]
        for term, depth in zip(line.terms, depths, strict=True):
            style = {"color": _ROLES[term.color], "size": size, "ma": "center"}
            notes = [_plain(note) for note in term.note.splitlines()]
            texts: list[Any] = [TextArea(text, textprops=style) for text in (term.text, *notes)]
            texts[1:] = [VPacker(sep=size / 3, align="center", children=texts[1:])] if notes else []
            gap = size / 3 + max(depths) - depth
            terms.append(VPacker(sep=gap, align="center", children=texts))
        if line.marked:
            for text in (text for term in terms for text in term.findobj(Text)):
                text.set_bbox({"facecolor": _ROLES["tint"], "linewidth": 0, "pad": size / 5})
        indent = TextArea("\u2003" * line.indent, textprops={"size": 1.5 * size})
        return HPacker(sep=size / 3, align="baseline", children=[indent, *terms])

    def block(size: float) -> AnchoredOffsetbox:
        rows = VPacker(sep=size * 0.6, align="left", children=[row(k, size) for k in figure.lines])
        return AnchoredOffsetbox("center", pad=0, borderpad=0, child=rows, frameon=False)

    axes.set_axis_off()
    trial = axes.add_artist(block(_TYPE))
    fits = min(np.divide(axes.bbox.size, trial.get_window_extent().size) * (1, 0.85))
    trial.remove()
    axes.add_artist(block(_TYPE * min(fits, 1.8))).set_in_layout(False)


def _height(figure: Figure, width: float) -> float:
    """What a figure needs at this width, in inches."""
    if isinstance(figure, Map):
        left, right, bottom, top = figure.shown
        ratio = figure.aspect * (top - bottom) / (right - left) if figure.aspect else 0.7
        return float(np.clip((width - 0.9) * ratio, 0.8, 4.6)) + 0.7
    if isinstance(figure, Mathematics):
        notes = [max((len(t.note.splitlines()) for t in k.terms), default=0) for k in figure.lines]
        return 0.5 + 0.3 * len(figure.lines) + 0.2 * sum(notes)
    legend = _legend_shape(figure, 0.8 * 72 * width)[0]
    return max(_CHART_ROW, 0.45 * width) + _LEGEND_ROW * legend


def _color_bar(axes: Axes, colors: specs.Colors, shown: Floats | None) -> ScalarMappable:
    norm = LogNorm(*colors.span, clip=True) if colors.log else Normalize(*colors.span)
    scale = ScalarMappable(norm, COLOR_MAPS[colors.meaning])
    below, above = colors.beyond(shown)
    ends = ("neither", "min", "max", "both")[below + 2 * above]
    bar = axes.figure.colorbar(scale, cax=axes.inset_axes((1.03, 0, 0.04, 1)), extend=ends)
    bar.set_label(_plain(colors.label), fontsize=_TYPE)
    bar.ax.tick_params(which="both", labelsize=_TYPE - 0.5, width=0.5)
    bar.ax.yaxis.get_offset_text().set_fontsize(_TYPE - 0.5)
    bar.ax.spines["outline"].set_visible(False)
    return scale


def _axes(axes: Axes, x: specs.Axis, y: specs.Axis) -> None:
    for name, axis, drawn in (("x", x, axes.xaxis), ("y", y, axes.yaxis)):
        axes.set(**{f"{name}scale": "log" if axis.log else "linear"})
        drawn.set_label_text(_plain(axis.label), fontsize=_TYPE)
        drawn.get_offset_text().set_fontsize(_TYPE - 0.5)
        if axis.span:
            axes.set(**{f"{name}lim": axis.span})
        if axis.log and axis.span and axis.decimal:
            # As on screen: 50, 100, 200.
            if (ratio := axis.span[1] / axis.span[0]) <= 100:
                drawn.set_major_locator(LogLocator(subs=(1, 2, 5)) if ratio > 8 else MaxNLocator(5))
            drawn.set(major_formatter="{x:g}", minor_formatter=NullFormatter())
        if axis.dates:
            dates = AutoDateLocator(minticks=3, maxticks=7)  # type: ignore[no-untyped-call]
            drawn.set(major_locator=dates, major_formatter=ConciseDateFormatter(dates))  # type: ignore[no-untyped-call]
        if axis.names:
            drawn.set_ticks(range(len(axis.names)), [_plain(label) for label in axis.names])


def _in_view(figure: Map, points: Floats) -> Indices:
    (left, right, bottom, top), (x, y) = figure.shown, points.T
    return np.flatnonzero((left <= x) & (x <= right) & (bottom <= y) & (y <= top))


def _centers(axes: Axes, figure: Map, centers: Floats, side: float) -> None:
    """Earlier centres are larger, and the earliest in view are numbered."""
    seen = _in_view(figure, centers)
    largest = figure.center_scale * min(side / 32, side / np.sqrt(len(seen) + 1) / 2.5)
    sizes = (largest * np.linspace(1, 0.55, len(seen))) ** 2
    x, y = centers[seen].T
    axes.scatter(x, y, sizes, "white", edgecolors="black", linewidths=largest / 10)
    numbered = _FEW if len(seen) <= _FEW else _EARLIEST if len(seen) <= _CROWD else 0
    badge = {"boxstyle": "circle,pad=0.15", "facecolor": "white", "linewidth": 0.4}
    size = figure.center_scale * np.clip(side / 30, 4.5, _TYPE - 1)
    left, right, bottom, top = figure.shown
    # In points, for a square map; a number that would cover an earlier one is left out.
    taken = np.empty((0, 2))
    for index in seen[:numbered]:
        place = side * centers[index] / (right - left, top - bottom)
        if np.all(np.hypot(*(taken - place).T) > 1.3 * size):
            taken = np.vstack([taken, place])
            x, y = centers[index]
            axes.text(x, y, str(index + 1), size=size, bbox=badge, in_layout=False, **_CENTERED)


def _map(axes: Axes, figure: Map) -> None:
    scale = _color_bar(axes, figure.colors, figure.colored)
    if figure.field is not None:
        # The extent runs through the outermost samples, and an image's around its pixels.
        (left, right, bottom, top), (rows, columns) = figure.extent, figure.field.shape
        across, up = (right - left) / max(columns - 1, 1) / 2, (top - bottom) / max(rows - 1, 1) / 2
        edges = (left - across, right + across, bottom - up, top + up)
        pixels = scale.to_rgba(figure.field)
        axes.imshow(pixels, origin="lower", extent=edges, interpolation="bilinear")
    x_axis = specs.Axis(figure.x_label, span=figure.shown[:2], dates=figure.dates[0])
    y_axis = specs.Axis(figure.y_label, span=figure.shown[2:], dates=figure.dates[1])
    _axes(axes, x_axis, y_axis)
    for drawn, dates in zip((axes.xaxis, axes.yaxis), figure.dates, strict=True):
        if not dates:
            drawn.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    for outline in figure.outlines:
        axes.plot(*outline.T, color="black", linewidth=1.4, alpha=0.6)
        axes.plot(*outline.T, color="white", linewidth=0.7)
    side = float(_room(axes).min())
    if figure.nodes is not None:
        seen = _in_view(figure, figure.nodes)
        (x, y), spacing = figure.nodes[seen].T, side / np.sqrt(len(seen) + 1)
        if figure.node_values is None:
            size = np.clip(spacing / 6, 0.4, side / 90) ** 2
            axes.scatter(x, y, size, "black", alpha=0.5, linewidths=0)
        else:
            fill = scale.to_rgba(figure.node_values[seen])
            size = min(max(spacing / (1.3 if figure.field is None else 1.8), 1), side / 25)
            axes.scatter(x, y, size**2, fill, edgecolors="#0008", linewidths=size / 15)
    if figure.centers is not None:
        _centers(axes, figure, figure.centers, side)
    if figure.next_picks is not None:
        x, y = figure.next_picks.T
        axes.scatter(x, y, 45, "none", edgecolors="#ff8a3d", linewidths=1.3)
    if figure.crossed is not None:
        x, y = figure.crossed.T
        axes.scatter(x, y, 30, "#e5231b", marker="X", edgecolors="white", lw=0.5)
    axes.set_frame_on(False)
    if not figure.ticks:
        axes.set_axis_off()
    axes.set_aspect(figure.aspect or "auto")


def _series(axes: Axes, series: specs.Series) -> None:
    color = _ROLES[series.color]
    if series.band is not None:
        axes.fill_between(series.x, *series.band, color=color, alpha=0.2, linewidth=0)
    (line,) = axes.plot(series.x, series.y, _FORMATS.get(series.style, "-"), color=color, lw=1.2)
    line.set(label=_plain(series.label), markersize=1.8 if np.size(series.x) > 150 else 3.5)
    if series.style == "faint":
        line.set(linewidth=0.6, alpha=0.45)


def _cells(axes: Axes, cells: specs.Cells) -> None:
    scale = _color_bar(axes, cells.colors, cells.values)
    axes.imshow(scale.to_rgba(cells.values), origin="lower", aspect="auto", interpolation="none")
    for row, column in np.argwhere(np.isfinite(cells.values) & (cells.values.size <= 100)):
        value = cells.values[row, column]
        ink = "black" if np.mean(scale.to_rgba(value)[:3]) > 0.45 else "white"
        axes.text(column, row, f"{value:.3g}", color=ink, size=_TYPE - 1, ha="center", va="center")


def _legend_labels(chart: Chart) -> list[str]:
    labels = [item.label for group in (chart.series, chart.marks, chart.levels) for item in group]
    return [*filter(None, labels), *([f"Step {chart.cursor}"] if chart.cursor else [])]


def _legend_shape(chart: Chart, width: float) -> tuple[int, int]:
    """The rows and columns of the legend under axes this many points wide."""
    labels = _legend_labels(chart)
    room = width / (0.52 * (_TYPE - 1))
    for rows in range(1, len(labels) + 1):
        columns = [labels[start : start + rows] for start in range(0, len(labels), rows)]
        # The line before a label is as wide as seven letters.
        if sum(7 + max(map(len, column)) for column in columns) <= room:
            return rows, len(columns)
    return len(labels), 1


def _label_directly(axes: Axes, chart: Chart) -> None:
    """Lines are named at their right ends, marks at their tops and levels at their left ends."""
    axes.autoscale_view()
    # The layout is still to come, and will take room for the title and the ticks.
    row = 1.2 * _TYPE / max(_room(axes)[1] - 38, 30)
    share = (axes.transData - axes.transAxes).transform
    (left, right), top = axes.get_xlim(), axes.get_ylim()[1]

    def name(text: str, color: str, x: float, y: float, **style: Any) -> None:
        backing = {"facecolor": "white", "alpha": 0.75, "linewidth": 0, "pad": 0.3}
        style |= {"color": _ROLES[color], "size": _TYPE - 0.5, "bbox": backing, "va": "center"}
        axes.text(x, y, _plain(text), transform=axes.transAxes, **style)

    ends = sorted(
        (np.clip(np.nan_to_num(share((right, y))[1]), 0, 1), textwrap.fill(s.label, 18), s.color)
        for s in chart.series
        for y in [y for y in np.ravel(s.y)[np.argsort(s.x)] if s.label and np.isfinite(y)][-1:]
    )
    # The nearest places at which no two names overlap.
    heights = row * np.array([1 + label.count("\n") for _, label, _ in ends])
    stack = np.cumsum(heights) - heights / 2
    lifts = isotonic_regression(np.array([end[0] for end in ends]) - stack).x
    for (_, label, color), y in zip(ends, stack + lifts.clip(0, 1 - heights.sum()), strict=True):
        name(label, color, 1.01, y)
    for rank, level in enumerate(sorted(chart.levels, key=lambda level: level.y)):
        y = share((left, level.y))[1] + row / 2
        name(level.label, level.color, 0.01 + rank % 3 / 3, y, clip_on=True)
    marks = sorted(chart.marks, key=lambda mark: mark.x)
    if chart.cursor and chart.cursor not in [mark.x for mark in marks]:
        marks.append(specs.Mark(f"Step {chart.cursor}", chart.cursor, "ink"))
    for rank, mark in enumerate(marks):
        x, y = share((mark.x, top))[0], 1 - row * (rank + 0.6)
        name(f" {mark.label} ", mark.color, x, y, ha="right" if x > 0.7 else "left", clip_on=True)


def _chart(axes: Axes, chart: Chart, direct: bool) -> None:
    if chart.cells:
        _cells(axes, chart.cells)
    else:
        axes.grid(color=_ROLES["grid"], linewidth=0.5)
        axes.spines[["top", "right"]].set_visible(False)
    for series in chart.series:
        _series(axes, series)
    for rule, dashes in zip(
        chain[specs.Mark | specs.Level](chart.marks, chart.levels), cycle(_DASHES)
    ):
        line = axes.axvline(rule.x) if isinstance(rule, specs.Mark) else axes.axhline(rule.y)
        line.set(color=_ROLES[rule.color], dashes=dashes, linewidth=0.8, label=_plain(rule.label))
    if chart.cursor:
        label = f"Step {chart.cursor}"
        axes.axvline(chart.cursor, color=_ROLES["ink"], alpha=0.55, lw=1.2, zorder=1.9, label=label)
    _axes(axes, chart.x, chart.y)
    if direct and not chart.cells and sum(bool(s.label) for s in chart.series) <= _MOST_LABELLED:
        _label_directly(axes, chart)
    elif _legend_labels(chart):
        axes.legend(
            loc="upper center",
            bbox_to_anchor=(0.5, 0),
            borderaxespad=4.2,  # beneath the axis label, where it can cover no curve
            ncols=_legend_shape(chart, _room(axes)[0])[1],
            columnspacing=1.2,
            fontsize=_TYPE - 1,
            frameon=False,
        )
