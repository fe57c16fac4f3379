"""The paper's tables and the sweep engine, against their targets."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

from pestolab.experiments.reproduce import COLUMNS, published
from pestolab.experiments.sweeps import make_plan
from pestolab.experiments.sweeps.store import Store

FEWEST_AGREEING = {"mse": 44, "ssim": 43, "j": 37}
SWEEP = (
    "sweep --function franke,product --kernel gaussian,imq --layout halton --n 169,289 "
    "--noise 0.05,0.1 --shape 4:20:5 --method paper --repeats 30 --workers 2"
)


def show(what: str, measured: str, target: str, met: bool) -> None:
    print(f"{what:<46}{measured:>10}   target {target:<11}{'ok' if met else 'MISSED'}")


def timed_command(arguments: str, output: Path) -> tuple[pd.DataFrame, float]:
    program = [sys.executable, "-c", "from pestolab_dashboard.cli import main; main()"]
    start = time.perf_counter()
    subprocess.run(
        [*program, *arguments.split(), "--output", output], check=True, capture_output=True
    )
    seconds = time.perf_counter() - start
    return pd.read_csv(output), seconds


def paper_tables(folder: Path) -> None:
    ours, seconds = timed_command("reproduce --workers 2", folder / "tables.csv")
    paper = published()
    for name, column in COLUMNS.items():
        count = column.agrees(ours[name], paper[name], paper[f"{name}_mad"]).sum()
        fewest = FEWEST_AGREEING[name.split("_")[0]]
        show(f"Agreement, {column.label}", f"{count} of 48", f">= {fewest}", count >= fewest)
    show("pestolab reproduce", f"{seconds:.1f} s", "<= 15 s", seconds <= 15)


def command_line_sweep(folder: Path) -> None:
    runs, seconds = timed_command(SWEEP, folder / "runs.csv")
    scored = len(runs.dropna(subset=["mse", "ssim"]))
    met = seconds <= 15 and scored == 2400
    show(f"pestolab sweep, {scored:,} scored runs", f"{seconds:.1f} s", "<= 15 s", met)


def background_sweep(folder: Path) -> None:
    store = Store(folder, workers=2)
    for started in store.warm_up():
        started.result()
    start = time.perf_counter()
    id = store.start(make_plan(shape="5:20:16", n=441, repeats=300))
    while not store.wait(id, 0.005).done:
        pass
    store.results(id)
    first = time.perf_counter() - start
    show("First results in the background, n = 441", f"{first:.2f} s", "<= 1 s", first <= 1)
    start = time.perf_counter()
    store.cancel(id)
    cancel = 1000 * (time.perf_counter() - start)
    show("Cancel", f"{cancel:.0f} ms", "<= 200 ms", cancel <= 200)


def main(data: Path | None = None) -> None:
    """These benchmarks need no data folder."""
    with tempfile.TemporaryDirectory() as folder:
        for benchmark in (paper_tables, command_line_sweep, background_sweep):
            benchmark(Path(folder))


if __name__ == "__main__":
    main()
