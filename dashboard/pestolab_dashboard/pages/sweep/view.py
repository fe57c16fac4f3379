"""From the Sweep page's state to what it shows: the form, the run bar and the saved sweeps."""

import time
from dataclasses import replace

from dash import html

from pestolab.errors import InputError
from pestolab.experiments.setting import PARAMETERS, TUNABLE, defaults
from pestolab.experiments.sweeps.journal import release
from pestolab.experiments.sweeps.plan import Plan
from pestolab.experiments.sweeps.schedule import duration_text
from pestolab.experiments.sweeps.store import Status, Store
from pestolab.experiments.sweeps.summaries import failures
from pestolab.figures.words import counted
from pestolab.fit_options import AUTO
from pestolab.inputs.parameters import as_text
from pestolab_dashboard.components import controls as ui
from pestolab_dashboard.components import slots
from pestolab_dashboard.components.controls import Child, Native
from pestolab_dashboard.framework.page import View
from pestolab_dashboard.framework.state import State
from pestolab_dashboard.pages import run_bar
from pestolab_dashboard.pages.links import sweep_link
from pestolab_dashboard.pages.sweep.command import command
from pestolab_dashboard.pages.sweep.layout import FOLDED
from pestolab_dashboard.pages.sweep.options import DELETING, SAVED, START, VIEW, plan_of
from pestolab_dashboard.pages.sweep.results import results

_MOST_REASONS = 3
_INVITATION = "Tick the values to compare and press Run, or start from a preset."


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
    delete = ui.set_button("Delete", {DELETING.key: status.id})
    return ui.row(*buttons.get(run_bar.stage(status), []), delete)


def _saved_row(status: Status, state: State) -> list[Child]:
    plan, started = status.plan, time.strftime("%Y-%m-%d %H:%M", time.localtime(status.created))
    address = sweep_link(plan, {SAVED.key: status.id})
    link = ui.element("a", plan.title, href=address, title=command(plan))
    maker = "This version" if status.is_current else f"pestolab {status.release}"
    return [link, started, maker, run_bar.status_text(status), _tools(status, state)]


def _start(store: Store, state: State) -> View:
    """The presets and the saved sweeps."""
    saved = ui.element("p", "Every sweep that you run is kept here.", css="note")
    if sweeps := store.sweeps():
        rows = [_saved_row(status, state) for status in sweeps]
        saved = slots.table(["Sweep", "Started", "Made by", "State", ""], rows)
    running = any(status.state == "running" for status in sweeps)
    return View(parts={"saved": saved}, flags=["start"], refresh_ms=500 if running else None)


def _stored(store: Store, state: State, plan: Plan, status: Status) -> View:
    if not state.quick:
        # Asking again and again would take a core from the workers.
        status = store.wait(status.id, timeout=1, runs=1)
    runs = store.results(status.id)
    reasons = [f"{counted(n, 'run')} failed: {why}" for why, n in failures(runs).items()]
    if len(reasons) > _MOST_REASONS:
        reasons[_MOST_REASONS:] = ["The table gives the reasons of the other failed runs."]
    outdated = (
        f"These results are from pestolab {status.release}. This is {release()}, "
        "whose numbers, in Explore too, may differ."
    )
    warnings = list(map(html.P, reasons if status.is_current else [outdated, *reasons]))
    bar = run_bar.view(status) | View(parts={"warnings": warnings}, flags=["stored"])
    if status.state == "running":
        # A larger table takes longer to draw, and other pages need their share of the server.
        bar = replace(bar, refresh_ms=300 + status.done // 30 if len(runs) else 1)
    if state[VIEW.key] == START:
        return bar | _start(store, state)
    return bar | results(state, plan, status, runs)


def _form(state: State, dimension: int = 2) -> View:
    """What the sidebar shows where nothing is given."""
    usual = defaults(*state.text("method").split(","), dimension=dimension)
    usual["dimension"] = dimension
    tuned = [key for key in TUNABLE if usual[key] == AUTO]
    values = {key: "" if key in tuned else usual[key] for key in usual if not state.given.get(key)}
    given = [PARAMETERS[key] for key in FOLDED if key not in values]
    folded = ", ".join(one.label for one in given if state[one.key] != as_text(one.default))
    parts: dict[str, list[Native]] = {"progress": [], "warnings": [], "choices": []}
    return View({}, {"folded": folded}, parts, ["tuning"] if tuned else [], values)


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
        texts["status"] = f"{counted(plan.count, 'run')}, about {estimate}"
        texts["headline"] = f"{plan.title}: ready to run." if plan.varied else _INVITATION
        body = View(flags=["new"]) | _start(store, state)
    form = _form(state, max(one.dimension for one in plan.settings))
    return form | View(texts=texts, flags=["valid"]) | body
