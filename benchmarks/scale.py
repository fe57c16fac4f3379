"""The time that `fit(X, y)` takes up to a million points, beside scikit-learn and GPBoost."""

import tracemalloc
from collections.abc import Callable
from dataclasses import astuple
from functools import partial
from pathlib import Path

import numpy as np

from fitting_problems import (
    ROUGH_TABLES,
    Outcome,
    Problem,
    franke,
    gpboost,
    held_out,
    interval_scores,
    modis,
    ours,
    scikit_learn,
    synthetic,
    timed,
)
from pestolab.problems import FUNCTIONS
from pestolab.runtime import cache
from report import at_least, at_most, heading, seconds, show


def smooth(n: int, seed: int = 0) -> Problem:
    """Franke's function, whose sd is 0.287, with noise of sd 0.1."""
    return synthetic("smooth", franke, 2, n, 0.1 / 0.287, seed)


def show_times(what: str, own: Outcome, peer: Outcome) -> None:
    show(f"{what}: seconds, ours and theirs", f"{own.seconds:.2f}, {peer.seconds:.2f}")


def beside_scikit_learn() -> None:
    heading("Fit and predict beside scikit-learn's Matérn 5/2 process")
    one_order = partial(scikit_learn, orders=(2.5,))
    for predictor in (ours, one_order):  # neither pays for its imports
        predictor(smooth(50))
    for n, draws, target in ((441, 5, 1), (2000, 3, 25), (4000, 1, 25)):
        problems = [smooth(n, seed) for seed in range(draws)]
        own, peer = (
            Outcome(*np.mean([astuple(timed(predictor, one)) for one in problems], axis=0))
            for predictor in (ours, one_order)
        )
        show_times(f"n = {n:,}, mean of {draws}", own, peer)
        at_least("  sooner by", peer.seconds / own.seconds, target, "×")
        show("  our MSE ÷ theirs", f"{own.mse / peer.mse:.2f} ×")


def peak_memory(work: Callable[[], object]) -> float:
    """Of what is allocated, in MiB."""
    cache.clear()
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def large_samples() -> None:
    heading("Smooth data, beside GPBoost's Vecchia fit with Matérn 3/2")
    problem = smooth(100_000)
    own, peer = timed(ours, problem), timed(partial(gpboost, order=1.5), problem)
    show_times("n = 100,000", own, peer)
    at_least("  sooner by", peer.seconds / own.seconds, 15, "×")
    at_most("  our MSE ÷ theirs", own.mse / peer.mse, 1, "×")

    problem = smooth(1_000_000)
    million = timed(ours, problem)
    at_most("n = 1,000,000: time", million.seconds, 15, "s")
    at_most("  over the time for 100,000", million.seconds / own.seconds, 12, "×")
    at_most("  MSE × 1e6", 1e6 * million.mse, 5, "")
    at_most("  peak of allocated memory", peak_memory(partial(ours, problem)), 2048, "MiB")


def rough_samples() -> None:
    heading("Rough data: fit, predict and predict_std")
    steps = np.arange(20_000.0)[:, None]
    walk = np.cumsum(np.random.default_rng(0).normal(size=len(steps)))
    for problem, seconds_allowed, mebibytes in (
        (Problem("A random walk of 20,000", steps, walk, steps, walk, walk), 4, 500),
        (
            synthetic("1,000,000 points of a photograph", FUNCTIONS["photo"], 2, 10**6, 0.05),
            60,
            2048,
        ),
    ):
        work = partial(interval_scores, [problem])
        at_most(problem.name, seconds(work), seconds_allowed, "s")
        at_most("  peak of allocated memory", peak_memory(work), mebibytes, "MiB")


def rough_files(data: Path) -> None:
    heading("Rough files, beside GPBoost's best of three Matérn orders")
    for name in ROUGH_TABLES:
        (problem,) = held_out(data, name)
        own = timed(ours, problem)
        tries = [timed(partial(gpboost, order=order), problem) for order in (0.5, 1.5, 2.5)]
        peer = Outcome(min(one.mse for one in tries), sum(one.seconds for one in tries))
        show_times(name, own, peer)
        at_least("  sooner by", peer.seconds / own.seconds, 5, "×")
        at_most("  our hold-out RMSE ÷ theirs", (own.mse / peer.mse) ** 0.5, 1.03, "×")


def satellite(data: Path) -> None:
    heading("MODIS temperatures under clouds, beside GPBoost's Matérn 1/2 with a linear trend")
    problem = modis(data)
    own, peer = timed(ours, problem), timed(partial(gpboost, order=0.5, linear=True), problem)
    show_times(problem.name, own, peer)
    at_least("  sooner by", peer.seconds / own.seconds, 10, "×")
    show("  GPBoost's RMSE", f"{peer.mse**0.5:.3f}")
    rmse, crps, coverage = interval_scores([problem])
    at_most("  our RMSE", rmse, 1.55, "")
    at_most("  our CRPS", crps, 0.8, "")
    show("  our coverage", f"{coverage:.1f}%")


def main(data: Path | None) -> None:
    beside_scikit_learn()
    large_samples()
    rough_samples()
    if data is not None:
        rough_files(data)
        satellite(data)
