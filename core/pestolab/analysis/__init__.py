"""Why a kernel behaves as it does: its function space, eigenvalues, frequencies and information."""

from pestolab.analysis.density import spectral_density
from pestolab.analysis.prior import prior_draw

__all__ = ["prior_draw", "spectral_density"]
