"""How true values become measurements. To add a noise model, list it below."""

import numpy as np

from pestolab.errors import InputError
from pestolab.runtime.arrays import Floats


class NoiseModel:
    """Gaussian errors of one size. Every other model overrides what it does differently."""

    name, label = "gaussian", "Same σ everywhere"

    def expected(self, values: Floats, everywhere: Floats, level: float) -> Floats:
        """The mean measurement for true `values`; `everywhere` samples the whole function."""
        return values

    def sd(self, nodes: Floats, expected: Floats, level: float) -> float | Floats:
        return level

    def measure(self, expected: Floats, sd: float | Floats, rng: np.random.Generator) -> Floats:
        return expected + sd * rng.standard_normal(len(expected))

    def stated(self, sd: float | Floats) -> float | Floats | str:
        """The `noise` argument that tells a fit the truth."""
        return sd

    def unit(self, typical_sd: float, level: float) -> float:
        """How much of a measurement makes one unit of the function."""
        return 1.0


class GrowingNoise(NoiseModel):
    """Five times larger on the right edge than on the left; the level is the root mean square."""

    name, label = "varying", "σ grows to the right"

    def sd(self, nodes: Floats, expected: Floats, level: float) -> Floats:
        ramp = 1 + 4 * nodes[:, 0]
        return np.asarray(level * ramp / np.sqrt(np.mean(ramp**2)))


class CountingNoise(NoiseModel):
    """Counts, scaled so that on average their signal-to-noise ratio matches the level."""

    name, label = "poisson", "Poisson counts"

    def expected(self, values: Floats, everywhere: Floats, level: float) -> Floats:
        if level < 1e-4:
            raise InputError("Poisson counts need a noise level of at least 0.0001")
        floor = everywhere.min() - 0.05 * np.ptp(everywhere)
        return np.asarray(np.maximum(values - floor, 0) * (everywhere.mean() - floor) / level**2)

    def sd(self, nodes: Floats, expected: Floats, level: float) -> Floats:
        return np.sqrt(expected)

    def measure(self, expected: Floats, sd: float | Floats, rng: np.random.Generator) -> Floats:
        return np.asarray(rng.poisson(expected), dtype=float)

    def stated(self, sd: float | Floats) -> str:
        return self.name

    def unit(self, typical_sd: float, level: float) -> float:
        return typical_sd / level or 1.0


NOISE_MODELS = {model.name: model for model in (NoiseModel(), GrowingNoise(), CountingNoise())}
