"""The Sweep page: many runs, chosen by ticking values."""

from dataclasses import replace
from pathlib import Path

from cachetools.func import ttl_cache

from pestolab.errors import InputError, look_up
from pestolab.experiments.sweeps.export import write_latex
from pestolab.experiments.sweeps.plan import Plan
from pestolab.experiments.sweeps.presets import PRESETS
from pestolab.experiments.sweeps.store import Status, Store
from pestolab_dashboard.framework.page import Download, Gesture, Outcome, Page, View, Workspace
from pestolab_dashboard.framework.state import State
from pestolab_dashboard.pages.links import sweep_link
from pestolab_dashboard.pages.sweep import options
from pestolab_dashboard.pages.sweep.command import command, script
from pestolab_dashboard.pages.sweep.layout import layout
from pestolab_dashboard.pages.sweep.options import METRIC, SAVED, START, VIEW, plan_of
from pestolab_dashboard.pages.sweep.view import view
from pestolab_dashboard.talks.talk_file import Need

# Idle workers end after a while, so a later visit warms them again.
_WARM_SECONDS = 600


def _as_typed(state: State) -> Plan:
    """The plan, unless a value in it only stands in for one that was refused."""
    for key in state.errors.keys() & {*options.LISTS, options.DRAWS.key}:
        raise InputError(state.errors[key])
    return plan_of(state)


class _Sweeps:
    def __init__(self, store: Store) -> None:
        self.store, self.warm_up = store, ttl_cache(ttl=_WARM_SECONDS)(store.warm_up)

    def visit(self, state: State) -> View:
        if state.quick and not self.warm_up.cache_info().currsize:
            # The page shows first; the request that follows starts the workers.
            return replace(view(self.store, state), refresh_ms=1)
        self.warm_up()
        return view(self.store, state)

    def shown(self, state: State) -> Status:
        if status := self.store.find(plan_of(state), state.text(SAVED.key)):
            return status
        raise InputError("this sweep has not been run yet")

    def needs(self, state: State) -> list[Need]:
        status = self.store.find(plan_of(state), state.text(SAVED.key))
        return [Need.journal(self.store.path(status.id))] if status else []

    def run(self, state: State, gesture: Gesture) -> Outcome:
        plan = _as_typed(state)
        stored = self.store.find(plan)
        self.store.start(stored.plan if stored and stored.is_current else plan)
        name = state.given.get(VIEW.key, START)
        if name == START or (name == "heatmap" and len(plan.axes) < 2):
            name = "lines" if plan.axes else "distributions"
        return Outcome({SAVED.key: None, VIEW.key: name})

    def preset(self, state: State, gesture: Gesture) -> Outcome:
        preset = look_up("the preset", gesture.argument, PRESETS)
        self.store.start(preset.plan)
        axes = dict(zip((options.ACROSS.key, options.BY.key), preset.by, strict=False))
        shown = {VIEW.key: preset.view, METRIC.key: preset.metric, **axes}
        return Outcome(go_to=sweep_link(preset.plan, shown))

    def cancel(self, state: State, gesture: Gesture) -> Outcome:
        self.store.cancel(gesture.argument or self.shown(state).id)
        return Outcome(message="Cancelled. The finished runs are kept")

    def resume(self, state: State, gesture: Gesture) -> Outcome:
        self.store.resume(gesture.argument)
        return Outcome()

    def delete(self, state: State, gesture: Gesture) -> Outcome:
        self.store.delete(gesture.argument)
        return Outcome({options.DELETING.key: None}, message="Deleted")

    def write(self, state: State, path: Path) -> None:
        from pestolab.io.write_csv import write_csv

        status = self.shown(state)
        if not status.done:
            raise InputError("no run has finished yet")
        if path.suffix == ".csv":
            write_csv(self.store.results(status.id), path)
        else:
            write_latex(self.store.results(status.id), status.plan, path, state.text(METRIC.key))


def page(workspace: Workspace) -> Page:
    sweeps = _Sweeps(workspace.sweeps)
    csv = Download("Every run as CSV", "pestolab-runs.csv", sweeps.write, "stored")
    latex = Download("Medians as a LaTeX table", "pestolab-medians.tex", sweeps.write, "stored")
    return Page(
        "sweep",
        "/sweep",
        "Sweep",
        options.OPTIONS,
        layout,
        sweeps.visit,
        actions={
            "run": sweeps.run,
            "preset": sweeps.preset,
            "cancel": sweeps.cancel,
            "resume": sweeps.resume,
            "delete": sweeps.delete,
            "command": lambda state, gesture: Outcome(copy=command(_as_typed(state))),
        },
        downloads={"csv": csv, "latex": latex},
        script=script,
        needs=sweeps.needs,
    )
