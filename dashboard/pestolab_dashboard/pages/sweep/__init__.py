"""The Sweep page: many runs, chosen by ticking values."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from cachetools.func import ttl_cache

from pestolab.errors import InputError, look_up
from pestolab.experiments.sweeps.presets import PRESETS
from pestolab.experiments.sweeps.store import Status, Store
from pestolab.experiments.sweeps.summaries import METRICS
from pestolab_dashboard.framework.page import Download, Gesture, Outcome, Page, View, Workspace
from pestolab_dashboard.framework.state import State
from pestolab_dashboard.pages.links import sweep_link
from pestolab_dashboard.pages.sweep.chosen import cut_of, plan_of
from pestolab_dashboard.pages.sweep.layout import layout
from pestolab_dashboard.pages.sweep.options import (
    ACROSS,
    BY,
    DELETING,
    METRIC,
    OPTIONS,
    SAVED,
    START,
    VIEW,
)
from pestolab_dashboard.pages.sweep.view import view

# Idle workers end after a while, so a later visit warms them again.
_WARM_SECONDS = 600


def _shown(store: Store, state: State) -> Status:
    if status := store.find(plan_of(state), state.text(SAVED.key)):
        return status
    raise InputError("this sweep has not been run yet")


def _run(store: Store, state: State, gesture: Gesture) -> Outcome:
    plan = plan_of(state)
    stored = store.find(plan)
    store.start(stored.plan if stored and stored.is_current else plan)
    name = state.given.get(VIEW.key, START)
    if name == START or (name == "heatmap" and len(plan.axes) < 2):
        name = "lines" if plan.axes else "distributions"
    return Outcome({SAVED.key: None, VIEW.key: name})


def _preset(store: Store, state: State, gesture: Gesture) -> Outcome:
    preset = look_up("the preset", gesture.argument, PRESETS)
    store.start(preset.plan)
    axes = dict(zip((ACROSS.key, BY.key), preset.by, strict=False))
    shown = {VIEW.key: preset.view, METRIC.key: preset.metric, **axes}
    return Outcome(go_to=sweep_link(preset.plan, shown))


def _cancel(store: Store, state: State, gesture: Gesture) -> Outcome:
    store.cancel(gesture.argument or _shown(store, state).id)
    return Outcome(message="Cancelled. The finished runs are kept")


def _resume(store: Store, state: State, gesture: Gesture) -> Outcome:
    store.resume(gesture.argument)
    return Outcome()


def _delete(store: Store, state: State, gesture: Gesture) -> Outcome:
    store.delete(gesture.argument)
    return Outcome({DELETING.key: None}, message="Deleted")


def _write(store: Store, state: State, path: Path) -> None:
    from pestolab.experiments.sweeps.export import write_latex
    from pestolab.io.write_csv import write_csv

    status = _shown(store, state)
    if not status.done:
        raise InputError("no run has finished yet")
    if path.suffix == ".csv":
        write_csv(store.results(status.id), path)
    else:
        write_latex(store.results(status.id), status.plan.varied, path)


def _script(state: State) -> str:
    plan = plan_of(state)
    cut, name = cut_of(state, plan), state.text(VIEW.key)
    given = [f"{key}={plan.texts[key]!r}" for key in plan.values]
    given += [f"repeats={plan.repeats}", *["baselines=True"] * plan.baselines]
    summary = "quartiles" if name == "distributions" else "summarize"
    shown = f"{summary}(runs, by={cut.keys!r}, metric={state[METRIC.key]!r})"
    imports = ["select"] * bool(cut.held) + [summary]
    if name in ("steps", "table"):
        shown, imports = f"runs[{[*plan.axes, 'seed', *METRICS]!r}]", imports[:-1]
    lines = ["import pestolab"]
    if imports:
        lines.append(f"from pestolab.experiments.sweeps.summaries import {', '.join(imports)}")
    lines += ["", "runs = pestolab.sweep(", *(f"    {argument}," for argument in given), ")"]
    if cut.held:
        lines.append(f"runs = select(runs, {cut.held!r})")
    return "\n".join([*lines, f"shown = {shown}", "print(shown.to_string())", ""])


def page(workspace: Workspace) -> Page:
    store = workspace.sweeps
    warm_up = ttl_cache(ttl=_WARM_SECONDS)(store.warm_up)

    def visit(state: State) -> View:
        if state.quick and not warm_up.cache_info().currsize:
            # The page shows first; the request that follows starts the workers.
            return replace(view(store, state), refresh_ms=1)
        warm_up()
        return view(store, state)

    actions = {"run": _run, "preset": _preset, "cancel": _cancel}
    actions |= {"resume": _resume, "delete": _delete}
    write = partial(_write, store)
    return Page(
        "sweep",
        "/sweep",
        "Sweep",
        OPTIONS,
        layout,
        visit,
        actions={
            **{name: partial(action, store) for name, action in actions.items()},
            "command": lambda state, gesture: Outcome(copy=plan_of(state).command),
        },
        downloads={
            "csv": Download("Every run as CSV", "pestolab-runs.csv", write, "stored"),
            "latex": Download("Medians as a LaTeX table", "pestolab-medians.tex", write, "stored"),
        },
        script=_script,
    )
