"""The paper's tables and sweeps, against their targets."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

from page_timing import dashboard
from pestolab import sweep
from pestolab.experiments.reproduce import COLUMNS, published
from pestolab.experiments.setting import functions_in
from pestolab.experiments.sweeps.summaries import summarize
from pestolab.problems import FUNCTIONS
from report import at_most, heading, show

FEWEST_AGREEING = {"mse": 44, "ssim": 43, "j": 37}
SWEEP = (
    "sweep --function franke,product --kernel gaussian,imq --layout halton --n 169,289 "
    "--noise 0.05,0.1 --shape 4:20:5 --method paper --repeats 30 --workers 2"
)
TRIALS = 5
#: Clicks an element, and gives the milliseconds until another has been painted.
CLICK_TO_PAINT = """async ([button, awaited]) => {
    const frame = () => new Promise(requestAnimationFrame);
    const shown = (selector) =>
        [...document.querySelectorAll(selector)].find((element) => element.checkVisibility());
    if (shown(awaited)) throw new Error(`${awaited} shows before the click`);
    const start = performance.now();
    shown(button).click();
    while (!shown(awaited) && performance.now() - start < 30000) await frame();
    await frame();
    return performance.now() - start;
}"""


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
    at_most("pestolab reproduce", seconds, 15, "s")


def command_line_sweep(folder: Path) -> None:
    runs, seconds = timed_command(SWEEP, folder / "runs.csv")
    scored = len(runs.dropna(subset=["mse", "ssim"]))
    met = seconds <= 15 and scored == 2400
    show(f"pestolab sweep, {scored:,} scored runs", f"{seconds:.1f} s", "<= 15 s", met)


def leave_one_out() -> None:
    """Over the paper's 30 draws: every function at 441 nodes, and the line's at their usual 40."""
    for n, functions in ((441, list(FUNCTIONS)), (40, sorted(FUNCTIONS.keys() - functions_in(2)))):
        runs = sweep(function=functions, kernel="gaussian,imq", n=n, stopping="loo", repeats=30)
        for row in summarize(runs, ["function", "kernel"], "mse_ratio").itertuples():
            what = f"Leave-one-out over best, n = {n}, {row.function}, {row.kernel}"
            at_most(what, row.median, 1.3, "×")


def sweep_page() -> None:
    firsts, cancels = [], []
    with dashboard("/sweep") as tab:
        for trial in range(TRIALS):
            tab.open(f"/sweep?shape=5:20:16&n=441&repeats=300&seed={trial}")
            # The workers start while the user ticks values.
            tab.page.wait_for_timeout(500 if trial else 3000)
            run = ['[data-action="run"]', '[data-figure="chart"] .point']
            firsts.append(tab.page.evaluate(CLICK_TO_PAINT, run) / 1000)
            tab.page.wait_for_timeout(1000 + 70 * trial)
            cancel = ['[data-action="cancel"]', '[data-when="stopped"] button']
            cancels.append(tab.page.evaluate(CLICK_TO_PAINT, cancel))
    for name, summary in (("median", statistics.median), ("worst", max)):
        at_most(f"Run to first points drawn, n = 441, {name} of {TRIALS}", summary(firsts), 1, "s")
        at_most(f"Cancel to the Resume button, {name} of {TRIALS}", summary(cancels), 200, "ms")


def main(data: Path | None = None) -> None:
    """These benchmarks need no data folder."""
    heading("Sweeps and the paper's tables")
    with tempfile.TemporaryDirectory() as folder:
        paper_tables(Path(folder))
        command_line_sweep(Path(folder))
    leave_one_out()
    sweep_page()
