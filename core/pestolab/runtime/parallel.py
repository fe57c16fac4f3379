"""Threads over chunks of rows.

NumPy's element-wise work runs on one core and its thin matrix products scale badly, so whole chunks
go to threads, each with single-threaded BLAS.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock, current_thread
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from pestolab.runtime.progress import stop_if_cancelled

Item = TypeVar("Item")
Result = TypeVar("Result")

_THREAD_NAME = "pestolab-chunk"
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
    return ThreadPoolExecutor(_blas()[1], thread_name_prefix=_THREAD_NAME)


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
    """`work` on each item, in order, on as many threads as BLAS would have used."""
    items = list(items)
    if len(items) < 2 or _blas()[1] < 2 or current_thread().name.startswith(_THREAD_NAME):
        return _collect(map(work, items))
    with single_threaded_blas():
        return _collect(_pool().map(work, items))


def _collect(results: Iterable[Result]) -> list[Result]:
    collected = []
    for result in results:
        stop_if_cancelled()
        collected.append(result)
    return collected
