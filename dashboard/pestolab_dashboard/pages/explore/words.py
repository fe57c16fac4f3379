"""What happened in a run, in plain sentences."""

import math
from collections.abc import Mapping

from pestolab.experiments.runs import PATIENCE, Run, Score
from pestolab.figures.words import number
from pestolab_dashboard.pages import stops

_EARLY_ENDS = {
    "patience": f"by patience, after {PATIENCE} steps without a better SURE",
    "rank": "at the kernel matrix's numerical rank",
    "max_centers": "at this page's limit on centres",
    "memory": "at the memory budget",
}


def _times(ratio: float) -> str:
    return f"{ratio:.1f}×" if ratio < 10 else f"{ratio:,.0f}×" if ratio < 1e6 else "far"


def _against(mse: float, other: float) -> str:
    ratio = (other + 1e-300) / (mse + 1e-300)
    if 1 / 1.05 < ratio < 1.05:
        return "about the same as"
    return f"{_times(ratio)} lower than" if ratio > 1 else f"{_times(1 / ratio)} higher than"


def stop_sentence(run: Run) -> str:
    return stops.stop_sentence(run.fit.options.stopping, run.fit.n_centers, len(run.problem.X))


def headline(run: Run, chosen: Score, best: Score, last: Score) -> str:
    end = "with all nodes" if run.steps == len(run.problem.X) else "at the end of the path"
    excess = (chosen.mse + 1e-300) / (best.mse + 1e-300)
    if chosen.n_centers == best.n_centers:
        nearness = "the least of any step"
    elif excess < 2:
        nearness = f"within {max(1, math.ceil(100 * (excess - 1)))}% of the best step's"
    else:
        nearness = f"{_times(excess)} above the best step's"
    if chosen.n_centers == last.n_centers:
        return f"{stop_sentence(run)}, the last step of the path: the error is {nearness}."
    gain = _against(chosen.mse, last.mse)
    return f"{stop_sentence(run)}: the error is {gain} {end}, and {nearness}."


def note(run: Run) -> str:
    """Why the path ended early, what was estimated, and any warning."""
    fit, notes = run.fit, []
    if run.steps < len(run.problem.X):
        reason = _EARLY_ENDS.get(fit.ended, "once more centres made no difference")
        notes.append(f"The path ended at step {run.steps:,} {reason}.")
    if run.setting.kernel != fit.kernel.name:
        notes.append(f"The data chose the {fit.kernel.label} kernel.")
    if not fit.data.noise.is_known:
        notes.append(f"σ is estimated at {number(fit.summary()['noise'])}.")
    return " ".join([*notes, *fit.warnings])


def comparison(scores: Mapping[str, Score]) -> str:
    refit, auto = (_against(scores[name].mse, scores["paper"].mse) for name in ("refit", "auto"))
    return f"On the same data, Refit's error is {refit} Paper's, and Auto's is {auto} Paper's."
