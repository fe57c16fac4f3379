"""`fit`, the one entry point for every method."""

import numpy as np
from numpy.typing import ArrayLike

from pestolab import kernels
from pestolab.cache import cached
from pestolab.greedy import build_basis
from pestolab.model import Fit
from pestolab.nested import NestedFunctions
from pestolab.paths import Path, paper_path
from pestolab.stopping import out_of_patience

MEMORY_BYTES = 2**31
_shared_basis = cached(build_basis)


def fit(
    X: ArrayLike,
    y: ArrayLike,
    method: str = "paper",
    kernel: str | None = None,
    shape: float | None = None,
    regularization: float | None = None,
    noise: float = 0.0,
    max_centers: int | None = None,
    *,
    patience: int | None = None,
    trace: str = "exact",
    reuse: bool = False,
) -> Fit:
    """Fit values y at the rows of X."""
    X, y = np.asarray(X, float), np.asarray(y, float)
    chosen = kernels.kernel(kernel or "imq", shape=shape or 10 / np.ptp(X, axis=0).max())
    lam = 1e-6 if regularization is None else regularization
    limits = {
        "all nodes": len(X),
        "max_centers": max_centers or len(X),
        "memory": MEMORY_BYTES // (16 * len(X)),
    }
    ended = min(limits, key=lambda name: limits[name])
    limit = limits[ended]
    steps = limit if patience is None else min(limit, 2 * patience)
    basis = None
    while True:
        basis = (_shared_basis if reuse else build_basis)(X, chosen, lam, steps, start=basis)
        path = paper_path(basis, y, lam, noise, trace == "exact")
        end = None if patience is None else out_of_patience(path.sure, patience)
        if end or basis.exhausted or steps == limit:
            break
        steps = min(limit, steps * 3 // 2)
    ended = "patience" if end else "rank" if basis.exhausted else ended
    path = Path(*(curve[:end] for curve in vars(path).values()))
    order = basis.order[:end]
    functions = NestedFunctions(chosen, X[order], basis.inverse[:end, :end])
    return Fit(method, functions, path, order, int(path.sure.argmin()) + 1, lam, noise, ended)
