"""Work in background threads, for as long as some tab wants its result."""

import logging
import time
from collections.abc import Callable, Hashable, Iterator
from threading import Event, Lock, Thread
from typing import Any, Generic, TypeVar

from pestolab.errors import Cancelled, InputError
from pestolab.runtime.cache import bytes_held
from pestolab.runtime.progress import stop_if_cancelled, watch

T = TypeVar("T")

#: Finished results are forgotten, oldest first, beyond this. The newest tab's always stay.
KEPT_BYTES = 2**31
#: A tab that has not asked for this long is taken to be closed.
SILENCE_SECONDS = 15.0
_ENTRY_BYTES = 2**20


class Job(Generic[T]):
    """Runs a generator. What it has yielded last is the result so far."""

    def __init__(self, work: Callable[[], Iterator[T]]) -> None:
        self.result: T | None = None
        self.problem = ""
        self.stage, self.fraction = "starting", 0.0
        self.size = _ENTRY_BYTES
        #: When each tab that wants it last said so.
        self.claims: dict[str, float] = {}
        self.dropped = False
        self._work = work
        self._ended = Event()

    @property
    def done(self) -> bool:
        return self._ended.is_set()

    def wait(self, seconds: float) -> "Job[T]":
        """Until it is done, the time is up, or the waiting request itself is dropped."""
        deadline = time.monotonic() + seconds
        while not self._ended.wait(min(0.05, max(deadline - time.monotonic(), 0))):
            stop_if_cancelled()
            if time.monotonic() >= deadline:
                break
        return self

    def is_set(self) -> bool:
        """The cancel flag of the work: set for good once nobody wants it."""
        last_asked = max(list(self.claims.values()), default=-float("inf"))
        self.dropped = self.dropped or time.monotonic() - last_asked > SILENCE_SECONDS
        return self.dropped

    def _note(self, stage: str, fraction: float) -> None:
        self.stage, self.fraction = stage, fraction

    def run(self) -> None:
        try:
            with watch(self._note, self):
                for result in self._work():
                    self.result = result
                    stop_if_cancelled()
            self.dropped = False  # it got to the end all the same
        except Cancelled:
            pass
        except InputError as error:
            self.problem = str(error)
        except MemoryError:
            self.problem = "There is not enough memory for this."
        except Exception:
            logging.exception("background work failed")
            self.problem = "The work failed. The server's terminal has the details."
        finally:
            del self._work  # and with it the inputs that it holds
            self.size += bytes_held(self.result)
            self._ended.set()


class Jobs:
    """Jobs by what they depend on, shared by all tabs. A tab wants one job of each kind."""

    def __init__(self) -> None:
        self._jobs: dict[tuple[str, Hashable], Job[Any]] = {}  # least recently asked first
        self._lock = Lock()

    def ask(self, tab: str, kind: str, key: Hashable, work: Callable[[], Iterator[T]]) -> Job[T]:
        """The job for `key`, started if need be, in place of the tab's earlier one of this kind."""
        with self._lock:
            job = self._jobs.pop((kind, key), None)
            self._release(tab, kind)
            is_new = job is None or job.dropped
            job = Job(work) if job is None or is_new else job
            job.claims[tab] = time.monotonic()
            self._jobs[kind, key] = job
            self._trim(tab)
        if is_new:
            Thread(target=job.run, name=f"pestolab-{kind}", daemon=True).start()
        return job

    def peek(self, kind: str, key: Hashable) -> Job[Any] | None:
        """A job that is there already, without keeping it going."""
        return self._jobs.get((kind, key))

    def release(self, tab: str, *kinds: str) -> None:
        """The tab no longer wants these. What no other tab wants is cancelled."""
        with self._lock:
            for kind in kinds:
                self._release(tab, kind)

    def close(self) -> None:
        with self._lock:
            jobs = list(self._jobs.values())
        for job in jobs:
            job.claims.clear()
        for job in jobs:
            job.wait(3)

    def _release(self, tab: str, kind: str) -> None:
        for (its_kind, _), job in self._jobs.items():
            if its_kind == kind:
                job.claims.pop(tab, None)

    def _trim(self, tab: str) -> None:
        excess = sum(job.size for job in self._jobs.values()) - KEPT_BYTES
        for key, job in list(self._jobs.items()):
            if excess > 0 and job.done and tab not in job.claims:
                excess -= self._jobs.pop(key).size
