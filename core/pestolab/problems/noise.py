"""How true values become measurements. To add a noise model, list it below."""

import numpy as np

from pestolab.errors import InputError
from pestolab.runtime.arrays import Floats


class NoiseModel:
    """Gaussian errors of one size. Every other model overrides what it does differently."""

    name, label = "gaussian", "Same σ everywhere"

    def at(self, level: float) -> "NoiseModel":
        """The model that serves for this noise level."""
        return self

    def gain(self, everywhere: Floats, level: float) -> float:
        """By how much the mean measurement rises for one unit of the function."""
        return 1.0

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


class GrowingNoise(NoiseModel):
    """Five times larger on the right edge than on the left; the level is the root mean square."""

    name, label = "varying", "σ grows to the right"

    def sd(self, nodes: Floats, expected: Floats, level: float) -> Floats:
        ramp = 1 + 4 * nodes[:, 0]
        return np.asarray(level * ramp / np.sqrt(np.mean(ramp**2)))


class CountingNoise(NoiseModel):
    """Counts, scaled so that on average their signal-to-noise ratio matches the level."""

    name, label = "poisson", "Poisson counts"

    def at(self, level: float) -> NoiseModel:
        """Less noise takes ever more counts, whose errors become Gaussian and at last vanish."""
        return self if level >= 1e-4 else NoiseModel()

    def _floor(self, everywhere: Floats) -> float:
        return float(everywhere.min() - 0.05 * (np.ptp(everywhere) or 1))

    def gain(self, everywhere: Floats, level: float) -> float:
        return float(everywhere.mean() - self._floor(everywhere)) / level**2

    def expected(self, values: Floats, everywhere: Floats, level: float) -> Floats:
        counts = np.maximum(values - self._floor(everywhere), 0) * self.gain(everywhere, level)
        if counts.max() > 1e18:
            raise InputError(f"this function is too large to count with σ = {level:g}; raise σ")
        return np.asarray(counts)

    def sd(self, nodes: Floats, expected: Floats, level: float) -> Floats:
        return np.sqrt(expected)

    def measure(self, expected: Floats, sd: float | Floats, rng: np.random.Generator) -> Floats:
        return np.asarray(rng.poisson(expected), dtype=float)

    def stated(self, sd: float | Floats) -> str:
        return self.name


class WildNoise(NoiseModel):
    """About one node in 25 is faulty, and has 20 times the error. The fit is not told which."""

    name, label = "wild", "A few wild values"

    def sd(self, nodes: Floats, expected: Floats, level: float) -> Floats:
        return level * np.where(np.random.default_rng([0, 3]).random(len(nodes)) < 0.04, 20.0, 1.0)

    def stated(self, sd: float | Floats) -> float:
        return float(np.min(sd))


NOISE_MODELS = {
    model.name: model for model in (NoiseModel(), GrowingNoise(), CountingNoise(), WildNoise())
}
