"""The runs of a sweep as a chart or a table, and what they say in plain sentences."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from dash import html

from pestolab.experiments.measures import MEASURES
from pestolab.experiments.setting import PARAMETERS, label_of
from pestolab.experiments.smoothers import BASELINES
from pestolab.experiments.sweeps.plan import Plan, Runs
from pestolab.experiments.sweeps.store import Status
from pestolab.experiments.sweeps.summaries import METRICS, early_and_late, levels, select, summarize
from pestolab.figures.sweep_charts import CHARTS, MOST_POINTS, Subject, describe, score_text
from pestolab.figures.theme import SERIES
from pestolab.inputs.parameters import Choice, Parameter, Value, as_text
from pestolab_dashboard.components import controls as ui
from pestolab_dashboard.components import slots
from pestolab_dashboard.components.controls import Child, Native
from pestolab_dashboard.framework.page import View
from pestolab_dashboard.framework.state import OFF, ON, State
from pestolab_dashboard.pages.links import run_links
from pestolab_dashboard.pages.sweep import options
from pestolab_dashboard.pages.sweep.options import ACROSS, BY, DESCENDING, METRIC, NONE, PAGE, SORT

ROWS_A_PAGE = 25
_NAMES = {"n_centers": "number of centres", "seconds": "time in seconds"}
_NO_HEATMAP = "A heatmap needs two parameters with several values each. Tick more, and run again."
_THEORY = " Theory is for large n and a smooth truth, and is a bound except for distances."
_BASELINE_OPENS = "A baseline opens beside the paper's method."
_NEAREST = "opens the run nearest its median in Explore; hover to see which."
_CLICKS = {
    "lines": f"A click on a point {_NEAREST}",
    "heatmap": f"A click on a cell {_NEAREST}",
    "distributions": "Each point is a run: a click opens it in Explore.",
    "steps": "Each point is a run: a click opens it in Explore. Below the line, it stopped early.",
    "table": "A click on a row opens that run in Explore.",
}


def _headline(view: str, subject: Subject) -> str:
    if view == "steps":
        early, late = early_and_late(subject.runs)
        ratio = summarize(subject.runs, [], "mse_ratio")["median"][0]
        return (
            f"{early:.0%} of the runs stop before the best step and {late:.0%} after it; "
            f"at the median, their error is {score_text('mse_ratio', ratio)}× the best step's."
        )
    metric, keys = subject.metric, list(subject.axes) if view == "table" else subject.keys
    summary = summarize(subject.runs, keys, metric).dropna().sort_values("median")
    low, high = (
        score_text(metric, row["median"])
        + (f" ({describe(row, keys, subject.axes)})" if keys else "")
        for row in summary.iloc[[0, -1]].to_dict("records")
    )
    extent = f"is {low}" if len(summary) == 1 else f"ranges from {low} to {high}"
    label = METRICS[metric]
    if not label.startswith(("MSE", "SSIM", "Lebesgue")):
        label = label[0].lower() + label[1:]
    return f"The median {_NAMES.get(metric, label)} {extent}."


def _note(view: str, subject: Subject, cut: options.Cut, plan: Plan) -> str:
    notes, ticked = [_CLICKS[view]], math.prod(map(len, plan.values.values()))
    pooled = [PARAMETERS[key].label for key in cut.others if key not in cut.held]
    if view in ("lines", "heatmap") and pooled:
        notes.append(f"Each median pools all values of {' and '.join(pooled)}.")
    if view in ("distributions", "steps") and subject.runs["mse"].count() > MOST_POINTS:
        notes.append("Only some of the runs are drawn, evenly spaced in rank.")
    if view != "heatmap" and cut.by and (count := len(subject.axes[cut.by])) > len(SERIES):
        notes.append(f"Only {len(SERIES)} of {count} values of {PARAMETERS[cut.by].label} show.")
    if "n" in plan.axes and plan.rounded_sizes:
        sizes = ", ".join(f"{n:,} for {asked:,}" for (_, n), asked in plan.rounded_sizes.items())
        notes.append(f"A grid takes the nearest square: {sizes}.")
    elif {"n", "layout"} <= {*subject.keys} and len(plan.settings) < ticked:
        notes.append("Sizes that give a layout the same nodes are run once.")
    baselines = subject.runs[subject.runs["method"].isin(BASELINES)].dropna(subset="mse")
    if len(baselines):
        shown = view == "table" or (view != "steps" and baselines[subject.metric].notna().any())
        notes.append(_BASELINE_OPENS if shown else "Baselines have no such measure.")
    return " ".join(notes)


def _sorted(runs: Runs, state: State) -> Runs:
    key = state.text(SORT.key)
    if key not in runs:
        return runs
    column = runs[key]
    if key in PARAMETERS:
        # A column may mix numbers and words.
        column = column.map({value: place for place, value in enumerate(levels(runs, key))})
    return runs.loc[column.sort_values(ascending=not state.on(DESCENDING.key), kind="stable").index]


def _heading(key: str, state: State) -> Native:
    sorts, down = state[SORT.key] == key, state.on(DESCENDING.key)
    label = SORT.options[key] + ((" ↓" if down else " ↑") if sorts else "")
    changes = {SORT.key: key, DESCENDING.key: ON if sorts and not down else OFF, PAGE.key: None}
    return ui.set_button(label, changes, "Sort by this column")


def _cells(run: dict[str, Any], axes: dict[str, Any], metrics: list[str]) -> list[Child]:
    names: list[Child] = [label_of(key, run[key], axes[key]) for key in axes]
    if run["error"]:
        reason = ui.element("span", f"Failed: {run['error']}", css="error", title=run["error"])
        return [*names, reason, *[""] * (len(metrics) - 1)]
    return [*names, *(score_text(metric, run[metric]) for metric in metrics)]


def _table(runs: Runs, plan: Plan, state: State) -> tuple[Native, Native]:
    """One page of the runs, and the buttons that turn it."""
    chosen = (state[METRIC.key], state[SORT.key])
    metrics = [key for key in METRICS if key not in MEASURES or key in chosen]
    axes, pages = {**plan.axes, "seed": ()}, -(-len(runs) // ROWS_A_PAGE)
    page = min(state.whole(PAGE.key), pages)
    first = (page - 1) * ROWS_A_PAGE
    shown = _sorted(runs, state).iloc[first : first + ROWS_A_PAGE]
    header = [_heading(key, state) for key in (*axes, *metrics)]
    rows = [_cells(run, axes, metrics) for run in shown.to_dict("records")]
    pager = ui.element(
        "div",
        html.Span(f"{first + 1:,}–{first + len(shown):,} of {len(runs):,}"),
        ui.set_button("Previous", {PAGE.key: page - 1}) if page > 1 else None,
        ui.set_button("Next", {PAGE.key: page + 1}) if page < pages else None,
        css="row pager",
    )
    return slots.table(header, rows, run_links(shown)), pager


def _picker(parameter: Parameter, labels: Mapping[str, str]) -> Native:
    box = ui.bare_select(Choice(parameter.key, parameter.label, parameter.help, "", labels))
    return ui.element("label", parameter.label, box)


def _choices(name: str, plan: Plan, cut: options.Cut) -> tuple[list[Native], dict[str, Value]]:
    """The lists that pick the metric, the axes and the held values, and what each shows."""
    keys = {key: PARAMETERS[key].label for key in plan.axes}
    pickers = [_picker(METRIC, METRIC.options)] if name != "steps" else []
    if cut.across:
        pickers.append(_picker(ACROSS, keys))
    if (rest := {k: label for k, label in keys.items() if k != cut.across}) and name in CHARTS:
        pickers.append(_picker(BY, rest if name == "heatmap" else rest | {NONE: BY.options[NONE]}))
    values: dict[str, Value] = {ACROSS.key: cut.across or NONE, BY.key: cut.by or NONE}
    for key in cut.others:
        names = {as_text(value): label_of(key, value, plan.axes[key]) for value in plan.axes[key]}
        pickers.append(_picker(options.HOLDS[key], {options.ALL: "All", **names}))
        values[options.HOLDS[key].key] = cut.held.get(key, options.ALL)
    return pickers, values


def _why_blank(runs: Runs, status: Status) -> str:
    if runs["mse"].isna().all():
        running = status.state == "running"
        return "Waiting for the first results…" if running else "No results to show."
    if status.is_current:
        return "These runs have no such measure. Baselines have no steps and no greedy basis."
    return "The release that made these runs did not measure this."


def results(state: State, plan: Plan, status: Status, every_run: Runs) -> View:
    name, cut = state.text(options.VIEW.key), options.cut_of(state, plan)
    runs = select(plan.aligned(every_run), cut.held)
    pickers, values = _choices(name, plan, cut)
    sort = state.text(SORT.key)
    metric = sort if name == "table" and sort in METRICS else state.text(METRIC.key)
    subject = Subject(runs, metric, cut.across, cut.by, plan.axes, run_links)
    scored = runs["best_step" if name == "steps" else metric].notna().any()
    texts = {"headline": _headline(name, subject)} if scored else {}
    texts["note"] = _note(name, subject, cut, plan)
    if name == "table" and len(runs):
        table, pager = _table(runs, plan, state)
        return View({}, texts, {"table": table, "choices": [*pickers, pager]}, ["table"], values)
    if not scored or (name == "heatmap" and not cut.by):
        texts |= {"blank": _NO_HEATMAP if scored else _why_blank(runs, status), "note": ""}
        return View({}, texts, {"choices": pickers}, ["blank"], values)
    chart = CHARTS[name](subject)
    if any(", theory " in series.label for series in chart.series):
        texts["note"] += _THEORY
    if cut.held:
        chart = replace(chart, title=f"{chart.title} ({describe(cut.held, cut.held, plan.axes)})")
    return View({"chart": chart}, texts, {"choices": pickers}, [], values)
