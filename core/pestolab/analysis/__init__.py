"""Why a kernel behaves as it does: its function space, eigenvalues, frequencies and information."""

from pestolab.analysis.density import spectral_density
from pestolab.analysis.eigen import (
    WEIGHTINGS,
    Decay,
    Mercer,
    TruncatedDraw,
    circle_eigenvalues,
    eigenvalue_decay,
    karhunen_loeve,
    mercer,
)
from pestolab.analysis.frequencies import (
    Bochner,
    FeatureEstimate,
    bochner,
    feature_estimate,
    fourier_features,
)
from pestolab.analysis.function_space import (
    BumpNorms,
    ConfidenceBand,
    NormGrowth,
    Posterior,
    bump_norms,
    confidence_band,
    norm_growth,
    posterior,
)
from pestolab.analysis.information import (
    GreedyDesign,
    InformationBound,
    InformationCurves,
    greedy_information,
    information_bound,
    information_curves,
    information_estimate,
    information_gain,
    resolved_directions,
)
from pestolab.analysis.nodes import NodeSpectrum, Resolution, node_spectrum, resolution
from pestolab.analysis.prior import prior_draw

__all__ = [
    "WEIGHTINGS",
    "Bochner",
    "BumpNorms",
    "ConfidenceBand",
    "Decay",
    "FeatureEstimate",
    "GreedyDesign",
    "InformationBound",
    "InformationCurves",
    "Mercer",
    "NodeSpectrum",
    "NormGrowth",
    "Posterior",
    "Resolution",
    "TruncatedDraw",
    "bochner",
    "bump_norms",
    "circle_eigenvalues",
    "confidence_band",
    "eigenvalue_decay",
    "feature_estimate",
    "fourier_features",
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
