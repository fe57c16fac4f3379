"""A fit in the user's terms: named columns, longitude and latitude, a transform of the value."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pestolab import model_file
from pestolab.errors import InputError
from pestolab.io.atomic import AnyPath, check_target
from pestolab.io.table import Table, distinct_names
from pestolab.loading import MAP_KEY, map_record
from pestolab.mapping.columns import Columns, find_inputs
from pestolab.mapping.coverage import Coverage
from pestolab.mapping.globe import Globe
from pestolab.mapping.transforms import TRANSFORMS, Transform
from pestolab.model import Fit
from pestolab.runtime.arrays import Floats, Indices

_VERSION = 1


@dataclass(frozen=True, eq=False, repr=False)
class MapModel:
    """Takes points and gives values in the user's units. `fit` works in its own."""

    fit: Fit
    columns: Columns
    coverage: Coverage
    transform: Transform
    floor: bool = False  # predictions stop at zero

    @property
    def n_centers(self) -> int:
        return self.fit.n_centers

    @property
    def order(self) -> Indices:
        """The used rows in the order picked, counted from 0."""
        return self.fit.order

    @property
    def sure(self) -> Floats:
        """The risk estimate at each step; under a log transform, that of the logarithm."""
        return self.fit.sure

    @property
    def noise(self) -> float | Floats:
        """The noise sd; under a log transform, that of the logarithm: a relative error."""
        return self.fit.noise

    @property
    def metadata(self) -> dict[str, Any]:
        return self.fit.metadata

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

    def predict(self, points: ArrayLike) -> Floats:
        """The surface at rows of inputs, or at a DataFrame's columns of those names."""
        return self.restore(self._fitted(points, with_std=False)[0])

    def predict_std(self, points: ArrayLike, measurement: bool = False) -> Floats:
        """The sd of the surface's error, or of a new measurement's."""
        return self.transform.backward_std(*self._fitted(points, True, measurement))

    def predict_with_std(self, points: ArrayLike) -> tuple[Floats, Floats]:
        """The surface and its uncertainty."""
        fitted, std = self._fitted(points, with_std=True)
        return self.restore(fitted), self.transform.backward_std(fitted, std)

    def predict_band(self, points: ArrayLike, width: float = 1.96) -> tuple[Floats, Floats]:
        """The ends of a 95% band, or of `width` sd either way. A log model's stay positive."""
        fitted, std = self._fitted(points, with_std=True)
        return self.restore(fitted - width * std), self.restore(fitted + width * std)

    def summary(self) -> dict[str, Any]:
        """Every choice, for JSON. Lengths on the globe are in km; with log, noise is relative."""
        roles = asdict(self.columns) | {"inputs": list(self.columns.inputs)}
        roles |= {"transform": self.transform.name, "floor": self.floor}
        # The fit counts its own inputs, which on the globe are one more.
        return roles | self.fit.summary() | roles | {"dimension": len(self.columns.inputs)}

    def save(self, path: AnyPath, *, inputs: Iterable[AnyPath] = ()) -> None:
        """Write a model file, but never over one of `inputs`."""
        check_target(path, inputs=inputs)
        coverage = self.coverage
        record = {
            "version": _VERSION,
            "columns": asdict(self.columns) | {"inputs": list(self.columns.inputs)},
            "transform": self.transform.name,
            "floor": self.floor,
            "globe": coverage.globe and asdict(coverage.globe),
            "radius": coverage.radius,
            **{key: getattr(coverage, key).tolist() for key in ("sites", "low", "high")},
        }
        replace(self.fit, metadata={**self.fit.metadata, MAP_KEY: record}).save(path)

    def __repr__(self) -> str:
        return f"<MapModel of {self.columns.value} over {', '.join(self.columns.inputs)}>"

    @classmethod
    def from_fit(cls, fit: Fit) -> "MapModel":
        """The model that a loaded fit was saved from. Unnamed inputs go by position."""
        record = map_record(fit)
        if record is None:
            names = tuple(distinct_names(fit.data.names or [""] * fit.data.X.shape[1]))
            coverage = Coverage.of(names, fit.data.X, None)
            return cls(fit, Columns(names, "value"), coverage, TRANSFORMS["none"])
        try:
            if record["version"] > _VERSION:
                raise InputError("the model was saved by a newer pestolab; upgrade to open it")
            roles, globe = record["columns"], record["globe"]
            columns = Columns(**roles | {"inputs": tuple(roles["inputs"])})
            globe = globe and Globe(**globe | {"stretch": tuple(globe["stretch"])})
            sites, low, high = (np.array(record[key], float) for key in ("sites", "low", "high"))
            coverage = Coverage(columns.inputs, sites, low, high, float(record["radius"]), globe)
            transform = TRANSFORMS[record["transform"]]
            return cls(fit, columns, coverage, transform, bool(record["floor"]))
        except InputError:
            raise
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"the model's description of its map is damaged: {error}") from None

    def _fitted(
        self, given: ArrayLike, with_std: bool, measurement: bool = False
    ) -> tuple[Floats, Floats]:
        """The fit's own prediction and sd; NaN where a point has a gap."""
        points = self._as_points(given)
        complete = np.isfinite(points).all(axis=1)
        fitted, std = np.full((2, len(points)), np.nan)
        if complete.any():
            embedded = self.embed(points[complete])
            fitted[complete] = self.fit.predict(embedded)
            if with_std:
                std[complete] = self.fit.predict_std(embedded, measurement)
        return fitted, std

    def _as_points(self, given: ArrayLike) -> Floats:
        inputs = self.columns.inputs
        if isinstance(given, pd.DataFrame):
            table = Table.from_frame(given)
            names = find_inputs(table, inputs, self.columns.geographic)
            given = np.column_stack([table.numbers(name) for name in names])
        try:
            points = np.asarray(given, float)
        except (TypeError, ValueError) as error:
            raise InputError(f"points must be an array of real numbers: {error}") from error
        if points.ndim < 2 and (len(inputs) == 1 or points.size in (0, len(inputs))):
            points = points.reshape(-1, len(inputs))
        if points.shape[1:] != (len(inputs),):
            raise InputError(f"each point needs {', '.join(inputs)}; got shape {points.shape}")
        if self.columns.geographic and np.any(np.abs(points[:, 1]) > 90):
            raise InputError("a latitude lies beyond ±90°; points are longitude, then latitude")
        return points


def load_map(path: AnyPath) -> MapModel:
    """Open a model file, whether a map model or a plain fit was saved in it."""
    return MapModel.from_fit(model_file.load(path))
