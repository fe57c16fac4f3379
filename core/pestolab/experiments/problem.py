"""The data of one experiment: nodes, truth and noisy measurements."""

from dataclasses import dataclass

import numpy as np

from pestolab.experiments.setting import PARAMETERS, Setting
from pestolab.fit_options import AUTO
from pestolab.inputs.user_kernels import kernel
from pestolab.kernels import Kernel
from pestolab.problems import FUNCTIONS, LAYOUTS, NOISE_MODELS
from pestolab.problems.domain import Domain
from pestolab.runtime.arrays import Floats, frozen
from pestolab.runtime.cache import cached


@dataclass(frozen=True, eq=False)
class Problem:
    domain: Domain
    X: Floats
    y: Floats
    #: The true sd of the noise, one or one per node.
    sd: float | Floats
    truth_at_nodes: Floats
    truth_on_grid: Floats

    @property
    def true_picture(self) -> Floats:
        return self.domain.picture(self.truth_on_grid)


@cached
def nodes(layout: str, n: int, dimension: int) -> Floats:
    return frozen(LAYOUTS[layout].nodes(n, dimension))


def stated_kernel(setting: Setting) -> Kernel:
    """The setting's kernel, with the paper's choices in place of any that are left to the data."""
    name = PARAMETERS["kernel"].default if setting.kernel == AUTO else setting.kernel
    shape = PARAMETERS["shape"].default if setting.shape == AUTO else setting.shape
    return kernel(str(name), shape=float(shape))


def truth(setting: Setting, points: Floats) -> Floats:
    """The mean measurement at any points."""
    prior = stated_kernel(setting) if FUNCTIONS[setting.function].formula is None else None
    grid = setting.domain.grid()
    values, everywhere = (_values(setting.function, prior, where) for where in (points, grid))
    return NOISE_MODELS[setting.noise_model].expected(values, everywhere, setting.noise)


@cached
def _values(function: str, prior: Kernel | None, points: Floats) -> Floats:
    return frozen(FUNCTIONS[function](points, prior))


def make_problem(setting: Setting) -> Problem:
    domain = setting.domain
    X = nodes(setting.layout, setting.n, domain.dimension)
    model, expected = NOISE_MODELS[setting.noise_model], truth(setting, X)
    sd = model.sd(X, expected, setting.noise)
    y = model.measure(expected, sd, np.random.default_rng(setting.seed))
    return Problem(domain, X, y, sd, expected, truth(setting, domain.grid()))
