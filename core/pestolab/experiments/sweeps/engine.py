"""Running a plan: hand batches to workers, and record what comes back."""

from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, wait
from pathlib import Path
from typing import Any

from pestolab.experiments.sweeps.journal import Journal
from pestolab.experiments.sweeps.plan import Plan, Runs, make_plan
from pestolab.experiments.sweeps.schedule import Batch, Schedule
from pestolab.experiments.sweeps.workers import Pending, Worker, open_workers
from pestolab.io.atomic import AnyPath
from pestolab.runtime.progress import report

_POLL_SECONDS = 0.03
_DIED = "the worker's process ended twice on this run, perhaps for lack of memory"


def sweep(
    *,
    repeats: int = 1,
    baselines: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    journal: AnyPath | None = None,
    **values: Any,
) -> Runs:
    """Run every combination of `values`, `repeats` times each, and return one row a run.

    Each parameter takes a value, a sequence, or text such as "5,10", "5:20:4" or "1e-8:1:9:log".
    Callables, `Kernel` objects and arrays are taken as by `setting`, and `method` may name the
    baselines "ridge", "spline" and "gp".
    `baselines` adds the SSIM of the best step, and the MSE and SSIM of the last. The runs go to
    `workers` local processes, or to the Dask cluster whose `scheduler` address is given. With a
    `journal` file, finished runs are kept there, and the same call resumes.
    """
    plan = make_plan(repeats=repeats, baselines=baselines, **values)
    return run_plan(plan, workers=workers, scheduler=scheduler, journal=journal)


def run_plan(
    plan: Plan,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    journal: AnyPath | None = None,
) -> Runs:
    """`sweep`, for a plan that is made already."""
    with open_workers(workers, scheduler) as pool:
        record = Journal.open(plan, None if journal is None else Path(journal))
        execute(record, pool)
    return record.runs()


def execute(journal: Journal, workers: Sequence[Worker]) -> None:
    """Do the runs that `journal` lacks. Progress is the share of their estimated work."""
    schedule = Schedule(journal.plan, journal)
    running: dict[Pending, tuple[Worker, Batch]] = {}
    retried: set[Batch] = set()
    spent = 0.0

    def start(worker: Worker, batch: Batch | None) -> None:
        if batch is not None:
            running[worker.submit(batch, schedule.holds_more(worker))] = worker, batch

    try:
        for worker in workers:
            start(worker, schedule.take(worker))
        while running:
            report(f"{len(journal):,} of {journal.total:,} runs", spent / schedule.seconds)
            for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
                worker, batch = running.pop(future)
                try:
                    records = worker.result(future)
                except BrokenExecutor:
                    if batch not in retried:
                        retried.add(batch)
                        start(worker, batch)
                        continue
                    records = [{"draw": draw, "error": _DIED} for draw in batch.draws]
                journal.append(batch, records)
                spent += batch.seconds
                start(worker, schedule.take(worker))
    finally:
        for future, (worker, batch) in running.items():
            if not future.done():
                worker.abandon(future)
            elif not future.cancelled() and future.exception() is None:
                journal.append(batch, future.result())
