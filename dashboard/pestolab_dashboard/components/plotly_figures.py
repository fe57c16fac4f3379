"""Figures as the JSON that `assets/js/figures.js` draws.

Plotly draws charts whole. Of a map it draws the axes and the colour bar; the field and the points
are painted on a canvas beneath, which is many times faster than a Plotly heatmap.
"""

import base64
import html
from dataclasses import replace
from functools import cache
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pestolab.figures import specs
from pestolab.figures.specs import Axis, Chart, Colors, Level, Map, Mark, Series, span_of
from pestolab.figures.staging import for_talk, series_key, without_hidden
from pestolab.figures.theme import COLOR_MAPS, Theme
from pestolab.io.days import date_text
from pestolab.runtime.arrays import Floats
from pestolab_dashboard.components.typesetting import typeset

Json = dict[str, Any]

_FONT = "Inter, system-ui, -apple-system, 'Segoe UI', sans-serif"
_CLEAR = "rgba(0,0,0,0)"


def to_json(figure: specs.Figure, theme: Theme) -> Json:
    shown = for_talk(figure) if theme.presenting else figure
    if isinstance(shown, specs.Mathematics):
        return {"title": shown.title, "lines": list(map(_line, shown.lines))}
    return _map(shown, theme) if isinstance(shown, Map) else _chart(shown, theme)


def _line(line: specs.Line) -> Json:
    terms = [[typeset(term.text), term.color, term.note] for term in line.terms]
    return {"terms": terms, "indent": line.indent, "marked": line.marked}


def typed(values: ArrayLike, dtype: str = "f8") -> Json:
    """An array in Plotly's binary form."""
    array = np.ascontiguousarray(values, dtype="<" + dtype)
    return {"dtype": dtype, "bdata": base64.b64encode(array.data).decode()}


def coded(field: Floats, colors: Colors, dtype: str = "u2") -> Json:
    """A field as whole numbers of steps above its least value, which is a quarter of the bytes.

    The last code marks a gap. A field that runs far off its colour scale is sent as it is.
    """
    least, most = colors.span
    if colors.log:
        field = np.log(np.maximum(field, least / 100))
        least, most = np.log(colors.span)
    low, high = span_of(field)
    shape = {"columns": field.shape[1]}
    if high - low > 10 * (most - least):
        return typed(field) | shape | {"low": 0, "step": 1}
    gap = np.iinfo(dtype).max
    step = (high - low) / (gap - 1)
    codes = np.where(np.isfinite(field), (field - low) / step + 0.5, gap)
    return typed(codes, dtype) | shape | {"low": low, "step": step, "gap": gap}


def _text(plain: str) -> str:
    """Plotly reads a subset of HTML in every label, and %{...} in hover templates."""
    return html.escape(plain, quote=False).replace("%{", "&#37;{")


def _tip(lines: str) -> str:
    return _text(lines).replace("\n", "<br>")


def _title(label: str, theme: Theme) -> Json:
    return {"text": _text(label), "font": {"size": 1.04 * theme.type_size}}


@cache
def _palette(meaning: str) -> NDArray[np.uint8]:
    from matplotlib import colormaps

    return np.asarray(colormaps[COLOR_MAPS[meaning]](np.arange(256), bytes=True))


def _shared_digits(span: tuple[float, float]) -> int:
    """How many leading digits the values of a span far from zero have in common."""
    low, high = span
    return int(np.log10(max(abs(low) / (high - low), 1))) if high > low else 0


def _plain_ticks(span: tuple[float, float]) -> Json:
    """978,500 reads better than 0.9785×10⁶."""
    return {"exponentformat": "none"} if _shared_digits(span) and 1 < abs(span[0]) < 1e15 else {}


def _color_axis(colors: Colors, theme: Theme) -> Json:
    low, high = np.log10(colors.span) if colors.log else colors.span
    palette = _palette(colors.meaning)
    bar: Json = {
        "thickness": 9 * theme.scale,
        "outlinewidth": 0,
        "xpad": 3,
        "ypad": 0,
        "x": 1,
        "nticks": 6,
        "exponentformat": "power",
        "title": _title(colors.label, theme) | {"side": "right"},
    }
    bar |= _log_ticks(low, high) if colors.log else _plain_ticks(colors.span)
    return {
        "cmin": float(low),
        "cmax": float(high),
        "colorscale": [[k / 255, "rgb({},{},{})".format(*palette[k])] for k in range(0, 256, 15)],
        "colorbar": bar,
    }


def _log_ticks(low: float, high: float) -> Json:
    if high - low < 2:
        from matplotlib.ticker import LogLocator

        values = np.asarray(LogLocator(subs=(1, 2, 5)).tick_values(10**low, 10**high))
        return {"tickvals": np.log10(values).tolist(), "ticktext": [f"{v:.4g}" for v in values]}
    powers = range(int(np.ceil(low)), int(np.floor(high)) + 1, 1 + int((high - low) / 7))
    labels = [f"10<sup>{power}</sup>".replace("-", "−") for power in powers]
    return {"tickvals": list(powers), "ticktext": labels}


def _date_ticks(span: tuple[float, float]) -> Json:
    """The axis stays one of numbers, so that zooms and clicks need no special case."""
    from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, num2date

    locator = AutoDateLocator(minticks=3, maxticks=7)  # type: ignore[no-untyped-call]
    days = [day for day in locator.tick_values(*num2date(span)) if span[0] <= day <= span[1]]  # type: ignore[no-untyped-call]
    formatter = ConciseDateFormatter(locator)  # type: ignore[no-untyped-call]
    labels = formatter.format_ticks(days)  # type: ignore[no-untyped-call]
    return {"tickvals": days, "ticktext": labels, "automargin": True, "of": formatter.get_offset()}  # type: ignore[no-untyped-call]


def _axis(axis: Axis, theme: Theme) -> Json:
    drawn: Json = {
        "title": _title(axis.label, theme) | {"standoff": 4},
        "type": "log" if axis.log else "linear",
        "gridcolor": theme.colors["grid"],
        "linecolor": theme.colors["line"],
        "zeroline": False,
        "exponentformat": "power",
        "minexponent": 5,
        "hoverformat": ".4~g",
        "fixedrange": True,
    }
    if axis.span and not axis.log and (digits := _shared_digits(axis.span)):
        drawn |= _plain_ticks(axis.span) | {"hoverformat": f".{4 + digits}~g", "automargin": True}
    if axis.log:
        # Plotly writes 0.02 or 2×10⁻², but only a format gives the first on a log axis.
        drawn |= {"tickformat": "~g"} if axis.decimal else {"minorloglabels": "complete"}
    if axis.span:
        drawn["range"] = [float(end) for end in (np.log10(axis.span) if axis.log else axis.span)]
        # Labels with exponents are taller, so they thin out sooner.
        if axis.log and axis.span[1] > (100 if axis.decimal else 20) * axis.span[0]:
            drawn["dtick"] = 1 + int(np.log10(axis.span[1] / axis.span[0]) / 7)
        elif axis.log and axis.span[1] > 8 * axis.span[0]:
            drawn["dtick"] = "D2"  # 1, 2, 5: every digit would crowd the labels
    if axis.dates and axis.span:
        drawn |= _date_ticks(axis.span)
        if shared := drawn.pop("of"):
            drawn["title"]["text"] += f" ({shared})"
    if axis.names:
        names = [_text(name) for name in axis.names]
        drawn |= {"tickvals": list(range(len(names))), "ticktext": names, "automargin": True}
    return drawn


def _layout(theme: Theme, margins: tuple[int, int, int, int]) -> Json:
    colors = theme.colors
    return {
        "font": {"family": _FONT, "size": theme.type_size, "color": colors["muted"]},
        "paper_bgcolor": _CLEAR,
        "plot_bgcolor": _CLEAR,
        "margin": {side: size * theme.scale for side, size in zip("lrtb", margins, strict=True)},
        "hoverlabel": {
            "bgcolor": colors["surface"],
            "bordercolor": colors["line"],
            "font": {"color": colors["ink"], "family": _FONT, "size": 1.1 * theme.type_size},
            "namelength": -1,
        },
        "showlegend": False,
    }


def _traces(series: Series, theme: Theme) -> list[Json]:
    color, scale, style = theme.colors[series.color], theme.scale, series.style
    x = typed(series.x)
    modes = {"points": "markers", "floor": "markers", "line+points": "lines+markers"}
    crowded = np.size(series.x) > 150
    line: Json = {
        "x": x,
        "y": typed(series.y),
        "name": _text(series.label),
        "mode": modes.get(style, "lines"),
        "line": {
            "color": color,
            "width": (1 if style == "faint" else 2) * scale,
            "dash": style if style in ("dash", "dot") else "solid",
        },
        "marker": {
            "color": color,
            "size": (4.5 if crowded else 9.5 if series.on_drag else 7.5) * scale,
            "symbol": "triangle-down" if style == "floor" else "circle",
        },
        "opacity": 0.45 if style == "faint" else 0.7 if crowded and style == "points" else 1,
        "hoverinfo": "skip"
        if style in ("faint", "floor") or not (series.label or series.links)
        else "x+y+name",
    }
    if series.links:
        line["customdata"] = list(series.links)
    if series.tips:
        line |= {"hovertext": [_tip(tip) for tip in series.tips], "hoverinfo": "text"}
    if series.band is None:
        return [line]
    edge = {"x": x, "mode": "lines", "line": {"width": 0}, "hoverinfo": "skip"}
    lower, upper = (edge | {"y": typed(values)} for values in series.band)
    return [lower, upper | {"fill": "tonexty", "fillcolor": color + "30"}, line]


def _inked(texts: NDArray[np.str_], shown: ArrayLike, colors: Colors) -> list[list[str]]:
    """The cells' texts in black or white. Plotly's own grey is lost on middling colours."""
    span = np.log10(colors.span) if colors.log else colors.span
    shades = np.nan_to_num(np.interp(np.asarray(shown), span, (0, 255))).astype(int)
    is_light = _palette(colors.meaning)[shades, :3] @ (0.21, 0.72, 0.07) > 125
    opening = np.where(is_light, '<span style="color:#000">', '<span style="color:#fff">')
    return list(np.char.add(np.char.add(opening, texts), "</span>").tolist())


def _heatmap(cells: specs.Cells, theme: Theme) -> Json:
    values, known = cells.values, np.isfinite(cells.values)
    shown = np.log10(np.maximum(values, cells.colors.span[0])) if cells.colors.log else values
    tips = [_tip(tip) for tip in cells.tips]
    texts = np.where(known, np.char.mod("%.3g", values), "")
    size = theme.scale * min(12.5, 160 / max(values.shape))
    is_written = values.size <= 200 and (size >= theme.type_size or not theme.presenting)
    return {
        "type": "heatmap",
        "z": np.where(known, shown, None).tolist(),  # type: ignore[call-overload]
        "text": _inked(texts, shown, cells.colors) if is_written else None,
        "texttemplate": "%{text}" if is_written else "",
        # Left to itself, Plotly would shrink the type to fit the markup too.
        "textfont": {"size": size},
        "hovertext": np.reshape(tips, values.shape).tolist() if tips else texts.tolist(),
        "hovertemplate": ("" if tips else "%{x}, %{y}: ") + "%{hovertext}<extra></extra>",
        "hoverongaps": False,
        "customdata": np.reshape(cells.links, values.shape).tolist() if cells.links else None,
        "coloraxis": "coloraxis",
        "xgap": 2,
        "ygap": 2,
    }


def _rule(line: Mark | Level, theme: Theme) -> Json:
    """A line right across the plot."""
    place = (
        {"yref": "paper", "x0": line.x, "x1": line.x, "y0": 0, "y1": 1}
        if isinstance(line, Mark)
        else {"xref": "paper", "x0": 0, "x1": 1, "y0": line.y, "y1": line.y}
    )
    stroke = {"color": theme.colors[line.color], "width": theme.scale, "dash": "dash"}
    return {"type": "line", "line": stroke, **place}


def _dated(chart: Chart) -> Chart:
    """An axis of dates needs a span for its ticks, and the points need their dates as tips."""
    if not (chart.x.dates and chart.series):
        return chart
    span = chart.x.span or span_of(np.concatenate([np.ravel(s.x) for s in chart.series]))

    def tips(series: Series) -> list[str]:
        return [f"{date_text(x)}: {y:.4g}" for x, y in np.column_stack([series.x, series.y])]

    series = [replace(s, tips=s.tips or tips(s)) if s.label else s for s in chart.series]
    return replace(chart, x=replace(chart.x, span=span), series=series)


def _handles(chart: Chart) -> Json | None:
    """The points that a drag moves, or else those that a click may name."""
    dragged = [s for s in chart.series if s.on_drag]
    clicked = [s for s in chart.series if chart.on_click and s.style == "points"]
    for series in dragged or clicked:
        return {"points": typed(np.column_stack([series.x, series.y])), "onDrag": series.on_drag}
    return None


def _legend_entry(series: Series, drawn: Chart) -> Json:
    names = {"label": series.label, "trace": _text(series.label), "key": series_key(series.label)}
    return names | {"color": series.color, "style": series.style, "on": series in drawn.series}


def _chart(chart: Chart, theme: Theme) -> Json:
    drawn = without_hidden(chart)
    legend = [_legend_entry(series, drawn) for series in chart.series if series.label]
    chart = _dated(drawn)
    data = [trace for series in chart.series for trace in _traces(series, theme)]
    linked = chart.cells is not None or any(series.links for series in chart.series)
    marks = sorted((m for m in chart.marks if np.isfinite(m.x)), key=lambda mark: mark.x)
    levels = [level for level in chart.levels if np.isfinite(level.y)]
    layout: Json = _layout(theme, (68, 14, 6, 40) if theme.presenting else (58, 14, 6, 38)) | {
        "xaxis": _axis(chart.x, theme),
        "yaxis": _axis(chart.y, theme),
        "hovermode": "x unified" if chart.by_step and not linked else "closest",
        "dragmode": False,
        "shapes": [_rule(line, theme) for line in chain[Mark | Level](marks, levels)],
    }
    if chart.cells:
        data.insert(0, _heatmap(chart.cells, theme))
        layout["coloraxis"] = _color_axis(chart.cells.colors, theme)
        for name in ("xaxis", "yaxis"):
            layout[name] |= {"showgrid": False, "showline": False}
    return {
        "title": chart.title,
        "plot": {"data": data, "layout": layout},
        "legend": legend,
        "marks": [[mark.label, mark.color, float(mark.x)] for mark in marks],
        "levels": [[level.label, level.color, float(level.y)] for level in levels],
        "handles": _handles(chart),
        "byStep": chart.by_step,
        "onClick": chart.on_click,
    }


def _extra_room(span: tuple[float, float]) -> int:
    """For tick labels of more than three digits, which would otherwise squeeze the map."""
    return 8 * min(max(len(f"{max(map(abs, span)):.0f}") - 3, 0), 12)


def _map(figure: Map, theme: Theme) -> Json:
    left, right, bottom, top = (float(edge) for edge in figure.shown)
    margins = 42 + _extra_room(figure.extent[2:]), 46 + _extra_room(figure.colors.span), 8, 36
    free = {"fixedrange": False, "showgrid": False, "showline": False, "constrain": "domain"}
    if not figure.ticks:
        margins = 10, margins[1] + (28 if figure.colors.label else 12), 10, 10
        free["visible"] = False
    across = Axis(figure.x_label, span=(left, right), dates=figure.dates[0])
    up = Axis(figure.y_label, span=(bottom, top), dates=figure.dates[1])
    layout: Json = _layout(theme, margins) | {
        "xaxis": _axis(across, theme) | free | {"constraintoward": "right", "tickangle": 0},
        "yaxis": _axis(up, theme) | free,
        "coloraxis": _color_axis(figure.colors, theme),
        "hovermode": False,
    }
    if not figure.ticks:
        # Clear of the large numbers of centres on the edge.
        layout["coloraxis"]["colorbar"]["xpad"] = 10 * theme.scale
    if max(abs(bottom), abs(top)) >= 100 or top - bottom < 0.2:
        layout["yaxis"]["automargin"] = True
    if figure.aspect:
        layout["yaxis"] |= {"scaleanchor": "x", "scaleratio": figure.aspect}
    # A colour bar needs a trace to hang from.
    hanger = {"x": [None], "y": [None], "marker": {"color": [0], "coloraxis": "coloraxis"}}
    points = {
        "nodes": figure.nodes,
        "nodeValues": figure.node_values,
        "centers": figure.centers,
        "nextPicks": figure.next_picks,
        "crossed": figure.crossed,
    }
    return {
        "title": figure.title,
        "plot": {"data": [hanger | {"mode": "markers"}], "layout": layout},
        "extent": [float(edge) for edge in figure.extent],
        "palette": typed(_palette(figure.colors.meaning), "u1"),
        "span": [float(end) for end in figure.colors.span],
        "log": figure.colors.log,
        "nodeTips": list(figure.node_tips),
        "outlines": [typed(outline) for outline in figure.outlines],
        "centerScale": float(figure.center_scale),
        "dates": [bool(dates) for dates in figure.dates],
        "onClick": figure.on_click,
        "zoomed": figure.window is not None,
        "field": None if figure.field is None else coded(figure.field, figure.colors),
        **{name: None if values is None else typed(values) for name, values in points.items()},
    }
