"""The curves of one setting over many draws of the noise."""

from dataclasses import dataclass

import numpy as np

from pestolab.experiments.runs import run, solve_draw
from pestolab.experiments.setting import Setting
from pestolab.runtime.arrays import Floats
from pestolab.runtime.cache import cached
from pestolab.runtime.progress import report

PAPER_DRAWS = 30


@dataclass(frozen=True, eq=False)
class Draws:
    """One row a draw and one column a step."""

    sure: Floats
    node_errors: Floats
    grid_errors: Floats


@cached
def draws(setting: Setting, count: int = PAPER_DRAWS) -> Draws:
    """The runs with seeds `setting.seed`, `setting.seed` + 1, ..., over the first one's steps."""
    steps = run(setting).steps
    curves = np.empty((3, count, steps))
    for draw in range(count):
        report("drawing noise", draw / count)
        result = solve_draw(setting, draw, steps)
        for row, curve in zip(
            curves[:, draw], (result.fit.sure, result.node_errors, result.grid_errors), strict=True
        ):
            # A path that ends sooner keeps its last fit.
            row[:] = np.pad(curve, (0, steps - len(curve)), mode="edge")
    return Draws(*curves)
