"""Rules that pick the next centre. To add one, list it in `SELECTIONS`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from pestolab.runtime.arrays import Floats


@dataclass(frozen=True)
class Selection:
    """The next centre maximises `score(P², residual)`."""

    name: str
    label: str
    score: Callable[[Floats, Floats], Floats] = lambda power, residual: power
    #: Whether the score looks at the values. One that does not must be P² itself.
    uses_values: bool = True
    #: Whether P² is the paper's equation (3), Q² − λΛ², rather than Q² as in pivoted Cholesky.
    subtracts_lebesgue: bool = True
    #: For a rule that ignores the kernel: from the points and the first row, the rows in order.
    ranking: Callable[[Floats, int], Iterator[int]] | None = None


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


_ranked = partial(Selection, uses_values=False, subtracts_lebesgue=False)
SELECTIONS = {
    rule.name: rule
    for rule in (
        Selection("p", "P: power function", uses_values=False),
        Selection("q", "Q: posterior sd", uses_values=False, subtracts_lebesgue=False),
        Selection("f", "f: residual", lambda power, residual: residual**2),
        Selection("fp", "f·P", lambda power, residual: residual**2 * np.maximum(power, 0)),
        Selection("f/p", "f/P", lambda power, residual: residual**2 / np.maximum(power, 1e-15)),
        _ranked("farthest", "Farthest point", ranking=farthest_first),
        _ranked("random", "Random", ranking=_at_random),
    )
}
