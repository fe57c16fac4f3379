"""What a sweep found, and how to read its charts, in plain sentences."""

import math

from pestolab.experiments.setting import PARAMETERS
from pestolab.experiments.smoothers import BASELINES
from pestolab.experiments.sweeps.plan import Plan
from pestolab.experiments.sweeps.release import release
from pestolab.experiments.sweeps.store import Status
from pestolab.experiments.sweeps.summaries import early_and_late, summarize
from pestolab.figures.specs import Chart
from pestolab.figures.sweep_charts import MOST_POINTS, Subject
from pestolab.figures.sweep_labels import describe, score_text
from pestolab.figures.theme import SERIES
from pestolab_dashboard.pages.sweep.chosen import Cut

_NAMES = {"n_centers": "number of centres", "seconds": "time in seconds"}
_NEAREST = "opens the run nearest its median in Explore; hover to see which."
_CLICKS = {
    "lines": f"A click on a point {_NEAREST}",
    "heatmap": f"A click on a cell {_NEAREST}",
    "distributions": "Each point is a run: a click opens it in Explore.",
    "steps": "Each point is a run: a click opens it in Explore. Below the line, it stopped early.",
    "table": "A click on a row opens that run in Explore.",
}


def headline(view: str, subject: Subject) -> str:
    if view == "steps":
        early, late = early_and_late(subject.runs)
        ratio = summarize(subject.runs, [], "mse_ratio")["median"][0]
        return (
            f"{early:.0%} of the runs stop before the best step and {late:.0%} after it; "
            f"at the median, their error is {score_text('mse_ratio', ratio)}× the best step's."
        )
    metric, keys = subject.metric, list(subject.axes) if view == "table" else subject.keys
    summary = summarize(subject.runs, keys, metric.key).dropna().sort_values("median")
    low, high = (
        score_text(metric.key, row["median"])
        + (f" ({describe(row, keys, subject.axes)})" if keys else "")
        for row in summary.iloc[[0, -1]].to_dict("records")
    )
    extent = f"is {low}" if len(summary) == 1 else f"ranges from {low} to {high}"
    is_name = metric.label.startswith(("MSE", "SSIM", "Lebesgue"))
    label = metric.label if is_name else metric.label[0].lower() + metric.label[1:]
    return f"The median {_NAMES.get(metric.key, label)} {extent}."


def note(view: str, subject: Subject, cut: Cut, plan: Plan) -> str:
    notes = [_CLICKS[view]]
    if view in ("lines", "heatmap") and cut.pooled:
        labels = " and ".join(PARAMETERS[key].label for key in cut.pooled)
        notes.append(f"Each median pools all values of {labels}.")
    if view in ("distributions", "steps") and subject.runs["mse"].count() > MOST_POINTS:
        notes.append("Only some of the runs are drawn, evenly spaced in rank.")
    if view != "heatmap" and cut.by and (count := len(subject.axes[cut.by])) > len(SERIES):
        notes.append(f"Only {len(SERIES)} of {count} values of {PARAMETERS[cut.by].label} show.")
    if "n" in plan.axes and plan.rounded_sizes:
        sizes = ", ".join(f"{n:,} for {asked:,}" for (_, n), asked in plan.rounded_sizes.items())
        notes.append(f"A grid takes the nearest square: {sizes}.")
    elif {"n", "layout"} <= {*subject.keys} and len(plan.settings) < math.prod(
        map(len, plan.values.values())
    ):
        notes.append("Sizes that give a layout the same nodes are run once.")
    if subject.runs["method"].isin(BASELINES).any():
        notes.append("A baseline opens beside the paper's method.")
    return " ".join(notes)


def slopes(chart: Chart) -> str:
    """What to add to the note of a chart whose legend gives slopes."""
    if any(", theory " in series.label for series in chart.series):
        return " Theory is for large n and a smooth truth, and is a bound except for distances."
    return ""


def outdated(status: Status) -> str:
    return (
        f"These results are from pestolab {status.release}. This is {release()}, "
        "whose numbers, in Explore too, may differ."
    )
