"""The Sweep page's tables: the runs of a sweep, and the saved sweeps."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from dash import html

from pestolab.experiments.measures import MEASURES
from pestolab.experiments.setting import PARAMETERS, label_of
from pestolab.experiments.sweeps.store import Status
from pestolab.experiments.sweeps.summaries import METRICS, levels
from pestolab.figures.sweep_labels import score_text
from pestolab.inputs.parameters import Value
from pestolab_dashboard.components import controls as ui
from pestolab_dashboard.components import slots
from pestolab_dashboard.components.controls import Child, Native
from pestolab_dashboard.framework.state import OFF, ON, State
from pestolab_dashboard.pages.links import sweep_link
from pestolab_dashboard.pages.run_bar import stage, status_text
from pestolab_dashboard.pages.sweep.command import command
from pestolab_dashboard.pages.sweep.openings import openings
from pestolab_dashboard.pages.sweep.options import DELETING, DESCENDING, METRIC, PAGE, SAVED, SORT

if TYPE_CHECKING:
    import pandas as pd

ROWS_A_PAGE = 25
Axes = Mapping[str, Sequence[Value]]


def _sorted(runs: pd.DataFrame, state: State) -> pd.DataFrame:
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


def _cells(run: dict[str, Any], axes: Axes, metrics: Sequence[str]) -> list[Child]:
    names: list[Child] = [label_of(key, run[key], axes[key]) for key in axes]
    if run["error"]:
        reason = ui.element("span", f"Failed: {run['error']}", css="error", title=run["error"])
        return [*names, reason, *[""] * (len(metrics) - 1)]
    return [*names, *(score_text(metric, run[metric]) for metric in metrics)]


def run_table(runs: pd.DataFrame, varied: Axes, state: State) -> tuple[Native, Native]:
    """One page of the runs, and the buttons that turn it."""
    chosen = (state[METRIC.key], state[SORT.key])
    metrics = [key for key in METRICS if key not in MEASURES or key in chosen]
    axes, pages = {**varied, "seed": ()}, -(-len(runs) // ROWS_A_PAGE)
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
    return slots.table(header, rows, openings(shown)), pager


def _tools(status: Status, state: State) -> Native:
    if state[DELETING.key] == status.id:
        confirm = ui.action_button("Delete for good", "delete", status.id, css="danger")
        # Keep takes the place of Delete, so that a double click deletes nothing.
        return ui.row(confirm, html.Span(ui.set_button("Keep", {DELETING.key: None})))
    # Likewise Cancel does not take the place of Resume.
    cancel = ui.action_button("Cancel", "cancel", status.id)
    buttons = {
        "running": [cancel, ui.element("button", "Running", disabled=True)],
        "stopped": [ui.action_button("Resume", "resume", status.id)],
    }
    return ui.row(
        *buttons.get(stage(status), []), ui.set_button("Delete", {DELETING.key: status.id})
    )


def saved_table(sweeps: Sequence[Status], state: State) -> Native:
    if not sweeps:
        return ui.element("p", "Every sweep that you run is kept here.", css="note")
    rows: list[list[Child]] = [
        [
            ui.element(
                "a",
                status.plan.title,
                href=sweep_link(status.plan, {SAVED.key: status.id}),
                title=command(status.plan),
            ),
            time.strftime("%Y-%m-%d %H:%M", time.localtime(status.created)),
            "This version" if status.is_current else f"pestolab {status.release}",
            status_text(status),
            _tools(status, state),
        ]
        for status in sweeps
    ]
    return slots.table(["Sweep", "Started", "Made by", "State", ""], rows)
