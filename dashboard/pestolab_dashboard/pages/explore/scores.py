"""The table of scores, and the baselines in it, which are computed in the background."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from pestolab.errors import InputError
from pestolab.experiments.baselines import BASELINES, baseline
from pestolab.experiments.problem import Score
from pestolab.experiments.runs import Run
from pestolab.experiments.setting import Setting
from pestolab.experiments.smoothers import MOST_BASELINE_NODES
from pestolab.figures.specs import Level
from pestolab.figures.words import number
from pestolab.runtime.parallel import single_threaded_blas
from pestolab.runtime.progress import Job
from pestolab_dashboard.components import slots
from pestolab_dashboard.components.controls import Child, Native, element
from pestolab_dashboard.framework import jobs
from pestolab_dashboard.framework.state import State
from pestolab_dashboard.pages.explore import options

_JOB, _FOLLOW_MS = "baselines", 300
_COLORS = dict(zip(BASELINES, ("green", "gold", "sky"), strict=False))


@dataclass(frozen=True)
class Rivals:
    """The baselines so far, by name. One that is still to come has no score."""

    scores: Mapping[str, Score | None] = field(default_factory=dict)
    problem: str = ""

    @property
    def pending(self) -> bool:
        return None in self.scores.values()

    def refresh_ms(self, state: State) -> int | None:
        return (0 if state.quick else _FOLLOW_MS) if self.pending else None

    @property
    def rows(self) -> dict[str, Score | None]:
        return {BASELINES[name].label: score for name, score in self.scores.items()}

    def levels(self, unit: float) -> list[Level]:
        """Their errors as the curves show errors: `unit` values make one of the function's."""
        return [
            Level(BASELINES[name].label, score.mse * unit**2, _COLORS.get(name, "ink"))
            for name, score in self.scores.items()
            if score
        ]


def drop_old_baselines(state: State, setting: Setting) -> None:
    """Stop work that is no longer wanted, before it competes with the new fit."""
    if not state.on(options.BASELINES.key) or jobs.peek(_JOB, setting) is None:
        jobs.release(state.tab, _JOB)


def rivals(state: State, current: Run) -> Rivals:
    """The work starts only after the first picture, and leaves the page a core."""
    wanted, setting = state.on(options.BASELINES.key), current.setting

    def work(job: Job[dict[str, Score]]) -> dict[str, Score]:
        job.result = {}
        with single_threaded_blas():
            for name in BASELINES:
                job.result = job.result | {name: baseline(setting, name).score()}
        return job.result

    if not wanted or len(current.problem.X) > MOST_BASELINE_NODES:
        return Rivals(problem=f"Baselines take at most {MOST_BASELINE_NODES:,} nodes." * wanted)
    if not state.tab and not state.quick:
        try:
            return Rivals(work(Job()))
        except InputError as error:
            return Rivals(problem=str(error))
    job = jobs.peek(_JOB, setting)
    if not state.quick:
        job = jobs.ask(state.tab, _JOB, setting, work)
    found = (job and job.result) or {}
    if job and job.problem:
        return Rivals(found, job.problem)
    return Rivals(dict.fromkeys(BASELINES) | found)


def score_table(scores: Mapping[str, Score | None]) -> Native:
    """Each row is underlined by a bar as long as its MSE."""
    worst = max(score.mse for score in scores.values() if score) or 1

    def row(label: str, score: Score | None) -> list[Child]:
        share = {"--share": f"{score.mse / worst if score else 0:.0%}"}
        name = element("span", label, css="with-bar", style=share)
        if score is None:
            return [name, "…", "…", "…"]
        return [name, f"{score.n_centers:,}", number(score.mse), f"{score.ssim:.3f}"]

    return slots.table(["", "Centres", "MSE", "SSIM"], list(map(row, scores, scores.values())))
