"""The default fit beside the plain one, `adapt=False`: on uneven surfaces, and on untidy data."""

import time
from pathlib import Path

import numpy as np
from scipy.stats import gmean

import pestolab
from fitting_problems import (
    ROUGH_TABLES,
    TABLES,
    Problem,
    franke,
    held_out,
    interval_scores,
    synthetic,
)
from pestolab.problems import FUNCTIONS, LAYOUTS
from report import at_least, at_most, heading, show


def _bump(X, middle, width):
    return np.exp(-np.square(X - middle).sum(axis=1) / width)


UNEVEN = {
    "cliff": FUNCTIONS["cliff"],
    "curved front": lambda X: np.tanh(30 * (X[:, 0] + 0.3 * X[:, 1] ** 2 - 0.6)),
    "ring": lambda X: np.tanh(25 * (np.hypot(*(X - 0.5).T) - 0.3)),
    "radial chirp": FUNCTIONS["ripple"],
    "chirp along x": lambda X: np.sin(25 * X[:, 0] ** 3) * np.cos(2 * X[:, 1]),
    "hot spot": lambda X: _bump(X, [0.3, 0.6], 0.004) + 0.3 * X[:, 0],
    "two hot spots": lambda X: _bump(X, [0.7, 0.3], 0.01) - _bump(X, [0.2, 0.8], 0.006),
    "slanted waves": lambda X: np.sin(12 * (X[:, 0] + 0.7 * X[:, 1])),
    "slanted ridge": lambda X: np.exp(-(((X[:, 0] - X[:, 1]) / 0.08) ** 2)) + 0.3 * X[:, 0],
}


def mse(problem: Problem, **options) -> float:
    fit = pestolab.fit(problem.X, problem.y, **options)
    return float(np.mean((fit.predict(problem.Z) - problem.target) ** 2))


def uneven_surfaces() -> None:
    heading("Uneven surfaces, n = 441, noise of 0.1 to 0.3 sd: our MSE ÷ the plain fit's")
    ratios, times = [], []
    for name, function in UNEVEN.items():
        for seed, noise in enumerate((0.1, 0.2, 0.3)):
            problem, start = synthetic(name, function, 2, 441, noise, seed), time.perf_counter()
            adapted = mse(problem)
            times.append(time.perf_counter() - start)
            ratios.append(adapted / mse(problem, adapt=False))
        show(name, f"{gmean(ratios[-3:]):.2f} ×")
    at_most("geometric mean", gmean(ratios), 0.5, "×")
    at_most("the slowest fit", max(times), 1, "s")


def paper_settings() -> None:
    heading("The paper's settings: our RMSE ÷ the plain fit's, median of 7 draws")
    Z, ratios = np.random.default_rng(0).random((2000, 2)), []
    for truth in (franke, FUNCTIONS["product"]):
        for X in (LAYOUTS[name].nodes(n) for name in ("halton", "grid") for n in (169, 289, 441)):
            for noise in (0.05, 0.1):
                draws = np.random.default_rng(len(X)).normal(truth(X), noise, (7, len(X)))
                problems = [Problem("", X, y, Z, truth(Z), truth(Z)) for y in draws]
                ours, plain = np.median([(mse(p), mse(p, adapt=False)) for p in problems], axis=0)
                ratios.append(round((ours / plain) ** 0.5, 3))
    at_most("geometric mean", gmean(ratios), 1, "×")
    at_most("worst setting", max(ratios), 1.05, "×")


def wild_values() -> None:
    heading("300 points with values ten times too large: RMSE ÷ that of the clean fit, 10 draws")
    for count in (1, 9):
        ratios = []
        for seed in range(10):
            problem = synthetic("wild", lambda X: 1 + franke(X), 2, 300, 0.2, seed)
            clean = mse(problem)
            problem.y[:count] *= 10
            ratios.append((mse(problem) / clean) ** 0.5)
        at_most(f"{count} of them, the worst draw", max(ratios), 1.2, "×")


def tables(data: Path) -> None:
    heading("Real tables: our hold-out RMSE and CRPS ÷ the plain fit's; our coverage")
    rows = []
    for name in TABLES | ROUGH_TABLES:
        folds = (2,) if name in ROUGH_TABLES or name.startswith("airfoil") else range(5)
        problems = list(held_out(data, name, folds))
        ours, plain = interval_scores(problems), interval_scores(problems, adapt=False)
        rows.append((ours[0] / plain[0], ours[1] / plain[1], ours[2]))
        show(name, "{:.3f} {:.3f} {:5.1f}%".format(*rows[-1]))
    rmse, crps, coverage = np.transpose(rows)
    at_most("RMSE, geometric mean", gmean(rmse), 1, "×")
    at_most("RMSE, worst table", max(rmse), 1.05, "×")
    at_most("CRPS, geometric mean", gmean(crps), 0.94, "×")
    at_least("least coverage", min(coverage), 90, "%")
    at_most("most coverage", max(coverage), 98, "%")


def main(data: Path | None) -> None:
    uneven_surfaces()
    paper_settings()
    wild_values()
    if data is not None:
        tables(data)
