"""Where the nodes lie in the unit cube. To add a layout, list it below.

Random layouts use one fixed stream, so that new noise keeps the nodes and their greedy order.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pestolab.problems.domain import unit_grid
from pestolab.runtime.arrays import Floats

FEWEST_NODES, MOST_NODES = 3, 100_000


@dataclass(frozen=True)
class Layout:
    name: str
    label: str
    #: The nodes, from their number and the dimension.
    place: Callable[[int, int], Floats]
    #: The nearest number of nodes that the layout can have, from the same two.
    count: Callable[[int, int], int] = lambda n, dimension: n
    #: Where it exists; the first is the usual one.
    dimensions: tuple[int, ...] = (2, 1)

    def nodes(self, n: int, dimension: int = 2) -> Floats:
        return self.place(n, dimension)


def _grid(n: int, dimension: int) -> Floats:
    return unit_grid(round(n ** (1 / dimension)), dimension)


def _halton(n: int, dimension: int) -> Floats:
    """SciPy's unscrambled points to the last bit, without the third of a second to import them."""
    points, bases = np.zeros((n, dimension)), np.array([2, 3][:dimension])
    rest, place = np.arange(n)[:, None], np.ones(dimension)
    while rest.any():
        (rest, digit), place = np.divmod(rest, bases), place / bases
        points += digit * place
    return points


def _sobol(n: int, dimension: int) -> Floats:
    from scipy.stats import qmc

    return np.array(qmc.Sobol(dimension, scramble=False).random_base2(math.ceil(math.log2(n)))[:n])


def _uniform(n: int, dimension: int) -> Floats:
    return np.random.default_rng([0, 1]).random((n, dimension))


def _clustered(n: int, dimension: int) -> Floats:
    """Five clusters over a thin background that holds one node in six."""
    middles = np.array([[0.2, 0.25], [0.72, 0.2], [0.5, 0.55], [0.22, 0.8], [0.82, 0.75]])
    group, spread = np.arange(n) % 6, np.random.default_rng([0, 2]).standard_normal((n, dimension))
    reflected = 1 - np.abs(1 - np.abs(middles[group % 5, :dimension] + 0.07 * spread))
    return np.where(group[:, None] == 5, _uniform(n, dimension), reflected)


def _hole(n: int, dimension: int) -> Floats:
    points = _halton(3 * n, dimension)
    return np.array(points[np.linalg.norm(points - 0.5, axis=1) > 0.24][:n])


LAYOUTS = {
    layout.name: layout
    for layout in (
        Layout("halton", "Halton", _halton),
        Layout("grid", "Grid", _grid, lambda n, d: round(n ** (1 / d)) ** d),
        Layout("sobol", "Sobol", _sobol),
        Layout("uniform", "Uniform random", _uniform),
        Layout("clustered", "Clustered", _clustered),
        Layout("hole", "With a hole", _hole),
    )
}
