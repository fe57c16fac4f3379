"""What the user asked of the model, and of the path."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from pestolab.errors import InputError, look_up
from pestolab.inputs import checks
from pestolab.inputs.coordinates import SCALINGS, TRENDS
from pestolab.inputs.user_kernels import check_positive_definite, kernel_family
from pestolab.kernels import Kernel
from pestolab.runtime.arrays import Floats
from pestolab.runtime.cache import digest

MEMORY_BYTES = 2**31


@dataclass(frozen=True, eq=False)
class ModelOptions:
    """The user's choices of model. None is left open."""

    family: type[Kernel] | None = None
    #: One an axis, in inverse data units.
    shapes: Floats | None = None
    regularization: float | None = None
    scaling: str | None = None
    trend: str | None = None
    #: How many of the first inputs are map coordinates in one unit.
    places: int = 0
    #: Whether the tuning may go beyond a plain Gaussian process.
    adapt: bool = False
    drops_wild: bool = False

    @property
    def fingerprint(self) -> Hashable:
        return self.family, digest(*vars(self).values())


@dataclass(frozen=True)
class PathOptions:
    """How the path is built and where it stops."""

    selection: str = "p"
    stopping: str = "plateau"
    tolerance: float | None = None
    max_centers: int | None = None
    patience: int | None = None
    trace: str = "exact"
    memory: int = MEMORY_BYTES
    #: The first centre, as a row of the sample that is solved.
    start: int | None = None


def checked_model_options(
    dimension: int,
    kernel: str | Kernel | None,
    shape: Any,
    regularization: float | None,
    scaling: str | None,
    trend: str | None,
    places: int = 0,
    adapt: bool = False,
    wild: str | None = None,
) -> ModelOptions:
    """The arguments of `fit` that describe the model, or an error that names the one at fault."""
    family: type[Kernel] | None = None
    if isinstance(kernel, Kernel):
        if shape is not None:
            raise InputError("give shape or a Kernel, which has its own, but not both")
        shape = kernel.shape
    if kernel is not None:
        family = kernel_family(kernel)
        check_positive_definite(family, dimension)
    if scaling is not None:
        look_up("scaling", scaling, SCALINGS)
    if trend is not None:
        look_up("trend", trend, TRENDS)
    if regularization is not None:
        regularization = checks.not_negative("regularization", regularization)
    shapes = None if shape is None else _shapes(shape, dimension)
    if scaling == "equal" and shapes is not None and np.ptp(shapes):
        raise InputError("scaling='equal' takes one shape, not one for each axis")
    places = checks.whole_number("places", places, 0, dimension)
    drops = adapt if wild is None else look_up("wild", wild, {"drop": True, "keep": False})
    return ModelOptions(family, shapes, regularization, scaling, trend, places, bool(adapt), drops)


def _shapes(shape: Any, dimension: int) -> Floats:
    values = np.ravel(np.asarray(shape, dtype=object)).tolist()
    if (count := len(values)) not in (1, dimension):
        raise InputError(f"shape must be one number, or {dimension} for the axes; got {count}")
    return np.full(dimension, [checks.positive("shape", r) for r in values])
