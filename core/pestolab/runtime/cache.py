"""One process-wide cache, bounded in bytes, for results that depend only on their arguments."""

import dataclasses
import functools
import hashlib
import inspect
import sys
import weakref
from collections.abc import Callable, Hashable
from contextlib import nullcontext, suppress
from threading import Condition
from typing import Any, ParamSpec, TypeVar, cast

import cachetools
import numpy as np

from pestolab.runtime.progress import stop_if_cancelled

P = ParamSpec("P")
T = TypeVar("T")

CACHE_BYTES = 3 * 2**29
_ENTRY_BYTES = 2048


class cached_property(functools.cached_property[T]):
    """Without the lock of Python 3.11, with which one slow result holds up all of its class."""

    lock = property(lambda self: nullcontext(), lambda self, lock: None)


def digest(*parts: object) -> bytes:
    """A fingerprint of arrays, by content, and of other values, by their repr."""
    state = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            state.update(repr((part.shape, part.dtype)).encode())
            state.update(np.ascontiguousarray(part).data)
        else:
            state.update(repr(part).encode())
    return state.digest()


def bytes_held(value: object) -> int:
    """About how much memory a result keeps alive, its cached properties included."""
    if isinstance(value, np.ndarray):
        # A view keeps the whole of its base alive.
        return max(value.nbytes, getattr(value.base, "nbytes", 0))
    if isinstance(value, tuple | list):
        return sum(map(bytes_held, value))
    if isinstance(value, dict):
        return sum(map(bytes_held, value.values()))
    if dataclasses.is_dataclass(value):
        return bytes_held(list(vars(value).values()))
    return sys.getsizeof(value)


class _Size(int):
    def __sizeof__(self) -> int:
        return int(self)


class _Results(cachetools.LRUCache[Hashable, Any]):
    def popitem(self) -> tuple[Hashable, Any]:
        for key in pinned:
            self.get(key)  # This counts as a use, so the others go first.
        return super().popitem()


class _CancellableCondition(Condition):
    """A dropped request must not hold its thread while another computes the same result."""

    def wait(self, timeout: float | None = None) -> bool:
        stop_if_cancelled(waiting=True)
        return super().wait(0.05)


_results = _Results(CACHE_BYTES, getsizeof=lambda value: _ENTRY_BYTES + bytes_held(value))
#: The owners given to `keep` that are in use. All else goes first, and they live on regardless.
pinned: list[Hashable] = []
_digests: dict[int, bytes] = {}
_condition = _CancellableCondition()


def _identity(argument: object) -> Hashable:
    if not isinstance(argument, np.ndarray):
        return getattr(argument, "fingerprint", argument)
    if argument.flags.writeable or argument.base is not None:
        return digest(argument)
    # A read-only array that owns its data cannot change, so it is digested only once.
    address = id(argument)
    if address not in _digests:
        _digests[address] = digest(argument)
        weakref.finalize(argument, _digests.pop, address, None)
    return _digests[address]


def _key(function: object, /, *args: object, **kwargs: object) -> Hashable:
    return (function, *map(_identity, args), *((name, _identity(kwargs[name])) for name in kwargs))


def _remembered(function: Callable[P, T], store: cachetools.Cache[Hashable, Any]) -> Callable[P, T]:
    # With the condition, a second caller waits for the first one's result.
    remember = cachetools.cached(store, functools.partial(_key, function), condition=_condition)
    return cast(Callable[P, T], remember(function))


def cached(function: Callable[P, T]) -> Callable[P, T]:
    """Remember results, which callers must not change.

    Arguments are arrays, objects with a `fingerprint`, or small hashable values.
    """
    return _remembered(function, _results)


def cached_briefly(function: Callable[P, T]) -> Callable[P, T]:
    """Remember only the last few results. A drag would fill the cache with them."""
    return _remembered(function, cachetools.LRUCache(5))


def is_cached(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> bool:
    """Whether this call of a `cached` function would return at once."""
    return _key(inspect.unwrap(function), *args, **kwargs) in _results


def keep(owner: Hashable, result: object) -> None:
    """Keep `owner` alive for as long as the budget has room for its `result`."""
    size = _Size(bytes_held(result))  # Measuring a large table must not hold the lock.
    with _condition, suppress(ValueError):  # It is larger than the whole budget.
        _results[owner] = size


def clear() -> None:
    """Forget every cached result."""
    with _condition:
        _results.clear()
