"""The page's slow steps as background jobs: reading, fitting, drawing and cross-validating."""

from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any, TypeVar

import pandas as pd

from pestolab import mapping
from pestolab.errors import InputError
from pestolab.figures import map_pictures
from pestolab.figures.specs import Figure
from pestolab.fit_options import AUTO
from pestolab.inputs.parameters import Parameter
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
from pestolab_dashboard.pages.data.uploads import Uploads

T = TypeVar("T")

_JOBS = {"table", "check", "fit", "sketch", "pictures", "scores", "points table", "points"}
_SCALES = {"free": {"floor": False}, "floor": {"floor": True}, "log": {"log": True}}
_VALIDATED_ROWS = 50_000
_read_boundary = lru_cache(maxsize=1)(mapping.read_boundary)


@dataclass(frozen=True, eq=False)
class Fitted:
    """How far a fit has come: the checked data, then a rough model, then the real one."""

    data: mapping.Measurements
    model: mapping.MapModel | None = None
    final: bool = False
    #: The leave-one-out step, if that shows the model's own stop to have failed.
    better_stop: int | None = None


#: The figures, and the places to measure next if they are asked for.
Pictures = tuple[dict[str, Figure], pd.DataFrame | None]


class Work:
    """The calls of `pestolab.mapping` that one state of the page stands for."""

    def __init__(self, uploads: Uploads, state: State) -> None:
        self.uploads, self.state = uploads, state
        self.reading = self._changed(o.READING)  # for `open_table`
        self.fitting = self._changed(o.FIT) | _SCALES.get(state.text(o.SCALE.key), {})
        self.epsg = None if state[o.EPSG.key] == o.NONE else state.whole(o.EPSG.key)
        self.blocks = {"rows": False, "areas": True}.get(state.text(o.VALIDATION.key))
        self._table_key = state[o.FILE.key], *self.reading.items()
        self._fit_key = self._table_key, state.on(o.STRAYS.key), *self.fitting.items()
        self._asked: set[str] = set()

    def _ask(self, kind: str, key: Hashable, work: Callable[[Job[T]], T]) -> Job[T]:
        self._asked.add(kind)
        return jobs.ask(self.state.tab, kind, key, work)

    def release_the_rest(self) -> None:
        """Give up the tab's earlier jobs of the kinds that this state has not asked for."""
        jobs.release(self.state.tab, *(_JOBS - self._asked))

    def _changed(self, parameters: Iterable[Parameter]) -> dict[str, Any]:
        return {p.key: self.state[p.key] for p in parameters if self.state[p.key] != p.default}

    def steps(self, model: mapping.MapModel) -> Steps:
        return current_step(self.state, len(model.order), {"stop": model.n_centers})

    def validates(self, data: mapping.Measurements) -> bool:
        asked = self.state[o.VALIDATION.key]
        return asked != o.NONE and (asked != AUTO or len(data) <= _VALIDATED_ROWS)

    def boundary(self, data: mapping.Measurements) -> mapping.Boundary | None:
        if not (key := self.state.text(o.BOUNDARY.key)):
            return None
        file = self.uploads.find(key)
        return _read_boundary(file.path, data, epsg=self.epsg, name=file.name)

    def look(self, data: mapping.Measurements, area: mapping.Boundary | None) -> map_pictures.Look:
        state, radius = self.state, self.state[o.RADIUS.key]
        slicing = choices.slicing(state, data.coverage) | {"boundary": area}
        mask = state.on(o.MASK.key) and (isinstance(radius, str) or float(radius))
        marks = state.on(o.NODES.key), choices.shows_centers(state)
        return map_pictures.Look(slicing, mask, state.text(o.SECOND.key), *marks)

    def suggested(self, model: mapping.MapModel, look: map_pictures.Look) -> pd.DataFrame:
        layout = mapping.grid_layout(model.coverage, **look.slicing)
        return mapping.suggest_sites(model, self.state.whole(o.SUGGEST.key), layout, mask=look.mask)

    def table(self) -> Job[Table]:
        read = partial(mapping.example_table)
        if (key := self.state.text(o.FILE.key)) != o.EXAMPLE:
            file = self.uploads.find(key)
            read = partial(mapping.open_table, file.path, name=file.name, **self.reading)
        return self._ask("table", self._table_key, lambda _: read())

    def fit(self, table: Table, columns: mapping.Columns) -> Job[Fitted]:
        """While the state is paused, this starts nothing but the data check."""
        state, key = self.state, (self._fit_key, columns)

        def check(job: Job[Fitted]) -> Fitted:
            report("checking the data", 0)
            return Fitted(mapping.check_data(table, columns, keep_strays=state.on(o.STRAYS.key)))

        def fit(job: Job[Fitted]) -> Fitted:
            job.result = checked = check(job)
            data = checked.data
            replace(o.START, high=len(data) - 1).parse(state[o.START.key])  # in the page's words
            if len(data) > 2 * ROUGH_ROWS:
                with suppress(InputError):  # the real fit will name the cause
                    job.result = Fitted(data, mapping.rough_map(data, **self.fitting))
            model = mapping.fit_map(data, **self.fitting)
            may_fail = not METHODS[model.method].tunes
            return Fitted(data, model, True, model.fit.better_stop if may_fail else None)

        if not state.on(o.PAUSED.key):
            return self._ask("fit", key, fit)
        begun = jobs.peek("fit", key)
        return begun if begun and begun.result else self._ask("check", key, check)

    def pictures(self, fitted: Fitted, look: map_pictures.Look, sketch: bool) -> Job[Pictures]:
        """Of the current step. A sketch is coarse, and quick whatever the size of the fit."""
        state, data, model = self.state, fitted.data, fitted.model
        step = self.steps(model).current if model and fitted.final else None
        count = 0 if sketch else state.whole(o.SUGGEST.key)

        def draw(job: Job[Pictures]) -> Pictures:
            if model is None:
                return {"fit": map_pictures.scatter(data, look)}, None
            shown = model.at(step) if step else model
            figures = map_pictures.pictures(shown, data, look, sketch, rough=not fitted.final)
            job.result = figures, None
            if not (count and figures):
                return job.result
            sites = self.suggested(shown, look)
            return {k: map_pictures.ringed(f, sites, data, look) for k, f in figures.items()}, sites

        area = state[o.BOUNDARY.key], self.epsg
        key = self._fit_key, data.columns, model is None, step, repr(look), area, count
        return self._ask("sketch" if sketch else "pictures", key, draw)

    def scores(self, data: mapping.Measurements, model: mapping.MapModel) -> Job[CrossValidation]:
        key = self._fit_key, data.columns, self.blocks
        return self._ask("scores", key, lambda _: model.cross_validate(blocks=self.blocks))

    def points(self) -> Job[Table]:
        """The table of the user's own points, read in the notation of the data."""
        file = self.uploads.find(self.state.text(o.POINTS.key))
        notation = self._changed([o.DECIMAL, o.DATES, o.NO_DATA])
        read = partial(read_table, file.path, name=file.name, **notation)
        return self._ask("points table", (file, *notation.items()), lambda _: read())

    def predictions(self, points: Table, model: mapping.MapModel) -> Job[mapping.PointPredictions]:
        """At those points, at the current step."""
        step = self.steps(model).current
        matched = choices.matching(self.state, points, model.columns)

        def predict(job: Job[mapping.PointPredictions]) -> mapping.PointPredictions:
            if missing := [name for name, column in matched.items() if not column]:
                raise InputError(f"Choose the column of {points.name} for {' and '.join(missing)}.")
            return mapping.predict_table(model.at(step), points, list(matched.values()))

        key = self._fit_key, model.columns, points, step, *matched.values()
        return self._ask("points", key, predict)

    def finished(self) -> tuple[Table, mapping.Measurements, mapping.MapModel, map_pictures.Look]:
        """What is on screen, at the current step, if the fit is ready."""
        table = self.table().result
        if table is not None and (columns := choices.columns(self.state, table)[0]):
            match self.fit(table, columns).result:
                case Fitted(data, model, True) if model:
                    look = self.look(data, self.boundary(data))
                    return table, data, model.at(self.steps(model).current), look
        raise InputError("The fit is not finished yet.")
