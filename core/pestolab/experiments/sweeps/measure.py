"""What a worker does with a batch: fit each draw and score it."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from pestolab.errors import Cancelled, InputError
from pestolab.experiments.baselines import baseline_draws
from pestolab.experiments.measures import MEASURES, fill_distances, separation
from pestolab.experiments.problem import make_problem
from pestolab.experiments.runs import Run, scores, solve_draw
from pestolab.experiments.setting import Setting
from pestolab.experiments.sweeps.cost import basis_key
from pestolab.experiments.sweeps.luggage import unpack
from pestolab.experiments.sweeps.schedule import Batch
from pestolab.runtime import cache
from pestolab.runtime.parallel import single_threaded_blas
from pestolab.runtime.progress import stop_if_cancelled

BASELINE_COLUMNS = ("best_ssim", "last_mse", "last_ssim")
_basis_seconds: dict[Setting, float] = {}


@dataclass(frozen=True)
class RunRecord:
    """The measured columns of one run. A failed run has only its `draw` and `error`."""

    draw: int
    mse: float | None = None
    ssim: float | None = None
    n_centers: int | None = None
    best_step: int | None = None
    best_mse: float | None = None
    #: The MSE over the best step's.
    mse_ratio: float | None = None
    best_ssim: float | None = None
    last_mse: float | None = None
    last_ssim: float | None = None
    max_error: float | None = None
    fill_distance: float | None = None
    separation: float | None = None
    max_power: float | None = None
    lebesgue: float | None = None
    condition: float | None = None
    #: What the fit would take alone, its basis included and its scoring not.
    seconds: float | None = None
    error: str = ""


def measure(batch: Batch) -> list[RunRecord]:
    """One record a draw. A draw that fails gives its reason and does not harm the others."""
    try:
        with single_threaded_blas():
            unpack(batch.luggage)
            return _measure_baseline(batch) if batch.setting.is_baseline else _measure(batch)
    except Cancelled:
        raise
    except Exception as error:
        if len(batch.draws) == 1:
            return [RunRecord(batch.draws[0], error=reason(error))]
    return [measure(replace(batch, draws=(draw,)))[0] for draw in batch.draws]


def reason(error: Exception) -> str:
    """One line that says what went wrong."""
    text = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    return " ".join(text.split())


def release() -> None:
    """Free the memory of a basis that is done with."""
    cache.clear()
    _basis_seconds.clear()


def _timed(setting: Setting, draw: int = 0) -> tuple[Run, float]:
    stop_if_cancelled()
    make_problem(setting)  # so that the nodes and the truth are not timed
    start = time.perf_counter()
    return solve_draw(setting, draw), time.perf_counter() - start


def _seconds(setting: Setting) -> float:
    return baseline_draws(setting, [0])[0].seconds if setting.is_baseline else _timed(setting)[1]


def _seconds_for_basis(setting: Setting) -> float:
    """Build a shared basis, unless it is there, and say how long that took.

    Every run is charged for it, or methods that share a basis would look too quick.
    """
    plain = basis_key(setting)
    if plain is None:
        return 0.0
    if plain not in _basis_seconds:
        cold, warm = _seconds(plain), _seconds(plain)
        _basis_seconds[plain] = max(cold - warm, 0)
    return _basis_seconds[plain]


def _measure(batch: Batch) -> list[RunRecord]:
    first = batch.setting
    shared = _seconds_for_basis(first)
    timed = [_timed(first, draw) for draw in batch.draws]
    runs = [run for run, _ in timed]
    chosen = scores(runs, [run.fit.n_centers for run in runs])
    records = []
    for draw, (run, seconds), score in zip(batch.draws, timed, chosen, strict=True):
        if not math.isfinite(score.mse + score.ssim):
            raise FloatingPointError("the fit is not finite")
        errors = run.grid_errors
        ratio = float(errors[score.n_centers - 1] / errors.min()) if errors.min() > 0 else 1.0
        columns: dict[str, Any] = {"best_step": run.best_step, "best_mse": score.mse / ratio}
        # The score has the largest error already, at far less cost.
        for name in MEASURES.keys() - vars(score).keys():
            value = float(MEASURES[name].at(run, score.n_centers))
            columns[name] = value if math.isfinite(value) else None
        columns |= vars(score) | {"mse_ratio": ratio, "seconds": shared + seconds}
        records.append(RunRecord(draw, **columns))
    return _with_baselines(records, runs) if batch.baselines else records


def _measure_baseline(batch: Batch) -> list[RunRecord]:
    """A baseline has no steps, and every node is a centre."""
    shared, fits = _seconds_for_basis(batch.setting), baseline_draws(batch.setting, batch.draws)
    problem = fits[0].problem
    fill, gap = float(fill_distances(problem.X, problem.domain)[-1]), separation(problem.X)
    shape: dict[str, Any] = {"fill_distance": fill, "separation": gap}
    return [
        RunRecord(draw, **vars(one.score()), **shape, seconds=shared + one.seconds)
        for draw, one in zip(batch.draws, fits, strict=True)
    ]


def _with_baselines(records: Sequence[RunRecord], runs: Sequence[Run]) -> list[RunRecord]:
    bests = scores(runs, [run.best_step for run in runs])
    lasts = scores(runs, [run.steps for run in runs])
    return [
        replace(record, best_ssim=best.ssim, last_mse=last.mse, last_ssim=last.ssim)
        for record, best, last in zip(records, bests, lasts, strict=True)
    ]
