"""All that a fit consists of, and so all that its file holds."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from pestolab.inputs.options import PathOptions
from pestolab.inputs.sample import Sample
from pestolab.prediction.detail import Detail
from pestolab.runtime.arrays import Floats, Indices
from pestolab.solvers.path import Prior, Solution


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Surface(Solution):
    """A whole greedy path, whose order holds rows of `data`, and the step that is the answer."""

    method: str
    #: All rows as given, with their noise.
    data: Sample
    #: For each row, the row that stands for it in the fit: itself, unless it is a copy.
    originals: Indices
    prior: Prior
    options: PathOptions
    n_centers: int
    #: The answer, as weights on the trend's functions and on the kernel at each centre.
    weights: Floats
    decisions: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    #: Anything JSON can hold. It is saved and loaded with the fit.
    metadata: dict[str, Any] = field(default_factory=dict)
    #: What the last step adds by local kriging, where the memory budget left too few centres.
    detail: Detail | None = None

    @cached_property
    def sample(self) -> Sample:
        """The data without copies."""
        own = self.originals == np.arange(len(self.data))
        return self.data if own.all() else self.data.take(np.flatnonzero(own))

    def values(self, points: Floats) -> Floats:
        values = self.functions.surface(self.weights, points)
        if self.detail is not None and self.n_centers == len(self.order):
            values += self.detail(points)
        return values
