"""Why a kernel behaves as it does: its function space, eigenvalues, frequencies and information."""

from pestolab.analysis.eigen import WEIGHTINGS as WEIGHTINGS
from pestolab.analysis.eigen import circle_eigenvalues as circle_eigenvalues
from pestolab.analysis.eigen import eigenvalue_decay as eigenvalue_decay
from pestolab.analysis.eigen import karhunen_loeve as karhunen_loeve
from pestolab.analysis.eigen import mercer as mercer
from pestolab.analysis.explanation import node_spectrum as node_spectrum
from pestolab.analysis.explanation import resolution as resolution
from pestolab.analysis.fourier import fourier_norm as fourier_norm
from pestolab.analysis.fourier import fourier_series as fourier_series
from pestolab.analysis.frequencies import bochner as bochner
from pestolab.analysis.frequencies import feature_estimate as feature_estimate
from pestolab.analysis.frequencies import fourier_features as fourier_features
from pestolab.analysis.frequencies import spectral_density as spectral_density
from pestolab.analysis.function_space import bump_norms as bump_norms
from pestolab.analysis.function_space import confidence_band as confidence_band
from pestolab.analysis.function_space import envelope as envelope
from pestolab.analysis.function_space import norm_growth as norm_growth
from pestolab.analysis.function_space import posterior as posterior
from pestolab.analysis.information import greedy_information as greedy_information
from pestolab.analysis.information import information_bound as information_bound
from pestolab.analysis.information import information_curves as information_curves
from pestolab.analysis.information import information_estimate as information_estimate
from pestolab.analysis.information import information_gain as information_gain
from pestolab.analysis.information import resolved_directions as resolved_directions
from pestolab.problems.prior import prior_draw as prior_draw
