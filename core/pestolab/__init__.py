"""Greedy kernel regression of noisy scattered data, stopped early by SURE."""

from pestolab.errors import Cancelled, InputError
from pestolab.kernels import Kernel, kernel

__all__ = ["Cancelled", "InputError", "Kernel", "kernel"]
