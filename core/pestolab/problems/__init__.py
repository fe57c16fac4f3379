"""Test problems: true functions on their domains, node layouts and noise."""

from pestolab.problems.functions import FUNCTIONS
from pestolab.problems.layouts import LAYOUTS
from pestolab.problems.noise import NOISE_MODELS

__all__ = ["FUNCTIONS", "LAYOUTS", "NOISE_MODELS"]
