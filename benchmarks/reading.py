"""From a file to a map: reading, the data check, fits of real files, and exports.

Usage: python benchmarks/reading.py [DATA_FOLDER]
"""

import sys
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

ROW = "{:<52}{:>9}{:>9}"


@contextmanager
def timed(task: str, target: float | str = "") -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(ROW.format(task, f"{time.perf_counter() - start:.2f}", target), flush=True)


def large_files(folder: Path) -> None:
    for megabytes, rows, target in ((50, 900_000, 3), (200, 3_600_000, "")):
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
        target = 2 if rows <= 500 else 25 if "gravity" in path.name else ""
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
    print(ROW.format("2,000 × 2,000 grid: MiB allocated, .nc and .tif", peak >> 20, 1024))


def main(data: Path | None = None) -> None:
    print(ROW.format("task", "seconds", "target"))
    with tempfile.TemporaryDirectory() as folder:
        large_files(Path(folder))
        if data is not None:
            real_files(data)
        exports(Path(folder))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else None)
