"""A fit in the user's terms: named columns, longitude and latitude, a transform of the value."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pestolab import model_file
from pestolab.errors import InputError
from pestolab.fitting import completed
from pestolab.inputs import checks
from pestolab.io.atomic import AnyPath
from pestolab.io.table import Table, distinct_names
from pestolab.mapping.check import Measurements
from pestolab.mapping.columns import Columns, find_inputs
from pestolab.mapping.coverage import Coverage
from pestolab.mapping.globe import Globe
from pestolab.model import Fit, Predictor
from pestolab.prediction.validation import CrossValidation
from pestolab.runtime.arrays import Floats, Indices

#: What to tell the user of scores that are `in_blocks`.
IN_BLOCKS = "Cross-validation held out whole areas, a harder test than random rows."

_VERSION = 2


@dataclass(frozen=True)
class Transform:
    """The way back from what the fit sees, the values or their logarithm, to the user's values."""

    name: str

    def backward(self, fitted: Floats) -> Floats:
        """Fitted values in the user's units: from logarithms, the median of a log-normal law."""
        # A trend must not reach 0 or infinity.
        return np.exp(np.clip(fitted, -700, 700)) if self.name == "log" else fitted

    def backward_std(self, fitted: Floats, std: Floats) -> Floats:
        """The sd of fitted values in the user's units: from logarithms, that of the same law."""
        if self.name != "log":
            return std
        variance = np.minimum(std**2, 700)
        return self.backward(fitted + variance) * np.sqrt(-np.expm1(-variance))


TRANSFORMS = {name: Transform(name) for name in ("none", "log")}


def crowd_towards_zero(values: Floats, ratio: float, skewness: float) -> bool:
    """Whether no value is negative, and their range and their skewness exceed these."""
    is_wide = 0 <= ratio * values.min() < values.max()
    return bool(is_wide and pd.Series(values / values.max()).skew() > skewness)


def _of_fit(name: str) -> Any:
    return property(attrgetter(f"fit.{name}"))


@dataclass(frozen=True, eq=False, repr=False)
class MapModel(Predictor):
    """Takes points and gives values in the user's units. `fit` works in its own."""

    fit: Fit
    columns: Columns
    coverage: Coverage
    transform: Transform
    floor: bool = False  # predictions stop at zero
    crs: str | None = None  # of a raster's coordinates, as WKT
    units: Mapping[str, str] = field(default_factory=dict)  # by column, where the file told them
    wild_rows: tuple[int, ...] = ()  # left out as wild values, by their number in the file

    # These are the fit's own. Under a log transform, risk and noise are those of the logarithm.
    method, n_centers, order, sure = map(_of_fit, ("method", "n_centers", "order", "sure"))
    noise, warnings, metadata, stop = map(_of_fit, ("noise", "warnings", "metadata", "stop"))

    @property
    def log_advised(self) -> bool:
        """Whether the fitted values are so skewed that their logarithm may predict better."""
        values = np.delete(self.fit.data.y, self.fit.wild_rows)
        is_plain = self.transform.name == "none" and bool(values.min() > 0)
        return is_plain and crowd_towards_zero(values, 10, 1)

    def at(self, step: int) -> "MapModel":
        """The same model, stopped at `step` centres."""
        return replace(self, fit=self.fit.at(step))

    def embed(self, points: Floats) -> Floats:
        """The points as `fit` sees them."""
        return self.coverage.globe.embed(points) if self.coverage.globe else points

    def restore(self, fitted: Floats) -> Floats:
        """Predictions of `fit` in the user's terms."""
        values = self.transform.backward(fitted)
        return np.maximum(values, 0) if self.floor else values

    def predict(self, Z: ArrayLike) -> Floats:
        return self.restore(self.fit.predict(self._embedded(Z)))

    def predict_std(self, Z: ArrayLike, measurement: bool = False) -> Floats:
        points = self._embedded(Z)
        std = self.fit.predict_std(points, measurement)
        return self.transform.backward_std(self.fit.predict(points), std)

    def predict_with_std(self, Z: ArrayLike) -> tuple[Floats, Floats]:
        fitted, std = self.fit.predict_with_std(self._embedded(Z))
        return self.restore(fitted), self.transform.backward_std(fitted, std)

    def predict_band(self, Z: ArrayLike, width: float = 1.96) -> tuple[Floats, Floats]:
        """The ends of a 95% band, or of `width` sd either way. A log model's stay positive."""
        low, high = self.fit.predict_band(self._embedded(Z), width)
        return self.restore(low), self.restore(high)

    def cross_validate(self, folds: int = 5, blocks: bool | None = None) -> CrossValidation:
        """Predict each fold from the others: by default, as far from the data as the map lies."""
        low, high = self.coverage.low, self.coverage.high
        places = np.random.default_rng(0).uniform(low, high, (4000, len(low)))
        # With more inputs, a map is a slice, and most of their box is on none.
        places = places[self.coverage.near(places) & (len(low) < 3)]
        result = self.fit.cross_validate(folds, blocks, self.embed(places))
        observed = self.transform.backward(result.observed)
        return replace(result, observed=observed, predicted=self.restore(result.predicted))

    def footprints(self, Z: ArrayLike) -> Floats:
        """The kernel's reach: `Z[i] + u @ footprints[i]` is a lengthscale away for each unit u."""
        points = self._points(Z)
        reach = self.fit.footprints(self.embed(points))
        steps = 1e-6 * (self.coverage.high - self.coverage.low)
        moved = np.stack([self.embed(points + step) for step in np.diag(steps)], axis=1)
        # How many lengthscales each input's unit spans, and its inverse square root.
        rates = (moved - self.embed(points)[:, None]) / steps[:, None] @ np.linalg.pinv(reach)
        axes, sizes, _ = np.linalg.svd(rates, full_matrices=False)
        sizes[sizes <= 1e-12 * sizes[:, :1]] = np.inf
        return np.asarray(axes.transpose(0, 2, 1) / sizes[:, :, None])

    def suggest(self, candidates: ArrayLike, k: int = 1) -> Indices:
        """The rows of `candidates` to measure next, each the least known after those before it."""
        return self.fit.suggest(self._embedded(candidates), k)

    def summary(self) -> dict[str, Any]:
        """Every choice, for JSON. Lengths on the globe are in km; with log, noise is relative."""
        roles = self._roles() | {"transform": self.transform.name, "floor": self.floor}
        # The fit counts its own inputs, which on the globe are one more.
        own = {"dimension": len(self.columns.inputs), "wild": list(self.wild_rows)}
        return roles | self.fit.summary() | roles | own

    def save(self, path: AnyPath) -> None:
        """Write a model file."""
        coverage = self.coverage
        record = {
            "version": _VERSION,
            "columns": self._roles(),
            "wild_rows": list(self.wild_rows),
            "crs": self.crs,
            "units": dict(self.units),
            "transform": self.transform.name,
            "floor": self.floor,
            "globe": coverage.globe and asdict(coverage.globe),
            "radius": coverage.radius,
            **{key: getattr(coverage, key).tolist() for key in ("sites", "low", "high")},
        }
        model_file.write(self.fit, record, path, ())

    def __repr__(self) -> str:
        return f"<MapModel of {self.columns.value} over {', '.join(self.columns.inputs)}>"

    @classmethod
    def from_fit(cls, fit: Fit, record: model_file.MapRecord) -> "MapModel":
        """The model that a loaded fit was saved from. Unnamed inputs go by position."""
        if record is None:
            names = tuple(distinct_names(fit.data.names or [""] * fit.data.X.shape[1]))
            coverage, wild = Coverage.of(names, fit.data.X, None), tuple(fit.wild_rows.tolist())
            return cls(fit, Columns(names, "value"), coverage, TRANSFORMS["none"], wild_rows=wild)
        if isinstance(record.get("version"), int) and record["version"] > _VERSION:
            raise InputError("the model was saved by a newer pestolab; upgrade to open it")
        try:
            if record["version"] == 1:  # which knew no dates, rasters or wild values
                roles = record["columns"] | {"dates": []}
                record = {**record, "columns": roles, "crs": None, "units": {}, "wild_rows": []}
            roles, globe = record["columns"], record["globe"]
            columns = Columns(**roles | {key: tuple(roles[key]) for key in ("inputs", "dates")})
            globe = globe and Globe(**globe | {"stretch": tuple(globe["stretch"])})
            sites, low, high = (np.array(record[key], float) for key in ("sites", "low", "high"))
            coverage = Coverage(columns.inputs, sites, low, high, float(record["radius"]), globe)
            transform = TRANSFORMS[record["transform"]]
            about = bool(record["floor"]), record["crs"], dict(record["units"])
            return cls(fit, columns, coverage, transform, *about, tuple(record["wild_rows"]))
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"the model's description of its map is damaged: {error}") from None

    def _roles(self) -> dict[str, Any]:
        roles = {key: getattr(self.columns, key) for key in ("value", "error", "geographic")}
        return {"inputs": list(self.columns.inputs), **roles, "dates": list(self.columns.dates)}

    def _embedded(self, given: ArrayLike) -> Floats:
        return self.embed(self._points(given))

    def _points(self, given: ArrayLike) -> Floats:
        inputs = self.columns.inputs
        if self.columns.dates and not isinstance(given, pd.DataFrame):
            cells = np.asarray(given)
            if cells.dtype.kind in "MOU" and cells.size % len(inputs) == 0:  # dates, or their texts
                given = pd.DataFrame(cells.reshape(-1, len(inputs)), columns=inputs)
        if isinstance(given, pd.DataFrame):
            table = Table.from_frame(given)
            names = find_inputs(table, inputs, self.columns.geographic)
            given = np.column_stack([table.numbers(name) for name in names])
        points = checks.numbers("points", given, gaps=True)
        if points.ndim < 2 and (len(inputs) == 1 or points.size in (0, len(inputs))):
            points = points.reshape(-1, len(inputs))
        if points.shape[1:] != (len(inputs),):
            raise InputError(f"each point needs {', '.join(inputs)}; got shape {points.shape}")
        if self.columns.geographic and np.any(np.abs(points[:, 1]) > 90):
            raise InputError("a latitude lies beyond ±90°; points are longitude, then latitude")
        return points


#: Both know their columns, their coverage and their coordinate system.
Placed = Measurements | MapModel


def load_map(path: AnyPath) -> MapModel:
    """Open a model file, whether a map model or a plain fit was saved in it."""
    surface, record = model_file.read(path)
    return MapModel.from_fit(completed(surface), record)
