"""The bar that starts, follows and cancels a sweep, on the Sweep and Paper pages."""

from pestolab.experiments.sweeps.schedule import duration_text
from pestolab.experiments.sweeps.store import Status
from pestolab.figures.words import counted
from pestolab_dashboard.components import controls as ui
from pestolab_dashboard.components import slots
from pestolab_dashboard.components.controls import Child, Native
from pestolab_dashboard.framework.page import View

_STARTS = {
    "new": ("Run", "Start these runs"),
    "stopped": ("Resume", "Do the runs that are missing"),
    "failed": ("Try again", "Do the failed runs again"),
    "outdated": ("Run again", "Compute it with this version. The old results are kept"),
}


def run_bar(*extra: Child) -> Native:
    """Needs the actions "run" and "cancel". `view` fills it."""
    starts = [
        ui.when(flag, ui.action_button(label, "run", css="primary", title=title))
        for flag, (label, title) in _STARTS.items()
    ]
    cancel = ui.action_button("Cancel", "cancel", title="Stop, and keep the finished runs")
    # Cancel does not take Run's place, where the second half of a double click would land.
    running = ui.when("running", ui.element("button", "Running", disabled=True), cancel)
    status = slots.text_slot("status")
    parts = (*starts, running, status, slots.part_slot("progress"), *extra)
    return ui.element("div", *parts, css="card run-bar")


def stage(status: Status) -> str:
    """The flag that picks the bar's button."""
    if not status.is_current:
        return "outdated"
    return "failed" if status.state == "finished" and status.failed else status.state


def status_text(status: Status) -> str:
    text = counted(status.total, "run")
    if status.state != "finished":
        text = f"{status.done:,} of {text}"
    if status.failed:
        text += f", {status.failed:,} failed"
    if status.seconds_left is not None:
        return f"{text}, about {duration_text(status.seconds_left)} left"
    if status.state == "stopped":
        return f"Stopped at {text}" + (f": {status.error}" if status.error else "")
    return f"Finished: {text}"


def view(status: Status) -> View:
    bar = ui.element("progress", value=status.done, max=status.total, aria_label="Runs done")
    parts = {"progress": [] if status.state == "finished" else [bar]}
    return View({}, {"status": status_text(status)}, parts, [stage(status)])
