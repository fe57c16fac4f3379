"""The charts of a sweep. Every point and cell stands for a run, and can link to it."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pestolab.experiments.measures import fitted_slope
from pestolab.experiments.setting import PARAMETERS, label_of
from pestolab.experiments.sweeps import summaries
from pestolab.experiments.sweeps.plan import Runs
from pestolab.experiments.sweeps.summaries import METRICS
from pestolab.figures.specs import Axis, Cells, Chart, Colors, Series, padded, span_of
from pestolab.figures.theme import SERIES
from pestolab.figures.words import number
from pestolab.inputs.parameters import Choice, Value
from pestolab.runtime.arrays import Floats, Indices

MOST_POINTS = 2000
_MOST_NAMES = 20
#: The metrics that never get a logarithmic scale.
_LINEAR = ("ssim", "n_centers", "best_step")
#: Spreads the draws evenly across a box, whatever their number.
_GOLDEN_RATIO = 0.618034


def describe(
    row: Mapping[str, Any], keys: Iterable[str], axes: Mapping[str, Sequence[Value]]
) -> str:
    """Such as "Gaussian, Size n = 289"."""
    return ", ".join(
        ("" if isinstance(PARAMETERS[key], Choice) else f"{PARAMETERS[key].label} = ")
        + label_of(key, row[key], axes.get(key, ()))
        for key in keys
    )


def score_text(metric: str, value: float | None) -> str:
    """A score as Explore prints it, or a dash for one that a run does not have."""
    if value is None or math.isnan(value):
        return "–"
    if metric in ("n_centers", "best_step"):
        return f"{value:,.1f}".removesuffix(".0")
    return f"{value:.3f}" if metric == "ssim" else number(value)


@dataclass(frozen=True, eq=False)
class Subject:
    """Runs, of which at least one succeeded, and how to lay them out."""

    runs: Runs
    #: A key of `METRICS`.
    metric: str
    across: str | None
    by: str | None
    #: Every value of each varied key, so that axes and colours stay put while runs arrive.
    axes: Mapping[str, Sequence[Value]]
    #: The address that a click opens, for each of some runs. By default there is none.
    links: Callable[[Runs], Sequence[str]] = lambda runs: [""] * len(runs)

    @property
    def keys(self) -> list[str]:
        return [key for key in (self.across, self.by) if key]

    def levels(self, key: str) -> tuple[Value, ...]:
        return summaries.levels(self.runs, key, self.axes[key])

    def colored(self, rows: Runs) -> Iterator[tuple[str, str, Runs]]:
        """The label, colour and rows of each value of `by`, or of as many as there are colours."""
        if self.by is None:
            yield "", SERIES[0], rows
            return
        values = self.levels(self.by)
        places = np.linspace(0, len(values) - 1, min(len(values), len(SERIES))).round()
        for color, value in zip(SERIES, (values[int(place)] for place in places), strict=False):
            label = describe({self.by: value}, [self.by], self.axes)
            yield label, color, rows[rows[self.by] == value]

    def places(self, rows: Runs, key: str | None) -> Indices:
        """Where each row lies on the axis of `key`."""
        return summaries.places(rows, key, self.levels(key)) if key else np.zeros(len(rows), int)


def _names(subject: Subject, key: str | None) -> Axis:
    if key is None:
        return Axis("", span=(-1, 1), names=["All draws"])
    values = subject.levels(key)
    every = -(-len(values) // _MOST_NAMES)
    names = ["" if place % every else label_of(key, v, values) for place, v in enumerate(values)]
    return Axis(PARAMETERS[key].label, span=(-0.5, len(values) - 0.5), names=names)


def _scale(label: str, values: ArrayLike, may_be_log: bool, least_ratio: float = 8) -> Axis:
    low, high = span_of(values)
    if may_be_log and high >= least_ratio * low > 0:
        margin = (high / low) ** 0.04
        return Axis(label, True, (low / margin, high * margin))
    return Axis(label, span=padded(values, 0.04))


def _medians(subject: Subject) -> Runs:
    """The summary of each point or cell that has one, with its `tip` and its `link`."""
    key, label = subject.metric, METRICS[subject.metric]
    summary = summaries.summarize(subject.runs, subject.keys, key).query("count > 0")
    opened = subject.runs.loc[summary["run"]]
    tips = [
        f"{describe(row, subject.keys, subject.axes)}\n"
        f"Median of {row['count']:,}: {score_text(key, row['median'])} "
        f"± {score_text(key, row['mad'])}\n"
        f"Click for the nearest run: seed {run['seed']}, {label} {score_text(key, run[key])}"
        for row, run in zip(summary.to_dict("records"), opened.to_dict("records"), strict=True)
    ]
    return summary.assign(tip=tips, link=subject.links(opened))


def _points(subject: Subject, label: str, color: str, runs: Runs, x: Floats, y: str) -> Series:
    """A point for each run, at the height of its column `y`."""
    metric, tips = subject.metric, []
    for run in runs.to_dict("records"):
        tip = describe(run, [*subject.axes, "seed"], subject.axes)
        tip += f"\n{METRICS[metric]} {score_text(metric, run[metric])}"
        if run["best_step"]:
            tip += f"\nStopped at {run['n_centers']:,}; best step {run['best_step']:,}"
        tips.append(tip)
    heights = runs[y].to_numpy(float)
    return Series(label, x, heights, color, "points", None, subject.links(runs), tips)


def _across(subject: Subject) -> Axis:
    """Numbers lie at their values, unless there are words among them, or zero and tiny ones."""
    values = subject.levels(subject.across) if subject.across else ("",)
    numbers = [value for value in values if not isinstance(value, str)]
    has_words = len(numbers) < len(values) or subject.across == "dimension"
    if has_words or (numbers[0] == 0 and numbers[-1] > 200 * numbers[1]):
        return _names(subject, subject.across)
    even = np.allclose(np.diff(numbers), numbers[1] - numbers[0], rtol=0.1, atol=0)
    return _scale(PARAMETERS[str(subject.across)].label, numbers, len(numbers) < 3 or not even, 3)


def _with_slope(label: str, subject: Subject, medians: Runs) -> str:
    """A line's label with its fitted slope, and with theory's where that gives one."""
    slope = fitted_slope(medians[subject.across].to_numpy(float), medians["median"].to_numpy())
    if slope is None:
        return label
    runs = subject.runs[subject.runs["mse"].notna()]
    if subject.by:
        runs = runs[runs[subject.by] == medians[subject.by].iloc[0]]
    rate = summaries.rate_against_n(runs, subject.metric) if subject.across == "n" else None
    text = f"slope {slope:z.2f}" + ("" if rate is None else f", theory {rate:.2f}")
    return f"{label}: " * bool(label) + text.replace("-", "−")


def lines(subject: Subject) -> Chart:
    summary, metric = _medians(subject), subject.metric
    key, across = subject.across, _across(subject)
    summary["low"] = summary["median"] - summary["mad"]
    summary["high"] = summary["median"] + summary["mad"]
    if may_be_log := metric not in _LINEAR:
        # A band can reach below zero, which a log axis cannot hold.
        summary["low"] = summary["low"].clip(lower=summary["median"].min() / 4)
    # Against a logarithmic axis, a second one turns a rate into a slope.
    up = _scale(METRICS[metric], summary[["low", "high"]], may_be_log, 1.1 if across.log else 8)
    series = [
        Series(
            _with_slope(label, subject, rows) if across.log and up.log else label,
            subject.places(rows, key) if across.names else rows[key].to_numpy(float),
            rows["median"].to_numpy(),
            color,
            "line+points",
            (rows["low"].to_numpy(), rows["high"].to_numpy()),
            rows["link"].tolist(),
            rows["tip"].tolist(),
        )
        for label, color, rows in subject.colored(summary)
    ]
    return Chart(f"{METRICS[metric]}: median ± MAD", across, up, series)


def heatmap(subject: Subject) -> Chart:
    (x, y), metric, summary = subject.keys, subject.metric, _medians(subject)
    shape = len(subject.levels(y)), len(subject.levels(x))
    medians, (links, tips) = np.full(shape, np.nan), np.full((2, *shape), "", object)
    filled = subject.places(summary, y), subject.places(summary, x)
    medians[filled], links[filled], tips[filled] = summary["median"], summary.link, summary.tip
    scale = _scale(METRICS[metric], medians, metric not in _LINEAR)
    colors = Colors("values", span_of(medians), scale.label, scale.log)
    cells = Cells(medians, colors, list(links.flat), list(tips.flat))
    return Chart(f"{scale.label}: median", _names(subject, x), _names(subject, y), cells=cells)


def _boxes(middles: Floats, half: float, rows: Runs, color: str) -> list[Series]:
    """Each box's outline and its median's line. NaN lifts the pen."""
    left, right, gap = middles - half, middles + half, np.full(len(rows), np.nan)
    low, median, high = (rows[name].to_numpy() for name in ("lower", "median", "upper"))
    outline = np.c_[left, right, right, left, left, gap], np.c_[low, low, high, high, low, gap]
    line = np.c_[left, right, gap], np.c_[median, median, gap]
    return [
        Series("", outline[0].ravel(), outline[1].ravel(), color, "faint"),
        Series("", line[0].ravel(), line[1].ravel(), color),
    ]


def distributions(subject: Subject) -> Chart:
    metric, key, keys = subject.metric, subject.across, subject.keys
    points = summaries.thinned(subject.runs, keys, metric, MOST_POINTS)
    boxes = list(subject.colored(summaries.quartiles(subject.runs, keys, metric)))
    width, series = 0.8 / len(boxes), []
    for rank, (label, color, rows) in enumerate(subject.colored(points)):
        shift, box = (rank + 0.5) * width - 0.4, boxes[rank][2]
        scatter = 0.6 * width * ((rows.index.to_numpy() * _GOLDEN_RATIO + 0.5) % 1 - 0.5)
        x = subject.places(rows, key) + shift + scatter
        series.append(_points(subject, label, color, rows, x, metric))
        series += _boxes(subject.places(box, key).astype(float) + shift, 0.42 * width, box, color)
    up = _scale(METRICS[metric], points[metric].to_numpy(float), metric not in _LINEAR)
    title = f"{METRICS[metric]}: runs, median and quartiles"
    return Chart(title, _names(subject, key), up, series)


def chosen_against_best(subject: Subject) -> Chart:
    points = summaries.thinned(subject.runs, subject.keys, "best_step", MOST_POINTS)
    steps = points[["best_step", "n_centers"]].to_numpy(float)
    across, up = _scale("Best step", steps[:, 0], False), _scale("Chosen step", steps, False)
    series = [Series("Chosen = best", span_of(steps), span_of(steps), "muted", "faint")]
    for label, color, rows in subject.colored(points):
        best = rows["best_step"].to_numpy(float)
        series.append(_points(subject, label, color, rows, best, "n_centers"))
    return Chart("The chosen step against the best", across, up, series)


#: By the name of their view.
CHARTS = {
    "lines": lines,
    "heatmap": heatmap,
    "distributions": distributions,
    "steps": chosen_against_best,
}
