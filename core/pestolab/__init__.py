"""Greedy kernel regression of noisy scattered data, stopped early by SURE."""

from pestolab.errors import Cancelled, InputError
from pestolab.fitting import fit
from pestolab.kernels import Kernel, kernel
from pestolab.model import Fit

__all__ = ["Cancelled", "Fit", "InputError", "Kernel", "fit", "kernel"]
