"""Why a run stopped at a poor step, and the change that cures it.

A cause is named only if undoing it lowers the true error.
"""

from dataclasses import dataclass, replace
from typing import Any

from pestolab.experiments.runs import Run, run
from pestolab.experiments.setting import PARAMETERS, Setting
from pestolab.inputs.parameters import Value
from pestolab.solvers.selection import SELECTIONS

#: A stop has failed if another has at most this share of its error.
_FAILED = 1 / 2
#: A cure must leave at most this share of it.
_CURED = 3 / 4

#: What each cure's button says and sets; None restores a default.
CURES: dict[str, tuple[str, dict[str, Value | None]]] = {
    "patience": ("Go on for longer", {"patience": None}),
    "assumed_noise": ("Use the true σ", {"assumed_noise": None}),
    "loo": ("Stop by leave-one-out", {"stopping": "loo"}),
    "sure": ("Stop by SURE", {"stopping": "sure"}),
    "gcv": ("Stop by GCV", {"stopping": "gcv"}),
}
_SUSPECTS = {
    "patience": ("patience ended the path before the fit was good", "of a longer path"),
    "assumed_noise": ("it was not told the true σ", "that it could reach"),
}
_BEST = "of the best step"


@dataclass(frozen=True)
class Failure:
    why: str
    #: What does better, in words that can follow "the error", and its true error.
    better: str
    attainable: float
    #: A key of `CURES` and the true error that it gives, if any of them helps.
    cure: str = ""
    cured: float = 0.0


def _error(result: Run, step: int | None = None) -> float:
    return float(result.grid_errors[(step or result.fit.n_centers) - 1])


def _why(result: Run) -> str:
    fit, stop = result.fit, result.fit.n_centers
    if stop < result.best_step:
        return f"too early, since the error is least at step {result.best_step:,}"
    if result.setting.noise_model == "wild" and not result.setting.adapts:
        return "it takes the wild values for signal"
    if fit.options.stopping == "tolerance":
        return "the tolerance asks it to fit the noise"
    if fit.options.stopping not in ("cv", "loo"):
        if SELECTIONS[fit.options.selection].uses_values:
            return "this selection looks at the values, which flatters the fit"
        if result.node_errors[stop - 1] < _FAILED * _error(result):
            return "it judges only the nodes, and this fit swings between them"
    return f"too late, since the error is least at step {result.best_step:,}"


def suspects(setting: Setting) -> list[str]:
    """The values that `failure` tries undoing, each in another run."""
    return [key for key in _SUSPECTS if getattr(setting, key) != PARAMETERS[key].default]


def failure(result: Run) -> Failure | None:
    """None if the stop is within a factor of two of the best, or the error is too small to see."""
    error, setting = _error(result), result.setting
    if error <= 1e-9 * (truth := result.problem.truth_on_grid).var() + 1e-14 * (truth**2).mean():
        return None
    for key in suspects(setting):
        usual: dict[str, Any] = {key: PARAMETERS[key].default}
        if (cured := _error(run(replace(setting, **usual)))) <= _FAILED * error:
            return Failure(*_SUSPECTS[key], cured, key, cured)
    if (least := float(result.grid_errors.min())) > _FAILED * error:
        return None
    for rule in ("loo", "sure", "gcv"):
        if (cured := _error(result, result.fit.stop(rule))) <= _CURED * error:
            return Failure(_why(result), _BEST, least, rule, cured)
    return Failure(_why(result), _BEST, least)
