"""Rules that pick the next centre. To add one, list it in `SELECTIONS`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from pestolab.runtime.arrays import Floats


@dataclass(frozen=True)
class Selection:
    """The next centre maximises `score(P², residual)`."""

    name: str
    label: str
    score: Callable[[Floats, Floats], Floats]
    #: Whether the score looks at the values. One that does not must be P² itself.
    uses_values: bool = True
    #: Whether P² is the paper's equation (3), Q² − λΛ², rather than Q² as in pivoted Cholesky.
    subtracts_lebesgue: bool = True
    #: For a rule that ignores the kernel: from the points and the first row, the rows in order.
    ranking: Callable[[Floats, int], Iterator[int]] | None = None


def _power(power: Floats, residual: Floats) -> Floats:
    return power


def _residual(power: Floats, residual: Floats) -> Floats:
    return np.square(residual)


def _residual_times_power(power: Floats, residual: Floats) -> Floats:
    return np.square(residual) * np.maximum(power, 0)


def _residual_over_power(power: Floats, residual: Floats) -> Floats:
    return np.square(residual) / np.maximum(power, 1e-15)


def _at_random(points: Floats, first: int) -> Iterator[int]:
    """One fixed shuffle, so that new noise keeps the centres."""
    yield first
    yield from np.random.default_rng([0, 3]).permutation(len(points)).tolist()


def farthest_first(points: Floats, first: int) -> Iterator[int]:
    """Each row is the farthest from those before it."""
    # Single precision is twice as quick, and lets ties on a grid fall alike in any units.
    centred = points - points.mean(axis=0)
    axes = np.ascontiguousarray((centred / (np.abs(centred).max() or 1)).T, dtype=np.float32)
    nearest, row = np.full(len(points), np.inf, dtype=np.float32), first
    for _ in points:
        yield row
        gaps = axes - axes[:, row : row + 1]
        np.minimum(nearest, np.einsum("ij,ij->j", gaps, gaps), out=nearest)
        nearest[row] = -1
        row = int(nearest.argmax())


SELECTIONS = {
    rule.name: rule
    for rule in (
        Selection("p", "P: power function", _power, uses_values=False),
        Selection("q", "Q: posterior sd", _power, uses_values=False, subtracts_lebesgue=False),
        Selection("f", "f: residual", _residual),
        Selection("fp", "f·P", _residual_times_power),
        Selection("f/p", "f/P", _residual_over_power),
        Selection("farthest", "Farthest point", _power, False, False, farthest_first),
        Selection("random", "Random", _power, False, False, _at_random),
    )
}
