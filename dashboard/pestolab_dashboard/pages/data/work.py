"""The page's slow steps as background jobs: reading, fitting, drawing and cross-validating."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import pandas as pd

from pestolab import mapping
from pestolab.errors import InputError
from pestolab.figures import map_pictures
from pestolab.figures.specs import Figure
from pestolab.io.read import read_table
from pestolab.io.table import Table
from pestolab.mapping.fitting import ROUGH_ROWS
from pestolab.prediction.validation import CrossValidation
from pestolab.runtime.progress import Job, report
from pestolab_dashboard.framework import jobs
from pestolab_dashboard.framework.page import Steps, current_step
from pestolab_dashboard.framework.state import State
from pestolab_dashboard.pages.data import choices
from pestolab_dashboard.pages.data import options as o
from pestolab_dashboard.pages.data.uploads import Uploads

#: The kinds of job that depend on a fit.
AFTER_FIT = ("pictures", "scores", "points")


@dataclass(frozen=True, eq=False)
class Fitted:
    """How far a fit has come: the checked data, then a rough model, then the real one."""

    data: mapping.Measurements
    model: mapping.MapModel | None = None
    final: bool = False


@dataclass(frozen=True, eq=False)
class Pictures:
    figures: dict[str, Figure]
    sites: pd.DataFrame | None = None


def steps_of(state: State, model: mapping.MapModel) -> Steps:
    return current_step(state, len(model.order), {"stop": model.n_centers})


def look_of(state: State, data: mapping.Measurements) -> map_pictures.Look:
    slicing, mask = choices.slicing(state, data.coverage), choices.masking(state)
    return map_pictures.Look(slicing, mask, state.text(o.SECOND.key), state.on(o.NODES.key))


def suggested(state: State, model: mapping.MapModel) -> pd.DataFrame:
    layout = mapping.grid_layout(model.coverage, **choices.slicing(state, model.coverage))
    return mapping.suggest_sites(model, state.whole(o.SUGGEST.key), layout)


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
        return Fitted(checked.data, mapping.fit_map(checked.data, **options), final=True)

    if not state.on(o.PAUSED.key):
        return jobs.ask(state.tab, "fit", key, fit)
    begun = jobs.peek("fit", key)
    jobs.release(state.tab, "fit")
    return begun if begun and begun.result else jobs.ask(state.tab, "check", key, check)


def pictures_job(state: State, fitted: Fitted, sketch: bool) -> Job[Pictures]:
    """Of the current step. A sketch is coarse, and quick whatever the size of the fit."""
    data, model, look = fitted.data, fitted.model, look_of(state, fitted.data)
    step = steps_of(state, model).current if model and fitted.final else None
    count = 0 if sketch else state.whole(o.SUGGEST.key)

    def draw(job: Job[Pictures]) -> Pictures:
        if model is None:
            return Pictures({"fit": map_pictures.measurements(data, look)})
        shown = model.at(step) if step else model
        figures = map_pictures.pictures(shown, data, look, sketch, rough=not fitted.final)
        job.result = Pictures(figures)
        if not count:
            return job.result
        sites = suggested(state, shown)
        marked = {k: map_pictures.ringed(f, sites, data, look) for k, f in figures.items()}
        return Pictures(marked, sites)

    key = _fit_key(state, data.columns), model is None, step, repr(look), count
    return jobs.ask(state.tab, "sketch" if sketch else "pictures", key, draw)


def validation_job(
    state: State, data: mapping.Measurements, model: mapping.MapModel, areas: bool
) -> Job[CrossValidation]:
    key = _fit_key(state, data.columns), areas
    return jobs.ask(state.tab, "scores", key, lambda _: model.cross_validate(blocks=areas))


def points_job(
    uploads: Uploads, state: State, model: mapping.MapModel
) -> Job[mapping.PointPredictions]:
    """Predictions at the attached table's rows, at the current step."""
    file = uploads.find(state.text(o.POINTS.key))
    step = steps_of(state, model).current

    def predict(job: Job[mapping.PointPredictions]) -> mapping.PointPredictions:
        decimal = choices.reading(state).get("decimal")
        table = read_table(file.path, name=file.name, decimal=decimal)
        return mapping.predict_table(model.at(step), table)

    return jobs.ask(state.tab, "points", (_fit_key(state, model.columns), file, step), predict)


def finished(
    uploads: Uploads, state: State
) -> tuple[Table, mapping.Measurements, mapping.MapModel]:
    """What is on screen, at the current step, if the fit is ready."""
    table = table_job(uploads, state).result
    columns = None if table is None else choices.columns(state, table)[0]
    fitted = None if table is None or not columns else fit_job(state, table, columns).result
    if table is None or fitted is None or fitted.model is None or not fitted.final:
        raise InputError("The fit is not finished yet.")
    return table, fitted.data, fitted.model.at(steps_of(state, fitted.model).current)
