"""Figures as the JSON that `assets/js/figures.js` draws.

Plotly draws the axes, zooms and shows tips. Fields, lines and points are painted on a canvas, and
the colour bar is plain HTML, so that new values on the same axes need no Plotly at all.
"""

import base64
import html
import math
from dataclasses import replace
from functools import cache
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pestolab.figures import specs
from pestolab.figures.specs import Axis, Chart, Colors, Level, Map, Mark, Series, Span, span_of
from pestolab.figures.staging import for_talk, series_key, without_hidden
from pestolab.figures.theme import COLOR_MAPS, Theme
from pestolab.io.days import date_text
from pestolab.runtime.arrays import Floats
from pestolab_dashboard.components.typesetting import typeset

Json = dict[str, Any]

_FONT = "Inter, system-ui, -apple-system, 'Segoe UI', sans-serif"
_CLEAR = "rgba(0,0,0,0)"
# As a ratio of a log scale's ends. A wider one has no ticks at 2 and 5.
_WIDEST_WITH_MINOR_TICKS = 130
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def to_json(figure: specs.Figure, theme: Theme, codes: str = "u2") -> Json:
    """`codes` is the type of the whole numbers that a map's field is sent in."""
    shown = for_talk(figure) if theme.presenting else figure
    if isinstance(shown, specs.Mathematics):
        return {"title": shown.title, "lines": list(map(_line, shown.lines))}
    return _map(shown, theme, codes) if isinstance(shown, Map) else _chart(shown, theme)


def _line(line: specs.Line) -> Json:
    terms = [[typeset(term.text), term.color, term.note] for term in line.terms]
    return {"terms": terms, "indent": line.indent, "marked": line.marked}


def typed(values: ArrayLike, dtype: str = "f8") -> Json:
    """An array in Plotly's binary form."""
    array = np.ascontiguousarray(values, dtype="<" + dtype)
    return {"dtype": dtype, "bdata": base64.b64encode(array.data).decode()}


def _coded(field: Floats, colors: Colors, dtype: str) -> Json:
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


def _shared_digits(span: Span) -> int:
    """How many leading digits the values of a span far from zero have in common."""
    low, high = span
    return int(np.log10(max(abs(low) / (high - low), 1))) if high > low else 0


def _color_scale(colors: Colors) -> list[str]:
    return ["rgb({},{},{})".format(*color) for color in _palette(colors.meaning)[::15].tolist()]


def _round_values(low: float, high: float, log: bool) -> list[float]:
    """Three to seven of them, within a span."""
    if log and high > 10 * low:
        first, last = math.floor(math.log10(low)), math.ceil(math.log10(high))
        leads = (1, 2, 5) if high < _WIDEST_WITH_MINOR_TICKS * low else (1,)
        values = [
            k * 10.0**p for p in range(first, last + 1, 1 + (last - first) // 8) for k in leads
        ]
        return [value for value in values if low <= value <= high]
    unit = 10.0 ** math.floor(math.log10((high - low) / 6))
    stride = next(k * unit for k in (1, 2, 5, 10) if 6 * k * unit >= high - low)
    return [k * stride for k in range(math.ceil(low / stride), math.floor(high / stride) + 1)]


def _tick(value: float, style: str) -> str:
    """Such as 0.05, 978,500 or 2×10⁻⁷."""
    text, _, power = f"{value:z,{style}}".partition("e")
    if power:
        text = f"{text}×10{str(int(power)).translate(_SUPERSCRIPTS)}".removeprefix("1×")
    return text.replace("-", "−")


def _ticks(span: Span, log: bool) -> list[tuple[float, str, bool]]:
    """Each tick's share of the span, its text, and whether it lies between the powers of ten."""
    values, is_wide = _round_values(*span, log), log and span[1] > 10 * span[0]
    low, high, *places = (np.log if log else np.array)([*span, *values]).tolist()
    is_plain = not is_wide or Axis("", log, span).decimal
    style = f".{min(6 + _shared_digits(span), 15)}g" if is_plain else ".0e"
    return [
        ((at - low) / (high - low), _tick(value, style), is_wide and f"{value:.0e}"[0] != "1")
        for at, value in zip(places, values, strict=True)
    ]


def _with_bar(drawn: Json, colors: Colors, shown: Floats | None, theme: Theme) -> Json:
    """The figure with a colour bar, and a margin for it. Usual ticks all get the same margin."""
    ticks = _ticks(colors.span, colors.log)
    ems = max(3.1, *(0.3 + 0.62 * len(text) - 0.32 * text.count(".") for _, text, _ in ticks))
    room = (22 if theme.presenting else 16) * theme.scale
    room += (ems + 1.4 * bool(colors.label)) * theme.type_size
    drawn["plot"]["layout"]["margin"]["r"] = room
    bar = {"colors": _color_scale(colors), "ticks": ticks, "label": colors.label, "room": ems}
    return drawn | {"bar": bar | {"beyond": colors.beyond(shown)}}


def _date_ticks(span: Span) -> Json:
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
        drawn |= {"hoverformat": f".{4 + digits}~g", "automargin": True}
        if 1 < abs(axis.span[0]) < 1e15:
            drawn["exponentformat"] = "none"  # 978,500 reads better than 0.9785×10⁶
    elif not (axis.log or axis.dates) and 1e4 < max(map(abs, axis.span or (0,))) < 1e15:
        drawn |= {"tickformat": "~s", "hoverformat": ",.4~r"}  # 50k leaves room for the axis title
    if axis.log:
        # Plotly writes 0.02 or 2×10⁻², but only a format gives the first on a log axis.
        drawn |= {"tickformat": "~g"} if axis.decimal else {"minorloglabels": "complete"}
    if axis.span:
        drawn["range"] = [float(end) for end in (np.log10(axis.span) if axis.log else axis.span)]
        # Labels with exponents are taller, so they thin out sooner.
        widest = _WIDEST_WITH_MINOR_TICKS if axis.decimal else 20
        if axis.log and axis.span[1] > widest * axis.span[0]:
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


def _inked(texts: NDArray[np.str_], shown: ArrayLike, span: Span, meaning: str) -> list[list[str]]:
    """The cells' texts in black or white. Plotly's own grey is lost on middling colours."""
    shades = np.nan_to_num(np.interp(np.asarray(shown), span, (0, 255))).astype(int)
    is_light = _palette(meaning)[shades, :3] @ (0.21, 0.72, 0.07) > 125
    opening = np.where(is_light, '<span style="color:#000">', '<span style="color:#fff">')
    return list(np.char.add(np.char.add(opening, texts), "</span>").tolist())


def _heatmap(cells: specs.Cells, theme: Theme) -> Json:
    values, known = cells.values, np.isfinite(cells.values)
    shown = np.log10(np.maximum(values, cells.colors.span[0])) if cells.colors.log else values
    low, high = map(float, np.log10(cells.colors.span) if cells.colors.log else cells.colors.span)
    tips, scale = [_tip(tip) for tip in cells.tips], _color_scale(cells.colors)
    texts = np.where(known, np.char.mod("%.3g", values), "")
    size = theme.scale * min(12.5, 160 / max(values.shape))
    is_written = values.size <= 200 and (size >= theme.type_size or not theme.presenting)
    return {
        "type": "heatmap",
        "z": np.where(known, shown, None).tolist(),  # type: ignore[call-overload]
        "text": _inked(texts, shown, (low, high), cells.colors.meaning) if is_written else None,
        "texttemplate": "%{text}" if is_written else "",
        # Left to itself, Plotly would shrink the type to fit the markup too.
        "textfont": {"size": size},
        "hovertext": np.reshape(tips, values.shape).tolist() if tips else texts.tolist(),
        "hovertemplate": ("" if tips else "%{x}, %{y}: ") + "%{hovertext}<extra></extra>",
        "hoverongaps": False,
        "customdata": np.reshape(cells.links, values.shape).tolist() if cells.links else None,
        "zmin": low,
        "zmax": high,
        "colorscale": [[k / (len(scale) - 1), color] for k, color in enumerate(scale)],
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
    }


def _rule(line: Mark | Level, theme: Theme) -> Json:
    """A line right across the plot."""
    place = {"x": float(line.x)} if isinstance(line, Mark) else {"y": float(line.y)}
    return place | {
        "line": {"color": theme.colors[line.color], "width": theme.scale, "dash": "dash"}
    }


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
    }
    rules = [_rule(line, theme) for line in chain[Mark | Level](marks, levels)]
    # Plotly needs the data to find a span, to draw cells, and to follow a link at a first touch.
    needs_data = linked or not (chart.x.span and chart.y.span)
    if chart.by_step and chart.y.log and chart.y.span and not needs_data:
        # This axis changes with the values, so the browser draws it without Plotly.
        title = _title(chart.y.label, theme) | {"standoff": 3.2 * theme.type_size}
        unmarked = {"showticklabels": False, "showgrid": False, "tickformat": "", "dtick": 1}
        layout["yaxis"] |= unmarked | {
            "title": title,
            "ownTicks": _ticks(chart.y.span, True),
            "minorloglabels": None,
        }
    if chart.by_step and max(chart.x.span or (10,)) < 10:
        layout["xaxis"]["dtick"] = 1
    if chart.cells:
        data.insert(0, _heatmap(chart.cells, theme))
        for name in ("xaxis", "yaxis"):
            layout[name] |= {"showgrid": False, "showline": False}
    figure = {
        "title": chart.title,
        "plot": {"data": data, "layout": layout, "rules": rules, "needsData": needs_data},
        "legend": legend,
        "marks": [[mark.label, mark.color, float(mark.x)] for mark in marks],
        "levels": [[level.label, level.color, float(level.y)] for level in levels],
        "handles": _handles(chart),
        "byStep": chart.by_step,
        "onClick": chart.on_click,
    }
    return (
        _with_bar(figure, chart.cells.colors, chart.cells.values, theme) if chart.cells else figure
    )


def _extra_room(span: Span) -> int:
    """For tick labels of more than three digits, which would otherwise squeeze the map."""
    return 8 * min(max(len(f"{max(map(abs, span)):.0f}") - 3, 0), 12)


def _map(figure: Map, theme: Theme, codes: str) -> Json:
    left, right, bottom, top = (float(edge) for edge in figure.shown)
    margins = 42 + _extra_room(figure.extent[2:]), 0, 8, 36
    free = {"fixedrange": False, "showgrid": False, "showline": False, "constrain": "domain"}
    if not figure.ticks:
        margins = 10, 0, 10, 10
        free["visible"] = False
    across = Axis(figure.x_label, span=(left, right), dates=figure.dates[0])
    up = Axis(figure.y_label, span=(bottom, top), dates=figure.dates[1])
    layout: Json = _layout(theme, margins) | {
        "xaxis": _axis(across, theme) | free | {"constraintoward": "right", "tickangle": 0},
        "yaxis": _axis(up, theme) | free,
        "hovermode": False,
    }
    if max(abs(bottom), abs(top)) >= 100 or top - bottom < 0.2:
        layout["yaxis"]["automargin"] = True
    if figure.aspect:
        layout["yaxis"] |= {"scaleanchor": "x", "scaleratio": figure.aspect}
    points = {
        "nodes": figure.nodes,
        "nodeValues": figure.node_values,
        "centers": figure.centers,
        "nextPicks": figure.next_picks,
        "crossed": figure.crossed,
    }
    drawn = {
        "title": figure.title,
        "plot": {"data": [], "layout": layout},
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
        "field": None if figure.field is None else _coded(figure.field, figure.colors, codes),
        **{name: None if values is None else typed(values) for name, values in points.items()},
    }
    return _with_bar(drawn, figure.colors, figure.colored, theme)
