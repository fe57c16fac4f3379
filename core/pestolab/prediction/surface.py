"""All that a fit consists of, and so all that its file holds."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pestolab.inputs.options import PathOptions
from pestolab.inputs.sample import Sample
from pestolab.runtime.arrays import Floats, Indices
from pestolab.runtime.cache import cached_property
from pestolab.solvers.path import Prior, Solution


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Surface(Solution):
    """A whole greedy path, whose order holds rows of `data`, and the step that is the answer."""

    method: str
    #: All rows as given, with their noise.
    data: Sample
    #: For each row, the row that stands for it in the fit: itself, unless it is a copy.
    originals: Indices
    #: The rows that were left out as wild values.
    wild_rows: Indices
    prior: Prior
    options: PathOptions
    n_centers: int
    #: The answer, as weights on the trend's functions and on the kernel at each centre.
    weights: Floats
    decisions: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    #: Anything JSON can hold. It is saved and loaded with the fit.
    metadata: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def used_rows(self) -> Indices:
        """The rows that are neither copies nor wild."""
        own = self.originals == np.arange(len(self.data))
        own[self.wild_rows] = False
        return np.flatnonzero(own)

    @cached_property
    def sample(self) -> Sample:
        """The data of those rows."""
        rows = self.used_rows
        return self.data if len(rows) == len(self.data) else self.data.take(rows)

    def values(self, points: Floats) -> Floats:
        return self.functions.surface(self.weights, points)
