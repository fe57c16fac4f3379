"""Problems and peers for the accuracy and scale benchmarks."""

import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import norm

import pestolab
from pestolab.problems import FUNCTIONS
from pestolab.runtime import cache


@dataclass(frozen=True)
class Problem:
    name: str
    X: np.ndarray
    y: np.ndarray
    Z: np.ndarray
    #: What predictions at Z are scored against: the truth, or held-out measurements.
    target: np.ndarray
    #: New measurements at Z.
    measured: np.ndarray


@dataclass(frozen=True)
class Outcome:
    mse: float
    seconds: float


franke = FUNCTIONS["franke"]


def _rough(X):
    rng = np.random.default_rng(7)
    waves = 4 * rng.standard_normal((600, X.shape[1])) / np.sqrt(rng.chisquare(1.6, (600, 1)))
    phases = rng.uniform(0, 2 * np.pi, 600)
    return sum(np.cos(X @ wave + phase) for wave, phase in zip(waves, phases, strict=True)) / 17


def _friedman(X):
    a, b, c, d, e = X.T[:5]
    return 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e


def _ishigami(X):
    a, b, c = np.pi * (2 * X.T - 1)
    return np.sin(a) * (1 + 0.1 * c**4) + 7 * np.sin(b) ** 2


def _radius(X):
    return np.linalg.norm(X - 0.45, axis=1)


#: Name: function, dimension, points, noise as a share of the function's sd.
SURFACES = {
    "franke": (franke, 2, 441, 0.3),
    "franke, few points": (franke, 2, 30, 0.1),
    "franke, clustered": (franke, 2, 400, 0.2),
    "franke, replicated": (franke, 2, 400, 0.3),
    "heavy trend": (lambda X: franke(X) + 40 * X[:, 0] - 25 * X[:, 1], 2, 300, 0.004),
    "ridges": (lambda X: np.sin(14 * X[:, 0]) * (1 + X[:, 1]), 2, 300, 0.2),
    "cliff": (lambda X: np.tanh(25 * (X[:, 1] - X[:, 0] ** 2 - 0.2)), 2, 500, 0.1),
    "cone": (_radius, 2, 250, 0.03),
    "rough field": (_rough, 2, 600, 0.1),
    "faint signal": (lambda X: np.sin(4 * X[:, 0] + 3 * X[:, 1]), 2, 500, 2.0),
    "damped wave": (lambda X: np.sin(20 * X[:, 0]) * np.exp(-3 * X[:, 0]), 1, 100, 0.2),
    "chirp": (lambda X: np.sin(2.1 / (X[:, 0] + 0.1)) * np.sqrt(X[:, 0]), 1, 400, 0.15),
    "step": (lambda X: (X[:, 0] > 0.4) + X[:, 0], 1, 200, 0.1),
    "ishigami": (_ishigami, 3, 400, 0.1),
    "shell": (lambda X: np.cos(7 * _radius(X)), 4, 600, 0.1),
    "friedman": (_friedman, 5, 400, 0.2),
    "friedman, 5 idle inputs": (_friedman, 10, 300, 0.2),
}


def synthetic(name, function, dimension, n, noise, seed=0) -> Problem:
    rng = np.random.default_rng([seed, *name.encode()])
    X, Z = rng.random((n, dimension)), rng.random((2000, dimension))
    if "clustered" in name:
        X[30:] = (X[rng.integers(8, size=n - 30)] + rng.normal(0, 0.06, X[30:].shape)) % 1
    if "replicated" in name:
        X = X[np.arange(n) % (n // 4)]
    truth = function(Z)
    sd = noise * truth.std()
    y = function(X) + rng.normal(0, sd, n)
    return Problem(name, X, y, Z, truth, truth + rng.normal(0, sd, len(Z)))


#: File: inputs, value, how to read it.
TABLES = {
    "alps-gps-velocity.csv": (["longitude", "latitude"], "velocity_up_mmyr", {}),
    "airfoil_self_noise.dat": ([f"X{k}" for k in range(5)], "TARGET", {"sep": "\t"}),
    "meuse.txt": (["x", "y"], "zinc", {}),
    "mcycle.csv": (["times"], "accel", {}),
    "california-gps.csv": (["longitude", "latitude"], "velocity_up", {}),
    "sic_obs.dat": ([1, 2], 3, {"header": None, "skiprows": 6}),
}
ROUGH_TABLES = {
    "southern-africa-gravity.csv": (["longitude", "latitude"], "gravity_mgal", {}),
    "cleveland.soil.csv": (["easting", "northing"], "resistivity", {}),
    "vol87.dat": ([0, 1], 2, {"header": None, "skiprows": 1, "sep": r"\s+"}),
}


def held_out(folder: Path, name: str, folds=(2,)) -> Iterator[Problem]:
    """The table with the rows whose index % 5 is each of `folds` held out."""
    inputs, value, options = (TABLES | ROUGH_TABLES)[name]
    table = pd.read_csv(folder / name, **options)
    if name.startswith("california"):
        # A held-out row must not have a copy among the others.
        table = table[~table[inputs].round(3).duplicated()]
    X, y = table[inputs].to_numpy(float), table[value].to_numpy(float)
    for fold in folds:
        held = np.arange(len(y)) % 5 == fold
        yield Problem(name, X[~held], y[~held], X[held], y[held], y[held])


def modis(folder: Path) -> Problem:
    """The satellite's temperatures, and those under its clouds."""
    table = pd.read_csv(folder / "modis-temperature.csv.gz")
    X, seen, truth = (
        table[["lon", "lat"]].to_numpy(),
        table["temp"].notna(),
        table["truth"].to_numpy(),
    )
    return Problem(
        "MODIS", X[seen], table["temp"][seen].to_numpy(), X[~seen], truth[~seen], truth[~seen]
    )


def interval_scores(problems: list[Problem], **options) -> tuple[float, float, float]:
    """Over all the measurements at Z: our RMSE, our CRPS, and the percentage in 95% intervals."""
    misses, sds = [], []
    for problem in problems:
        fit = pestolab.fit(problem.X, problem.y, **options)
        misses.append(fit.predict(problem.Z) - problem.measured)
        sds.append(fit.predict_std(problem.Z, measurement=True))
    miss, sd = np.concatenate(misses), np.concatenate(sds)
    z = miss / sd
    crps = sd * (z * (2 * norm.cdf(z) - 1) + 2 * norm.pdf(z) - np.pi**-0.5)
    return np.sqrt(np.mean(miss**2)), crps.mean(), 100 * np.mean(np.abs(z) < 1.96)


def timed(predictor: Callable[[Problem], np.ndarray], problem: Problem) -> Outcome:
    cache.clear()  # which would otherwise know the tuning of data that it has seen
    start = time.perf_counter()
    predicted = predictor(problem)
    return Outcome(float(np.mean((predicted - problem.target) ** 2)), time.perf_counter() - start)


def ours(problem: Problem) -> np.ndarray:
    return pestolab.fit(problem.X, problem.y).predict(problem.Z)


def scikit_learn(problem: Problem, orders=(1.5, 2.5)) -> np.ndarray:
    """The likeliest Matérn process of these orders, with one lengthscale an axis."""
    from sklearn.gaussian_process import GaussianProcessRegressor, kernels

    mean, sd = problem.X.mean(axis=0), problem.X.std(axis=0)
    models = []
    for order in orders:
        kernel = 1.0 * kernels.Matern(np.ones(len(sd)), nu=order) + kernels.WhiteKernel(0.1)
        with warnings.catch_warnings(action="ignore"):
            model = GaussianProcessRegressor(kernel, normalize_y=True)
            models.append(model.fit((problem.X - mean) / sd, problem.y))
    best = max(models, key=lambda model: model.log_marginal_likelihood_value_)
    return best.predict((problem.Z - mean) / sd)


def gpboost(problem: Problem, order: float, linear: bool = False) -> np.ndarray:
    """A Matérn process of this order with a constant or linear mean, by Vecchia's approximation."""
    from gpboost import GPModel

    def trend(points):
        slopes = (points - problem.X.mean(axis=0))[:, : points.shape[1] * linear]
        return np.column_stack([np.ones(len(points)), slopes])

    mean, sd = problem.y.mean(), problem.y.std()
    model = GPModel(
        gp_coords=problem.X, cov_function="matern", cov_fct_shape=order, gp_approx="vecchia"
    )
    model.fit(y=(problem.y - mean) / sd, X=trend(problem.X))
    predicted = model.predict(gp_coords_pred=problem.Z, X_pred=trend(problem.Z))
    return mean + sd * predicted["mu"]
