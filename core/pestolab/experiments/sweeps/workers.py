"""Local worker processes, which stay warm between sweeps and end with their parent."""

import itertools
import os
import signal
import sys
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import suppress
from functools import cache
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from threading import Event, Lock, Thread
from typing import Any, Protocol
from weakref import WeakKeyDictionary

from pestolab.experiments.setting import setting
from pestolab.experiments.sweeps.measure import RunRecord, measure, release
from pestolab.experiments.sweeps.schedule import Batch
from pestolab.inputs.parameters import Number
from pestolab.runtime.progress import watch

WORKERS = Number("workers", "The number of workers", "", 1, 1, 256, whole=True)
#: Each worker may fill its own cache, so that memory, not cores, bounds the default.
_MOST_BY_DEFAULT = 8
_IDLE_SECONDS = 1800
_NICENESS = 5
_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    # loky would take a cached basis for a leak, and restart the worker.
    "LOKY_MAX_MEMORY_LEAK_SIZE": str(sys.maxsize),
}

Pending = Future[list[RunRecord]]


class Worker(Protocol):
    def submit(self, batch: Batch, keep_basis: bool) -> Pending: ...

    def result(self, future: Pending) -> list[RunRecord]:
        """The records of a finished batch. Raises BrokenExecutor if its process died."""

    def abandon(self, future: Pending) -> None:
        """Stop work on a batch, without waiting."""


class LocalWorker:
    """One process with an executor to itself, so that we choose where each batch runs."""

    def __init__(self, background: bool) -> None:
        self._background = background
        self._lock = Lock()
        self._executor: Executor | None = None
        self._inbox, self._outbox = Pipe(duplex=False)
        self._counter = itertools.count()
        self._tickets: WeakKeyDictionary[Pending, int] = WeakKeyDictionary()

    def submit(self, batch: Batch, keep_basis: bool) -> Pending:
        with self._lock:
            ticket = next(self._counter)
            future = self._submit(_work, ticket, batch, keep_basis)
            self._tickets[future] = ticket
        return future

    def result(self, future: Pending) -> list[RunRecord]:
        return future.result()

    def abandon(self, future: Pending) -> None:
        with self._lock:
            self._outbox.send(self._tickets[future])

    def warm_up(self) -> Pending:
        """Start the process and load what a run needs, without waiting."""
        return self.submit(Batch(0, setting(n=25), (0,), baselines=False), keep_basis=True)

    def _submit(self, *call: Any) -> Pending:
        if self._executor is not None:
            with suppress(BrokenExecutor):
                return self._executor.submit(*call)
        import loky

        executor: Executor = loky.ProcessPoolExecutor(
            1,
            timeout=_IDLE_SECONDS,
            initializer=_start,
            initargs=(self._inbox, self._background),
            env=_ENVIRONMENT,
        )
        self._executor = executor
        return executor.submit(*call)


@cache
def _local_worker(number: int, background: bool) -> LocalWorker:
    return LocalWorker(background)


def worker_count(workers: int | None = None) -> int:
    """`workers`, checked, or by default one a core."""
    if workers is None:
        import loky

        return min(int(loky.cpu_count()), _MOST_BY_DEFAULT)
    return int(WORKERS.parse(workers))


def local_workers(workers: int | None = None, background: bool = False) -> list[LocalWorker]:
    """Workers that all sweeps of this process share. Background ones yield to other programs."""
    return [_local_worker(number, background) for number in range(worker_count(workers))]


# The rest runs in the worker's process.

_abandoned: dict[int, Event] = {}


def _start(inbox: Connection, background: bool) -> None:
    # Ctrl-C reaches the whole process group; the parent decides what it stops.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if background and sys.platform != "win32":
        os.nice(_NICENESS)
    Thread(target=_listen, args=(inbox,), daemon=True).start()


def _listen(inbox: Connection) -> None:
    """Flag the batches that the parent abandons. The pipe closes however the parent ends."""
    with suppress(EOFError, OSError):
        while True:
            _abandoned.setdefault(inbox.recv(), Event()).set()
    os._exit(1)


def _work(ticket: int, batch: Batch, keep_basis: bool) -> list[RunRecord]:
    flag = _abandoned.setdefault(ticket, Event())
    try:
        with watch(cancel=flag):
            return measure(batch)
    finally:
        del _abandoned[ticket]
        if flag.is_set() or not keep_basis:
            release()
