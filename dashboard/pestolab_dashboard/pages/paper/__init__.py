"""The Paper page: Tables 1-3 computed live beside the published ones, and Figures 1-3.

`reproduce` and `table` load pandas, so they are imported on the first visit.
"""

from pathlib import Path

from pestolab.errors import InputError
from pestolab.experiments.sweeps.store import Status, Store
from pestolab.inputs.parameters import Choice
from pestolab.runtime.cache import is_cached
from pestolab_dashboard.components import controls as ui
from pestolab_dashboard.components import slots
from pestolab_dashboard.components.controls import Native
from pestolab_dashboard.framework.page import Download, Gesture, Outcome, Page, View, Workspace
from pestolab_dashboard.framework.state import State
from pestolab_dashboard.pages import run_bar
from pestolab_dashboard.pages.paper.figures import FIGURES, charts
from pestolab_dashboard.talks.talk_file import Need

TABLE = Choice("table", "Table", "Which table to show.", "1", {k: f"Table {k}" for k in "123"})
FIGURE = Choice(
    "figure", "Figure", "Which figure to show.", "1", {k: f"Figure {k}" for k in FIGURES}
)
NOISE = Choice(
    "noise", "Noise σ", "The figure's noise level.", "0.1", {"0.05": "σ = 0.05", "0.1": "σ = 0.1"}
)
_SLOTS = ("upper", "lower")
_KEY = (
    "Our median of 30 draws, then the published median ± MAD (arXiv:2611.08555). ✗ marks those "
    "outside that MAD, allowing for rounding. A click opens the run nearest our median."
)
_SCRIPT = """from pestolab.experiments.reproduce import published, reproduce

ours = reproduce()  # a row a setting; the MSE is not multiplied by 1000
print(ours.to_string())
print(published().to_string())
"""


def _layout() -> Native:
    tables = [
        run_bar.run_bar(ui.tabs(TABLE)),
        slots.card(
            slots.text_slot("title", "h3"), slots.part_slot("table"), css="fills", name="table"
        ),
        ui.element("p", _KEY, css="note"),
    ]
    figures = [
        ui.element("div", ui.tabs(FIGURE), ui.bare_select(NOISE), css="choices"),
        *(slots.strip(slots.figure_slot(slot, slots.part_slot(slot))) for slot in _SLOTS),
        slots.text_slot("caption", "p", "note"),
    ]
    columns = [ui.element("div", *column, css="column") for column in (tables, figures)]
    return slots.screen([], slots.headline(), ui.element("div", *columns, css="columns"))


def _figure(state: State) -> View:
    number, noise = state.text(FIGURE.key), state.text(NOISE.key)
    figure, texts = FIGURES[number], {"caption": FIGURES[number].caption}
    if not state.shows("table"):
        texts["headline"] = f"The paper's Figure {number}, with σ = {noise}. {figure.caption}"
    links = {
        slot: ui.element("a", "Open in Explore", href=figure.link(kernel, noise), css="button")
        for slot, kernel in zip(_SLOTS, figure.kernels, strict=True)
    }
    if state.quick and not is_cached(charts, number, noise):
        return View({}, texts, links, refresh_ms=0)
    return View(dict(zip(_SLOTS, charts(number, noise), strict=True)), texts, links)


class _Paper:
    def __init__(self, store: Store) -> None:
        self.store, self.id = store, ""

    def start(self) -> Status:
        """The id follows from the release, so that another's tables are never shown."""
        from pestolab.experiments.reproduce import PAPER_PLAN

        self.id = self.store.start(PAPER_PLAN)
        return self.store.status(self.id)

    def status(self) -> Status:
        """Starts the runs on the first visit or after their deletion, but not after Cancel."""
        try:
            return self.store.status(self.id)
        except InputError:
            return self.start()

    def view(self, state: State) -> View:
        from pestolab_dashboard.pages.paper.table import table_view

        status = self.status()
        table = table_view(state.whole(TABLE.key), self.store.results(status.id))
        refresh = View(refresh_ms=700 if status.state == "running" else None)
        return table | run_bar.view(status) | refresh | _figure(state)

    def run(self, state: State, gesture: Gesture) -> Outcome:
        self.start()
        return Outcome()

    def cancel(self, state: State, gesture: Gesture) -> Outcome:
        self.store.cancel(self.id)
        return Outcome()

    def write(self, state: State, path: Path) -> None:
        from pestolab.experiments.reproduce import tables
        from pestolab.io.write_csv import write_csv

        write_csv(tables(self.store.results(self.status().id)), path)


def page(workspace: Workspace) -> Page:
    paper = _Paper(workspace.sweeps)
    csv = Download("Our Tables 1-3 as CSV", "pestolab-tables.csv", paper.write, "finished")
    return Page(
        "paper",
        "/paper",
        "Paper",
        (TABLE, FIGURE, NOISE),
        _layout,
        paper.view,
        actions={"run": paper.run, "cancel": paper.cancel},
        downloads={"csv": csv},
        script=lambda state: _SCRIPT,
        needs=lambda state: [Need.journal(paper.store.path(paper.status().id))],
    )
