"""A folder of sweeps that run in the background, for the dashboard."""

import math
import re
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from threading import RLock

from pestolab.errors import Cancelled, InputError
from pestolab.experiments.setting import setting
from pestolab.experiments.sweeps.engine import execute
from pestolab.experiments.sweeps.journal import SUFFIX, Journal, fingerprint, release
from pestolab.experiments.sweeps.luggage import plugin_mark
from pestolab.experiments.sweeps.measure import reason
from pestolab.experiments.sweeps.plan import Plan, Runs
from pestolab.experiments.sweeps.schedule import Batch, estimate_seconds
from pestolab.experiments.sweeps.workers import LocalWorker, Pending, local_workers
from pestolab.io.atomic import AnyPath
from pestolab.runtime.cache import cached_property
from pestolab.runtime.progress import Job


@dataclass(frozen=True)
class Status:
    id: str
    plan: Plan
    #: "running", "finished" or "stopped": cancelled or interrupted, and able to resume.
    state: str
    #: Counts of runs. Failed ones are among those done.
    done: int
    failed: int
    total: int
    #: In seconds since the epoch.
    created: float
    #: The pestolab that computed it.
    release: str
    seconds_left: float | None = None
    #: Why the sweep stopped, if not on request: a full disk, say.
    error: str = ""

    @property
    def is_current(self) -> bool:
        """Whether this pestolab computed it. Another's numbers may differ."""
        return self.release == release() + plugin_mark(self.plan)


class _Running(Job[None]):
    def __init__(self, journal: Journal, estimate: float) -> None:
        super().__init__()
        self.journal, self.estimate, self.started = journal, estimate, time.monotonic()

    @property
    def seconds_left(self) -> float:
        """The estimate at first, and then more and more the measured pace."""
        elapsed, left = time.monotonic() - self.started, 1 - self.fraction
        return left * (elapsed + left * self.estimate)


def _describe(id: str, journal: Journal) -> Status:
    counts = len(journal), journal.failed, journal.total
    state = "stopped" if len(journal) < journal.total else "finished"
    return Status(id, journal.plan, state, *counts, journal.created, journal.release)


@lru_cache(maxsize=4)
def _read(path: Path, *version: int) -> Journal:
    return Journal.read(path)


@lru_cache(maxsize=1000)
def _read_status(path: Path, *version: int) -> Status:
    return _describe(path.stem, _read(path, *version))


class Store:
    """Safe to share between threads. A sweep's id follows from its plan."""

    def __init__(self, folder: AnyPath, workers: int | None = None) -> None:
        self._folder = Path(folder)
        self._worker_count = workers
        self._lock = RLock()
        self._jobs: dict[str, _Running] = {}
        self._errors: dict[str, str] = {}

    @cached_property
    def _workers(self) -> list[LocalWorker]:
        return local_workers(self._worker_count, background=True)

    def warm_up(self) -> list[Pending]:
        """Start the workers without waiting for them, so that first results come at once."""
        batch = Batch(0, setting(n=25), (0,))
        started = [worker.submit(batch, keep_basis=True) for worker in self._workers]
        import_module("pandas")
        return started

    def estimate_seconds(self, plan: Plan) -> float:
        return estimate_seconds(plan, len(self._workers))

    def start(self, plan: Plan) -> str:
        """Run what is missing or failed of `plan` in the background, and return its id."""
        id = fingerprint(plan)
        with self._lock:
            if id in self._jobs:
                return id
            self._folder.mkdir(parents=True, exist_ok=True)
            journal = Journal.open(plan, self.path(id))
            self._errors.pop(id, None)
            if left := 1 - len(journal) / journal.total:
                self._jobs[id] = job = _Running(journal, left * self.estimate_seconds(plan))
                job.start(lambda _: self._work(id, journal))
        return id

    def resume(self, id: str) -> str:
        """Start a stored sweep again. One from another release starts afresh, under a new id."""
        return self.start(self.status(id).plan)

    def cancel(self, id: str) -> None:
        """Stop a sweep and keep its finished runs. It has stopped when this returns."""
        if job := self._jobs.get(id):
            job.cancelled = True
            job.wait()

    def wait(self, id: str, timeout: float, runs: float = math.inf) -> Status:
        """The status once the sweep has ended or done `runs` runs, or after `timeout` seconds."""
        deadline, job = time.monotonic() + timeout, self._jobs.get(id)
        while job and len(job.journal) < runs and time.monotonic() < deadline:
            if job.wait(0.01):
                break
        return self.status(id)

    def status(self, id: str) -> Status:
        with self._lock:
            if job := self._jobs.get(id):
                status = _describe(id, job.journal)
                return replace(status, state="running", seconds_left=job.seconds_left)
            return replace(_read_status(*self._version(id)), error=self._errors.get(id, ""))

    def results(self, id: str) -> Runs:
        """The runs that are finished so far. A run keeps its index label as others arrive."""
        with self._lock:
            journal = self._jobs[id].journal if id in self._jobs else _read(*self._version(id))
        return journal.runs()

    def sweeps(self) -> list[Status]:
        """Every readable sweep in the folder, newest first."""
        found = []
        for path in self._folder.glob(f"*{SUFFIX}"):
            with suppress(InputError, OSError):
                found.append(self.status(path.stem))
        return sorted(found, key=lambda status: -status.created)

    def find(self, plan: Plan, id: str = "") -> Status | None:
        """A stored sweep with the runs of `plan`: `id` if it is one, else the most up to date."""
        found = [status for status in self.sweeps() if status.plan.essential == plan.essential]
        return max(found, key=lambda status: (status.id == id, status.is_current), default=None)

    def delete(self, id: str) -> None:
        while True:
            self.cancel(id)
            with self._lock:
                # Another thread may have started it again meanwhile.
                if id not in self._jobs:
                    return self.path(id).unlink(missing_ok=True)

    def close(self) -> None:
        """Stop every sweep. Call it before the process ends, or that waits for a batch."""
        for id in list(self._jobs):
            self.cancel(id)

    def _work(self, id: str, journal: Journal) -> None:
        try:
            with suppress(Cancelled):
                execute(journal, self._workers)
        except Exception as error:
            self._errors[id] = reason(error)
        finally:
            with self._lock:
                del self._jobs[id]

    def _version(self, id: str) -> tuple[Path, int, int]:
        """The file with its size and time, since another process may add to a journal."""
        try:
            stat = self.path(id).stat()
        except FileNotFoundError:
            raise InputError(f"there is no sweep {id}; it may have been deleted") from None
        return self.path(id), stat.st_size, stat.st_mtime_ns

    def path(self, id: str) -> Path:
        if not re.fullmatch("[0-9a-f]{16}", id):
            raise InputError(f"{id[:40]!r} is not the id of a sweep")
        return self._folder / f"{id}{SUFFIX}"
