"""From a sample and a prior to a whole path: one module for each way to get there."""

from pestolab.inputs.options import PathOptions, Prior
from pestolab.inputs.sample import Sample
from pestolab.solvers.adaptive import solve_adaptively
from pestolab.solvers.path import Solution
from pestolab.solvers.published import solve_as_published


def solve(sample: Sample, prior: Prior, options: PathOptions, reuse: bool = False) -> Solution:
    solver = solve_adaptively if options.method == "auto" else solve_as_published
    return solver(sample, prior, options, reuse)
