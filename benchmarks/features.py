"""Every kernel, method and rule, small and large, on surfaces that nothing was tuned on."""

import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import pestolab
from fitting_problems import Problem, gpboost, ours, scikit_learn, synthetic, timed
from live import COMMAND
from pestolab.kernels import KERNELS
from pestolab.methods import METHODS
from pestolab.solvers.selection import SELECTIONS
from pestolab.solvers.stopping import STOPPING_RULES
from report import heading, seconds, show

SIZES = (400, 20_000)
PEER_SIZE = 1000


def hills(X: np.ndarray) -> np.ndarray:
    """Twelve bumps of mixed widths, in any dimension."""
    rng = np.random.default_rng(2027)
    middles, heights = rng.random((12, X.shape[1])), rng.standard_normal(12)
    widths = rng.uniform(0.1, 0.3, 12) * X.shape[1] ** 0.5
    return (1 + ((X[:, None] - middles) ** 2).sum(axis=2) / widths**2) ** -2 @ heights


def problem(n: int, dimension: int = 2) -> Problem:
    return synthetic("hills", hills, dimension, n, 0.15)


def fit_times(what: str, dimension: int = 2, **options: object) -> None:
    cells = []
    for n in SIZES:
        case = problem(n, dimension)
        start = time.perf_counter()
        fit = pestolab.fit(case.X, case.y, **options)
        elapsed = time.perf_counter() - start
        error = np.sqrt(np.mean((fit.predict(case.Z) - case.target) ** 2)) / case.target.std()
        cells.append(f"{elapsed:6.2f} s {error:6.1%}")
    show(what, "  ".join(cells))


def fits() -> None:
    heading(f"Fit time, and RMSE over the surface's sd, at n = {SIZES[0]} and {SIZES[1]:,}")
    for dimension in (1, 2, 3, 10):
        fit_times(f"{dimension}-D", dimension)
    for kernel in KERNELS:
        fit_times(f"kernel={kernel}", kernel=kernel)
    study = {"noise": 0.15 * problem(SIZES[0]).target.std(), "max_centers": 400}
    for method in METHODS:
        fit_times(f"method={method}, at most 400 centres", method=method, **study)
    for rule in SELECTIONS:
        fit_times(f"refit, selection={rule}", method="refit", selection=rule, **study)
    for rule in STOPPING_RULES:
        fit_times(f"refit, stopping={rule}", method="refit", stopping=rule, **study)


def uses(folder: Path) -> None:
    points = np.random.default_rng(0).random((100_000, 2))
    pd.DataFrame(points, columns=["x", "y"]).to_csv(folder / "points.csv", index=False)
    run = partial(subprocess.run, cwd=folder, check=True, capture_output=True)
    for n in SIZES:
        case = problem(n)
        fit = pestolab.fit(case.X, case.y)
        table = pd.DataFrame({"x": case.X[:, 0], "y": case.X[:, 1], "z": case.y})
        table.to_csv(folder / "table.csv", index=False)
        heading(f"Using the fit of {n:,} points, which has {fit.n_centers} centres")
        for what, work in {
            "predict at 100,000 points": partial(fit.predict, points),
            "predict_std at 100,000 points": partial(fit.predict_std, points),
            "cross_validate": fit.cross_validate,
            "cross_validate in blocks": partial(fit.cross_validate, blocks=True),
            "suggest 10 of 100,000 places": partial(fit.suggest, points, 10),
            "save": partial(fit.save, folder / "model"),
            "load": partial(pestolab.load, folder / "model"),
            "pestolab fit": partial(run, [*COMMAND, "fit", "table.csv", "--output", "out.csv"]),
            "pestolab predict at 100,000 points": partial(
                run, [*COMMAND, "predict", "model", "points.csv", "--output", "out.csv"]
            ),
        }.items():
            show(what, f"{seconds(work):.2f} s")


def best_of(options: Iterable[object], predict: Callable, case: Problem) -> np.ndarray:
    """For peers that leave a choice open: take the option that does best on a held-out fifth."""
    held = np.arange(len(case.y)) % 5 == 0

    def error(option: object) -> float:
        return np.mean(
            (predict(option, case.X[~held], case.y[~held], case.X[held]) - case.y[held]) ** 2
        )

    return predict(min(options, key=error), case.X, case.y, case.Z)


def thin_plate(smoothing: float, X: np.ndarray, y: np.ndarray, Z: np.ndarray) -> np.ndarray:
    from scipy.interpolate import RBFInterpolator

    return RBFInterpolator(X, y, smoothing=smoothing)(Z)


def kriging(model: str, X: np.ndarray, y: np.ndarray, Z: np.ndarray) -> np.ndarray:
    from pykrige import OrdinaryKriging

    return np.asarray(OrdinaryKriging(*X.T, y, variogram_model=model).execute("points", *Z.T)[0])


def peers() -> None:
    heading(f"Peers at n = {PEER_SIZE:,}, fit and predict: their time and MSE over ours")
    others = {
        "scikit-learn, Matérn 5/2": partial(scikit_learn, orders=(2.5,)),
        "SciPy RBFInterpolator": partial(best_of, np.logspace(-3, 1, 5), thin_plate),
        "GPBoost, Matérn 5/2": partial(gpboost, order=2.5),
        "PyKrige": partial(best_of, ("spherical", "exponential", "gaussian"), kriging),
    }
    for dimension in (1, 2, 3, 10):
        case = problem(PEER_SIZE, dimension)
        own = timed(ours, case)
        for name, predictor in others.items():
            if name == "PyKrige" and dimension != 2:
                continue
            with warnings.catch_warnings(action="ignore"):
                predictor(problem(60, dimension))  # imports are not timed
                peer = timed(predictor, case)
            ratios = {"time": peer.seconds / own.seconds, "error": peer.mse / own.mse}
            wins = " and ".join(what for what, ratio in ratios.items() if ratio < 1)
            measured = "{time:.2f}× {error:6.2f}×".format(**ratios)
            show(f"{dimension}-D, {name}", measured, wins and f"peer wins on {wins}")


def main(data: Path | None = None) -> None:
    ours(problem(100))  # imports are not timed
    fits()
    with tempfile.TemporaryDirectory() as folder:
        uses(Path(folder))
    peers()
