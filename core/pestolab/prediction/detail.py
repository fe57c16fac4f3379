"""The detail that a fit's centres miss, for rough data with too many points to solve for."""

from dataclasses import dataclass, replace
from functools import cached_property

from pestolab.inputs.options import ModelOptions
from pestolab.inputs.sample import Sample
from pestolab.prediction.local import LocalKriging
from pestolab.runtime.arrays import Floats
from pestolab.solvers.path import Prior
from pestolab.tuning.stages import tune


@dataclass(frozen=True, eq=False)
class Detail:
    """The residuals as a short-range process of their own, kriged from the nearest points."""

    prior: Prior
    residuals: Sample

    @cached_property
    def _kriging(self) -> LocalKriging:
        return LocalKriging.of(self.residuals, self.prior, zero_mean=True)

    def __call__(self, Z: Floats) -> Floats:
        return self._kriging(self.prior.coordinates.place(Z))[0]


def find_detail(sample: Sample, fitted: Floats) -> Detail | None:
    """None if the residuals look like noise."""
    residuals = replace(sample, y=sample.y - fitted)
    tuned = tune(residuals, ModelOptions(trend="constant"), refine=False)
    return Detail(tuned.prior, residuals) if tuned.structured else None
