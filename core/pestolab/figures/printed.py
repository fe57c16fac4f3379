"""Figures drawn by Matplotlib, for files."""

from collections.abc import Sequence

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import XAxis, YAxis
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure as Sheet
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from pestolab.figures.specs import Axis, Cells, Chart, Colors, Figure, Map, Series
from pestolab.figures.theme import COLOR_MAPS, COLORS

_ROLES = COLORS["light"]
_LINES = {"dash": "--", "dot": ":", "points": "", "floor": ""}
_MARKERS = {"points": "o", "line+points": "o", "floor": "v"}
# The text width of a page, and the heights of a row of maps, charts and legend, in inches.
_WIDTH, _MAP_ROW, _CHART_ROW, _LEGEND_ROW = 7.2, 2.3, 2.4, 0.14
_LEGEND_LETTERS = 138  # across the page
_TYPE = 7.5
# Journals refuse Matplotlib's default Type 3 fonts.
matplotlib.rcParams["pdf.fonttype"] = 42


def _plain(text: str) -> str:
    """Matplotlib reads what lies between dollar signs as mathematics."""
    return text.replace("$", r"\$")


def sheet(figures: Sequence[Figure]) -> Sheet:
    """The maps in rows of up to three, then the charts in rows of up to two or three."""
    maps = [figure for figure in figures if isinstance(figure, Map)]
    charts = [figure for figure in figures if isinstance(figure, Chart)]
    rows: list[Sequence[Figure]] = []
    for group in (maps, charts):
        across = 3 if len(group) % 3 == 0 else 2
        rows += [group[start : start + across] for start in range(0, len(group), across)]
    heights = [_height(row) for row in rows]
    paper = Sheet((_WIDTH, sum(heights)), layout="constrained")
    strips = paper.subfigures(len(rows), 1, squeeze=False, height_ratios=heights)[:, 0]
    for strip, row in zip(strips, rows, strict=True):
        for axes, figure in zip(strip.subplots(1, len(row), squeeze=False)[0], row, strict=True):
            axes.set_title(_plain(figure.title), fontsize=_TYPE + 1)
            axes.tick_params(which="both", labelsize=_TYPE - 0.5, width=0.5)
            for spine in axes.spines.values():
                spine.set_linewidth(0.5)
            if isinstance(figure, Map):
                _map(axes, figure)
            else:
                _chart(axes, figure, len(row))
    return paper


def _height(row: Sequence[Figure]) -> float:
    legends = [_legend_shape(figure, len(row))[0] for figure in row if isinstance(figure, Chart)]
    return _CHART_ROW + _LEGEND_ROW * max(legends) if legends else _MAP_ROW * 3 / max(len(row), 1.6)


def _color_bar(axes: Axes, colors: Colors) -> ScalarMappable:
    norm = LogNorm(*colors.span, clip=True) if colors.log else Normalize(*colors.span)
    scale = ScalarMappable(norm, COLOR_MAPS[colors.meaning])
    bar = axes.figure.colorbar(scale, cax=axes.inset_axes((1.03, 0, 0.04, 1)))
    bar.set_label(_plain(colors.label), fontsize=_TYPE)
    bar.ax.tick_params(which="both", labelsize=_TYPE - 0.5, width=0.5)
    bar.ax.yaxis.get_offset_text().set_fontsize(_TYPE - 0.5)
    bar.ax.spines["outline"].set_visible(False)
    return scale


def _decimal_ticks(drawn: XAxis | YAxis, ratio: float) -> None:
    """As on screen: 50, 100, 200 on a log axis whose ends are in this ratio."""
    if ratio <= 100:
        drawn.set_major_locator(LogLocator(subs=(1, 2, 5)) if ratio > 8 else MaxNLocator(5))
    drawn.set_major_formatter("{x:g}")
    drawn.set_minor_formatter(NullFormatter())


def _axes(axes: Axes, x: Axis, y: Axis) -> None:
    for name, axis, drawn in (("x", x, axes.xaxis), ("y", y, axes.yaxis)):
        axes.set(**{f"{name}scale": "log" if axis.log else "linear"})
        drawn.set_label_text(_plain(axis.label), fontsize=_TYPE)
        drawn.get_offset_text().set_fontsize(_TYPE - 0.5)
        if axis.span:
            axes.set(**{f"{name}lim": axis.span})
        if axis.log and axis.span and axis.decimal:
            _decimal_ticks(drawn, axis.span[1] / axis.span[0])
        if axis.names:
            drawn.set_ticks(range(len(axis.names)), [_plain(label) for label in axis.names])


def _map(axes: Axes, figure: Map) -> None:
    scale = _color_bar(axes, figure.colors)
    if figure.field is not None:
        # The extent runs through the outermost samples, and an image's around its pixels.
        (left, right, bottom, top), (rows, columns) = figure.extent, figure.field.shape
        across, up = (right - left) / max(columns - 1, 1) / 2, (top - bottom) / max(rows - 1, 1) / 2
        edges = (left - across, right + across, bottom - up, top + up)
        axes.imshow(scale.to_rgba(figure.field), origin="lower", extent=edges)
    if figure.nodes is not None:
        x, y = figure.nodes.T
        if figure.node_values is None:
            axes.scatter(x, y, min(1.5, 600 / len(x)), "black", alpha=0.5, linewidths=0)
        else:
            fill, size = scale.to_rgba(figure.node_values), float(np.clip(5000 / len(x), 1, 14))
            axes.scatter(x, y, size, fill, edgecolors="#0008", linewidths=size / 50)
    if figure.centers is not None and len(figure.centers):
        x, y = figure.centers.T
        sizes = np.linspace(1, 0.35, len(x)) * min(16, 1200 / len(x))
        axes.scatter(x, y, sizes, "white", edgecolors="black", linewidths=sizes[0] / 40)
    if figure.next_picks is not None:
        x, y = figure.next_picks.T
        axes.scatter(x, y, 45, "none", edgecolors="#ff8a3d", linewidths=1.3)
    left, right, bottom, top = figure.shown
    _axes(axes, Axis(figure.x_label, span=(left, right)), Axis(figure.y_label, span=(bottom, top)))
    axes.locator_params(nbins=5, steps=[1, 2, 5, 10])
    axes.set_frame_on(False)
    axes.set_aspect(figure.aspect or "auto")


def _series(axes: Axes, series: Series) -> None:
    color, faint = _ROLES[series.color], series.style == "faint"
    if series.band is not None:
        axes.fill_between(series.x, *series.band, color=color, alpha=0.2, linewidth=0)
    axes.plot(
        series.x,
        series.y,
        color=color,
        linestyle=_LINES.get(series.style, "-"),
        linewidth=0.6 if faint else 1.2,
        alpha=0.45 if faint else 1,
        marker=_MARKERS.get(series.style, ""),
        markersize=1.8 if np.size(series.x) > 150 else 3.5,
        label=_plain(series.label),
    )


def _cells(axes: Axes, cells: Cells) -> None:
    scale = _color_bar(axes, cells.colors)
    axes.imshow(scale.to_rgba(cells.values), origin="lower", aspect="auto", interpolation="none")
    for row, column in np.argwhere(np.isfinite(cells.values) & (cells.values.size <= 100)):
        value = cells.values[row, column]
        ink = "black" if np.mean(scale.to_rgba(value)[:3]) > 0.45 else "white"
        axes.text(column, row, f"{value:.3g}", color=ink, size=_TYPE - 1, ha="center", va="center")


def _legend_labels(chart: Chart) -> list[str]:
    return [s.label for s in chart.series if s.label] + [m.label for m in chart.marks if m.label]


def _legend_shape(chart: Chart, across: int) -> tuple[int, int]:
    """The rows and columns of a legend, for one of `across` charts in a row."""
    labels = _legend_labels(chart)
    room = _LEGEND_LETTERS // across - 10
    for rows in range(1, len(labels) + 1):
        columns = [labels[start : start + rows] for start in range(0, len(labels), rows)]
        # The line before a label is as wide as seven letters.
        if sum(7 + max(map(len, column)) for column in columns) <= room:
            return rows, len(columns)
    return len(labels), 1


def _chart(axes: Axes, chart: Chart, across: int) -> None:
    if chart.cells:
        _cells(axes, chart.cells)
    else:
        axes.grid(color=_ROLES["grid"], linewidth=0.5)
        axes.spines[["top", "right"]].set_visible(False)
    for series in chart.series:
        _series(axes, series)
    for mark in chart.marks:
        axes.axvline(mark.x, color=_ROLES[mark.color], ls="--", lw=0.7, label=_plain(mark.label))
    _axes(axes, chart.x, chart.y)
    if _legend_labels(chart):
        axes.legend(
            loc="upper center",
            bbox_to_anchor=(0.5, 0),
            borderaxespad=4.2,  # beneath the axis label, where it can cover no curve
            ncols=_legend_shape(chart, across)[1],
            columnspacing=1.2,
            fontsize=_TYPE - 1,
            frameon=False,
        )
