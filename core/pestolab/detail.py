"""The detail that a fit's centres miss, for rough data with too many points to solve for."""

from dataclasses import dataclass, replace
from functools import cached_property

from pestolab.arrays import Floats
from pestolab.frame import Frame
from pestolab.kernels import Kernel
from pestolab.local import LocalKriging
from pestolab.recipe import Wishes
from pestolab.sample import Sample
from pestolab.tuning.choose import tune


@dataclass(frozen=True, eq=False)
class Detail:
    """The residuals as a short-range process of their own, kriged from the nearest points."""

    kernel: Kernel
    frame: Frame
    regularization: float
    residuals: Sample

    @cached_property
    def _kriging(self) -> LocalKriging:
        sites, ridges = self.frame.place(self.residuals.X), self.residuals.ridge_factors
        return LocalKriging(
            self.kernel, sites, self.residuals.y, self.regularization * ridges, zero_mean=True
        )

    def __call__(self, Z: Floats) -> Floats:
        return self._kriging(self.frame.place(Z))[0]


def find_detail(sample: Sample, fitted: Floats) -> Detail | None:
    """None if the residuals look like noise."""
    residuals = replace(sample, y=sample.y - fitted)
    tuned = tune(residuals, Wishes(trend="constant"), refine=False)
    prior = tuned.prior
    if not tuned.structured:
        return None
    return Detail(prior.kernel, prior.frame, prior.regularization, residuals)
