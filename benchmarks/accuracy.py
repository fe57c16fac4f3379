"""`fit(X, y)` beside the paper's figures and scikit-learn's tuned Matérn process."""

from pathlib import Path

import numpy as np
from scipy.stats import gmean

import pestolab
from fitting_problems import SURFACES, TABLES, Problem, held_out, scikit_learn, synthetic, timed
from pestolab.experiments.reproduce import published
from pestolab.problems import FUNCTIONS, LAYOUTS
from pestolab.problems.domain import SQUARE
from report import at_least, at_most, heading, show

DRAWS = 9
SEEDS = 2


def paper_settings() -> None:
    heading(f"The paper's 48 settings: published pESTO MSE ÷ ours, median of {DRAWS} draws")
    table, grid, medians = published().reset_index(), SQUARE.grid(), {}
    # Nothing is given, so the paper's two kernels share one fit.
    keys = ["function", "layout", "n", "noise"]
    for function, layout, n, noise in table[keys].drop_duplicates().itertuples(index=False):
        X, truth, rng = LAYOUTS[layout].nodes(n), FUNCTIONS[function], np.random.default_rng(n)
        fits = (pestolab.fit(X, rng.normal(truth(X), noise)) for _ in range(DRAWS))
        errors = [np.mean((fit.predict(grid) - truth(grid)) ** 2) for fit in fits]
        medians[function, layout, n, noise] = np.median(errors)
    ratios = table["mse_pesto"] / [medians[key] for key in table[keys].itertuples(index=False)]
    for function, part in ratios.groupby(table["function"]):
        show(f"{function}, geometric mean", f"{gmean(part):.2f} ×")
    at_least("all, geometric mean", gmean(ratios), 5, "×")


def compare(problems: list[Problem]) -> tuple[float, float]:
    """Our MSE over scikit-learn's, and the percentage of new measurements in our 95% intervals."""
    ours, theirs, covered = [], [], []
    for problem in problems:
        fit = pestolab.fit(problem.X, problem.y)
        predicted, sd = fit.predict(problem.Z), fit.predict_std(problem.Z, measurement=True)
        ours.append(np.mean((predicted - problem.target) ** 2))
        theirs.append(timed(scikit_learn, problem).mse)
        covered.append(np.mean(np.abs(predicted - problem.measured) < 1.96 * sd))
    return sum(ours) / sum(theirs), 100 * float(np.mean(covered))


def surfaces() -> None:
    heading("Synthetic surfaces: our MSE ÷ scikit-learn's (likelier of Matérn 3/2, 5/2); coverage")
    results = []
    for name, recipe in SURFACES.items():
        results.append(compare([synthetic(name, *recipe, seed=seed) for seed in range(SEEDS)]))
        label = f"{name} ({recipe[1]}-D, n = {recipe[2]})"
        show(label, "{:.2f} ×  {:5.1f}%".format(*results[-1]))
    ratios, coverage = np.transpose(results)
    at_most("geometric mean", gmean(ratios), 1, "×")
    met = coverage.min() >= 92 and coverage.max() <= 98
    show("coverage", f"{coverage.min():.1f} to {coverage.max():.1f}%", "92 to 98%", met)


def tables(data: Path) -> None:
    heading("Real tables: our hold-out RMSE ÷ scikit-learn's; coverage")
    ratios = []
    for name in TABLES:
        large = name.startswith(("airfoil", "california"))
        ratio, coverage = compare(list(held_out(data, name, (2,) if large else range(5))))
        ratios.append(ratio**0.5)
        show(name, f"{ratios[-1]:.3f} ×  {coverage:5.1f}%")
    at_most("geometric mean", gmean(ratios), 1, "×")
    at_most("worst table", max(ratios), 1.1, "×")


def main(data: Path | None) -> None:
    paper_settings()
    surfaces()
    if data is not None:
        tables(data)
