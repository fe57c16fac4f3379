"""From a sample and a prior to a whole path: one module for each way to get there."""

from pestolab.paths import Solution
from pestolab.recipe import Prior, Rules
from pestolab.sample import Sample
from pestolab.solvers.adaptive import solve_adaptively
from pestolab.solvers.published import solve_as_published


def solve(sample: Sample, prior: Prior, rules: Rules, reuse: bool = False) -> Solution:
    solver = solve_adaptively if rules.method == "auto" else solve_as_published
    return solver(sample, prior, rules, reuse)
