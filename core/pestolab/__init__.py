"""Greedy kernel regression of noisy scattered data, stopped early by SURE."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pestolab.errors import Cancelled, InputError
from pestolab.fitting import fit, fit_columns
from pestolab.inputs.coordinates import SCALINGS, TRENDS
from pestolab.inputs.user_kernels import kernel
from pestolab.kernels import KERNELS, Kernel
from pestolab.loading import load
from pestolab.methods import METHODS
from pestolab.model import Fit
from pestolab.runtime.notebook import PAINTERS
from pestolab.solvers.selection import SELECTIONS
from pestolab.solvers.stopping import STOPPING_RULES

if TYPE_CHECKING:
    from pestolab import analysis
    from pestolab.experiments.sweeps import sweep
    from pestolab.figures.plotting import plot

__all__ = [
    "KERNELS",
    "METHODS",
    "SCALINGS",
    "SELECTIONS",
    "STOPPING_RULES",
    "TRENDS",
    "Cancelled",
    "Fit",
    "InputError",
    "Kernel",
    "analysis",
    "fit",
    "fit_columns",
    "kernel",
    "load",
    "plot",
    "sweep",
]

PAINTERS.append(lambda result: import_module("pestolab.figures.plotting").as_png(result))


def __getattr__(name: str) -> Any:
    """The parts with heavy imports load on first use."""
    if name == "analysis":
        return import_module("pestolab.analysis")
    if name == "sweep":
        return import_module("pestolab.experiments.sweeps").sweep
    if name == "plot":
        return import_module("pestolab.figures.plotting").plot
    raise AttributeError(f"module 'pestolab' has no attribute {name!r}")
