"""A fit to a test problem, scored against the truth."""

import html
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from pestolab.experiments.baselines import baseline
from pestolab.experiments.problem import (
    Problem,
    Score,
    chosen_kernel,
    given_model,
    make_problem,
    stated_noise,
)
from pestolab.experiments.sampled import errors_by_step, partial_sum, sampled, walk
from pestolab.experiments.setting import TUNABLE, Setting, defaults, label_of, prior_of
from pestolab.fit_options import AUTO
from pestolab.fitting import fit
from pestolab.methods import METHODS
from pestolab.model import Fit
from pestolab.runtime import notebook
from pestolab.runtime.arrays import Floats
from pestolab.runtime.cache import cached, cached_property, is_cached
from pestolab.runtime.progress import report

#: A run never has more centres. Up to this many nodes its path takes them all.
LONGEST_PATH = 2500
#: With more nodes, the path ends once SURE has not improved for this many steps.
PATIENCE = 100
PAPER_DRAWS = 30


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    setting: Setting
    problem: Problem
    fit: Fit
    #: Whether runs with other noise will be scored on the same functions.
    one_of_many: bool = False

    @property
    def steps(self) -> int:
        return len(self.fit.order)

    @property
    def grid(self) -> Floats:
        return self.problem.domain.grid()

    @property
    def grid_is_ready(self) -> bool:
        """Whether the costly part of `grid_errors` has been computed already."""
        return is_cached(sampled, self.fit.functions, self.grid)

    @cached_property
    def grid_errors(self) -> Floats:
        """The MSE on the fine grid; entry j − 1 belongs to j centres."""
        fit, grid, truth = self.fit, self.grid, self.problem.truth_on_grid
        if self.one_of_many:
            return errors_by_step(fit.functions, fit.path.coefficients, grid, truth, True)
        return walk(fit.functions, fit.path.coefficients, grid, truth)[0][fit.functions.terms(0) :]

    @cached_property
    def node_errors(self) -> Floats:
        """The MSE at the nodes that the fit uses, which is what SURE estimates."""
        fit, truth = self.fit, self.problem.truth_at_nodes[self.fit.used_rows]
        return errors_by_step(fit.functions, fit.path.coefficients, fit.sample.X, truth)

    @cached_property
    def error_sd(self) -> float:
        """The sd of the chosen step's error over the fine grid."""
        return float(np.std(self.picture(self.fit.n_centers) - self.problem.true_picture))

    @property
    def best_step(self) -> int:
        """The step with the least true error, which only an oracle knows."""
        return int(self.grid_errors.argmin()) + 1

    def picture(self, step: int) -> Floats:
        """The fit with `step` centres on the fine grid, with y along the rows."""
        return self._chosen_picture.copy() if step == self.fit.n_centers else self._picture(step)

    @cached_property
    def _chosen_picture(self) -> Floats:
        return self._picture(self.fit.n_centers)

    def _picture(self, step: int) -> Floats:
        fit, grid, problem = self.fit, self.grid, self.problem
        if not self.grid_is_ready:
            return problem.domain.picture(fit.at(step).predict(grid))
        path = fit.functions, fit.path.coefficients, grid, problem.truth_on_grid
        return problem.domain.picture(partial_sum(*path, fit.functions.terms(step)))

    def score(self, step: int | None = None) -> Score:
        """The MSE and SSIM at `step`, by default the chosen one."""
        step = step or self.fit.n_centers
        return self.problem.judge(step, self.picture(step))

    def __repr__(self) -> str:
        fit = self.fit
        return (
            f"<Run {fit.method}: {label_of('function', self.setting.function)}, "
            f"{fit.kernel.label}, {fit.n_centers:,} centres of {len(self.problem.X):,} nodes>"
        )

    def _repr_html_(self) -> str:
        """For notebooks: the setting, the scores of three steps, and a picture."""
        steps = {"Chosen": self.fit.n_centers, "Best": self.best_step, "Last": self.steps}
        rows = [
            f"<tr><th>{name}</th><td>{score.n_centers:,}</td><td>{score.mse:.3g}</td>"
            f"<td>{score.ssim:.3f}</td><td>{score.max_error:.3g}</td></tr>"
            for name, score in zip(steps, map(self.score, steps.values()), strict=True)
        ]
        head = "".join(f"<th>{h}</th>" for h in ("Step", "Centres", "MSE", "SSIM", "Maximum error"))
        notes = (repr(self).strip("<>"), repr(self.setting), *self.fit.warnings)
        text = "<br>".join(map(html.escape, notes))
        return f"<p>{text}</p><table><tr>{head}</tr>{''.join(rows)}</table>" + notebook.picture(
            self
        )


def scores(runs: Sequence[Run], steps: Sequence[int]) -> list[Score]:
    """Each run's score at its step. Runs on the same functions share one matrix product."""
    functions = runs[0].fit.functions
    if any(run.fit.functions.fingerprint != functions.fingerprint for run in runs):
        return [scores([run], [step])[0] for run, step in zip(runs, steps, strict=True)]
    weights = np.zeros((len(runs), functions.terms(max(steps))))
    for row, run, step in zip(weights, runs, steps, strict=True):
        terms = functions.terms(step)
        row[:terms] = run.fit.path.coefficients[:terms]
    pictures = weights @ sampled(functions, runs[0].grid)[: weights.shape[1]]
    return list(map(Problem.judge, [run.problem for run in runs], steps, pictures))


def solve(setting: Setting, problem: Problem, steps: int | None = None) -> Run:
    """Fit `problem` as `setting` says. Given `steps`, the path has that length, not a patience."""
    X, y, noise = problem.X, problem.y, stated_noise(setting, problem)
    kernel, shape, ridge = given_model(setting)
    method = METHODS[setting.method]
    if setting.is_tuned and not method.tunes:
        (kernel, ridge), shape = chosen_kernel(setting, problem), None
    patience = PATIENCE if setting.n > LONGEST_PATH and not method.tunes else None
    patience = patience if setting.patience == AUTO else int(setting.patience)
    result = fit(
        X,
        y,
        setting.method,
        kernel,
        shape,
        ridge,
        noise,
        steps or LONGEST_PATH,
        adapt=setting.adapts,
        selection=setting.selection,
        stopping=None if setting.stopping == AUTO else setting.stopping,
        tolerance=None if setting.tolerance == AUTO else float(setting.tolerance),
        patience=None if steps else patience,
        start=None if setting.start == AUTO else int(setting.start),
        trace=setting.trace,
        reuse=True,
    )
    return Run(setting, problem, result)


def solve_draw(setting: Setting, draw: int, steps: int | None = None) -> Run:
    """One of a series of runs that differ only in their noise, which has seed + `draw`."""
    drawn = replace(setting, seed=setting.seed + draw)
    # Patience ends each draw's path at a step of its own.
    shared = setting.shares_basis and (steps is not None or setting.patience == AUTO)
    return replace(solve(drawn, make_problem(drawn), steps), one_of_many=shared)


@cached
def run(setting: Setting) -> Run:
    """The run that `setting` describes. Runs that share nodes and a kernel share their basis.

    If the method is a baseline, so is the result: it has `score()` and `picture()`, but no steps.
    """
    if setting.is_baseline:
        return cast(Run, baseline(setting, setting.method))
    return solve(setting, make_problem(setting))


@cached
def first_steps(setting: Setting, steps: int) -> Run:
    """The start of a long run, which is ready much sooner than the whole."""
    return solve(setting, make_problem(setting), steps)


@cached
def draws(setting: Setting, count: int = PAPER_DRAWS) -> Floats:
    """SURE, the error at the nodes and the error everywhere, each with a row for every draw."""
    steps = run(setting).steps
    curves = np.empty((3, count, steps))
    for draw in range(count):
        report("drawing noise", draw / count)
        result = solve_draw(setting, draw, steps)
        own = np.array([result.fit.sure, result.node_errors, result.grid_errors])
        # A path that ends sooner keeps its last fit.
        curves[:, draw] = own[:, np.minimum(np.arange(steps), result.steps - 1)]
    return curves


@cached
def every_method(setting: Setting) -> dict[str, Run]:
    """Each method on the setting's own data. One that tunes is free to tune everything."""
    runs, own = {}, run(setting)
    for name, method in METHODS.items():
        keys = TUNABLE if method.tunes or METHODS[setting.method].tunes else ()
        changes = {key: defaults(name)[key] for key in keys} | prior_of(setting)
        other = replace(setting, method=name, **changes)
        runs[name] = own if name == setting.method else solve(other, own.problem)
    return runs
