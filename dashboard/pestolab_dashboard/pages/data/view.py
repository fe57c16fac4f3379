"""From the Data page's state to what it shows, which is as much as the jobs have ready."""

import time
from contextlib import suppress
from typing import Any, TypeVar

from pestolab import mapping
from pestolab.errors import InputError
from pestolab.figures import map_pictures
from pestolab.figures.fit_panels import FIT_PANELS
from pestolab.figures.specs import Figure
from pestolab.figures.words import counted
from pestolab.fit_options import AUTO
from pestolab.inputs.parameters import Parameter, Value
from pestolab.io.images import is_image
from pestolab.io.table import Table
from pestolab.mapping.gis import coordinate_system
from pestolab.methods import METHODS
from pestolab.runtime.progress import Job
from pestolab_dashboard.components import slots
from pestolab_dashboard.framework import jobs
from pestolab_dashboard.framework.page import Gesture, Outcome, Steps, View
from pestolab_dashboard.framework.state import OFF, ON, address
from pestolab_dashboard.pages.data import choices, notices
from pestolab_dashboard.pages.data import options as o
from pestolab_dashboard.pages.data.work import Fitted, Work
from pestolab_dashboard.pages.stops import jump_labels

T = TypeVar("T")

_PARTS = ("columns", "slices", "preview", "findings", "sites", "progress", "notices", "blank")
_POLL_MS, _REST_MS = 40, 150
# How long a request waits for the jobs, so that quick ones show no half-finished view.
_FIRST_WAIT, _LATER_WAIT = 0.25, 0.5


def view(work: Work) -> View:
    draft = _Draft(work)
    draft.show_file()
    work.release_the_rest()
    content = draft.figures, draft.texts, draft.parts, draft.flags, draft.values, draft.errors
    return View(*content, draft.steps, _POLL_MS if "busy" in draft.flags else None)


def step_view(work: Work) -> View:
    """A sketch of another step. The whole view follows once the slider rests."""
    try:
        _, data, model, look = work.finished()
    except InputError:
        return View(refresh_ms=_REST_MS)
    jobs.release(work.state.tab, "pictures")
    figures = map_pictures.pictures(model, data, look, sketch=True)
    return View(figures, steps=Steps(model.n_centers, len(model.order)), refresh_ms=_REST_MS)


def dropped(work: Work, gesture: Gesture) -> Outcome:
    """A file that the address names keeps its choices, and no table replaces a fit unasked."""
    state, name = work.state, work.uploads.find(key := gesture.argument).name
    if key in (state[one.key] for one in o.FILES):
        return Outcome()
    if name.lower().endswith((".geojson", ".json")) and state[o.FILE.key]:
        return Outcome(o.as_boundary(key))
    with suppress(InputError):  # the file in view is gone
        table = work.table().result
        if not is_image(name) and table is not None and choices.columns(state, table)[0]:
            return Outcome({o.OFFERED.key: key})
    return Outcome(go_to=address("/data", {o.FILE.key: key}))


class _Draft:
    """A view in the making: the file, then its data, then their fit, as far as each is ready."""

    def __init__(self, work: Work) -> None:
        self.work, self.state = work, work.state
        self.deadline = time.monotonic() + (_FIRST_WAIT if work.state.quick else _LATER_WAIT)
        self.figures: dict[str, Figure] = {}
        self.texts: dict[str, str] = {}
        self.parts: dict[str, Any] = {name: [] for name in _PARTS}
        self.flags: list[str] = []
        self.values: dict[str, Value] = {}
        self.errors: dict[str, str] = {}
        self.steps: Steps | None = None

    def result(self, job: Job[T], patient: bool = True, quiet: bool = False) -> T | None:
        """What the job has by the deadline. Shows its progress, and its problem unless `quiet`."""
        if patient and not job.wait(self.deadline - time.monotonic()) and "busy" not in self.flags:
            self.flags.append("busy")
            stage = job.stage.capitalize() or "Starting"
            self.parts["progress"] = slots.progress_bar(job.fraction, stage)
        if job.problem and not quiet:
            self.texts["fault"] = job.problem
        return job.result

    def show_file(self) -> None:
        key, uploads = self.state.text(o.FILE.key), self.work.uploads
        if offered := self.state.text(o.OFFERED.key):
            with suppress(InputError):  # the question went with the file
                self.parts["notices"].append(notices.offer(offered, uploads.find(offered).name))
        try:
            name = "The terrain example" if key == o.EXAMPLE else key and uploads.find(key).name
        except InputError as error:
            name, self.texts["gone"] = "", str(error)
        self.flags.append("file" if name else "welcome")
        if not name:
            return
        table = self.result(job := self.work.table())
        self.texts["name"] = name
        self.texts["headline"] = f"{name} cannot be read." if job.problem else f"Reading {name}…"
        if table is None:
            return
        self.flags += ["table", *(["paused"] if self.state.on(o.PAUSED.key) else [])]
        if table.drawn:
            self.flags += ["sampled", *(["image"] if table.drawn == "pixels" else [])]
            self.values[o.SAMPLES.key] = len(table)
        rows, columns = counted(len(table), "row"), counted(len(table.columns), "column")
        self.texts["size"] = f"{rows}, {columns}"
        self.show_data(table)

    def show_data(self, table: Table) -> None:
        state = self.state
        columns, self.errors = choices.columns(state, table)
        self.parts["columns"] = choices.column_controls(state, table, columns)
        self.parts["preview"] = notices.preview(table, columns)
        if columns is None:
            self.texts["headline"] = "Choose the inputs and the value."
            self.values[o.ERROR.key] = state[o.ERROR.key] or o.NONE
            return
        self.values |= choices.column_values(table, columns)
        job, paused = self.work.fit(table, columns), "paused" in self.flags
        fitted = self.result(job, patient=not (paused and job.result))
        doing = "The fit is cancelled." if paused else f"Fitting {columns.value}…"
        self.texts["headline"] = "These choices give no fit." if job.problem else doing
        if job.problem and (asked := notices.questions(table, [*columns.inputs, columns.value])):
            self.parts["notices"] += asked
            self.texts |= {"headline": "The file can be read in two ways.", "fault": ""}
        if fitted is None:
            return
        self.flags += ["checked", *(["alone"] if state[o.SECOND.key] == o.NONE else [])]
        self.parts["findings"] = notices.findings(fitted.data, None, None)
        if len(columns.inputs) > 2:
            self.parts["slices"], held = choices.slice_controls(state, fitted.data)
            self.values |= held
            self.flags.append("slices")
        self.show_pictures(fitted)
        if fitted.model and fitted.final:
            self.show_fit(fitted, fitted.model)

    def show_place(self, data: mapping.Measurements) -> mapping.Boundary | None:
        """The projection and the boundary. The map is drawn without one that is at fault."""
        if self.state[o.BOUNDARY.key]:
            self.flags.append("boundary")
        control: Parameter = o.EPSG  # beside which a complaint goes
        try:
            system = coordinate_system(data, self.work.epsg)
            self.texts["projection"] = system.name if system else ""
            control = o.BOUNDARY
            area = self.work.boundary(data)
        except InputError as error:
            self.errors[control.key] = str(error)
            return None
        self.texts["boundary"] = area.name if area else ""
        return area

    def show_pictures(self, fitted: Fitted) -> None:
        """The fine pictures if they are ready, and else a sketch."""
        pictures, look = None, self.work.look(fitted.data, self.show_place(fitted.data))
        if fitted.final:
            pictures = self.result(job := self.work.pictures(fitted, look, sketch=False))
            if job.problem and pictures:  # only the suggestions are left to fail
                self.errors[o.SUGGEST.key] = self.texts.pop("fault")
        if pictures is None:
            sketch = self.work.pictures(fitted, look, sketch=True)
            sketch.wait(10)
            if not (pictures := self.result(sketch)):
                return
        figures, sites = pictures
        self.figures |= figures
        if second := figures.get("second"):  # whose menu stands in for its title
            label = o.SECOND.options[look.second]
            self.texts["remark"] = second.title.removeprefix(label).lstrip(":, ")
        if not figures:
            self.parts["blank"] = notices.blank("slices" in self.flags, bool(look.mask))
            self.flags.append("blank")
        if sites is not None:
            held = mapping.grid_layout(fitted.data.coverage, 2, **look.slicing).fixed
            self.parts["sites"] = notices.site_table(sites, list(held))
            self.flags.append("sites")

    def show_fit(self, fitted: Fitted, model: mapping.MapModel) -> None:
        state, data, fit, scores = self.state, fitted.data, model.fit, None
        self.steps = self.work.steps(model)
        self.figures["risk"] = FIT_PANELS["sure"](model)
        self.values[o.CENTERS.key] = ON if choices.shows_centers(state) else OFF
        self.flags += ["fitted", *(["surface"] if len(model.columns.inputs) > 1 else [])]
        self.texts |= notices.chosen_values(model)
        self.texts |= jump_labels(fit.options.stopping, len(fit.order), len(fit.sample))
        if not METHODS[model.method].tunes and state[o.KERNEL.key] == AUTO:
            self.values[o.KERNEL.key] = fit.kernel.name
        if state[o.SECOND.key] == "footprint":
            self.parts["notices"].append(notices.kernel_choice(model))
        if model.wild_rows:
            self.parts["notices"].append(notices.wild_values(model, data))
        if fitted.better_stop:
            self.parts["notices"].append(notices.failed_stop(model, fitted.better_stop))

        validates = "paused" not in self.flags and self.work.validates(data)
        if validates and (scores := self.result(self.work.scores(data, model))):
            self.figures["validation"] = map_pictures.held_out(scores)
        self.parts["findings"] = notices.findings(data, model, scores)
        self.texts["headline"] = notices.headline(model, scores)
        if state[o.POINTS.key]:
            self.show_points(model)

    def show_points(self, model: mapping.MapModel) -> None:
        found, bars = None, self.parts["notices"]
        try:
            table = self.result(job := self.work.points(), quiet=True)
            text = job.problem or "Reading the points…"
        except InputError as error:
            table, text = None, str(error)
        if table is not None:
            matched = choices.matching(self.state, table, model.columns).values()
            for match, name in zip(o.MATCHED, matched, strict=False):
                self.values[match.key] = name and choices.column_number(table, name)
            found = self.result(predicting := self.work.predictions(table, model), quiet=True)
            if predicting.problem:
                bars += notices.questions(table, filter(None, matched))
            about = [f"{table.name}: {counted(len(table), 'row')}.", *table.notes]
            text = predicting.problem or " ".join(about + (found.lines() if found else []))
        bars.append(notices.points(text, table, model.columns.inputs, bool(found)))
        self.flags += ["points"] if found else []
