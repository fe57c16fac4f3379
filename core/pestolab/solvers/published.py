"""The paper's loop: select among all nodes until a limit is met or patience runs out."""

from dataclasses import replace

from pestolab.cache import cached
from pestolab.greedy import Basis, build_basis
from pestolab.nested import MatrixFunctions
from pestolab.paths import Solution, paper_path
from pestolab.recipe import Prior, Rules
from pestolab.sample import Sample
from pestolab.selection import SELECTIONS
from pestolab.solvers.refit import refit
from pestolab.stopping import out_of_patience

shared_basis = cached(build_basis)


def solve_as_published(sample: Sample, prior: Prior, rules: Rules, reuse: bool) -> Solution:
    """The path of method "paper" or "refit"."""
    n, patience = len(sample), rules.patience
    limits = {
        "all nodes": n,
        "max_centers": rules.max_centers or n,
        "memory": max(1, rules.memory // ((16 if rules.method == "paper" else 24) * n)),
    }
    ended = min(limits, key=lambda name: limits[name])
    limit = limits[ended]
    steps = limit if patience is None else min(limit, 2 * patience)
    points, rule = prior.frame.place(sample.X), SELECTIONS[rules.selection]
    ridge = prior.regularization if rules.method == "paper" else 0.0
    values = sample.y if rule.uses_values else None
    build = shared_basis if reuse and values is None else build_basis
    basis = None
    while True:
        basis = build(points, prior.kernel, ridge, steps, rule, values, basis)
        solution = _solution(sample, prior, rules, basis, "rank" if basis.exhausted else ended)
        if patience is not None and (end := out_of_patience(solution.path.sure, patience)):
            return cut_short(solution, end, "patience")
        if basis.exhausted or steps == limit:
            return solution
        steps = min(limit, steps * 3 // 2)


def _solution(sample: Sample, prior: Prior, rules: Rules, basis: Basis, ended: str) -> Solution:
    if rules.method == "refit":
        return refit(sample, prior, basis, ended)
    lam, centers = prior.regularization, sample.X[basis.order]
    path = paper_path(basis, sample.y, lam, sample.variance, rules.trace == "exact")
    functions = MatrixFunctions(prior.kernel, prior.frame, centers, lam, basis.inverse)
    return Solution(functions, path, basis.order, ended)


def cut_short(solution: Solution, steps: int, ended: str) -> Solution:
    functions = solution.functions
    assert isinstance(functions, MatrixFunctions)
    terms, refit_inverse = functions.terms(steps), functions.refit_inverse
    functions = replace(
        functions,
        centers=functions.centers[:steps],
        basis_inverse=functions.inverse[:steps, :steps],
        refit_inverse=None if refit_inverse is None else refit_inverse[:terms, :terms],
    )
    return Solution(functions, solution.path.first(steps), solution.order[:steps], ended)
