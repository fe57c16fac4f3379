"""The paper's loop: select among all nodes until a limit is met or patience runs out."""

from dataclasses import replace

from pestolab.inputs.options import PathOptions
from pestolab.inputs.sample import Sample
from pestolab.runtime.cache import cached
from pestolab.solvers.expansion import MatrixExpansion
from pestolab.solvers.greedy import Basis, build_basis
from pestolab.solvers.path import Prior, Solution, paper_path
from pestolab.solvers.refit import refit
from pestolab.solvers.selection import SELECTIONS
from pestolab.solvers.stopping import out_of_patience

shared_basis = cached(build_basis)


def solve_as_published(
    sample: Sample, prior: Prior, options: PathOptions, reuse: bool, interpolate: bool
) -> Solution:
    """The path that interpolates at the centres, or else refits all the data on them."""
    n, patience = len(sample), options.patience
    limits = {
        "all nodes": n,
        "max_centers": options.max_centers or n,
        "memory": max(1, options.memory // ((16 if interpolate else 24) * n)),
    }
    ended = min(limits, key=lambda name: limits[name])
    limit = limits[ended]
    steps = limit if patience is None else min(limit, 2 * patience)
    points, rule = prior.coordinates.place(sample.X), SELECTIONS[options.selection]
    ridge = prior.regularization if interpolate else 0.0
    values = sample.y if rule.uses_values else None
    build = shared_basis if reuse and values is None else build_basis
    basis: Basis | int | None = options.start
    while True:
        basis = build(points, prior.kernel, ridge, steps, rule, values, basis)
        why = "rank" if basis.exhausted else ended
        if interpolate:
            path = paper_path(
                basis, sample.y, ridge, sample.noise.variance, options.trace == "exact"
            )
            parts = prior.kernel, prior.coordinates, sample.X[basis.order], ridge, basis.inverse
            solution = Solution(MatrixExpansion(*parts), path, basis.order, why)
        else:
            solution = refit(sample, prior, basis, why)
        if patience is not None and (end := out_of_patience(solution.path.sure, patience)):
            return cut_short(solution, end, "patience")
        if basis.exhausted or steps == limit:
            return solution
        steps = min(limit, steps * 3 // 2)


def cut_short(solution: Solution, steps: int, ended: str) -> Solution:
    functions = solution.functions
    assert isinstance(functions, MatrixExpansion)
    terms, refit_inverse = functions.terms(steps), functions.refit_inverse
    functions = replace(
        functions,
        centers=functions.centers[:steps],
        basis_inverse=functions.inverse[:steps, :steps],
        refit_inverse=None if refit_inverse is None else refit_inverse[:terms, :terms],
    )
    return Solution(functions, solution.path.first(steps), solution.order[:steps], ended)
