"""From a file to a map: reading, the data check, fits of real files, and exports."""

import tempfile
import time
import tracemalloc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

from pestolab import mapping
from pestolab.io.write_csv import write_csv
from report import at_most, heading, show


@contextmanager
def timed(task: str, target: float | None = None) -> Iterator[None]:
    start = time.perf_counter()
    yield
    elapsed = time.perf_counter() - start
    if target is None:
        show(task, f"{elapsed:.2f} s")
    else:
        at_most(task, elapsed, target, "s")


def large_files(folder: Path) -> None:
    for megabytes, rows, target in ((50, 900_000, 3), (200, 3_600_000, None)):
        path = folder / "large.csv"
        values = np.random.default_rng(megabytes).uniform(0, 80, (rows, 3))
        write_csv(pd.DataFrame(values, columns=["lon", "lat", "value"]), path)
        with timed(f"{megabytes} MB, {rows:,} rows: preview and columns", target):
            table = mapping.open_table(path)
            table.preview()
            columns = mapping.choose_columns(table)
        with timed(f"{megabytes} MB: data check"):
            mapping.check_data(table, columns)


def real_files(data: Path) -> None:
    for path in sorted(data.iterdir()):
        if path.suffix not in (".csv", ".dat", ".txt"):
            continue
        rows = len(mapping.open_table(path))
        if rows > 500:
            with timed(f"{path.name}: file to rough map", 3):
                rough = mapping.rough_map(mapping.check_data(mapping.open_table(path)))
                mapping.predict_grid(rough, std=False)
        target = 2 if rows <= 500 else 25 if "gravity" in path.name else None
        with timed(f"{path.name}: file to map", target):
            model = mapping.fit_map(mapping.check_data(mapping.open_table(path)))
            mapping.predict_grid(model, std=False)
        with timed(f"{path.name}: map with uncertainty"):
            mapping.predict_grid(model)


def exports(folder: Path) -> None:
    model = mapping.fit_map(mapping.check_data(mapping.example_table(200)))
    tracemalloc.start()
    with timed("2,000 × 2,000 grid: prediction and std"):
        grid = mapping.predict_grid(model, mapping.grid_layout(model.coverage, (2000, 2000)))
    for suffix in (".nc", ".tif"):
        with timed(f"2,000 × 2,000 grid: write {suffix}"):
            mapping.write_grid(grid, folder / f"map{suffix}")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()  # tracing would slow the many small strings of a CSV
    with timed("2,000 × 2,000 grid: write .csv"):
        mapping.write_grid(grid, folder / "map.csv")
    at_most("2,000 × 2,000 grid: allocated for .nc and .tif", peak >> 20, 1024, "MiB")


def main(data: Path | None = None) -> None:
    heading("Through the Python API")
    with tempfile.TemporaryDirectory() as folder:
        large_files(Path(folder))
        if data is not None:
            real_files(data)
        exports(Path(folder))
