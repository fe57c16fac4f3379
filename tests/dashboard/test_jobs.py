import subprocess
import sys
import time
from threading import Event, current_thread
from types import SimpleNamespace

import numpy as np
import pytest
from cachetools import TTLCache

from pestolab.errors import Cancelled, InputError
from pestolab.runtime import cache, progress
from pestolab.runtime.progress import report, stop_if_cancelled
from pestolab_dashboard.framework import jobs

MEGABYTE = 10**6


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """The time by which a tab's leaving is judged. A test moves it."""
    now = [0.0]
    lately = TTLCache(10, jobs._lately_wanted.ttl, timer=lambda: now[0])
    monkeypatch.setattr(jobs, "_lately_wanted", lately)
    monkeypatch.setattr(jobs, "_wanted", {})
    yield now
    jobs.close()


@pytest.fixture
def budget(monkeypatch):
    monkeypatch.setattr(cache, "_results", cache._Results(35 * MEGABYTE, cache._results.getsizeof))


def endless(job):
    while True:
        report("solving", 0.5)
        time.sleep(0.002)


def fill(key, megabytes=8):
    assert jobs.ask("a", "fit", key, lambda job: np.zeros(megabytes * MEGABYTE, "u1")).wait(30)


def test_a_changed_choice_cancels_its_job_and_going_back_starts_afresh():
    first, second = (jobs.ask("a", "fit", key, endless) for key in (1, 2))
    assert first.wait(30) and not second.wait(0.05)
    again = jobs.ask("a", "fit", 1, lambda job: "again")
    assert again.wait(30) and again.result == "again"


def test_work_goes_on_in_a_silent_tab_and_stops_a_while_after_it_leaves(clock):
    job = jobs.ask("a", "fit", 1, endless)
    clock[0] += 3600
    assert not job.wait(0.1)
    jobs.leave("a")
    clock[0] += 14
    assert not job.wait(0.1)
    assert jobs.ask("reloaded", "fit", 1, endless) is job
    clock[0] += 3600
    assert not job.wait(0.1)
    jobs.leave("reloaded")
    clock[0] += 16
    assert job.wait(30) and job.cancelled


def test_a_failed_job_keeps_its_first_answer_and_names_the_cause():
    def work(job):
        job.result = "rough"
        raise InputError("too few rows")

    job = jobs.ask("a", "fit", 1, work)
    assert job.wait(30) and (job.result, job.problem) == ("rough", "too few rows")


def test_jobs_and_cached_results_share_one_budget(budget):
    @cache.cached
    def block(key):
        return np.zeros(8 * MEGABYTE, "u1")

    def kept():
        fits = [key for key in range(10) if jobs.peek("fit", key)]
        return fits, [key for key in range(10) if cache.is_cached(block, key)]

    for key in range(4):
        block(key)
    for key in range(10):
        fill(key)
    assert kept() == ([6, 7, 8, 9], [])
    for key in range(10):
        block(key)
    assert kept() == ([9], [7, 8, 9])


def test_a_result_past_the_budget_stays_only_while_it_is_in_use(budget):
    fill(1, megabytes=40)
    fill(1, megabytes=0)
    assert len(jobs.peek("fit", 1).result) == 40 * MEGABYTE
    fill(2)
    assert jobs.peek("fit", 1) is None


def test_a_request_tells_its_progress_for_as_long_as_it_lasts():
    with jobs.as_request("ticket", lambda: False):
        report("solving", 0.5)
        assert jobs.peek("request", "ticket").stage == "solving"
    assert jobs.peek("request", "ticket") is None


def test_a_dropped_request_stops_waiting_for_the_work_of_another():
    begun, allowed = Event(), Event()

    @cache.cached
    def slow():
        begun.set()
        return allowed.wait(30)

    job = jobs.ask("a", "fit", 1, lambda job: slow())
    assert begun.wait(30)
    for wait in (slow, job.wait):
        with pytest.raises(Cancelled), jobs.as_request("ticket", lambda: True):
            wait()
    allowed.set()
    assert job.wait(30) and job.result is True


def test_the_pages_are_made_without_pandas(tmp_path):
    script = f"""
import contextlib, pathlib, sys
from pestolab_dashboard.server import Workspace, make_pages
make_pages(Workspace(pathlib.Path({str(tmp_path)!r}), contextlib.ExitStack()))
print("pandas" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


def test_long_work_pauses_for_a_new_request_but_not_for_one_that_waits_for_it():
    paused, passed = [], Event()

    def work(job):
        while not job.cancelled:
            stop_if_cancelled()
            passed.set()

    def sleep(seconds):
        paused.append(current_thread().name)
        pausing.set()
        Event().wait(seconds)

    pausing, job = Event(), jobs.ask("tab", "kind", "long", work)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(progress, "_HURRY_SECONDS", 600)
        patch.setattr(progress, "time", SimpleNamespace(sleep=sleep, monotonic=time.monotonic))
        with jobs.as_request("ticket", lambda: False):
            assert pausing.wait(30)
            stop_if_cancelled()
            passed.clear()
            assert not passed.wait(0.05)
            job.wait(0.01)
            assert passed.wait(30)
    assert set(paused) == {"pestolab-job"}
