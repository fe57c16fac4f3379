"""From the Sweep page's state to what it shows."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from dash import html

from pestolab.errors import InputError
from pestolab.experiments.setting import PARAMETERS, TUNABLE, defaults, label_of
from pestolab.experiments.sweeps.cost import duration_text
from pestolab.experiments.sweeps.plan import Plan
from pestolab.experiments.sweeps.store import Status, Store
from pestolab.experiments.sweeps.summaries import METRICS, failures, select
from pestolab.figures.sweep_charts import CHARTS, Subject
from pestolab.figures.sweep_labels import describe
from pestolab.fit_options import AUTO
from pestolab.inputs.parameters import Choice, Parameter, Value, as_text
from pestolab_dashboard.components import controls as ui
from pestolab_dashboard.components.controls import Native
from pestolab_dashboard.framework.page import View
from pestolab_dashboard.framework.state import State
from pestolab_dashboard.pages import run_bar
from pestolab_dashboard.pages.sweep import words
from pestolab_dashboard.pages.sweep.chosen import Cut, cut_of, plan_of
from pestolab_dashboard.pages.sweep.command import command
from pestolab_dashboard.pages.sweep.layout import FOLDED
from pestolab_dashboard.pages.sweep.openings import openings
from pestolab_dashboard.pages.sweep.options import (
    ACROSS,
    ALL,
    BY,
    HOLDS,
    METRIC,
    NONE,
    SAVED,
    SORT,
    START,
    VIEW,
)
from pestolab_dashboard.pages.sweep.tables import run_table, saved_table

if TYPE_CHECKING:
    import pandas as pd

_MOST_REASONS = 3
_INVITATION = "Tick the values to compare and press Run, or start from a preset."


def _picker(parameter: Parameter, labels: Mapping[str, str]) -> Native:
    box = ui.bare_select(Choice(parameter.key, parameter.label, parameter.help, "", labels))
    return ui.element("label", parameter.label, box)


def _choices(name: str, plan: Plan, cut: Cut) -> tuple[list[Native], dict[str, Value]]:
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
        pickers.append(_picker(HOLDS[key], {ALL: "All", **names}))
        values[HOLDS[key].key] = cut.held.get(key, ALL)
    return pickers, values


def _results(state: State, plan: Plan, status: Status, every_run: pd.DataFrame) -> View:
    name, cut = state.text(VIEW.key), cut_of(state, plan)
    runs = select(plan.aligned(every_run), cut.held)
    pickers, values = _choices(name, plan, cut)
    metric = METRICS[state.text(METRIC.key)]
    if name == "table":
        metric = METRICS.get(state.text(SORT.key), metric)
    subject = Subject(runs, metric, cut.across, cut.by, plan.axes, openings)
    scored = runs["best_step" if name == "steps" else metric.key].notna().any()
    texts = {"headline": words.headline(name, subject)} if scored else {}
    texts["note"] = words.note(name, subject, cut, plan)
    if name == "table" and len(runs):
        table, pager = run_table(runs, plan.axes, state)
        return View({}, texts, {"table": table, "choices": [*pickers, pager]}, ["table"], values)
    if scored and (name != "heatmap" or cut.by):
        chart = CHARTS[name](subject)
        texts["note"] += words.slopes(chart)
        if cut.held:
            chart = replace(
                chart, title=f"{chart.title} ({describe(cut.held, cut.held, plan.axes)})"
            )
        return View({"chart": chart}, texts, {"choices": pickers}, [], values)
    blank = "Waiting for the first results…" if status.state == "running" else "No results to show."
    if runs["mse"].notna().any():
        blank = "These runs have no such measure. Baselines have no steps and no greedy basis."
        blank = (
            blank if status.is_current else "The release that made these runs did not measure this."
        )
    if scored:
        blank = "A heatmap needs two parameters with several values each. Tick more, and run again."
    return View({}, texts | {"blank": blank, "note": ""}, {"choices": pickers}, ["blank"], values)


def _start(store: Store, state: State) -> View:
    sweeps = store.sweeps()
    running = any(status.state == "running" for status in sweeps)
    parts = {"saved": saved_table(sweeps, state)}
    return View(parts=parts, flags=["start"], refresh_ms=500 if running else None)


def _stored(store: Store, state: State, plan: Plan, status: Status) -> View:
    if not state.quick:
        # Asking again and again would take a core from the workers.
        status = store.wait(status.id, timeout=1, runs=1)
    runs = store.results(status.id)
    warnings = [] if status.is_current else [words.outdated(status)]
    reasons = list(failures(runs).items())
    warnings += [f"{run_bar.count_text(n)} failed: {why}" for why, n in reasons[:_MOST_REASONS]]
    if len(reasons) > _MOST_REASONS:
        warnings.append("The table gives the reasons of the other failed runs.")
    bar = View(
        texts={"status": run_bar.status_text(status)},
        parts={"progress": run_bar.progress(status), "warnings": list(map(html.P, warnings))},
        flags=["stored", run_bar.stage(status)],
    )
    if status.state == "running":
        # A larger table takes longer to draw, and other pages need their share of the server.
        bar = replace(bar, refresh_ms=300 + status.done // 30 if len(runs) else 1)
    if state[VIEW.key] == START:
        return bar | _start(store, state)
    return bar | _results(state, plan, status, runs)


def _form(state: State, dimension: int = 2) -> View:
    """What the sidebar shows where nothing is given."""
    usual = defaults(*state.text("method").split(","), dimension=dimension) | {
        "dimension": dimension
    }
    tuned = [key for key in TUNABLE if usual[key] == AUTO]
    values = {key: "" if key in tuned else usual[key] for key in usual if not state.given.get(key)}
    changed = [
        PARAMETERS[key].label
        for key in FOLDED
        if key not in values and state[key] != as_text(PARAMETERS[key].default)
    ]
    return View(
        texts={"folded": ", ".join(changed)},
        parts={"progress": [], "warnings": [], "choices": []},
        flags=["tuning"] if tuned else [],
        values=values,
    )


def view(store: Store, state: State) -> View:
    """Starts no run: a link may come from anyone."""
    try:
        plan = plan_of(state)
    except InputError as error:
        warning = html.P(f"Nothing can run: {error}.")
        refusal = View(texts={"headline": _INVITATION}, parts={"warnings": [warning]})
        return _form(state) | refusal | _start(store, state)
    texts = {"headline": f"{plan.title}.", "command": command(plan)}
    if status := store.find(plan, state.text(SAVED.key)):
        body = _stored(store, state, plan, status)
    else:
        estimate = duration_text(store.estimate_seconds(plan))
        texts["status"] = f"{run_bar.count_text(plan.count)}, about {estimate}"
        texts["headline"] = f"{plan.title}: ready to run." if plan.varied else _INVITATION
        body = View(flags=["new"]) | _start(store, state)
    form = _form(state, max(one.dimension for one in plan.settings))
    return form | View(texts=texts, flags=["valid"]) | body
