"""Which runs share a basis, and roughly how long they take."""

from dataclasses import fields

from pestolab.experiments.runs import LONGEST_PATH
from pestolab.experiments.setting import AUTO, TUNABLE, Setting
from pestolab.experiments.sweeps.plan import Plan
from pestolab.parameters import Value
from pestolab.selection import SELECTIONS

#: These decide the values and the stop, and so not the basis. Any other parameter might.
_AFTER_THE_BASIS = {
    "function",
    "noise",
    "seed",
    "stopping",
    "noise_model",
    "assumed_noise",
    "trace",
}
_BASIS_KEYS = [field.name for field in fields(Setting) if field.name not in _AFTER_THE_BASIS]
#: About where a path on many nodes ends.
_TYPICAL_STEPS = 300

BasisKey = tuple[Value, ...]


def _is_tuned(setting: Setting) -> bool:
    return any(getattr(setting, key) == AUTO for key in ("method", *TUNABLE))


def basis_key(setting: Setting) -> BasisKey | None:
    """Equal for settings that share a basis; None if the basis depends on the values."""
    if _is_tuned(setting) or SELECTIONS[setting.selection].uses_values:
        return None
    return tuple(getattr(setting, key) for key in _BASIS_KEYS)


def _steps(setting: Setting) -> int:
    return setting.n if setting.n <= LONGEST_PATH else _TYPICAL_STEPS


def _greedy_seconds(setting: Setting) -> float:
    return 1e-4 * _steps(setting) + 2e-10 * setting.n * _steps(setting) ** 2


def _grid_seconds(setting: Setting) -> float:
    return 4e-4 * _steps(setting) + 2e-6 * _steps(setting) ** 2


def basis_seconds(setting: Setting) -> float:
    """The work on one core that is done once for all the runs with this basis."""
    return _greedy_seconds(setting) + _grid_seconds(setting) if basis_key(setting) else 0.0


def run_seconds(setting: Setting) -> float:
    """The work on one core for each run."""
    seconds = 3e-3 + 2e-8 * setting.n * _steps(setting)
    if basis_key(setting) is None:
        seconds += _greedy_seconds(setting) + _grid_seconds(setting)
    elif setting.n > LONGEST_PATH:
        # Each draw ends its path at another step, and so has its own functions on the grid.
        seconds += _grid_seconds(setting)
    return seconds + _is_tuned(setting) * min(1e-3 * setting.n, 2.0)


def estimate_seconds(plan: Plan, workers: int) -> float:
    """The time that the plan takes on started workers, to within a factor of two or three."""
    bases = {basis_key(setting): setting for setting in plan.settings}
    runs = sum(map(run_seconds, plan.settings)) * plan.repeats * (2 if plan.baselines else 1)
    return (sum(map(basis_seconds, bases.values())) + runs) / min(workers, plan.count)


def duration_text(seconds: float) -> str:
    """Such as "40 s" or "3 min": no more digits than an estimate deserves."""
    size, unit = (1, "s") if seconds < 90 else (60, "min") if seconds < 5400 else (3600, "h")
    return f"{max(1, round(seconds / size)):,} {unit}"
