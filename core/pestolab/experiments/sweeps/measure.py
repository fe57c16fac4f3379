"""What a worker does with a batch: fit each draw and score it."""

import math
import time
from dataclasses import replace
from typing import Any

from pestolab.errors import Cancelled, InputError
from pestolab.experiments.baselines import baseline_draws
from pestolab.experiments.measures import MEASURES, fill_distances, separation
from pestolab.experiments.problem import make_problem
from pestolab.experiments.runs import Run, scores, solve_draw
from pestolab.experiments.setting import Setting
from pestolab.experiments.sweeps.luggage import unpack
from pestolab.experiments.sweeps.schedule import Batch, basis_key
from pestolab.runtime.cache import cached
from pestolab.runtime.parallel import single_threaded_blas
from pestolab.runtime.progress import stop_if_cancelled

#: The columns of one run. It has its `draw` and its `error`, and no others if it failed.
Record = dict[str, Any]

SCORE_COLUMNS = ("mse", "ssim", "n_centers", "best_step", "best_mse", "mse_ratio")
BASELINE_COLUMNS = ("best_ssim", "last_mse", "last_ssim")


def measure(batch: Batch) -> list[Record]:
    """One record a draw. A draw that fails gives its reason and does not harm the others."""
    try:
        with single_threaded_blas():
            unpack(batch.luggage)
            make_problem(batch.setting)  # so that the nodes and the truth are not timed
            # Every run is charged for the basis, or methods that share one would look too quick.
            shared = _basis_seconds(plain) if (plain := basis_key(batch.setting)) else 0.0
            measured = (_baselines if batch.setting.is_baseline else _paths)(batch, shared)
        draws = zip(batch.draws, measured, strict=True)
        return [{"draw": draw, **columns, "error": ""} for draw, columns in draws]
    except Cancelled:
        raise
    except Exception as error:
        if len(batch.draws) == 1:
            return [{"draw": batch.draws[0], "error": reason(error)}]
    return [measure(replace(batch, draws=(draw,)))[0] for draw in batch.draws]


def reason(error: Exception) -> str:
    """One line that says what went wrong."""
    text = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    return " ".join(text.split())


def _timed(setting: Setting, draw: int = 0) -> tuple[Run, float]:
    stop_if_cancelled()
    start = time.perf_counter()
    return solve_draw(setting, draw), time.perf_counter() - start


@cached
def _basis_seconds(plain: Setting) -> float:
    """Build a shared basis, and say how much longer that took than a fit that finds it there."""
    make_problem(plain)
    cold, warm = (
        baseline_draws(plain, [0])[0].seconds if plain.is_baseline else _timed(plain)[1]
        for _ in range(2)
    )
    return max(cold - warm, 0)


def _paths(batch: Batch, shared: float) -> list[Record]:
    runs, times = zip(*(_timed(batch.setting, draw) for draw in batch.draws), strict=True)
    chosen, records = scores(runs, [run.fit.n_centers for run in runs]), []
    for run, seconds, score in zip(runs, times, chosen, strict=True):
        if not math.isfinite(score.mse + score.ssim):
            raise FloatingPointError("the fit is not finite")
        errors = run.grid_errors
        ratio = float(errors[score.n_centers - 1] / errors.min()) if errors.min() > 0 else 1.0
        best = {"best_step": run.best_step, "best_mse": score.mse / ratio, "mse_ratio": ratio}
        record = vars(score) | best | {"seconds": shared + seconds}
        # The score has the largest error already, at far less cost.
        for name in MEASURES.keys() - record.keys() if batch.measures else ():
            if math.isfinite(value := float(MEASURES[name].at(run, score.n_centers))):
                record[name] = value
        records.append(record)
    if batch.baselines:
        bests = scores(runs, [run.best_step for run in runs])
        lasts = scores(runs, [run.steps for run in runs])
        for record, ideal, last in zip(records, bests, lasts, strict=True):
            record |= {"best_ssim": ideal.ssim, "last_mse": last.mse, "last_ssim": last.ssim}
    return records


def _baselines(batch: Batch, shared: float) -> list[Record]:
    """A baseline has no steps, and every node is a centre."""
    fits = baseline_draws(batch.setting, batch.draws)
    X, domain = fits[0].problem.X, batch.setting.domain
    spread = {"fill_distance": float(fill_distances(X, domain)[-1]), "separation": separation(X)}
    return [vars(one.score()) | spread | {"seconds": shared + one.seconds} for one in fits]
