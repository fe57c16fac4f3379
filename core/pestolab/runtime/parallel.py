"""Threads over chunks of rows.

NumPy's element-wise work runs on one core and its thin matrix products scale badly, so whole chunks
go to threads, each with single-threaded BLAS.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, nullcontext
from functools import cache
from threading import Lock
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from pestolab.runtime.progress import stop_if_cancelled

Item = TypeVar("Item")
Result = TypeVar("Result")

_lock = Lock()
_limit = ExitStack()
_holders = 0


@cache
def _blas() -> tuple[ThreadpoolController, int]:
    """The loaded BLAS libraries, and the thread count that the user allows them."""
    import scipy.linalg  # noqa: F401  (SciPy brings a second BLAS, which must be loaded by now)

    blas = ThreadpoolController().select(user_api="blas")
    # Some libraries, such as Apple's Accelerate, cannot be seen. They leave the cores as free.
    cores = int(os.environ.get("OMP_NUM_THREADS", "").partition(",")[0] or os.cpu_count() or 1)
    return blas, min((library["num_threads"] for library in blas.info()), default=cores)


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_blas()[1] - 1, thread_name_prefix="pestolab-chunk")


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Keep BLAS on one thread. The limit is process-wide, so the last user to leave lifts it."""
    global _holders
    with _lock:
        if not _holders:
            _limit.enter_context(_blas()[0].limit(limits=1))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _limit.close()


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`work` on each item, in order, on as many threads as BLAS would have used.

    The caller's thread is one of them, so it never queues behind the work of other callers.
    """
    waiting = iter(numbered := list(enumerate(items)))
    results: dict[int, Result] = {}

    def take_turns() -> None:
        try:
            for number, item in waiting:
                results[number] = work(item)
                stop_if_cancelled()
        finally:
            list(waiting)  # After an error, the other threads find nothing left to do.

    spare = min(_blas()[1], len(numbered)) - 1
    with single_threaded_blas() if spare > 0 else nullcontext():
        others = [_pool().submit(take_turns) for _ in range(spare)]
        try:
            take_turns()
        finally:
            for started in [other for other in others if not other.cancel()]:
                started.result()
    return [results[number] for number, _ in numbered]
