"""The page's slow steps as background jobs: reading, fitting, drawing and cross-validating."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from pestolab import mapping
from pestolab.errors import InputError
from pestolab.figures import map_pictures
from pestolab.figures.specs import Figure
from pestolab.io.read import read_table
from pestolab.io.table import Table
from pestolab.mapping.fitting import ROUGH_ROWS
from pestolab.runtime.progress import report
from pestolab_dashboard.components import slots
from pestolab_dashboard.framework.page import Steps
from pestolab_dashboard.framework.state import State
from pestolab_dashboard.pages.data import choices
from pestolab_dashboard.pages.data import options as o
from pestolab_dashboard.pages.data.jobs import Job, Jobs
from pestolab_dashboard.pages.data.uploads import Uploads

#: The kinds of job that depend on a fit.
AFTER_FIT = ("pictures", "validation", "points")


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
    return slots.current_step(state, len(model.order), {"stop": model.n_centers})


def look_of(state: State, data: mapping.Measurements) -> map_pictures.Look:
    slicing, mask = choices.slicing(state, data.coverage), choices.masking(state)
    return map_pictures.Look(slicing, mask, state.text(o.SECOND.key), state.on(o.NODES.key))


def suggested(state: State, model: mapping.MapModel) -> pd.DataFrame:
    layout = mapping.grid_layout(model.coverage, **choices.slicing(state, model.coverage))
    return mapping.suggest_sites(model, state.whole(o.SUGGEST.key), layout)


@dataclass(frozen=True)
class Work:
    uploads: Uploads
    jobs: Jobs

    def table(self, state: State) -> Job[Table]:
        key = state.text(o.FILE.key)
        file = None if key == o.EXAMPLE else self.uploads.find(key)

        def read() -> Iterator[Table]:
            if file is None:
                yield mapping.example_table()
            else:
                yield mapping.open_table(file.path, name=file.name, **choices.reading(state))

        return self.jobs.ask(state.tab, "table", self._table_key(state), read)

    def fit(self, state: State, table: Table, columns: mapping.Columns) -> Job[Fitted]:
        """While the state is paused, this starts nothing but the data check."""
        options, key = choices.fitting(state), self._fit_key(state, columns)

        def check() -> Iterator[Fitted]:
            report("checking the data", 0)
            yield Fitted(mapping.check_data(table, columns, keep_strays=state.on(o.STRAYS.key)))

        def fit() -> Iterator[Fitted]:
            yield (fitted := next(check()))
            if len(fitted.data) > 2 * ROUGH_ROWS:
                with suppress(InputError):  # the real fit will name the cause
                    yield replace(fitted, model=mapping.rough_map(fitted.data, **options))
            yield Fitted(fitted.data, mapping.fit_map(fitted.data, **options), final=True)

        if not state.on(o.PAUSED.key):
            return self.jobs.ask(state.tab, "fit", key, fit)
        self.jobs.release(state.tab, "fit")
        begun = self.jobs.peek("fit", key)
        return begun if begun and begun.result else self.jobs.ask(state.tab, "check", key, check)

    def pictures(self, state: State, fitted: Fitted, sketch: bool) -> Job[Pictures]:
        """Of the current step. A sketch is coarse, and quick whatever the size of the fit."""
        data, look = fitted.data, look_of(state, fitted.data)
        model = fitted.model
        step = steps_of(state, model).current if model and fitted.final else None
        count = 0 if sketch else state.whole(o.SUGGEST.key)

        def draw() -> Iterator[Pictures]:
            if model is None:
                yield Pictures({"fit": map_pictures.measurements(data, look)})
                return
            shown = model.at(step) if step else model
            figures = map_pictures.pictures(shown, data, look, sketch, rough=not fitted.final)
            yield Pictures(figures)
            if count:
                sites = suggested(state, shown)
                marked = {k: map_pictures.ringed(f, sites, data, look) for k, f in figures.items()}
                yield Pictures(marked, sites)

        key = self._fit_key(state, data.columns), model is None, step, repr(look), count
        return self.jobs.ask(state.tab, "sketch" if sketch else "pictures", key, draw)

    def validation(
        self, state: State, model: mapping.MapModel, columns: mapping.Columns, areas: bool
    ) -> Job[mapping.Validation]:
        def validate() -> Iterator[mapping.Validation]:
            yield mapping.cross_validate(model, blocks=areas)

        key = self._fit_key(state, columns), areas
        return self.jobs.ask(state.tab, "validation", key, validate)

    def points(self, state: State, model: mapping.MapModel) -> Job[mapping.PointPredictions]:
        """Predictions at the attached table's rows, at the current step."""
        file = self.uploads.find(state.text(o.POINTS.key))
        step = steps_of(state, model).current

        def predict() -> Iterator[mapping.PointPredictions]:
            decimal = choices.reading(state).get("decimal")
            table = read_table(file.path, name=file.name, decimal=decimal)
            yield mapping.predict_table(model.at(step), table)

        key = self._fit_key(state, model.columns), file, step
        return self.jobs.ask(state.tab, "points", key, predict)

    def finished(self, state: State) -> tuple[Table, mapping.Measurements, mapping.MapModel]:
        """What is on screen, at the current step, if the fit is ready."""
        table = self.table(state).result
        columns = None if table is None else choices.columns(state, table)[0]
        fitted = None if table is None or not columns else self.fit(state, table, columns).result
        if table is None or fitted is None or fitted.model is None or not fitted.final:
            raise InputError("The fit is not finished yet.")
        return table, fitted.data, fitted.model.at(steps_of(state, fitted.model).current)

    def _table_key(self, state: State) -> tuple[Any, ...]:
        return state[o.FILE.key], *choices.reading(state).items()

    def _fit_key(self, state: State, columns: mapping.Columns) -> tuple[Any, ...]:
        fitting = choices.fitting(state).items()
        return self._table_key(state), columns, state.on(o.STRAYS.key), *fitting
