"""A baseline's fit to a test problem, scored against the truth."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from pestolab.errors import look_up
from pestolab.experiments.problem import (
    Problem,
    Score,
    chosen_kernel,
    make_problem,
    stated_kernel,
    stated_noise,
)
from pestolab.experiments.setting import Setting
from pestolab.experiments.smoothers import BASELINES as BASELINES
from pestolab.experiments.smoothers import check_size
from pestolab.fit_options import AUTO
from pestolab.runtime.arrays import Floats
from pestolab.runtime.cache import cached


@dataclass(frozen=True, eq=False, repr=False)
class Baseline:
    """It has one fit, where a `Run` has one for each step."""

    setting: Setting
    problem: Problem
    regularization: float
    #: The fit on the fine grid.
    values: Floats
    #: The time of the fit, without its picture or any work that was cached.
    seconds: float

    def picture(self) -> Floats:
        return self.problem.domain.picture(self.values)

    def score(self) -> Score:
        return self.problem.judge(len(self.problem.X), self.values)

    def __repr__(self) -> str:
        label = BASELINES[self.setting.method].label
        return f"<{label} on {len(self.problem.X):,} nodes: MSE {self.score().mse:.3g}>"


@cached
def baseline(setting: Setting, name: str) -> Baseline:
    """The baseline called `name`, on the setting's data. Ridge takes the setting's kernel too."""
    look_up("the baseline", name, BASELINES)
    return baseline_draws(replace(setting, method=name), [0])[0]


def baseline_draws(setting: Setting, draws: Sequence[int]) -> list[Baseline]:
    """The setting's baseline for each seed + draw. The draws share one decomposition."""
    smoother = BASELINES[setting.method]
    tuned = smoother.uses_kernel and AUTO in (setting.kernel, setting.shape)
    if tuned and len(draws) > 1:
        return [baseline_draws(setting, [draw])[0] for draw in draws]
    settings = [replace(setting, seed=setting.seed + draw) for draw in draws]
    problems = list(map(make_problem, settings))
    first, Y = problems[0], np.array([problem.y for problem in problems])
    check_size(smoother.name, len(first.X))
    start, kernel = time.perf_counter(), stated_kernel(setting)
    if tuned:
        kernel = chosen_kernel(replace(settings[0], regularization=AUTO), first)[0]
    ridges, predict = smoother.smooth(first.X, Y, kernel, stated_noise(setting, first))
    seconds, pictures = (time.perf_counter() - start) / len(Y), predict(first.domain.grid())
    return list(map(partial(Baseline, seconds=seconds), settings, problems, ridges, pictures))
