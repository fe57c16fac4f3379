"""The fields of a run on a test problem: maps in two dimensions, and charts in one."""

import math
from dataclasses import dataclass, replace

import numpy as np

from pestolab.experiments import fields
from pestolab.experiments.problem import Problem
from pestolab.experiments.runs import Run
from pestolab.figures.specs import (
    MOST_NODES_DRAWN,
    Axis,
    Chart,
    Colors,
    Map,
    Mark,
    Series,
    about_zero,
    padded,
)
from pestolab.figures.words import counted
from pestolab.problems.domain import midpoints
from pestolab.runtime.arrays import Floats, Indices
from pestolab.runtime.cache import cached_property

Field = Map | Chart

#: The label of the series that holds the nodes in one dimension.
DATA = "Data"
NEXT_PICK = "red"
_LINE = Axis("x", span=(-0.015, 1.015))
_MOST_POINTS_ON_A_LINE = 1000
#: How many footprints lie along each side of the square.
_ELLIPSES = 9


@dataclass(frozen=True)
class Showing:
    """A run, and the choices that its panels are drawn with."""

    run: Run
    step: int
    nodes: bool = True
    #: Whose cardinal function to draw, counted from 1. By default, one near the middle.
    center: int | None = None
    all_rules: bool = False
    #: Off, what is slow the first time for each basis is left out.
    complete: bool = True

    @property
    def is_line(self) -> bool:
        return self.run.problem.domain.dimension == 1

    @cached_property
    def rows(self) -> Indices:
        return drawn_rows(self.run.problem)

    @property
    def is_sample(self) -> bool:
        return len(self.rows) < len(self.run.problem.X)


def drawn_rows(problem: Problem) -> Indices:
    """The nodes that are drawn. Every k-th one of Halton's would lie in one strip."""
    most = _MOST_POINTS_ON_A_LINE if problem.domain.dimension == 1 else MOST_NODES_DRAWN
    count = len(problem.X)
    return np.sort(np.random.default_rng(0).choice(count, min(count, most), replace=False))


def _value_colors(run: Run) -> Colors:
    """Shared by the truth and every fit, with a little room for overshoot."""
    return Colors("values", padded(run.problem.truth_on_grid))


def _curve(label: str, values: Floats, color: str) -> Series:
    return Series(label, np.linspace(0, 1, len(values)), values, color)


def _field(title: str, values: Floats, colors: Colors) -> Field:
    if values.ndim == 2:
        return Map(title, values, colors)
    return Chart(
        title, _LINE, Axis("", span=padded(colors.span, 0.08)), [_curve("", values, "green")]
    )


def _with_nodes(figure: Field, shown: Showing) -> Field:
    """On a chart, the centres and the next pick lie on its first curve."""
    if not shown.nodes:
        return figure
    picked, step = shown.run.fit.functions.centers, shown.step
    centers, next_picks = picked[:step], picked[step : step + 1]
    if isinstance(figure, Chart):
        curve, x = figure.series[0], centers[:, 0]
        heights = np.interp(x, np.asarray(curve.x), np.asarray(curve.y))
        marks = [Mark("Next pick", place, NEXT_PICK) for place in next_picks[:, 0].tolist()]
        return replace(
            figure, series=[curve, Series("", x, heights, "green", "points")], marks=marks
        )
    title = figure.title + (" (nodes sampled)" if shown.is_sample else "")
    nodes = shown.run.problem.X[shown.rows]
    figure = replace(figure, title=title, nodes=nodes, centers=centers, next_picks=next_picks)
    return replace(figure, crossed=shown.run.problem.X[shown.run.fit.wild_rows])


def truth(shown: Showing) -> Field:
    return _field("Truth", shown.run.problem.true_picture, _value_colors(shown.run))


def measurements(shown: Showing) -> Field:
    problem, rows = shown.run.problem, shown.rows
    X, y = problem.X[rows], problem.y[rows]
    title = f"Measurements: {len(X):,} of {len(problem.X):,}" if shown.is_sample else "Measurements"
    if shown.is_line:
        return Chart(
            title, _LINE, Axis("", span=padded(y)), [Series("", X[:, 0], y, style="points")]
        )
    wild = problem.X[shown.run.fit.wild_rows]
    return Map(title, None, _value_colors(shown.run), nodes=X, node_values=y, crossed=wild)


def _on_a_line(title: str, shown: Showing) -> Chart:
    """The truth, the data, the fit and its band."""
    result, problem = shown.run, shown.run.problem
    band = result.fit.at(shown.step).predict_band(result.grid)
    series = [
        replace(_curve("Truth", problem.true_picture, "orange"), style="dash"),
        replace(_curve("Fit and 95% band", result.picture(shown.step), "blue"), band=band),
    ]
    if shown.nodes:
        fit = result.fit
        series += [
            Series(label, problem.X[some, 0], problem.y[some], color, "points")
            for label, some, color in (
                (DATA, shown.rows, "muted"),
                ("Centres", fit.order[: shown.step], "green"),
                ("Left out", fit.wild_rows, "red"),
            )
            if len(some)
        ]
        title += " (nodes sampled)" if shown.is_sample else ""
    return Chart(title, _LINE, Axis("y", span=_line_span(result)), series)


def _line_span(result: Run) -> tuple[float, float]:
    """It grows in strides to hold the data, so that the axis rests while a point is dragged."""
    problem = result.problem
    low, high = padded(problem.truth_on_grid, 0.15)
    stride = (high - low) / 4
    below, above = max(low - problem.y.min(), 0), max(problem.y.max() - high, 0)
    return low - stride * math.ceil(below / stride), high + stride * math.ceil(above / stride)


def reconstruction(shown: Showing) -> Field:
    title = f"Fit with {counted(shown.step, 'centre')}"
    if shown.is_line:
        return _on_a_line(title, shown)
    return _with_nodes(Map(title, shown.run.picture(shown.step), _value_colors(shown.run)), shown)


def end_of_path(shown: Showing) -> Field:
    steps = shown.run.steps
    figure = reconstruction(Showing(shown.run, steps, nodes=shown.is_line))
    end = "with all nodes" if steps == len(shown.run.problem.X) else f"at the last step, {steps:,}"
    return replace(figure, title=f"Fit {end}")


def error(shown: Showing) -> Field:
    """The scale stays that of the chosen step, so that steps can be compared by eye."""
    result = shown.run
    colors = Colors("difference", about_zero(3 * result.error_sd))
    gap = result.picture(shown.step) - result.problem.true_picture
    return _field("Error: fit − truth", gap, colors)


def power(shown: Showing) -> Field:
    """The colours span only the upper values, so that the peak stands out.

    The scale follows them in strides, so that the colours do not flicker as the steps play.
    """
    values = fields.power_function(shown.run, shown.step)
    peak = max(float(values.max()), 1e-8)
    low = 0.0 if shown.is_line else float(np.quantile(values[::4, ::4], 0.3))
    stride = 2.0 ** math.floor(math.log2(max(peak - low, 1e-3 * peak)))
    top = stride * math.ceil(peak / stride)
    span = min(stride * (low // stride), top - stride), top
    return _with_nodes(_field("Power function P", values, Colors("magnitude", span)), shown)


def magnitude(title: str, values: Floats, at_least: float = 0) -> Field:
    """A field on a scale from zero to its peak, or to `at_least` if that is more."""
    top = about_zero(max(float(values.max()), at_least))[1]
    return _field(title, values, Colors("magnitude", (0, top)))


def footprint(shown: Showing) -> Field:
    """The kernel's lengthscale at each place, with its shape there as ellipses, shrunk to fit."""
    fit, domain = shown.run.fit, shown.run.problem.domain
    areas = np.abs(np.linalg.det(fit.footprints(domain.grid(domain.sparse))))
    figure = magnitude("Kernel width ℓ", domain.picture(areas ** (1 / domain.dimension)))
    if isinstance(figure, Chart):
        return _with_nodes(figure, shown)
    places, angles = midpoints(_ELLIPSES, 2), np.linspace(0, 2 * np.pi, 33)
    rings = np.column_stack([np.cos(angles), np.sin(angles)]) @ fit.footprints(places)
    shrink = math.ceil(2 * _ELLIPSES * np.quantile(np.abs(rings).max(axis=(1, 2)), 0.9))
    title = "Footprints and width ℓ" if shrink == 1 else f"Footprints ÷ {shrink:,}, and width ℓ"
    return replace(figure, title=title, outlines=list(places[:, None] + rings / shrink))


def nearest_center(result: Run, step: int, place: Floats) -> int:
    """Its place in the order, counted from 1."""
    return int(np.linalg.norm(result.fit.functions.centers[:step] - place, axis=1).argmin()) + 1


def cardinal(shown: Showing) -> Field:
    """The weight of one centre's value in the interpolant. It is zero until that is picked."""
    result, step = shown.run, shown.step
    middle = np.full(result.problem.domain.dimension, 0.5)
    center = min(shown.center or nearest_center(result, result.fit.n_centers, middle), result.steps)
    values = fields.cardinal_function(result, step, min(center, step) - 1) * (center <= step)
    colors = Colors("difference", about_zero(max(1, 0.9 * float(np.abs(values).max()))))
    return _with_nodes(_field(f"Cardinal function {center:,}", values, colors), shown)
