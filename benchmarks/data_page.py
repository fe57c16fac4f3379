"""The Data page: from choosing a file to its map, in headless Chromium."""

import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
import psutil

from live import Tab, running_server
from page_timing import chromium, dashboard, response
from pestolab.io.write_csv import write_csv
from report import at_most, heading, seconds, show

PREVIEW = "document.querySelector('#part-preview td')"
ANY_MAP = "/: (a first|fit with)/.test(document.querySelector('[data-figure=fit]').textContent)"
FITTED = "document.querySelector('.step-bar').checkVisibility()"


def open_file(tab: Tab, path: Path) -> float:
    """Choose the file on an empty page. Returns the time at which that was done."""
    tab.open("/data")
    start = time.perf_counter()
    tab.page.set_input_files(".drop-zone input", path)
    return start


def reached(tab: Tab, condition: str, start: float) -> float:
    tab.page.wait_for_function(f"() => {condition}", polling=50, timeout=600_000)
    return time.perf_counter() - start


def finished(tab: Tab, start: float) -> float:
    """With the uncertainty and the cross-validation."""
    return reached(tab, f"{FITTED} && document.body.dataset.status === 'ready'", start)


def synthetic(folder: Path, rows: int) -> Path:
    """About 50 bytes a row."""
    random = np.random.default_rng(rows)
    x, y = random.random((2, rows))
    value = np.sin(6 * x) * np.cos(4 * y) + random.normal(0, 0.1, rows)
    write_csv(pd.DataFrame({"x": x, "y": y, "value": value}).round(14), folder / f"{rows}.csv")
    return folder / f"{rows}.csv"


def files(tab: Tab, paths: list[Path]) -> None:
    heading("From a file to its map")
    for path in paths:
        start = open_file(tab, path)
        first, last = reached(tab, ANY_MAP, start), finished(tab, start)
        is_small = len(path.read_bytes().splitlines()) < 500
        if not is_small:
            at_most(f"{path.name}: first map", first, 3, "s")
        at_most(f"{path.name}: finished", last, 2 if is_small else 25, "s")


def million(tab: Tab, path: Path) -> None:
    heading(f"1,000,000 rows, {path.stat().st_size / 1e6:.0f} MB")
    start = open_file(tab, path)
    at_most("Preview", reached(tab, PREVIEW, start), 3, "s")
    show("First map", f"{reached(tab, ANY_MAP, start):.1f} s")
    waits = []
    for second in ("residuals", "data", "none"):
        tab.page.select_option('select[data-key="second"]', second, force=True)
        label = {"residuals": "Residuals", "data": "Measurements"}.get(second)
        card = "document.querySelector('[data-figure=second]')"
        shown = f"{card}.ariaLabel.startsWith('{label}')" if label else f"{card}.hidden"
        waits.append(reached(tab, shown, time.perf_counter()))
    at_most("Another view while it fits, the slowest", max(waits), 1, "s")
    show("Finished", f"{finished(tab, start):.1f} s")


def controls(tab: Tab) -> None:
    heading("The example")
    tab.page.click("text=Try the example")
    finished(tab, 0)
    kernels = [response(tab, "kernel", name)[1] for name in ("gaussian", "matern32", "matern12")]
    show("Another kernel, to the last picture", f"{median(kernels):,.0f} ms")


def large_export(folder: Path) -> None:
    heading("A 2,000 × 2,000 grid")
    with running_server(folder / "home") as server, chromium() as browser:
        tab = Tab(browser, server.url)
        finished(tab, open_file(tab, synthetic(folder, 400)))
        tab.open(f"/data?file={tab.query['file']}&grid=2000")
        process, peak = psutil.Process(server.process.pid), 0
        for kind in ("tif", "nc", "csv"):

            def export(kind: str = kind) -> None:
                nonlocal peak
                tab.page.click(".menu summary")
                tab.page.click(f'.menu [data-download="{kind}"]')
                while not tab.page.inner_text("#toast").endswith(f".{kind}"):
                    assert not tab.page.locator("#toast.failed").count()
                    peak = max(peak, process.memory_info().rss)
                    tab.page.wait_for_timeout(30)

            show(f"Export as .{kind}", f"{seconds(export):.1f} s")
        at_most("The server's memory, the most seen", peak / 2**20, 1024, "MiB")


def main(data: Path | None = None) -> None:
    real = [path for path in sorted(data.iterdir()) if path.suffix != ".md"] if data else []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with dashboard("/data") as tab:
            controls(tab)
            files(tab, [synthetic(folder, 300), *real])
            million(tab, synthetic(folder, 1_000_000))
        large_export(folder)
