"""Test problems on the unit square: true functions, node layouts and noise."""

from pestolab.problems.functions import FUNCTIONS, TrueFunction
from pestolab.problems.layouts import LAYOUTS, Layout, unit_grid
from pestolab.problems.noise import NOISE_MODELS, NoiseModel

__all__ = [
    "FUNCTIONS",
    "LAYOUTS",
    "NOISE_MODELS",
    "Layout",
    "NoiseModel",
    "TrueFunction",
    "unit_grid",
]
