"""What the user asked for, and what that became once every open choice was made."""

from dataclasses import dataclass

from pestolab.inputs.coordinates import Coordinates
from pestolab.kernels import Kernel
from pestolab.runtime.arrays import Floats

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


@dataclass(frozen=True, eq=False)
class Prior:
    """The surface as a trend plus a Gaussian process with covariance amplitude × kernel."""

    kernel: Kernel
    coordinates: Coordinates
    regularization: float
    scaling: str
    trend: str | None
    #: None where the kernel and λ were not tuned, and so say little about the surface.
    amplitude: float | None = None


@dataclass(frozen=True)
class PathOptions:
    """How the path is built and where it stops."""

    method: str
    selection: str = "p"
    stopping: str = "sure"
    tolerance: float | None = None
    max_centers: int | None = None
    patience: int | None = None
    trace: str = "exact"
    memory: int = MEMORY_BYTES
