"""The page's slow steps as background jobs: reading, fitting, drawing and cross-validating."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import pandas as pd

from pestolab import mapping
from pestolab.errors import InputError
from pestolab.figures import map_pictures
from pestolab.figures.specs import Figure
from pestolab.io.read import read_table
from pestolab.io.table import Table
from pestolab.mapping.fitting import ROUGH_ROWS
from pestolab.methods import METHODS
from pestolab.prediction.validation import CrossValidation
from pestolab.runtime.progress import Job, report
from pestolab_dashboard.framework import jobs
from pestolab_dashboard.framework.page import Steps, current_step
from pestolab_dashboard.framework.state import State
from pestolab_dashboard.pages.data import choices
from pestolab_dashboard.pages.data import options as o
from pestolab_dashboard.pages.data.uploads import Stored, Uploads

#: The kinds of job that depend on a fit.
AFTER_FIT = ("pictures", "scores", "points table", "points")


@dataclass(frozen=True, eq=False)
class Fitted:
    """How far a fit has come: the checked data, then a rough model, then the real one."""

    data: mapping.Measurements
    model: mapping.MapModel | None = None
    final: bool = False
    #: The leave-one-out step, if that shows the model's own stop to have failed.
    better_stop: int | None = None


@dataclass(frozen=True, eq=False)
class Pictures:
    figures: dict[str, Figure]
    sites: pd.DataFrame | None = None


def steps_of(state: State, model: mapping.MapModel) -> Steps:
    return current_step(state, len(model.order), {"stop": model.n_centers})


@lru_cache(maxsize=1)
def _read_boundary(file: Stored, data: mapping.Measurements, epsg: int | None) -> mapping.Boundary:
    return mapping.read_boundary(file.path, data, epsg=epsg, name=file.name)


def boundary(uploads: Uploads, state: State, data: mapping.Measurements) -> mapping.Boundary | None:
    key = state.text(o.BOUNDARY.key)
    return _read_boundary(uploads.find(key), data, choices.epsg(state)) if key else None


def look_of(
    state: State, coverage: mapping.Coverage, area: mapping.Boundary | None
) -> map_pictures.Look:
    slicing, mask = choices.slicing(state, coverage) | {"boundary": area}, choices.masking(state)
    marks = state.on(o.NODES.key), choices.shows_centers(state)
    return map_pictures.Look(slicing, mask, state.text(o.SECOND.key), *marks)


def suggested(state: State, model: mapping.MapModel, look: map_pictures.Look) -> pd.DataFrame:
    layout = mapping.grid_layout(model.coverage, **look.slicing)
    return mapping.suggest_sites(model, state.whole(o.SUGGEST.key), layout, mask=look.mask)


def _table_key(state: State) -> tuple[Any, ...]:
    return state[o.FILE.key], *choices.reading(state).items()


def _fit_key(state: State, columns: mapping.Columns) -> tuple[Any, ...]:
    return _table_key(state), columns, state.on(o.STRAYS.key), *choices.fitting(state).items()


def table_job(uploads: Uploads, state: State) -> Job[Table]:
    key = state.text(o.FILE.key)
    file = None if key == o.EXAMPLE else uploads.find(key)

    def read(job: Job[Table]) -> Table:
        if file is None:
            return mapping.example_table()
        return mapping.open_table(file.path, name=file.name, **choices.reading(state))

    return jobs.ask(state.tab, "table", _table_key(state), read)


def fit_job(state: State, table: Table, columns: mapping.Columns) -> Job[Fitted]:
    """While the state is paused, this starts nothing but the data check."""
    options, key = choices.fitting(state), _fit_key(state, columns)

    def check(job: Job[Fitted]) -> Fitted:
        report("checking the data", 0)
        return Fitted(mapping.check_data(table, columns, keep_strays=state.on(o.STRAYS.key)))

    def fit(job: Job[Fitted]) -> Fitted:
        job.result = checked = check(job)
        if len(checked.data) > 2 * ROUGH_ROWS:
            with suppress(InputError):  # the real fit will name the cause
                job.result = Fitted(checked.data, mapping.rough_map(checked.data, **options))
        model = mapping.fit_map(checked.data, **options)
        may_fail = not METHODS[model.method].tunes
        return Fitted(checked.data, model, True, model.fit.better_stop if may_fail else None)

    if not state.on(o.PAUSED.key):
        return jobs.ask(state.tab, "fit", key, fit)
    begun = jobs.peek("fit", key)
    jobs.release(state.tab, "fit")
    return begun if begun and begun.result else jobs.ask(state.tab, "check", key, check)


def pictures_job(
    state: State, fitted: Fitted, look: map_pictures.Look, sketch: bool
) -> Job[Pictures]:
    """Of the current step. A sketch is coarse, and quick whatever the size of the fit."""
    data, model = fitted.data, fitted.model
    step = steps_of(state, model).current if model and fitted.final else None
    count = 0 if sketch else state.whole(o.SUGGEST.key)

    def draw(job: Job[Pictures]) -> Pictures:
        if model is None:
            return Pictures({"fit": map_pictures.scatter(data, look)})
        shown = model.at(step) if step else model
        figures = map_pictures.pictures(shown, data, look, sketch, rough=not fitted.final)
        job.result = Pictures(figures)
        if not (count and figures):
            return job.result
        sites = suggested(state, shown, look)
        marked = {k: map_pictures.ringed(f, sites, data, look) for k, f in figures.items()}
        return Pictures(marked, sites)

    area = state[o.BOUNDARY.key], state[o.EPSG.key]
    key = _fit_key(state, data.columns), model is None, step, repr(look), area, count
    return jobs.ask(state.tab, "sketch" if sketch else "pictures", key, draw)


def validation_job(
    state: State, data: mapping.Measurements, model: mapping.MapModel, areas: bool | None
) -> Job[CrossValidation]:
    key = _fit_key(state, data.columns), areas
    return jobs.ask(state.tab, "scores", key, lambda _: model.cross_validate(blocks=areas))


def points_table_job(uploads: Uploads, state: State) -> Job[Table]:
    file = uploads.find(state.text(o.POINTS.key))
    reading = {
        one.key: choices.reading(state).get(one.key) for one in (o.DECIMAL, o.DATES, o.NO_DATA)
    }
    read = partial(read_table, file.path, name=file.name, **reading)
    return jobs.ask(state.tab, "points table", (file, *reading.items()), lambda _: read())


def points_job(
    state: State, points: Table, model: mapping.MapModel
) -> Job[mapping.PointPredictions]:
    """Predictions at the attached table's rows, at the current step."""
    step, matched = steps_of(state, model).current, choices.matching(state, points, model.columns)

    def predict(job: Job[mapping.PointPredictions]) -> mapping.PointPredictions:
        if missing := [name for name in model.columns.inputs if name not in matched]:
            raise InputError(f"Choose the column of {points.name} for {' and '.join(missing)}.")
        return mapping.predict_table(
            model.at(step), points, [matched[n] for n in model.columns.inputs]
        )

    key = _fit_key(state, model.columns), points, step, *matched.items()
    return jobs.ask(state.tab, "points", key, predict)


def finished(
    uploads: Uploads, state: State
) -> tuple[Table, mapping.Measurements, mapping.MapModel]:
    """What is on screen, at the current step, if the fit is ready."""
    table = table_job(uploads, state).result
    if table is not None and (columns := choices.columns(state, table)[0]):
        match fit_job(state, table, columns).result:
            case Fitted(data, model, True) if model:
                return table, data, model.at(steps_of(state, model).current)
    raise InputError("The fit is not finished yet.")
