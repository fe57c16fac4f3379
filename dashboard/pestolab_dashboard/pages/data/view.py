"""From the Data page's state to what it shows, which is as much as the jobs have ready."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from pestolab import mapping
from pestolab.errors import InputError
from pestolab.figures import map_pictures
from pestolab.figures.fit_panels import FIT_PANELS
from pestolab.figures.specs import Figure
from pestolab.fit_options import AUTO
from pestolab.inputs.parameters import Value
from pestolab.io.images import is_image
from pestolab.io.table import Table
from pestolab.mapping.projections import coordinate_system
from pestolab.methods import METHODS
from pestolab.runtime.progress import Job
from pestolab_dashboard.components import slots
from pestolab_dashboard.framework import jobs
from pestolab_dashboard.framework.page import Steps, View
from pestolab_dashboard.framework.state import OFF, ON, State
from pestolab_dashboard.pages.data import choices, notices, parts, work
from pestolab_dashboard.pages.data import options as o
from pestolab_dashboard.pages.data.uploads import Uploads
from pestolab_dashboard.pages.data.work import AFTER_FIT, Fitted, look_of, steps_of
from pestolab_dashboard.pages.stops import jump_labels

T = TypeVar("T")

_PARTS = ("columns", "slices", "preview", "findings", "sites", "progress", "notices", "blank")
_POLL_MS, _REST_MS = 40, 150
# How long a request waits for the jobs, so that quick ones show no half-finished view.
_FIRST_WAIT, _LATER_WAIT = 0.25, 0.5


class _Draft:
    """A view in the making."""

    def __init__(self, wait: float) -> None:
        self.deadline, self.busy = time.monotonic() + wait, False
        self.figures: dict[str, Figure] = {}
        self.texts: dict[str, str] = {}
        self.parts: dict[str, Any] = {name: [] for name in _PARTS}
        self.flags: list[str] = []
        self.values: dict[str, Value] = {}
        self.errors: dict[str, str] = {}
        self.steps: Steps | None = None

    def result(self, job: Job[T], patient: bool = True, quiet: bool = False) -> T | None:
        """What the job has by the deadline. Shows its progress, and its problem unless `quiet`."""
        if patient and not job.wait(self.deadline - time.monotonic()) and not self.busy:
            self.busy = True
            stage = job.stage.capitalize() or "Starting"
            self.parts["progress"] = slots.progress_bar(job.fraction, stage)
        if job.problem and not quiet:
            self.texts["fault"] = job.problem
        return job.result

    @contextmanager
    def beside(self, key: str) -> Iterator[None]:
        """Show the block's complaint beside a control, and go on."""
        try:
            yield
        except InputError as error:
            self.errors[key] = str(error)

    def view(self) -> View:
        flags = [*self.flags, *(["busy"] if self.busy else [])]
        content = self.figures, self.texts, self.parts, flags, self.values, self.errors
        return View(*content, self.steps, _POLL_MS if self.busy else None)


def view(uploads: Uploads, state: State) -> View:
    draft = _Draft(_FIRST_WAIT if state.quick else _LATER_WAIT)
    table = _show_file(draft, uploads, state)
    if offered := state.text(o.OFFERED.key):
        with suppress(InputError):  # the question went with the file
            draft.parts["notices"].append(notices.offer(offered, uploads.find(offered).name))
    fitted = None if table is None else _show_data(draft, state, table)
    if "columns" not in draft.flags:
        jobs.release(state.tab, "fit")
    if fitted and fitted.model and fitted.final:
        _show_fit(draft, uploads, state, fitted, fitted.model)
    else:
        jobs.release(state.tab, *AFTER_FIT)
        if fitted:
            _show_pictures(draft, uploads, state, fitted)
    if table is not None and state.on(o.PAUSED.key):
        draft.flags.append("paused")
    return draft.view()


def step_view(uploads: Uploads, state: State) -> View:
    """A sketch of another step. The whole view follows once the slider rests."""
    try:
        _, data, model = work.finished(uploads, state)
        look = look_of(state, data.coverage, work.boundary(uploads, state, data))
    except InputError:
        return View(refresh_ms=_REST_MS)
    jobs.release(state.tab, "pictures")
    figures = map_pictures.pictures(model, data, look, sketch=True)
    return View(figures, steps=Steps(model.n_centers, len(model.order)), refresh_ms=_REST_MS)


def _show_file(draft: _Draft, uploads: Uploads, state: State) -> Table | None:
    key = state.text(o.FILE.key)
    try:
        name = "The terrain example" if key == o.EXAMPLE else key and uploads.find(key).name
    except InputError as error:
        name, draft.texts["gone"] = "", str(error)
    if not name:
        jobs.release(state.tab, "table")
        draft.flags.append("welcome")
        return None
    draft.flags.append("file")
    table = draft.result(work.table_job(uploads, state))
    draft.texts["name"] = name
    draft.texts["headline"] = f"Reading {name}…" if draft.busy else f"{name} cannot be read."
    if table is not None:
        draft.flags.append("table")
        if is_image(name) or name.lower().endswith(".asc"):
            draft.flags += ["sampled", *(["image"] if "brightness" in table.columns else [])]
            draft.values[o.SAMPLES.key] = len(table)
        draft.texts["size"] = f"{len(table):,} rows, {len(table.columns):,} columns"
    return table


def _show_data(draft: _Draft, state: State, table: Table) -> Fitted | None:
    columns, draft.errors = choices.columns(state, table)
    draft.parts["columns"] = parts.column_controls(state, table, columns)
    draft.parts["preview"] = parts.preview(table, columns)
    if columns is None:
        draft.texts["headline"] = "Choose the inputs and the value."
        draft.values[o.ERROR.key] = state[o.ERROR.key] or o.NONE
        return None
    draft.flags.append("columns")
    draft.values |= parts.column_values(table, columns)
    job, paused = work.fit_job(state, table, columns), state.on(o.PAUSED.key)
    fitted = draft.result(job, patient=not (paused and job.result))
    doing = "The fit is cancelled." if paused else f"Fitting {columns.value}…"
    draft.texts["headline"] = "These choices give no fit." if job.problem else doing
    if job.problem and (asked := notices.questions(table, [*columns.inputs, columns.value])):
        draft.parts["notices"] += asked
        draft.texts |= {"headline": "The file can be read in two ways.", "fault": ""}
    if fitted is None:
        return None
    draft.flags += ["checked", *(["alone"] if state[o.SECOND.key] == o.NONE else [])]
    draft.parts["findings"] = notices.findings(fitted.data, None)
    if len(columns.inputs) > 2:
        slicing = choices.slicing(state, fitted.data.coverage)
        layout = mapping.grid_layout(fitted.data.coverage, 2, **slicing)
        draft.parts["slices"], held = parts.slice_controls(fitted.data, layout)
        draft.values |= held
        draft.flags.append("slices")
    return fitted


def _show_place(
    draft: _Draft, uploads: Uploads, state: State, data: mapping.Measurements
) -> map_pictures.Look:
    """The projection and the boundary. The map is drawn without one that is at fault."""
    area = None
    if state[o.BOUNDARY.key]:
        draft.flags.append("boundary")
    with draft.beside(o.EPSG.key):
        system = coordinate_system(data, choices.epsg(state))
        draft.texts["projection"] = system.name if system else ""
        with draft.beside(o.BOUNDARY.key):
            area = work.boundary(uploads, state, data)
            draft.texts["boundary"] = area.name if area else ""
    return look_of(state, data.coverage, area)


def _show_pictures(draft: _Draft, uploads: Uploads, state: State, fitted: Fitted) -> None:
    """The fine pictures if they are ready, and else a sketch."""
    pictures, look = None, _show_place(draft, uploads, state, fitted.data)
    if fitted.final:
        job = work.pictures_job(state, fitted, look, sketch=False)
        pictures = draft.result(job)
        if job.problem and pictures:  # only the suggestions are left to fail
            draft.errors[o.SUGGEST.key] = draft.texts.pop("fault")
    if pictures is None:
        sketch = work.pictures_job(state, fitted, look, sketch=True)
        sketch.wait(10)
        pictures = draft.result(sketch)
    if pictures:
        draft.figures |= pictures.figures
        if second := pictures.figures.get("second"):  # whose menu stands in for its title
            label = o.SECOND.options[look.second]
            draft.texts["remark"] = second.title.removeprefix(label).lstrip(":, ")
        if not pictures.figures:
            draft.parts["blank"] = notices.blank("slices" in draft.flags, bool(look.mask))
            draft.flags.append("blank")
        if pictures.sites is not None:
            draft.parts["sites"] = parts.site_table(pictures.sites)
            draft.flags.append("sites")


def _show_fit(
    draft: _Draft, uploads: Uploads, state: State, fitted: Fitted, model: mapping.MapModel
) -> None:
    _show_pictures(draft, uploads, state, fitted)
    draft.figures["risk"] = FIT_PANELS["sure"](model)
    draft.values[o.CENTERS.key] = ON if choices.shows_centers(state) else OFF
    draft.steps = steps_of(state, model)
    draft.flags += ["fitted", *(["surface"] if len(model.columns.inputs) > 1 else [])]
    draft.texts |= parts.chosen_values(model)
    draft.texts |= jump_labels(model.fit.options.stopping, len(model.order), len(model.fit.sample))
    if not METHODS[model.method].tunes and state[o.KERNEL.key] == AUTO:
        draft.values[o.KERNEL.key] = model.fit.kernel.name
    if state[o.SECOND.key] == "footprint":
        draft.parts["notices"].append(notices.kernel_choice(model))
    if len(model.fit.wild_rows):
        draft.parts["notices"].append(notices.wild_values(model, fitted.data))
    if fitted.better_stop:
        draft.parts["notices"].append(notices.failed_stop(model, fitted.better_stop))

    scores, kind = None, choices.validation(state, len(fitted.data))
    if kind == o.NONE or state.on(o.PAUSED.key):
        jobs.release(state.tab, "scores")
    else:
        scores = draft.result(work.validation_job(state, fitted.data, model, choices.BLOCKS[kind]))
    if scores:
        draft.figures["validation"] = map_pictures.held_out(scores)
    draft.parts["findings"] = notices.findings(
        fitted.data, model, bool(scores and scores.in_blocks)
    )
    draft.texts["headline"] = notices.headline(model, scores)

    if state[o.POINTS.key]:
        _show_points(draft, uploads, state, model)


def _show_points(draft: _Draft, uploads: Uploads, state: State, model: mapping.MapModel) -> None:
    try:
        job = work.points_table_job(uploads, state)
    except InputError as error:
        draft.parts["notices"].append(notices.points(str(error), None, (), False))
        return
    table, found = draft.result(job, quiet=True), None
    text = job.problem or "Reading the points…"
    if table is not None:
        matched = choices.matching(state, table, model.columns)
        for match, name in zip(o.MATCHED, map(matched.get, model.columns.inputs), strict=False):
            draft.values[match.key] = choices.column_number(table, name) if name else ""
        predicting = work.points_job(state, table, model)
        found = draft.result(predicting, quiet=True)
        if predicting.problem:
            draft.parts["notices"] += notices.questions(table, matched.values())
        about = [f"{table.name}: {len(table):,} rows.", *table.notes]
        about += found.lines() if found else []
        text = predicting.problem or " ".join(about)
    draft.parts["notices"].append(notices.points(text, table, model.columns.inputs, bool(found)))
    draft.flags += ["points"] if found else []
