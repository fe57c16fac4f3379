"""The whole SURE path against pyMOR's P-greedy fit, and against the machine's product rate."""

from functools import partial
from pathlib import Path

import numpy as np

import pestolab
from pestolab.problems import FUNCTIONS, LAYOUTS
from report import at_least, heading, seconds, show

KERNEL = pestolab.kernel("gaussian", shape=10)


def problem(n: int) -> tuple[np.ndarray, np.ndarray]:
    X = LAYOUTS["halton"].nodes(n)
    return X, FUNCTIONS["franke"](X) + 0.1 * np.random.default_rng(n).standard_normal(n)


def ours(X: np.ndarray, y: np.ndarray, centers: int) -> None:
    fit = pestolab.fit(X, y, "paper", KERNEL, noise=0.1, max_centers=centers)
    assert len(fit.sure) == centers


def pymor(X: np.ndarray, y: np.ndarray, centers: int) -> None:
    from pymor.algorithms.ml.vkoga import GaussianKernel, VKOGARegressor
    from pymor.core.logger import set_log_levels

    set_log_levels({"pymor": "ERROR"})
    kernel = GaussianKernel(length_scale=KERNEL.lengthscale)
    assert np.allclose(kernel(X[:9], X[:9]), KERNEL(X[:9]))
    VKOGARegressor(kernel, criterion="p", max_centers=centers, tol=0, reg=1e-6).fit(X, y[:, None])


def main(data: Path | None = None) -> None:
    heading("pyMOR's time over ours, for the same kernel and number of centres")
    for n, centers, target in ((441, 300, 5), (10_000, 500, 25)):
        X, y = problem(n)
        own, peer = partial(ours, X, y, centers), partial(pymor, X, y, centers)
        own(), peer()
        own_time, peer_time = seconds(own, 15), seconds(peer, 5)
        what = (
            f"n = {n:,}, {centers} centres: {1000 * own_time:.0f} against {1000 * peer_time:.0f} ms"
        )
        at_least(what, peer_time / own_time, target, "×")

    heading("The path's n·j² operations, as a share of the matrix-product rate")
    square = np.random.default_rng(0).random((3000, 3000))
    peak = 2 * 3000**3 / seconds(lambda: square @ square, 3)
    show("Product of two 3,000 × 3,000 matrices", f"{peak / 1e9:.0f} Gflop/s")
    for n, centers in ((10_000, 500), (100_000, 500)):
        rate = n * centers**2 / seconds(partial(ours, *problem(n), centers), 3)
        show(f"n = {n:,}, {centers} centres", f"{rate / 1e9:.0f} Gflop/s, {rate / peak:.0%}")
