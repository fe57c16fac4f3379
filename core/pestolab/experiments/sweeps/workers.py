"""Where runs are done: in local processes that stay warm between sweeps, or on a Dask cluster."""

import itertools
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from contextlib import contextmanager, suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from threading import Event, Lock, Thread
from typing import Any
from weakref import WeakKeyDictionary

from pestolab.errors import InputError
from pestolab.experiments.sweeps.measure import Record, measure, reason
from pestolab.experiments.sweeps.schedule import Batch
from pestolab.inputs.parameters import Number
from pestolab.runtime.cache import clear as clear_cache
from pestolab.runtime.progress import watch

WORKERS = Number("workers", "The number of workers", "", 1, 1, 256, whole=True)
#: Each worker may fill its own cache, so that memory, not cores, bounds the default.
_MOST_BY_DEFAULT = 8
_IDLE_SECONDS = 1800
_NICENESS = 5
CONNECT_SECONDS = 10.0
_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    # loky would take a cached basis for a leak, and restart the worker.
    "LOKY_MAX_MEMORY_LEAK_SIZE": str(sys.maxsize),
}

Pending = Future[list[Record]]


class LocalWorker:
    """One process, which ends with its parent. Its own executor lets us choose where runs go."""

    def __init__(self, background: bool) -> None:
        self._background = background
        self._lock = Lock()
        self._executor: Any = None
        self._inbox, self._outbox = Pipe(duplex=False)
        self._counter = itertools.count()
        self._tickets: WeakKeyDictionary[Pending, int] = WeakKeyDictionary()

    def submit(self, batch: Batch, keep_basis: bool) -> Pending:
        with self._lock:
            ticket = next(self._counter)
            future: Pending = self._submit(_work, ticket, batch, keep_basis)
            self._tickets[future] = ticket
        return future

    def result(self, future: Pending) -> list[Record]:
        """Raises BrokenExecutor if the process died."""
        return future.result()

    def abandon(self, future: Pending) -> None:
        """Stop work on a batch, without waiting."""
        with self._lock:
            self._outbox.send(self._tickets[future])

    def _submit(self, *call: Any) -> Any:
        if self._executor is not None:
            with suppress(BrokenExecutor):
                return self._executor.submit(*call)
        import loky

        self._executor = loky.ProcessPoolExecutor(
            1,
            timeout=_IDLE_SECONDS,
            initializer=_start,
            initargs=(self._inbox, self._background),
            env=_ENVIRONMENT,
        )
        return self._executor.submit(*call)


class ClusterWorker:
    """One thread of one Dask worker, with the methods of a local one."""

    def __init__(self, executor: Executor) -> None:
        self.executor = executor

    def submit(self, batch: Batch, keep_basis: bool) -> Pending:
        # Other threads share the worker's cache, so it is left to evict by itself.
        return self.executor.submit(measure, batch)

    def result(self, future: Pending) -> list[Record]:
        from distributed import KilledWorker

        try:
            return future.result()
        except KilledWorker as error:
            raise BrokenExecutor from error
        except CancelledError as error:
            raise ConnectionError("lost the connection to the Dask scheduler") from error

    def abandon(self, future: Pending) -> None:
        future.cancel()


Worker = LocalWorker | ClusterWorker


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


@contextmanager
def open_workers(workers: int | None, scheduler: str | None) -> Iterator[Sequence[Worker]]:
    """Local workers, or those that the Dask scheduler at this address has now."""
    if scheduler is None:
        yield local_workers(workers)
        return
    if workers is not None:
        raise InputError("give workers or a scheduler, not both: a cluster has its own workers")
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("a scheduler needs Dask: pip install 'pestolab[cluster]'") from error
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {scheduler}: {reason(error)}") from error
    with client:
        if not (threads := client.nthreads()):
            raise InputError(f"the Dask scheduler at {scheduler} has no workers")
        _check_release(client)
        yield [
            ClusterWorker(client.get_executor(workers=name, allow_other_workers=True, pure=False))
            for name, count in threads.items()
            for _ in range(count)
        ]


def _check_release(client: Any) -> None:
    ours = version("pestolab")
    with suppress(PackageNotFoundError):
        if set(client.run(version, "pestolab").values()) == {ours}:
            return
    raise InputError(f"every Dask worker needs pestolab {ours} installed")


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


def _work(ticket: int, batch: Batch, keep_basis: bool) -> list[Record]:
    flag = _abandoned.setdefault(ticket, Event())
    try:
        with watch(cancel=flag):
            return measure(batch)
    finally:
        del _abandoned[ticket]
        if flag.is_set() or not keep_basis:
            clear_cache()
