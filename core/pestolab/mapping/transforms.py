"""Transforms of the value: the fit sees the transformed value, the user never does."""

import numpy as np
import pandas as pd

from pestolab.runtime.arrays import Floats


class Transform:
    """The identity."""

    name = "none"
    lower_bound = -np.inf  # values must lie above it

    def forward(self, values: Floats) -> Floats:
        """The values as the fit sees them."""
        return values

    def forward_std(self, values: Floats, std: Floats) -> Floats:
        """The errors of the values as the fit sees them."""
        return std

    def backward(self, fitted: Floats) -> Floats:
        """Fitted values in the user's units."""
        return fitted

    def backward_std(self, fitted: Floats, std: Floats) -> Floats:
        """The sd of fitted values in the user's units."""
        return std


class Log(Transform):
    """Fit log(value). The prediction is the median of a log-normal law, and std is its sd."""

    name = "log"
    lower_bound = 0.0

    def forward(self, values: Floats) -> Floats:
        return np.log(values)

    def forward_std(self, values: Floats, std: Floats) -> Floats:
        return np.sqrt(np.log1p((std / values) ** 2))

    def backward(self, fitted: Floats) -> Floats:
        return np.exp(np.clip(fitted, -700, 700))  # a trend must not reach 0 or infinity

    def backward_std(self, fitted: Floats, std: Floats) -> Floats:
        variance = np.minimum(std**2, 700)
        return self.backward(fitted + variance) * np.sqrt(-np.expm1(-variance))


TRANSFORMS = {transform.name: transform for transform in (Transform(), Log())}


def crowd_towards_zero(values: Floats, ratio: float, skewness: float) -> bool:
    """Whether no value is negative, and their range and their skewness exceed these."""
    is_wide = 0 <= ratio * values.min() < values.max()
    return bool(is_wide and pd.Series(values / values.max()).skew() > skewness)
