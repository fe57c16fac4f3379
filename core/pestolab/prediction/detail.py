"""The detail that a fit's centres miss, for rough data with too many points to solve for."""

from dataclasses import dataclass, replace
from functools import cached_property

from pestolab.inputs.coordinates import Coordinates
from pestolab.inputs.options import ModelOptions
from pestolab.inputs.sample import Sample
from pestolab.kernels import Kernel
from pestolab.prediction.local import LocalKriging
from pestolab.runtime.arrays import Floats
from pestolab.tuning.stages import tune


@dataclass(frozen=True, eq=False)
class Detail:
    """The residuals as a short-range process of their own, kriged from the nearest points."""

    kernel: Kernel
    coordinates: Coordinates
    regularization: float
    residuals: Sample

    @cached_property
    def _kriging(self) -> LocalKriging:
        sites, ridges = self.coordinates.place(self.residuals.X), self.residuals.ridge_factors
        return LocalKriging(
            self.kernel, sites, self.residuals.y, self.regularization * ridges, zero_mean=True
        )

    def __call__(self, Z: Floats) -> Floats:
        return self._kriging(self.coordinates.place(Z))[0]


def find_detail(sample: Sample, fitted: Floats) -> Detail | None:
    """None if the residuals look like noise."""
    residuals = replace(sample, y=sample.y - fitted)
    tuned = tune(residuals, ModelOptions(trend="constant"), refine=False)
    prior = tuned.prior
    if not tuned.structured:
        return None
    return Detail(prior.kernel, prior.coordinates, prior.regularization, residuals)
