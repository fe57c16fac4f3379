"""What stands in for a run that is too slow to wait for."""

from dataclasses import replace

from pestolab.experiments.runs import LONGEST_PATH, Run, every_method, first_steps, run
from pestolab.experiments.setting import Setting
from pestolab.fit_options import AUTO
from pestolab.runtime.cache import is_cached
from pestolab.runtime.parallel import single_threaded_blas
from pestolab.runtime.progress import Job
from pestolab_dashboard.framework import jobs
from pestolab_dashboard.framework.state import OFF, State
from pestolab_dashboard.pages.explore.options import COMPARE

_JOB, _WAIT_SECONDS = "path", 0.08
#: The lengths at which a long path is shown as it grows.
LENGTHS = 250, 700


def _start_of(state: State, setting: Setting) -> Run | None:
    """The first steps of a long path, while a job computes the rest. Each call gives more."""

    def work(job: Job[None]) -> None:
        with single_threaded_blas():
            _ = run(setting).best_step

    job = jobs.ask(state.tab, _JOB, setting, work)
    begun = [first_steps(setting, k) for k in LENGTHS if is_cached(first_steps, setting, k)]
    if job.wait(0 if begun else _WAIT_SECONDS):
        return None
    if begun and state.quick:
        return begun[-1] if begun[-1].grid_is_ready else begun[0]
    if begun and not begun[-1].grid_is_ready:
        return begun[-1]
    if len(begun) < len(LENGTHS):
        return first_steps(setting, LENGTHS[len(begun)])
    job.wait()
    return None


def run_so_far(state: State, setting: Setting) -> tuple[Run, str]:
    """The run and no words, or else a stand-in and the sentence that says so."""
    compares = state.on(COMPARE.key)
    is_long = LENGTHS[-1] < setting.n <= LONGEST_PATH and setting.patience == AUTO
    if not (state.tab and is_long) or setting.is_tuned or compares:
        jobs.release(state.tab, _JOB)
    elif start := _start_of(state, setting):
        return start, f"These are the first {start.steps:,} steps, while the rest are computed…"
    adapts = replace(setting, method="auto").adapts if compares else setting.adapts
    # Adapting takes several times as long, so a hand on a control gets the plain fit first.
    if state.quick and adapts and not is_cached(every_method if compares else run, setting):
        return run(replace(setting, adapt=OFF)), "This is the plain fit, while Auto adapts…"
    return run(setting), ""
