import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from cachetools import LRUCache

from pestolab.runtime import cache


def test_arrays_are_told_apart_by_content():
    calls = []

    @cache.cached
    def total(values):
        calls.append(1)
        return values.sum()

    values = np.arange(4.0)
    assert [total(values), total(values.copy()), len(calls)] == [6, 6, 1]
    values[0] = 10
    assert total(values) == 16


def test_the_bytes_held_stay_under_the_limit(monkeypatch):
    monkeypatch.setattr(cache, "_results", LRUCache(10**6, getsizeof=cache._results.getsizeof))

    @cache.cached
    def block(size):
        return (np.zeros(size),)

    for size in (50_000, 50_001, 50_002, 200_000):
        block(size)
    held = [cache.is_cached(block, size) for size in (50_000, 50_001, 50_002, 200_000)]
    assert held == [False, True, True, False]


def test_a_slow_property_does_not_hold_up_another_object():
    both_inside = threading.Barrier(2, timeout=10)

    class Slow:
        @cache.cached_property
        def place(self):
            return both_inside.wait()

    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(lambda one: one.place, [Slow(), Slow()])) == [0, 1]
