"""The usual fits on all the nodes, to measure pESTO against. To add one, list it in `BASELINES`."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh, null_space
from scipy.spatial.distance import cdist
from scipy.special import xlogy

from pestolab.errors import InputError
from pestolab.fitting import fit
from pestolab.kernels import Kernel
from pestolab.runtime.arrays import Floats, chunks
from pestolab.runtime.cache import cached
from pestolab.runtime.progress import report

#: They decompose the matrix of all the nodes, which takes a few seconds at this size.
MOST_BASELINE_NODES = 2500
#: The λ that GCV chooses among, over the matrix's largest eigenvalue.
_RIDGES = np.geomspace(1e-13, 100, 301)

Radial = Callable[[Floats, Floats], Floats]
StatedNoise = float | Floats | str | None
#: The λ that each draw of the values chose, and a function from points to a row for each draw.
Smoothed = tuple[list[float], Callable[[Floats], Floats]]


@dataclass(frozen=True)
class Smoother:
    name: str
    label: str
    #: From the nodes, their values in one row a draw, the kernel and the noise.
    smooth: Callable[[Floats, Floats, Kernel, StatedNoise], Smoothed]
    uses_kernel: bool = False
    #: Whether it chooses a kernel and its shape from each draw.
    tunes: bool = False


def check_size(name: str, nodes: int) -> None:
    if nodes > MOST_BASELINE_NODES:
        limit = f"at most {MOST_BASELINE_NODES:,} nodes"
        raise InputError(f"the baseline {name} takes {limit}; got {nodes:,}")


def _thin_plate(X: Floats, Z: Floats) -> Floats:
    """r² log r, or on the line r³: either way, the penalty is on second derivatives."""
    squared = cdist(X, Z, "sqeuclidean")
    return np.asarray(squared**1.5 if X.shape[1] == 1 else xlogy(squared, squared) / 2)


def _plane(X: Floats, terms: int) -> Floats:
    return np.column_stack([np.ones(len(X)), X])[:, :terms]


@cached
def _spectrum(radial: Radial, X: Floats, terms: int) -> tuple[Floats, Floats, Floats]:
    """The matrix, and its eigenvalues and eigenvectors among weights orthogonal to the plane."""
    report("fitting a baseline", 0.0)
    matrix = radial(X, X)
    free = null_space(_plane(X, terms).T) if terms else None
    values, vectors = eigh(matrix if free is None else free.T @ matrix @ free, driver="evd")
    return matrix, np.maximum(values, 0), vectors if free is None else free @ vectors


def _by_gcv(radial: Radial, terms: int, X: Floats, Y: Floats) -> Smoothed:
    """Solve (K + λI)w + Pc = y with Pᵀw = 0 for each row y, at the λ with the least GCV."""
    matrix, eigenvalues, vectors = _spectrum(radial, X, terms)
    ridges, parts = _RIDGES * (eigenvalues.max(initial=0) or 1), Y @ vectors
    left = ridges[:, None] / (eigenvalues + ridges[:, None])
    gcv = parts**2 @ (left**2).T / np.maximum(left.sum(axis=1), 1e-100) ** 2
    chosen = ridges[gcv.argmin(axis=1)]
    weights = parts / (eigenvalues + chosen[:, None]) @ vectors.T
    slopes = (Y - weights @ matrix) @ np.linalg.pinv(_plane(X, terms)).T

    def predict(Z: Floats) -> Floats:
        values: Floats = slopes @ _plane(Z, terms).T
        for part in chunks(len(Z), len(X), 2**17):
            report("fitting a baseline", part.start / len(Z))
            values[:, part] += weights @ radial(X, Z[part])
        return values

    return chosen.tolist(), predict


def _ridge(X: Floats, Y: Floats, kernel: Kernel, noise: StatedNoise) -> Smoothed:
    return _by_gcv(kernel, 0, X, Y)


def _spline(X: Floats, Y: Floats, kernel: Kernel, noise: StatedNoise) -> Smoothed:
    return _by_gcv(_thin_plate, X.shape[1] + 1, X, Y)


def _gp(X: Floats, Y: Floats, kernel: Kernel, noise: StatedNoise) -> Smoothed:
    """The path ends only where further centres would not change the fit."""
    fits = [one.at(len(one.order)) for one in (fit(X, y, noise=noise, adapt=False) for y in Y)]
    return [one.regularization for one in fits], lambda Z: np.array([f.predict(Z) for f in fits])


BASELINES = {
    smoother.name: smoother
    for smoother in (
        Smoother("ridge", "Kernel ridge", _ridge, uses_kernel=True),
        Smoother("spline", "Thin-plate spline", _spline),
        Smoother("gp", "Tuned GP", _gp, tunes=True),
    )
}
