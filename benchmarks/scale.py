"""The time that `fit(X, y)` takes up to a million points, beside scikit-learn and GPBoost."""

import tracemalloc
from functools import partial
from pathlib import Path

from fitting_problems import (
    ROUGH_TABLES,
    Outcome,
    Problem,
    franke,
    gpboost,
    held_out,
    ours,
    scikit_learn,
    synthetic,
    timed,
)
from report import at_least, at_most, heading, show


def smooth(n: int) -> Problem:
    """Franke's function, whose sd is 0.287, with noise of sd 0.1."""
    return synthetic("smooth", franke, 2, n, 0.1 / 0.287)


def show_times(what: str, own: Outcome, peer: Outcome) -> None:
    show(f"{what}: seconds, ours and theirs", f"{own.seconds:.2f}, {peer.seconds:.2f}")


def beside_scikit_learn() -> None:
    heading("Fit and predict beside scikit-learn's Matérn 5/2 process")
    one_order = partial(scikit_learn, orders=(2.5,))
    for predictor in (ours, one_order):  # neither pays for its imports
        predictor(smooth(50))
    for n, target in ((441, 1), (2000, 10), (4000, 25)):
        own, peer = timed(ours, smooth(n)), timed(one_order, smooth(n))
        show_times(f"n = {n:,}", own, peer)
        at_least("  sooner by", peer.seconds / own.seconds, target, "×")
        show("  our MSE ÷ theirs", f"{own.mse / peer.mse:.2f} ×")


def large_samples() -> None:
    heading("Smooth data, beside GPBoost's Vecchia fit with Matérn 3/2")
    problem = smooth(100_000)
    own, peer = timed(ours, problem), timed(partial(gpboost, order=1.5), problem)
    show_times("n = 100,000", own, peer)
    at_least("  sooner by", peer.seconds / own.seconds, 15, "×")
    at_most("  our MSE ÷ theirs", own.mse / peer.mse, 1, "×")

    problem = smooth(1_000_000)
    million = timed(ours, problem)
    at_most("n = 1,000,000: time", million.seconds, 30, "s")
    at_most("  over the time for 100,000", million.seconds / own.seconds, 12, "×")
    at_most("  MSE × 1e6", 1e6 * million.mse, 5, "")
    tracemalloc.start()
    ours(problem)
    at_most("  peak of allocated memory", tracemalloc.get_traced_memory()[1] / 2**20, 2048, "MiB")
    tracemalloc.stop()


def rough_files(data: Path) -> None:
    heading("Rough files, beside GPBoost's best of three Matérn orders")
    for name in ROUGH_TABLES:
        (problem,) = held_out(data, name)
        own = timed(ours, problem)
        tries = [timed(partial(gpboost, order=order), problem) for order in (0.5, 1.5, 2.5)]
        peer = Outcome(min(one.mse for one in tries), sum(one.seconds for one in tries))
        show_times(name, own, peer)
        at_most("  our time ÷ theirs", own.seconds / peer.seconds, 1, "×")
        at_most("  our hold-out RMSE ÷ theirs", (own.mse / peer.mse) ** 0.5, 1.05, "×")


def main(data: Path | None) -> None:
    beside_scikit_learn()
    large_samples()
    if data is not None:
        rough_files(data)
