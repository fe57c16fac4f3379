"""Greedy selection of centres, in lazy blocks.

With j centres, A = K_j + λI = LLᵀ and V = L⁻¹K(centres, X). Then Q² = 1 − ‖V[:, i]‖², the cardinal
functions are L⁻ᵀV, Λ² is their squared norm, and the paper's power function is P² = Q² − λΛ².

Q² only falls, and it bounds P² from above. So centres can be picked from a small pool of nodes with
large Q² for as long as the winner beats every Q² outside the pool; one matrix product then brings
all nodes up to date. The order is the one that the step-by-step algorithm gives.
"""

import math
from dataclasses import dataclass

import numpy as np

from pestolab.arrays import Floats, Indices, chunks
from pestolab.cache import digest
from pestolab.kernels import Kernel
from pestolab.parallel import in_parallel, single_threaded_blas
from pestolab.progress import report
from pestolab.selection import SELECTIONS, Selection

#: A pivot Q² + λ below this is rounding error: the kernel matrix has no more numerical rank.
RANK_TOLERANCE = 1e-13
# Scores this close count as tied, so that rounding does not choose between symmetric nodes.
_TIE_TOLERANCE = 2e-15
_SMALLEST_POOL = 512
_SHORTEST_BLOCK = 8
_LONGEST_BLOCK = 128


@dataclass(frozen=True, eq=False)
class Basis:
    """The Newton basis of the greedy centres, at the nodes."""

    #: Rows of X in the order picked.
    order: Indices
    #: V, with one row a step and one column a node.
    at_nodes: Floats
    #: L⁻¹, lower triangular.
    inverse: Floats
    #: Whether the selection ended because the kernel matrix has no more numerical rank.
    exhausted: bool

    @property
    def pivots(self) -> Floats:
        """Q² + λ at each centre, just before it was picked."""
        return np.diagonal(self.inverse) ** -2.0

    @property
    def fingerprint(self) -> bytes:
        return digest(self.order, self.pivots)


def build_basis(
    X: Floats,
    kernel: Kernel,
    regularization: float,
    steps: int,
    rule: Selection = SELECTIONS["p"],
    values: Floats | None = None,
    start: Basis | None = None,
) -> Basis:
    """Pick up to `steps` centres among the rows of X, going on from `start` if it is given."""
    state = _Selector(X, kernel, regularization, min(steps, len(X)), rule, values, start)
    width = len(X) if rule.uses_values else _SMALLEST_POOL
    with single_threaded_blas():
        while state.count < len(state.order) and not state.exhausted:
            report("selecting centres", state.count / len(state.order))
            picked = state.add_block(width)
            if picked < _SHORTEST_BLOCK:
                width = min(2 * width, len(X))
            elif picked > 48 and not rule.uses_values:
                width = max(width // 2, _SMALLEST_POOL)
    j = state.count
    return Basis(state.order[:j], state.V[:j], state.inverse[:j, :j], state.exhausted)


class _Selector:
    """The preallocated, growing factorisation."""

    def __init__(
        self,
        X: Floats,
        kernel: Kernel,
        regularization: float,
        steps: int,
        rule: Selection,
        values: Floats | None,
        start: Basis | None,
    ) -> None:
        self.X, self.kernel, self.regularization, self.rule = X, kernel, regularization, rule
        self.order = np.empty(steps, dtype=np.intp)
        self.V = np.empty((steps, len(X)))
        self.inverse = np.zeros((steps, steps))
        self.values = np.zeros(len(X)) if values is None else values
        self.residual = self.values.copy()
        #: Q², and −∞ at the centres so that none is picked twice.
        self.unexplained = np.ones(len(X))
        self.count = 0
        self.exhausted = False
        if start is not None:
            j = len(start.order)
            self.order[:j], self.V[:j] = start.order, start.at_nodes
            self.inverse[:j, :j] = start.inverse
            self._account_for(j)

    def add_block(self, width: int) -> int:
        """Pick what can be proved best from a pool of about `width` nodes; return how many."""
        first, n = self.count, len(self.X)
        if 2 * width >= n:
            longest = len(self.V) if self.rule.uses_values or not first else _LONGEST_BLOCK
            end = self._pick(np.arange(n), self.V[: first + longest], -math.inf)
        else:
            inside = self.unexplained >= np.partition(self.unexplained, -width)[-width]
            pool = np.flatnonzero(inside)
            # At first nearly all nodes tie at Q² = 1; look for a smaller pool again soon.
            longest = _SHORTEST_BLOCK if len(pool) > 2 * width else _LONGEST_BLOCK
            local = np.empty((min(first + longest, len(self.V)), len(pool)))
            local[:first] = self.V[:first].take(pool, axis=1)
            end = self._pick(pool, local, self.unexplained[~inside].max(initial=-math.inf))
            self._fill_rows(first, end)
        self._account_for(end)
        return end - first

    def _pick(self, pool: Indices, V: Floats, bound: float) -> int:
        """Take greedy steps within the pool, whose columns are V; return the new centre count."""
        lam, inverse, rule = self.regularization, self.inverse, self.rule
        points = self.X[pool]
        unexplained, residual = self.unexplained[pool], self.residual[pool]
        tracked = rule.subtracts_lebesgue and lam > 0
        lebesgue = self._lebesgue(V) if tracked else np.zeros(len(pool))
        for j in range(self.count, len(V)):
            score = rule.score(unexplained - lam * lebesgue, residual)
            if rule.uses_values:
                score[unexplained + lam < RANK_TOLERANCE] = -math.inf
            best = score.max()
            tied = best - _TIE_TOLERANCE * (abs(best) if rule.uses_values else 1 - best)
            if tied <= bound and bound > -math.inf:
                return j
            z = int(np.argmax(score >= tied)) if best > -math.inf else int(unexplained.argmin())
            if not unexplained[z] + lam >= RANK_TOLERANCE:
                self.exhausted = True
                return j
            if j % 16 == 15:
                report("selecting centres", j / len(self.order))

            pivot = math.sqrt(unexplained[z] + lam)
            column = V[:j, z].copy()
            cardinal = column @ inverse[:j, :j]
            row = self.kernel(points[z : z + 1], points)[0]
            row -= column @ V[:j]
            row /= pivot
            if tracked:
                newest = row / pivot
                overlap = (inverse[:j, :j] @ cardinal) @ V[:j]
                lebesgue += newest * (newest * (1 + cardinal @ cardinal) - 2 * overlap)
            if rule.uses_values:
                residual -= residual[z] / pivot * row
            unexplained -= row * row
            unexplained[z] = -math.inf
            V[j], self.order[j] = row, pool[z]
            inverse[j, :j], inverse[j, j] = cardinal / -pivot, 1 / pivot
        return len(V)

    def _lebesgue(self, V: Floats) -> Floats:
        """Λ² at the columns of V."""
        j = self.count

        def squared_norms(part: slice) -> Floats:
            squares = np.zeros(part.stop - part.start)
            # Bands of columns skip most of the zeros in the triangle.
            for band in chunks(j, 1, 128):
                cardinal = self.inverse[band.start : j, band].T @ V[band.start : j, part]
                squares += np.einsum("ij,ij->j", cardinal, cardinal)
            return squares

        return np.concatenate(in_parallel(squared_norms, chunks(V.shape[1], j, 2**16 + 128 * j)))

    def _fill_rows(self, first: int, end: int) -> None:
        """Compute the block's rows of V at all nodes."""
        picks = self.order[first:end]
        overlap = self.V[:first, picks].T

        def fill(part: slice) -> None:
            block = self.kernel(self.X[picks], self.X[part])
            block -= overlap @ self.V[:first, part]
            np.matmul(self.inverse[first:end, first:end], block, out=self.V[first:end, part])

        if end > first:
            in_parallel(fill, chunks(len(self.X), 1, 2500))

    def _account_for(self, end: int) -> None:
        """Take the rows of V up to `end` out of Q² and out of the residual."""
        rows, picks = self.V[self.count : end], self.order[:end]
        self.unexplained -= np.einsum("ij,ij->j", rows, rows)
        self.unexplained[picks] = -math.inf
        if self.rule.uses_values:
            self.residual -= (self.inverse[self.count : end, :end] @ self.values[picks]) @ rows
        self.count = end
