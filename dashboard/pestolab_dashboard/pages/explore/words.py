"""What happened in a run, in plain sentences."""

import math
from collections.abc import Mapping

import numpy as np

from pestolab.experiments.edits import read_edits
from pestolab.experiments.problem import Score
from pestolab.experiments.runs import Run
from pestolab.experiments.setting import PARAMETERS, label_of
from pestolab.figures.run_maps import Showing
from pestolab.figures.words import about_the_kernel, counted, number
from pestolab.fit_options import AUTO
from pestolab.inputs.parameters import Value
from pestolab_dashboard.pages import stops
from pestolab_dashboard.pages.explore.failures import Failure

_EARLY_ENDS = {
    "patience": "by patience, after {patience} without a better SURE",
    "rank": "at the kernel matrix's numerical rank",
    "max_centers": "at this page's limit on centres",
    "memory": "at the memory budget",
}


def _ratio(mse: float, other: float) -> float:
    return (mse + 1e-300) / (other + 1e-300)


def _times(ratio: float) -> str:
    return f"{ratio:.1f}×" if ratio < 10 else f"{ratio:,.0f}×" if ratio < 1e6 else "far"


def _against(mse: float, other: float) -> str:
    ratio = _ratio(other, mse)
    if 1 / 1.05 < ratio < 1.05:
        return "about the same as"
    return f"{_times(ratio)} lower than" if ratio > 1 else f"{_times(1 / ratio)} higher than"


def name(run: Run) -> str:
    """Only Algorithm 1 is called pESTO."""
    fit = run.fit
    if fit.method != "paper":
        return fit.method.capitalize()
    is_published = (fit.options.selection, fit.options.stopping) == ("p", "sure")
    return "pESTO" if is_published else "pESTO variant"


def stop_sentence(run: Run) -> str:
    return stops.stop_sentence(run.fit.options.stopping, run.fit.n_centers, len(run.problem.X))


def headline(run: Run, chosen: Score, best: Score, last: Score) -> str:
    end = "with all nodes" if run.steps == len(run.problem.X) else "at the end of the path"
    excess = _ratio(chosen.mse, best.mse)
    if chosen.n_centers == best.n_centers:
        nearness = "the least of any step"
    elif excess < 1.25:
        nearness = f"within {max(1, math.ceil(100 * (excess - 1)))}% of the best step's"
    else:
        nearness = f"{_times(excess)} the best step's"
    if chosen.n_centers == last.n_centers:
        return f"{stop_sentence(run)}, the last step of the path: the error is {nearness}."
    gain = _against(chosen.mse, last.mse)
    return f"{stop_sentence(run)}: the error is {gain} {end}, and {nearness}."


def at_step(run: Run, step: int) -> str:
    against = f"{_against(run.score(step).mse, run.score().mse)} at the stop"
    return f"With {counted(step, 'centre')}, the error is {against}, step {run.fit.n_centers:,}."


def failed(run: Run, failure: Failure) -> dict[str, str]:
    """The headline of a failed stop, and what its cure would gain."""
    error = run.grid_errors[run.fit.n_centers - 1]
    ratios = [_ratio(error, other) for other in (failure.attainable, failure.cured)]
    excess, gain = (_times(ratio) if ratio < 1e6 else "over a million times" for ratio in ratios)
    cause = f"with {excess} the error {failure.better}: {failure.why}"
    return {"headline": f"{stop_sentence(run)}, {cause}.", "gain": f"{gain} less error"}


def against_baselines(run: Run, chosen: Score, rivals: Mapping[str, Score]) -> str:
    label, best = min(rivals.items(), key=lambda rival: rival[1].mse)
    beaten = sum(chosen.mse < rival.mse for rival in rivals.values())
    rank = f"{name(run)} beats {beaten or 'none'} of the {len(rivals)} baselines"
    error = f"its error is {_against(chosen.mse, best.mse)} that of the best, {label}"
    return f"With {counted(chosen.n_centers, 'centre')}, {rank}: {error}."


def value_text(key: str, value: Value) -> str:
    return f"{len(read_edits(str(value)))}" if key == "edits" else label_of(key, value)


def against_held(run: Run, chosen: Score, held: Run, before: Score) -> str:
    changes = [
        f"{PARAMETERS[key].label} {value_text(key, old)} → {value_text(key, new)}"
        for key, new in vars(run.setting).items()
        if new != (old := getattr(held.setting, key))
    ]
    if not changes:
        return "This run is held. Change any control to compare with it."
    listed = ", ".join(changes[:3]) + (f" and {len(changes) - 3} more" if changes[3:] else "")
    error = f"the error is {_against(chosen.mse, before.mse)} the held run's"
    if not np.array_equal(run.problem.truth_on_grid, held.problem.truth_on_grid):
        return f"{listed}: {error}, but on another truth."
    if "same" in error:
        return f"{listed}: {error}."
    return f"{listed}: {error}, so {'this' if chosen.mse < before.mse else 'that'} one is better."


def shape_text(run: Run) -> str:
    return " × ".join(f"{float(f'{r:.2g}'):g}" for r in np.ravel(run.fit.shape))


def choice(run: Run) -> str:
    """Which kernel the data chose, and the last thing that the tuner did to it, with the reason."""
    said = about_the_kernel(run.fit.decisions)
    if not said and run.setting.kernel == AUTO:
        return f"The data chose the {run.fit.kernel.label} kernel."
    return " ".join(dict.fromkeys(said[:1] + said[-1:]))


def note(shown: Showing) -> str:
    """Any warning, what was chosen, why the path ended early, what was estimated or sampled."""
    run, notes = shown.run, [*shown.run.fit.warnings, choice(shown.run)]
    fit, count = run.fit, len(run.problem.X)
    if run.steps < len(fit.sample):
        reason = _EARLY_ENDS.get(fit.ended, "once more centres made no difference")
        reason = reason.format(patience=counted(fit.options.patience or 0, "step"))
        notes.append(f"The path ended at step {run.steps:,} {reason}.")
    if shown.is_sample:
        notes.append(f"The nodes drawn are a sample: {len(shown.rows):,} of {count:,}.")
    if not fit.data.noise.is_known:
        notes.append(f"σ is estimated at {number(fit.summary()['noise'])}.")
    if run.problem.unit != 1:
        notes.append("Maps and curves are in counts, and this table in the function's units.")
    return " ".join(filter(None, notes))


def effects(run: Run) -> dict[str, str]:
    """For the advanced choices that often change nothing, what they do to this run."""
    fit, texts = run.fit, {}
    if fit.options.stopping == "tolerance":
        left = math.sqrt(max(fit.path.residual[fit.n_centers - 1], 0))
        texts["effect-tolerance"] = f"It stops at a residual of {number(left)}."
    elif run.setting.tolerance != AUTO:
        texts["effect-tolerance"] = "Only the Tolerance rule uses it."
    if run.setting.trace == "bound" and fit.method != "paper":
        texts["effect-trace"] = "Only the paper's method uses it."
    elif run.setting.trace == "bound":
        step = fit.n_centers
        exact = step - fit.regularization * np.square(fit.functions.inverse[:step, :step]).sum()
        texts["effect-trace"] = f"At the stop it charges {step:,} for a trace of {exact:,.2f}."
    return texts


def comparison(scores: Mapping[str, Score]) -> str:
    refit, auto = (_against(scores[name].mse, scores["paper"].mse) for name in ("refit", "auto"))
    return f"On the same data, Refit's error is {refit} Paper's, and Auto's is {auto} Paper's."


def kernels(runs: Mapping[str, Run]) -> str:
    return " ".join(
        f"{method.capitalize()}: {run.fit.kernel.label}, r = {shape_text(run)}, "
        f"λ = {run.fit.regularization:.2g}.".replace("e-0", "e−")
        for method, run in runs.items()
    )
