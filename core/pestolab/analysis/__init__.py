"""Why a kernel behaves as it does: its function space, eigenvalues, frequencies and information."""

from pestolab.analysis.eigen import (
    WEIGHTINGS,
    circle_eigenvalues,
    eigenvalue_decay,
    karhunen_loeve,
    mercer,
)
from pestolab.analysis.fourier import fourier_norm, fourier_series
from pestolab.analysis.frequencies import (
    bochner,
    feature_estimate,
    fourier_features,
    spectral_density,
)
from pestolab.analysis.function_space import (
    bump_norms,
    confidence_band,
    envelope,
    norm_growth,
    posterior,
)
from pestolab.analysis.information import (
    greedy_information,
    information_bound,
    information_curves,
    information_estimate,
    information_gain,
    resolved_directions,
)
from pestolab.analysis.nodes import node_spectrum, resolution
from pestolab.problems.prior import prior_draw

__all__ = [
    "WEIGHTINGS",
    "bochner",
    "bump_norms",
    "circle_eigenvalues",
    "confidence_band",
    "eigenvalue_decay",
    "envelope",
    "feature_estimate",
    "fourier_features",
    "fourier_norm",
    "fourier_series",
    "greedy_information",
    "information_bound",
    "information_curves",
    "information_estimate",
    "information_gain",
    "karhunen_loeve",
    "mercer",
    "node_spectrum",
    "norm_growth",
    "posterior",
    "prior_draw",
    "resolution",
    "resolved_directions",
    "spectral_density",
]
