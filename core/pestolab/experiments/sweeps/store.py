"""A folder of sweeps that run in the background, for the dashboard."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from pathlib import Path
from threading import Event, RLock, Thread
from typing import TYPE_CHECKING, Literal

from cachetools import LRUCache

from pestolab.errors import Cancelled, InputError
from pestolab.experiments.sweeps.cost import estimate_seconds
from pestolab.experiments.sweeps.engine import execute
from pestolab.experiments.sweeps.journal import SUFFIX, Journal, fingerprint
from pestolab.experiments.sweeps.measure import reason
from pestolab.experiments.sweeps.plan import Plan
from pestolab.experiments.sweeps.release import release
from pestolab.experiments.sweeps.workers import LocalWorker, Pending, local_workers
from pestolab.io.atomic import AnyPath
from pestolab.runtime.progress import watch

if TYPE_CHECKING:
    import pandas as pd

_OPEN_JOURNALS = 4


@dataclass(frozen=True)
class Status:
    id: str
    plan: Plan
    #: A "stopped" sweep was cancelled or interrupted, and can resume.
    state: Literal["running", "finished", "stopped"]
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
        return self.release == release()


@dataclass
class _Job:
    journal: Journal
    estimate: float
    cancel: Event = field(default_factory=Event)
    ended: Event = field(default_factory=Event)
    started: float = field(default_factory=time.monotonic)
    fraction: float = 0.0

    def note(self, stage: str, fraction: float) -> None:
        self.fraction = fraction

    @property
    def seconds_left(self) -> float:
        """The estimate at first, and then more and more the measured pace."""
        elapsed, left = time.monotonic() - self.started, 1 - self.fraction
        return left * (elapsed + left * self.estimate)


class Store:
    """Safe to share between threads. A sweep's id follows from its plan."""

    def __init__(self, folder: AnyPath, workers: int | None = None) -> None:
        self._folder = Path(folder)
        self._worker_count = workers
        self._lock = RLock()
        self._jobs: dict[str, _Job] = {}
        self._errors: dict[str, str] = {}
        # These two are keyed by id and file size, since another process may add to a journal.
        self._journals: LRUCache[tuple[str, int], Journal] = LRUCache(_OPEN_JOURNALS)
        self._statuses: LRUCache[tuple[str, int], Status] = LRUCache(1000)

    @cached_property
    def _workers(self) -> list[LocalWorker]:
        return local_workers(self._worker_count, background=True)

    def warm_up(self) -> list[Pending]:
        """Start the workers without waiting for them, so that first results come at once."""
        started = [worker.warm_up() for worker in self._workers]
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
            journal = Journal.open(plan, self._path(id))
            self._forget(id)
            if left := 1 - len(journal) / journal.total:
                self._jobs[id] = job = _Job(journal, left * self.estimate_seconds(plan))
                Thread(target=self._work, args=(id, job), name="sweep", daemon=True).start()
        return id

    def resume(self, id: str) -> str:
        """Start a stored sweep again. One from another release starts afresh, under a new id."""
        return self.start(self.status(id).plan)

    def cancel(self, id: str) -> None:
        """Stop a sweep and keep its finished runs. It has stopped when this returns."""
        if job := self._jobs.get(id):
            job.cancel.set()
            job.ended.wait()

    def wait(self, id: str, timeout: float | None = None) -> Status:
        """The status once the sweep no longer runs, or after `timeout` seconds."""
        if job := self._jobs.get(id):
            job.ended.wait(timeout)
        return self.status(id)

    def wait_for_first(self, id: str, timeout: float) -> Status:
        """The status once a run is done or the sweep has ended, or after `timeout` seconds."""
        deadline, job = time.monotonic() + timeout, self._jobs.get(id)
        while job and not len(job.journal) and time.monotonic() < deadline:
            if job.ended.wait(0.01):
                break
        return self.status(id)

    def status(self, id: str) -> Status:
        with self._lock:
            if job := self._jobs.get(id):
                return self._describe(id, job.journal, job.seconds_left)
            key = self._key(id)
            if key not in self._statuses:
                self._statuses[key] = self._describe(id, self._journal(id), None)
            return self._statuses[key]

    def results(self, id: str) -> "pd.DataFrame":
        """The runs that are finished so far. A run keeps its index label as others arrive."""
        return self._journal(id).runs()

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
                    self._path(id).unlink(missing_ok=True)
                    return self._forget(id)

    def close(self) -> None:
        """Stop every sweep. Call it before the process ends, or that waits for a batch."""
        for id in list(self._jobs):
            self.cancel(id)

    def _work(self, id: str, job: _Job) -> None:
        try:
            with suppress(Cancelled), watch(job.note, job.cancel):
                execute(job.journal, self._workers)
        except Exception as error:
            self._errors[id] = reason(error)
        finally:
            with self._lock:
                del self._jobs[id]
            job.ended.set()

    def _describe(self, id: str, journal: Journal, seconds_left: float | None) -> Status:
        done, total = len(journal), journal.total
        return Status(
            id,
            journal.plan,
            "running" if id in self._jobs else "finished" if done >= total else "stopped",
            done,
            journal.failed,
            total,
            journal.created,
            journal.release,
            seconds_left,
            self._errors.get(id, ""),
        )

    def _journal(self, id: str) -> Journal:
        with self._lock:
            if job := self._jobs.get(id):
                return job.journal
            key = self._key(id)
            if key not in self._journals:
                self._journals[key] = Journal.read(self._path(id))
            return self._journals[key]

    def _forget(self, id: str) -> None:
        self._errors.pop(id, None)
        for cache in (self._journals, self._statuses):
            for key in [key for key in cache if key[0] == id]:
                del cache[key]

    def _key(self, id: str) -> tuple[str, int]:
        try:
            return id, self._path(id).stat().st_size
        except FileNotFoundError:
            raise InputError(f"there is no sweep {id}; it may have been deleted") from None

    def _path(self, id: str) -> Path:
        if not re.fullmatch("[0-9a-f]{16}", id):
            raise InputError(f"{id[:40]!r} is not the id of a sweep")
        return self._folder / f"{id}{SUFFIX}"
