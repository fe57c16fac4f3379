"""The Cholesky factor of a large kernel matrix, in half the memory of the matrix."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.linalg import solve_triangular

from pestolab.kernels import Kernel
from pestolab.runtime.arrays import Floats, chunks
from pestolab.runtime.parallel import in_parallel, single_threaded_blas
from pestolab.runtime.progress import report

_PANEL = 384


def factor_bytes(count: int) -> int:
    return 4 * count * (count + _PANEL)


@dataclass(frozen=True, eq=False)
class PanelCholesky:
    """L as bands of rows, each cut off at the diagonal. Solves use L's leading block that fits."""

    panels: list[Floats]

    def _bands(self, count: int) -> list[tuple[slice, Floats]]:
        return [
            (band, panel[: band.stop - band.start, : band.stop])
            for band, panel in zip(chunks(count, 1, _PANEL), self.panels, strict=False)
        ]

    def times(self, right: Floats) -> Floats:
        return np.concatenate([rows @ right[: band.stop] for band, rows in self._bands(len(right))])

    def solve(self, right: Floats) -> Floats:
        solved = np.empty(right.shape)
        with single_threaded_blas():
            for band, rows in self._bands(len(right)):
                rest = right[band] - rows[:, : band.start] @ solved[: band.start]
                solved[band] = solve_triangular(rows[:, band], rest, lower=True, check_finite=False)
        return solved

    def solve_transposed(self, right: Floats) -> Floats:
        solved = right.copy()
        with single_threaded_blas():
            for band, rows in reversed(self._bands(len(right))):
                solved[band] = solve_triangular(rows[:, band].T, solved[band], check_finite=False)
                solved[: band.start] -= rows[:, : band.start].T @ solved[band]
        return solved


def factorize(kernel: Kernel, points: Floats, diagonal: Floats) -> PanelCholesky:
    """LLᵀ = K + diag(diagonal), one block column at a time. LinAlgError if that is singular."""
    bands = list(chunks(len(points), 1, _PANEL))
    panels = [np.empty((band.stop - band.start, band.stop)) for band in bands]

    def remainder(row: int, column: int) -> Floats:
        done = bands[column].start
        block = kernel(points[bands[row]], points[bands[column]])
        block -= panels[row][:, :done] @ panels[column][:, :done].T
        return block

    def fill(row: int, column: int) -> None:
        corner, block = panels[column][:, bands[column]], remainder(row, column)
        panels[row][:, bands[column]] = solve_triangular(
            corner, block.T, lower=True, overwrite_b=True, check_finite=False
        ).T

    with single_threaded_blas():
        for column, band in enumerate(bands):
            share = column / len(bands)
            report("solving for all points", share**2 * (3 - 2 * share))
            corner = remainder(column, column) + np.diag(diagonal[band])
            panels[column][:, band] = np.linalg.cholesky(corner)
            in_parallel(partial(fill, column=column), range(column + 1, len(bands)))
    return PanelCholesky(panels)
