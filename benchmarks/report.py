"""The lines that every benchmark prints, and the timing behind them."""

import importlib
import multiprocessing
import statistics
import time
from collections.abc import Callable
from pathlib import Path


def heading(text: str) -> None:
    print(f"\n{text}", flush=True)


def show(what: str, measured: str, target: str = "", met: bool | None = None) -> None:
    verdict = "" if met is None else "ok" if met else "MISSED"
    print(f"  {what:<62}{measured:>22}   {target:<12}{verdict}".rstrip(), flush=True)


def at_most(what: str, value: float, limit: float, unit: str) -> None:
    show(what, f"{_figure(value)} {unit}", f"<= {limit:g} {unit}", value <= limit)


def at_least(what: str, value: float, limit: float, unit: str) -> None:
    show(what, f"{_figure(value)} {unit}", f">= {limit:g} {unit}", value >= limit)


def _figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median wall time of `work`."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def run_alone(name: str, data: Path | None) -> None:
    importlib.import_module(name).main(data)
    # A sweep's workers stay warm, and this process would wait for them to end.
    for worker in multiprocessing.active_children():
        worker.terminate()
