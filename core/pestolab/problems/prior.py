"""A fixed function drawn from a kernel's prior."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pestolab.errors import InputError
from pestolab.inputs import checks
from pestolab.kernels import Kernel
from pestolab.problems.spectrum import MAX_DIMENSION, radial_spectrum
from pestolab.runtime.arrays import Floats, chunks
from pestolab.runtime.progress import report

Complexes = NDArray[np.complex128]

MAX_SEED = 2**64 - 1
_WAVES = 1024
_SIDES = (512, 1024)
# Cells beyond each face of the cube: a cubic spline reads two on either side.
_MARGIN = 2
_MAX_EVALUATED = 2**24


def prior_draw(kernel: Kernel, dimension: int = 2, seed: int = 0) -> Callable[[Floats], Floats]:
    """One function from GP(0, κ) on the unit cube. It maps points, one a row, to values.

    The draw is a sum of 1,024 plane waves with Gaussian amplitudes. Their frequencies cover the
    kernel's spectral density, with extra, weaker waves in its tail so that rough kernels stay
    rough. Over seeds the covariance is κ; one seed's waves miss it by a few hundredths.

    In one and two dimensions the sum is tabulated once and read through a cubic spline, which
    smooths detail finer than a cell: 1/512² of the line, 1/512 to 1/1024 of the square's side.
    In more dimensions, and outside the cube, every wave is summed at every point, which is slower.
    """
    dimension = checks.whole_number("dimension", dimension, 1, MAX_DIMENSION)
    return _draw(kernel, dimension, checks.whole_number("seed", seed, 0, MAX_SEED))


# A test function is asked for again at the nodes, on the grid and for every repeat.
@lru_cache(maxsize=4)
def _draw(kernel: Kernel, dimension: int, seed: int) -> "_Draw":
    rng = np.random.default_rng([1, seed])
    radii, variances = _shells(kernel, dimension, rng)
    directions = rng.standard_normal((_WAVES, dimension))
    frequencies = directions * (radii / np.linalg.norm(directions, axis=1))[:, None]
    amplitudes = np.sqrt(variances) * (rng.standard_normal((_WAVES, 2)) @ np.array([1, 1j]))
    if dimension > 2:
        return _Draw(frequencies, amplitudes, None)
    # About one cell a radian for nine tenths of the variance.
    side = int(np.clip(radii[np.searchsorted(np.cumsum(variances), 0.9)], *_SIDES))
    return _Draw(frequencies, amplitudes, _spline_table(frequencies, amplitudes, side))


def _shells(kernel: Kernel, dimension: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Rising values of ‖ω‖, one from each stratum, and the variance that each stands for."""
    radii, variance = radial_spectrum(kernel, dimension)
    effort = np.cumsum(np.cbrt(variance))
    edges = np.linspace(0, effort[-1], _WAVES + 1)
    held = np.diff(np.interp(edges, effort, np.cumsum(variance)))
    return np.interp(rng.uniform(edges[:-1], edges[1:]), effort, radii), held / held.sum()


def _spline_table(frequencies: Floats, amplitudes: Complexes, side: int) -> Floats:
    """Cubic B-spline coefficients of the waves on a grid, as one matrix product."""
    dimension = frequencies.shape[1]
    turns = frequencies / _cells(side**2 if dimension == 1 else side)
    # A wave's spline coefficients are its samples over the spline's gain at that frequency.
    gain = np.prod((2 + np.cos(turns)) / 3, axis=1)
    start = amplitudes / gain * np.exp(-1j * _MARGIN * turns.sum(axis=1))
    # A line is folded into rows, so that it factors as the square does.
    down = turns[:, 0] * (side if dimension == 1 else 1)
    rows = _rotations(start, down, side)
    conjugate_columns = _rotations(np.ones_like(start), -turns[:, -1], side)
    table: Floats = rows.view(float) @ conjugate_columns.view(float).T
    return table.ravel() if dimension == 1 else table


def _rotations(start: Complexes, turn: Floats, count: int) -> Complexes:
    """Row k is start × exp(i k turn). Running products are much faster than exponentials."""
    factors = np.tile(np.exp(1j * turn), (count, 1))
    factors[0] = start
    return np.cumprod(factors, axis=0, out=factors)


def _cells(entries: int) -> int:
    return entries - 1 - 2 * _MARGIN


@dataclass(frozen=True, eq=False)
class _Draw:
    frequencies: Floats
    amplitudes: Complexes
    table: Floats | None

    def __call__(self, X: ArrayLike) -> Floats:
        from scipy.ndimage import map_coordinates

        points, dimension = checks.points("X", X), self.frequencies.shape[1]
        if len(points) > _MAX_EVALUATED or (points.size and points.shape[1] != dimension):
            wanted = f"(n, {dimension}), with n up to {_MAX_EVALUATED:,}"
            raise InputError(f"X must have shape {wanted}; got {points.shape}")
        points = points.reshape(-1, dimension)
        if self.table is None:
            return self._sum_waves(points)
        position = points.T * _cells(len(self.table)) + _MARGIN
        values: Floats = map_coordinates(self.table, position, order=3, prefilter=False)
        outside = (np.abs(points - 0.5) > 0.5 + 1e-9).any(axis=1)
        values[outside] = self._sum_waves(points[outside])
        return values

    def _sum_waves(self, points: Floats) -> Floats:
        values = np.empty(len(points))
        sizes, phases = np.abs(self.amplitudes), np.angle(self.amplitudes)
        for rows in chunks(len(points), _WAVES, 2**16):
            report("evaluating a prior draw", rows.start / len(points))
            angles = points[rows] @ self.frequencies.T + phases
            # Single-precision cosines are ten times faster, and good to about 1e-6.
            values[rows] = np.cos(angles.astype(np.float32)) @ sizes
        return values
