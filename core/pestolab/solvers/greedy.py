"""Greedy selection of centres, in lazy blocks.

With j centres, A = K_j + λI = LLᵀ and V = L⁻¹K(centres, X). Then Q² = 1 − ‖V[:, i]‖², the cardinal
functions are L⁻ᵀV, Λ² is their squared norm, and the paper's power function is P² = Q² − λΛ².

Q² only falls, and it bounds P² from above. So centres can be picked from a small pool of nodes with
large Q² for as long as the winner beats every Q² outside the pool; one matrix product then brings
all nodes up to date. Within the pool, Λ² is needed only where Q² is large enough to win. The order
is the one that the step-by-step algorithm gives.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dtrtri

from pestolab.kernels import Kernel
from pestolab.runtime.arrays import Floats, Indices, chunks, column_squares
from pestolab.runtime.cache import digest
from pestolab.runtime.parallel import in_parallel, single_threaded_blas
from pestolab.runtime.progress import report, stop_if_cancelled
from pestolab.solvers.selection import SELECTIONS, Selection

#: A pivot Q² + λ below this is rounding error: the kernel matrix has no more numerical rank.
RANK_TOLERANCE = 1e-13
# Scores this close count as tied, so that rounding does not choose between symmetric nodes.
_TIE_TOLERANCE = 2e-15
# A wider pool makes each step slower but each block longer. Measured best: this many times √n.
_POOL_FACTOR = 4
_SHORT_BLOCK = 12
_LONGEST_BLOCK = 96
# Λ² is tracked over the whole pool once centres × rivals exceed this many times its size.
_RIVAL_WORK = 16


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
    start: Basis | int | None = None,
) -> Basis:
    """Pick up to `steps` centres among the rows of X. `start` is the first row, or a basis."""
    state = _Selector(X, kernel, regularization, min(steps, len(X)), rule, values, start)
    has_pool = not (rule.uses_values or rule.ranking)
    width = usual = _POOL_FACTOR * math.isqrt(len(X)) if has_pool else len(X)
    with single_threaded_blas():
        while state.count < len(state.order) and not state.exhausted:
            report("selecting centres", state.count / len(state.order))
            picked = state.add_block(width)
            if picked < _SHORT_BLOCK:
                width = min(2 * width, len(X))
            elif picked >= 2 * _SHORT_BLOCK and width < len(X) - state.count:
                width = max(width // 2, usual)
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
        start: Basis | int | None,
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
        self.first = int(start.order[0]) if isinstance(start, Basis) else start
        self.ranking = rule.ranking(X, self.first or 0) if rule.ranking else None
        if isinstance(start, Basis):
            j = len(start.order)
            self.order[:j], self.V[:j] = start.order, start.at_nodes
            self.inverse[:j, :j] = start.inverse
            self._account_for(j)

    def add_block(self, width: int) -> int:
        """Pick what can be proved best from a pool of about `width` nodes; return how many."""
        first, n = self.count, len(self.X)
        # Leaving the centres out of the pool pays once they are many.
        takes_all = 2 * width >= n and (4 * first < n or self.ranking is not None)
        if takes_all:
            local = self.V[: first + _LONGEST_BLOCK]
            picks, pivots = self._pick(np.arange(n), local, -math.inf)
        else:
            # Centres are at −∞, and stay out even when few other nodes are left.
            least = max(np.partition(self.unexplained, -width)[-width], -1.0)
            inside = self.unexplained >= least
            pool = np.flatnonzero(inside)
            # At first nearly all nodes tie at Q² = 1; look for a smaller pool again soon.
            longest = _SHORT_BLOCK if len(pool) > 2 * width else _LONGEST_BLOCK
            local = np.empty((min(first + longest, len(self.V)), len(pool)))
            bands = chunks(first, n, 2**19)
            in_parallel(lambda rows: self.V[rows].take(pool, 1, local[rows], "clip"), bands)
            bound = self.unexplained.max(where=~inside, initial=-math.inf)
            picks, pivots = self._pick(pool, local, bound)
        if picks:
            end = first + len(picks)
            if not self.inverse[end - 1, end - 1]:  # `_Rivals` has not done it along the way
                self._extend_inverse(local[:end, picks].T, pivots)
            if not takes_all:
                self._fill_rows(first, end)
            self._account_for(end)
        return len(picks)

    def _pick(self, pool: Indices, V: Floats, bound: float) -> tuple[list[int], list[float]]:
        """Take greedy steps within the pool, whose columns are V: the picks and their pivots."""
        lam, rule, first = self.regularization, self.rule, self.count
        row_at = self.kernel.rows_among(self.X[pool])
        unexplained, residual = self.unexplained[pool], self.residual[pool]
        lebesgue: _Lebesgue | _Rivals | None = None
        if rule.subtracts_lebesgue and lam > 0:
            lebesgue = (_Lebesgue if rule.uses_values else _Rivals)(self.inverse, V, first, lam)
        picks: list[int] = []
        pivots: list[float] = []
        for j in range(first, len(V)):
            power = lebesgue.power(unexplained) if lebesgue else unexplained
            if power is None:
                lebesgue = _Lebesgue(self.inverse, V, j, lam)
                power = lebesgue.power(unexplained)
            score = rule.score(power, residual)
            if rule.uses_values:
                score[unexplained + lam < RANK_TOLERANCE] = -math.inf
            best = score.item(score.argmax())
            tied = best - _TIE_TOLERANCE * (abs(best) if rule.uses_values else 1 - best)
            if tied <= bound and bound > -math.inf:
                break
            z = int((score >= tied).argmax())
            if self.ranking:
                z = next((k for k in self.ranking if unexplained[k] + lam >= RANK_TOLERANCE), z)
            elif j == 0 and self.first is not None:
                z = self.first  # all nodes tie at first, so the pool holds them all
            squared_pivot = unexplained.item(z) + lam
            if not (best > -math.inf and squared_pivot >= RANK_TOLERANCE):
                self.exhausted = True
                break
            if j % 8 == 7:
                stop_if_cancelled()

            pivot = math.sqrt(squared_pivot)
            row = row_at(z)
            row -= V[:j, z].dot(V[:j])
            row = np.divide(row, pivot, out=V[j])
            if lebesgue:
                lebesgue.add(z, row, pivot)
            if rule.uses_values:
                residual -= residual[z] / pivot * row
            unexplained -= row * row
            unexplained[z] = -math.inf
            self.order[j] = pool[z]
            picks.append(z)
            pivots.append(pivot)
        return picks, pivots

    def _extend_inverse(self, rows: Floats, pivots: list[float]) -> None:
        """Add to L⁻¹ the block whose rows of L are `rows`, with `pivots` on the diagonal."""
        first, end = self.count, rows.shape[1]
        corner = dtrtri(np.tril(rows[:, first:], -1) + np.diag(pivots), lower=1)[0]
        self.inverse[first:end, first:end] = corner
        self.inverse[first:end, :first] = -corner @ (rows[:, :first] @ self.inverse[:first, :first])

    def _fill_rows(self, first: int, end: int) -> None:
        """Compute the block's rows of V at all nodes."""
        picks = self.order[first:end]
        overlap = self.V[:first, picks].T

        def fill(part: slice) -> None:
            block = self.kernel(self.X[picks], self.X[part])
            block -= overlap @ self.V[:first, part]
            np.matmul(self.inverse[first:end, first:end], block, out=self.V[first:end, part])

        in_parallel(fill, chunks(len(self.X), 1, 2500))

    def _account_for(self, end: int) -> None:
        """Take the rows of V up to `end` out of Q² and out of the residual."""
        rows, picks = self.V[self.count : end], self.order[:end]
        self.unexplained -= column_squares(rows)
        self.unexplained[picks] = -math.inf
        if self.rule.uses_values:
            self.residual -= (self.inverse[self.count : end, :end] @ self.values[picks]) @ rows
        self.count = end


class _Rivals:
    """Λ² at just the nodes that may win: those whose Q² reaches the P² of the largest Q².

    While Q² is far above λ, that is about one node. Its cardinal functions are also the next row
    of L⁻¹, which this keeps up to date.
    """

    def __init__(self, inverse: Floats, V: Floats, count: int, lam: float) -> None:
        self._inverse, self._V, self._count, self._lam = inverse, V, count, lam

    def _cardinal(self, nodes: int | Indices) -> Floats:
        j = self._count
        return np.ascontiguousarray(self._V[:j, nodes].T) @ self._inverse[:j, :j]

    def power(self, unexplained: Floats) -> Floats | None:
        """P² where it may be largest, and Q² elsewhere. None once `_Lebesgue` would be quicker."""
        self._top = top = int(unexplained.argmax())
        self._at_top = cardinal = self._cardinal(top)
        power = unexplained.copy()
        power[top] = least = unexplained.item(top) - self._lam * cardinal.dot(cardinal)
        (rivals,) = (power >= least - _TIE_TOLERANCE).nonzero()
        if self._count * max(len(rivals), _RIVAL_WORK) > _RIVAL_WORK * len(power):
            return None
        if len(rivals) > 1:
            lebesgue = column_squares(self._cardinal(rivals).T)
            power[rivals] = unexplained[rivals] - self._lam * lebesgue
        return power

    def add(self, z: int, row: Floats, pivot: float) -> None:
        j, cardinal = self._count, self._at_top if z == self._top else self._cardinal(z)
        np.divide(cardinal, -pivot, out=self._inverse[j, :j])
        self._inverse[j, j] = 1 / pivot
        self._count += 1


class _Lebesgue:
    """Λ² over a pool, through a block of steps.

    With C the cardinal functions at the pool, Λ² is the diagonal of CᵀC. A step adds tgᵀ + gtᵀ to
    that matrix, so any one of its rows is a product with C and the t and g so far.
    """

    def __init__(self, inverse: Floats, V: Floats, count: int, lam: float) -> None:
        j, steps, self._used = count, len(V) - count, count
        self._rows = np.empty((j + 2 * steps, V.shape[1]))
        #: Pairs each row of C with itself, and each t with its g.
        self._partner = np.concatenate([np.arange(j), j + (np.arange(2 * steps) ^ 1)])

        def fill(part: slice) -> None:
            # Bands of columns skip most of the zeros in the triangle.
            for band in chunks(j, 1, 64):
                below = slice(band.start, j)
                np.matmul(inverse[below, band].T, V[below, part], out=self._rows[band, part])

        half = (V.shape[1] + 1) // 2 if j > 128 else V.shape[1]
        in_parallel(fill, chunks(V.shape[1], 1, min(half, 2500)))
        self._lam = lam
        #: λΛ².
        self.ridged: Floats = lam * column_squares(self._rows[:j])

    def power(self, unexplained: Floats) -> Floats:
        return unexplained - self.ridged

    def add(self, z: int, row: Floats, pivot: float) -> None:
        """Node z becomes a centre, with this row of V; its cardinal function t is row / pivot."""
        k, rows = self._used, self._rows
        t = np.divide(row, pivot, out=rows[k])
        weights = rows[self._partner[: k + 1], z]
        weights[k] = -0.5 - 0.5 * self.ridged.item(z) / self._lam
        g = np.negative(weights).dot(rows[: k + 1], out=rows[k + 1])
        change = g * t
        change *= 2 * self._lam
        self.ridged += change
        self._used += 2
