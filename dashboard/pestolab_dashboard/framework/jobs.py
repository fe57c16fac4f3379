"""The server's jobs, shared by all tabs. A tab wants one job of each kind.

A view hands over slow work with `ask`, shows what the job has so far, and sets `refresh_ms` until
it ends. A job runs for as long as some tab wants it, and then lives as long as the cache keeps it.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from cachetools import TTLCache

from pestolab.runtime import cache
from pestolab.runtime.parallel import single_threaded_blas
from pestolab.runtime.progress import Job, right_of_way, stop_if_cancelled, watch

T = TypeVar("T")

#: Every job that is alive, by its kind and key. A request's key is its ticket from the browser.
_jobs: WeakValueDictionary[tuple[str, Hashable], Job[Any]] = WeakValueDictionary()
#: The key that each tab wants of each kind.
_wanted: dict[str, dict[str, Hashable]] = {}
#: The same for tabs that have just left, so that reloading a page loses nothing.
_lately_wanted: TTLCache[str, dict[str, Hashable]] = TTLCache(1000, ttl=15)
_lock = Lock()


def ask(tab: str, kind: str, key: Hashable, work: Callable[[Job[T]], T]) -> Job[T]:
    """The job for `key`, started if need be, in place of the tab's earlier one of this kind."""

    def abandoned() -> bool:
        with _lock:
            tabs = [*_wanted.values(), *map(_lately_wanted.get, list(_lately_wanted))]
            return not any(keys and keys.get(kind) == key for keys in tabs)

    def work_and_keep(job: Job[T]) -> T:
        try:
            job.result = work(job)
            return job.result
        finally:
            cache.keep(job, job.result)

    stop_if_cancelled()
    with _lock:
        keys = _wanted.setdefault(tab, _lately_wanted.pop(tab, {}))
        keys[kind] = key
        job = peek(kind, key)
        if job is None or job.cancelled:
            job = _jobs[kind, key] = Job(abandoned)
            job.start(work_and_keep)
        cache.pinned[:] = [peek(*wanted) for wanted in keys.items()]
        return job


def peek(kind: str, key: Hashable) -> Job[Any] | None:
    """A job that is there already, without keeping it going."""
    return _jobs.get((kind, key))


def release(tab: str, *kinds: str) -> None:
    """The tab no longer wants these. What no other tab wants is cancelled."""
    with _lock:
        for kind in kinds:
            _wanted.get(tab, {}).pop(kind, None)


def leave(tab: str) -> None:
    """The tab has closed or left its page. Silence does not count: a hidden tab is silent too."""
    with _lock:
        if tab in _wanted:
            _lately_wanted[tab] = _wanted.pop(tab)


def close() -> None:
    """Stop and forget every job."""
    while _jobs:
        job = _jobs.popitem()[1]
        job.cancelled = True
        job.wait(3)


@contextmanager
def as_request(ticket: str, dropped: Callable[[], bool]) -> Iterator[None]:
    """Make the block a job in the request's own thread, which stops once that is `dropped()`."""
    job = _jobs["request", ticket] = Job(dropped)
    # Idle BLAS threads spin, on cores that the browser needs.
    with watch(job.note, job), single_threaded_blas(), right_of_way():
        yield
