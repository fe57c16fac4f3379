"""The charts of a sweep. Every point and cell stands for a run, and can link to it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from pestolab.experiments.measures import fitted_slope
from pestolab.experiments.setting import PARAMETERS, label_of
from pestolab.experiments.sweeps import summaries
from pestolab.experiments.sweeps.rates import rate_against_n
from pestolab.experiments.sweeps.summaries import Metric
from pestolab.figures.specs import Axis, Cells, Chart, Colors, Series, padded, span_of
from pestolab.figures.sweep_labels import describe, score_text
from pestolab.figures.theme import SERIES
from pestolab.inputs.parameters import Value
from pestolab.runtime.arrays import Floats, Indices

if TYPE_CHECKING:
    import pandas as pd

MOST_POINTS = 2000
_MOST_NAMES = 20
#: Spreads the draws evenly across a box, whatever their number.
_GOLDEN_RATIO = 0.618034


@dataclass(frozen=True, eq=False)
class Subject:
    """Runs, of which at least one succeeded, and how to lay them out."""

    runs: pd.DataFrame
    metric: Metric
    across: str | None
    by: str | None
    #: Every value of each varied key, so that axes and colours stay put while runs arrive.
    axes: Mapping[str, Sequence[Value]]
    #: The address that a click opens, for each of some runs. By default there is none.
    links: Callable[[pd.DataFrame], Sequence[str]] = lambda runs: [""] * len(runs)

    @property
    def keys(self) -> list[str]:
        return [key for key in (self.across, self.by) if key]

    def levels(self, key: str) -> tuple[Value, ...]:
        return summaries.levels(self.runs, key, self.axes[key])

    def colored(self, rows: pd.DataFrame) -> Iterator[tuple[str, str, pd.DataFrame]]:
        """The label, colour and rows of each value of `by`, or of as many as there are colours."""
        if self.by is None:
            yield "", SERIES[0], rows
            return
        values = self.levels(self.by)
        places = np.linspace(0, len(values) - 1, min(len(values), len(SERIES))).round()
        for color, value in zip(SERIES, (values[int(place)] for place in places), strict=False):
            yield (
                describe({self.by: value}, [self.by], self.axes),
                color,
                rows[rows[self.by] == value],
            )


def _names(subject: Subject, key: str | None) -> Axis:
    if key is None:
        return Axis("", span=(-1, 1), names=["All draws"])
    values = subject.levels(key)
    every = -(-len(values) // _MOST_NAMES)
    names = ["" if place % every else label_of(key, v, values) for place, v in enumerate(values)]
    return Axis(PARAMETERS[key].label, span=(-0.5, len(values) - 0.5), names=names)


def _places(subject: Subject, rows: pd.DataFrame, key: str | None) -> Indices:
    """Where each row lies on the axis of `key`."""
    if key is None:
        return np.zeros(len(rows), np.intp)
    places = {value: place for place, value in enumerate(subject.levels(key))}
    return np.array([places[value] for value in rows[key]], np.intp)


def _scale(label: str, values: ArrayLike, may_be_log: bool, least_ratio: float = 8) -> Axis:
    low, high = span_of(values)
    if may_be_log and high >= least_ratio * low > 0:
        margin = (high / low) ** 0.04
        return Axis(label, True, (low / margin, high * margin))
    return Axis(label, span=padded(values, 0.04))


def _median_tips(subject: Subject, summary: pd.DataFrame) -> list[str]:
    key, opened = subject.metric.key, subject.runs.loc[summary["run"]]
    return [
        f"{describe(row, subject.keys, subject.axes)}\n"
        f"Median of {row['count']:,}: {score_text(key, row['median'])} "
        f"± {score_text(key, row['mad'])}\n"
        f"Click for the nearest run: seed {seed}, {subject.metric.label} {score_text(key, own)}"
        for row, seed, own in zip(
            summary.to_dict("records"), opened["seed"], opened[key], strict=True
        )
    ]


def _run_tips(subject: Subject, runs: pd.DataFrame) -> list[str]:
    metric = subject.metric
    return [
        f"{describe(row, [*subject.axes, 'seed'], subject.axes)}\n"
        f"{metric.label} {score_text(metric.key, row[metric.key])}"
        + (
            f"\nStopped at {row['n_centers']:,}; best step {row['best_step']:,}"
            if row["best_step"]
            else ""
        )
        for row in runs.to_dict("records")
    ]


def _medians(subject: Subject) -> pd.DataFrame:
    summary = summaries.summarize(subject.runs, subject.keys, subject.metric.key)
    return summary[summary["count"] > 0]


def _across(subject: Subject) -> Axis:
    """Numbers lie at their values, unless there are words among them, or zero and tiny ones."""
    values = subject.levels(subject.across) if subject.across else ("",)
    numbers = [value for value in values if not isinstance(value, str)]
    if (
        len(numbers) < len(values)
        or subject.across == "dimension"
        or (numbers[0] == 0 and numbers[-1] > 200 * numbers[1])
    ):
        return _names(subject, subject.across)
    even = np.allclose(np.diff(numbers), numbers[1] - numbers[0], rtol=0.1, atol=0)
    return _scale(PARAMETERS[str(subject.across)].label, numbers, len(numbers) < 3 or not even, 3)


def _with_slope(label: str, subject: Subject, medians: pd.DataFrame) -> str:
    """A line's label with its fitted slope, and with theory's where that gives one."""
    slope = fitted_slope(medians[subject.across].to_numpy(float), medians["median"].to_numpy())
    if slope is None:
        return label
    runs = subject.runs[subject.runs["mse"].notna()]
    if subject.by:
        runs = runs[runs[subject.by] == medians[subject.by].iloc[0]]
    rate = rate_against_n(runs, subject.metric.key) if subject.across == "n" else None
    text = f"slope {slope:z.2f}" + ("" if rate is None else f", theory {rate:.2f}")
    return f"{label}: " * bool(label) + text.replace("-", "−")


def lines(subject: Subject) -> Chart:
    summary, metric = _medians(subject), subject.metric
    key, across = subject.across, _across(subject)
    summary = summary.assign(
        low=summary["median"] - summary["mad"], high=summary["median"] + summary["mad"]
    )
    if metric.log:
        # A band can reach below zero, which a log axis cannot hold.
        summary["low"] = summary["low"].clip(lower=summary["median"].min() / 4)
    # Against a logarithmic axis, a second one turns a rate into a slope.
    up = _scale(metric.label, summary[["low", "high"]], metric.log, 1.1 if across.log else 8)
    series = [
        Series(
            _with_slope(label, subject, rows) if across.log and up.log else label,
            _places(subject, rows, key) if across.names else rows[key].to_numpy(float),
            rows["median"].to_numpy(),
            color,
            "line+points",
            (rows["low"].to_numpy(), rows["high"].to_numpy()),
            subject.links(subject.runs.loc[rows["run"]]),
            _median_tips(subject, rows),
        )
        for label, color, rows in subject.colored(summary)
    ]
    return Chart(f"{metric.label}: median ± MAD", across, up, series)


def heatmap(subject: Subject) -> Chart:
    (x, y), metric, summary = subject.keys, subject.metric, _medians(subject)
    shape = len(subject.levels(y)), len(subject.levels(x))
    medians, (links, tips) = np.full(shape, np.nan), np.full((2, *shape), "", object)
    filled = _places(subject, summary, y), _places(subject, summary, x)
    medians[filled], tips[filled] = summary["median"], _median_tips(subject, summary)
    links[filled] = subject.links(subject.runs.loc[summary["run"]])
    colors = Colors("values", span_of(medians), metric.label, _scale("", medians, metric.log).log)
    cells = Cells(medians, colors, list(links.flat), list(tips.flat))
    return Chart(f"{metric.label}: median", _names(subject, x), _names(subject, y), cells=cells)


def _boxes(middles: Floats, half: float, rows: pd.DataFrame) -> list[Series]:
    """Each box's outline and its median's line. NaN lifts the pen."""
    left, right, gap = middles - half, middles + half, np.full(len(rows), np.nan)
    low, median, high = (rows[name].to_numpy() for name in ("lower", "median", "upper"))
    outline = np.c_[left, right, right, left, left, gap], np.c_[low, low, high, high, low, gap]
    line = np.c_[left, right, gap], np.c_[median, median, gap]
    return [
        Series("", outline[0].ravel(), outline[1].ravel(), "ink", "faint"),
        Series("", line[0].ravel(), line[1].ravel(), "ink"),
    ]


def distributions(subject: Subject) -> Chart:
    metric, key, keys = subject.metric, subject.across, subject.keys
    points = summaries.thinned(subject.runs, keys, metric.key, MOST_POINTS)
    boxes = list(subject.colored(summaries.quartiles(subject.runs, keys, metric.key)))
    width, series = 0.8 / len(boxes), []
    for rank, (label, color, rows) in enumerate(subject.colored(points)):
        shift, box = (rank + 0.5) * width - 0.4, boxes[rank][2]
        scatter = 0.6 * width * ((rows.index.to_numpy() * _GOLDEN_RATIO + 0.5) % 1 - 0.5)
        x, y = _places(subject, rows, key) + shift + scatter, rows[metric.key].to_numpy(float)
        links, tips = subject.links(rows), _run_tips(subject, rows)
        series.append(Series(label, x, y, color, "points", None, links, tips))
        series += _boxes(_places(subject, box, key).astype(float) + shift, 0.42 * width, box)
    up = _scale(metric.label, points[metric.key].to_numpy(float), metric.log)
    title = f"{metric.label}: runs, median and quartiles"
    return Chart(title, _names(subject, key), up, series)


def chosen_against_best(subject: Subject) -> Chart:
    points = summaries.thinned(subject.runs, subject.keys, "best_step", MOST_POINTS)
    steps = points[["best_step", "n_centers"]].to_numpy(float)
    across, up = _scale("Best step", steps[:, 0], False), _scale("Chosen step", steps, False)
    series = [Series("Chosen = best", span_of(steps), span_of(steps), "muted", "faint")]
    for label, color, rows in subject.colored(points):
        best, chosen = (rows[name].to_numpy(float) for name in ("best_step", "n_centers"))
        links, tips = subject.links(rows), _run_tips(subject, rows)
        series.append(Series(label, best, chosen, color, "points", None, links, tips))
    return Chart("The chosen step against the best", across, up, series)


#: By the name of their view.
CHARTS = {
    "lines": lines,
    "heatmap": heatmap,
    "distributions": distributions,
    "steps": chosen_against_best,
}
