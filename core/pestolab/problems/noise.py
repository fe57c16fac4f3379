"""How true values become measurements. To add a noise model, list it below."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pestolab.errors import InputError
from pestolab.runtime.arrays import Floats


@dataclass(frozen=True)
class NoiseModel:
    name: str
    label: str
    #: The sd at each node, from the nodes, the expected values there and the noise level.
    sd: Callable[[Floats, Floats, float], float | Floats]
    #: Whether the measurements are Poisson counts rather than values with Gaussian errors.
    counts: bool = False

    def expected(self, values: Floats, everywhere: Floats, level: float) -> Floats:
        """The mean measurement for true `values`; `everywhere` samples the whole function.

        Counts are scaled so that, on average, their signal-to-noise ratio matches `level`.
        """
        if not self.counts:
            return values
        if level < 1e-4:
            raise InputError("Poisson counts need a noise level of at least 0.0001")
        floor = everywhere.min() - 0.05 * np.ptp(everywhere)
        return np.asarray(np.maximum(values - floor, 0) * (everywhere.mean() - floor) / level**2)

    def measure(self, expected: Floats, sd: float | Floats, seed: int) -> Floats:
        rng = np.random.default_rng(seed)
        if self.counts:
            return np.asarray(rng.poisson(expected), dtype=float)
        return expected + sd * rng.standard_normal(len(expected))


def _growing(nodes: Floats, expected: Floats, level: float) -> Floats:
    """Five times larger on the right edge than on the left; `level` is the root mean square."""
    ramp = 1 + 4 * nodes[:, 0]
    return np.asarray(level * ramp / np.sqrt(np.mean(ramp**2)))


NOISE_MODELS = {
    model.name: model
    for model in (
        NoiseModel("gaussian", "Same σ everywhere", lambda nodes, expected, level: level),
        NoiseModel("varying", "σ grows to the right", _growing),
        NoiseModel("poisson", "Poisson counts", lambda _, expected, __: np.sqrt(expected), True),
    )
}
