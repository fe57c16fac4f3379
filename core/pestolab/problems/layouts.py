"""Where the nodes lie in the unit square. To add a layout, list it below.

Random layouts use one fixed stream, so that new noise keeps the nodes and their greedy order.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pestolab.runtime.arrays import Floats


@dataclass(frozen=True)
class Layout:
    name: str
    label: str
    nodes: Callable[[int], Floats]
    #: The nearest node count that the layout can have.
    count: Callable[[int], int] = int


def unit_grid(side: int) -> Floats:
    """side × side points that include the edges, with x running fastest."""
    axis = np.linspace(0, 1, side)
    return np.column_stack([np.tile(axis, side), np.repeat(axis, side)])


def _halton(n: int) -> Floats:
    from scipy.stats import qmc

    return np.ascontiguousarray(qmc.Halton(2, scramble=False).random(n))


def _sobol(n: int) -> Floats:
    from scipy.stats import qmc

    return np.array(qmc.Sobol(2, scramble=False).random_base2(math.ceil(math.log2(n)))[:n])


def _uniform(n: int) -> Floats:
    return np.random.default_rng([0, 1]).random((n, 2))


def _clustered(n: int) -> Floats:
    """Five clusters over a thin background that holds one node in six."""
    middles = np.array([[0.2, 0.25], [0.72, 0.2], [0.5, 0.55], [0.22, 0.8], [0.82, 0.75]])
    group = np.arange(n) % 6
    scattered = middles[group % 5] + 0.07 * np.random.default_rng([0, 2]).standard_normal((n, 2))
    reflected = 1 - np.abs(1 - np.abs(scattered))
    return np.where(group[:, None] == 5, _uniform(n), reflected)


def _hole(n: int) -> Floats:
    points = _halton(2 * n)
    return np.array(points[np.hypot(*(points - 0.5).T) > 0.24][:n])


LAYOUTS = {
    layout.name: layout
    for layout in (
        Layout("halton", "Halton", _halton),
        Layout("grid", "Grid", lambda n: unit_grid(math.isqrt(n)), lambda n: round(n**0.5) ** 2),
        Layout("sobol", "Sobol", _sobol),
        Layout("uniform", "Uniform random", _uniform),
        Layout("clustered", "Clustered", _clustered),
        Layout("hole", "With a hole", _hole),
    )
}
