"""Which runs share a basis, and roughly how long they take."""

from dataclasses import replace

from pestolab.experiments.runs import LONGEST_PATH
from pestolab.experiments.setting import ESTIMATED, Setting, defaults
from pestolab.experiments.sweeps.plan import Plan
from pestolab.fit_options import AUTO
from pestolab.methods import METHODS
from pestolab.solvers.selection import SELECTIONS

#: These decide the values and the stop, and so not the basis. The function gives only its domain.
_OF_THE_VALUES = ("noise", "seed", "noise_model", "prior_kernel", "prior_shape")
_OF_THE_STOP = ("assumed_noise", "stopping", "trace", "tolerance")
#: About where a path ends that does not take every node.
_TYPICAL_STEPS = 140


def basis_key(setting: Setting) -> Setting | None:
    """The plainest setting with the same basis; None if the basis depends on the values."""
    usual = defaults(dimension=setting.dimension)
    plain = {key: usual[key] for key in ("function", *_OF_THE_VALUES, *_OF_THE_STOP)}
    return replace(setting, **plain) if setting.shares_basis else None


def _ends_early(setting: Setting) -> bool:
    return METHODS[setting.method].tunes or setting.n > LONGEST_PATH or setting.patience != AUTO


def _steps(setting: Setting) -> int:
    return min(setting.n, _TYPICAL_STEPS) if _ends_early(setting) else setting.n


def _greedy_seconds(setting: Setting) -> float:
    return 4e-5 * _steps(setting) + 1.2e-10 * setting.n * _steps(setting) ** 2


def _grid_seconds(setting: Setting) -> float:
    return len(setting.domain.grid()) * (1e-8 * _steps(setting) + 3.75e-11 * _steps(setting) ** 2)


def basis_seconds(setting: Setting) -> float:
    """The work on one core that is done once for all the runs with this basis."""
    if setting.is_baseline:
        return 2e-10 * setting.n**3
    return _greedy_seconds(setting) + _grid_seconds(setting) if setting.shares_basis else 0.0


def run_seconds(setting: Setting) -> float:
    """The work on one core for each run."""
    if setting.is_baseline:
        return 3e-3 + (3e-4 if setting.is_tuned else 1e-5) * setting.n
    seconds = 2e-3 + 1e-8 * setting.n * _steps(setting)
    if not setting.shares_basis:
        seconds += _greedy_seconds(setting)
    # A path that ends at another step for each draw has its own functions on the grid.
    if not setting.shares_basis or _ends_early(setting):
        seconds += _grid_seconds(setting)
    if setting.is_tuned or setting.assumed_noise == ESTIMATED:
        seconds += min(1e-4 * setting.n, 0.4)
    if setting.adapts:
        seconds += min(3e-4 * setting.n, 0.2)
    if setting.stopping == "cv" or SELECTIONS[setting.selection].uses_values:
        seconds += 3 * _greedy_seconds(setting)
    return seconds


def estimate_seconds(plan: Plan, workers: int) -> float:
    """The time that the plan takes on started workers, to within a factor of two or three."""
    bases = {basis_key(setting): setting for setting in plan.settings}
    runs = sum(map(run_seconds, plan.settings)) * plan.repeats * (2 if plan.baselines else 1)
    return (sum(map(basis_seconds, bases.values())) + runs) / min(workers, plan.count)


def duration_text(seconds: float) -> str:
    """Such as "40 s" or "3 min": no more digits than an estimate deserves."""
    size, unit = (1, "s") if seconds < 90 else (60, "min") if seconds < 5400 else (3600, "h")
    return f"{max(1, round(seconds / size)):,} {unit}"
