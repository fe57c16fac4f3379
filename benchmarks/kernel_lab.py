"""How soon each control of the Kernels page answers, from the input to the painted view."""

import statistics
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from live import Tab, find_chromium, running_server

TARGET_MS = 150
MOVES = 7
CONTROLS = {
    "space": ("kernel", "lengthscale", "shape", "noise", "click", "draw"),
    "space&guarantee=band": ("bound", "delta"),
    "mercer": ("kernel", "lengthscale", "terms", "weighting", "overlay", "draw"),
    "bochner": ("kernel", "lengthscale", "features", "draw"),
    "information": ("kernel", "lengthscale", "evaluations", "noise"),
    "pesto": ("kernel", "shape", "function", "layout", "n", "noise", "regularization"),
}

# Each move goes to a value that the control has not had before.
MOVE = """async ([key, move]) => {
    const find = (query) => document.querySelector(query);
    const control = find(`:is(select, [type=range], [data-tick]:not(:checked))[data-key=${key}]`);
    if (control?.options && move + 1 >= control.options.length) return null;
    const painted = new Promise((go) => document.addEventListener("painted", go, { once: true }));
    const start = performance.now();
    if (key === "draw") find("[data-action=new-draw]").click();
    else if (key === "click") {
        const detail = { action: "point", x: 0.05 + move / 8, y: 2 };
        document.dispatchEvent(new CustomEvent("point", { detail }));
    } else if (control.dataset.tick) control.click();
    else {
        if (control.options) control.selectedIndex = (control.selectedIndex + 1) % control.length;
        else if (key === "delta") control.value = move + (move >= 5);
        else control.value -= 1;
        control.dispatchEvent(new Event("input", { bubbles: true }));
    }
    await painted;
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    return performance.now() - start;
}"""


def median_ms(tab: Tab, view: str, key: str, shape: float) -> float:
    tab.open(f"/kernels?view={view}&shape={shape}")
    times = [tab.settle().page.evaluate(MOVE, [key, move]) for move in range(MOVES)]
    return statistics.median(time for time in times if time is not None)


def main(data: Path | None = None) -> None:
    cases = [(view, key) for view, keys in CONTROLS.items() for key in keys]
    with (
        tempfile.TemporaryDirectory() as home,
        running_server(Path(home)) as server,
        sync_playwright() as playwright,
    ):
        tab = Tab(playwright.chromium.launch(executable_path=find_chromium()), server.url)
        for index, (view, key) in enumerate(cases):
            # A shape of its own keeps each case from reusing the results of another.
            measured = median_ms(tab, view, key, shape=10 + index / 1000)
            what, verdict = f"{view}: {key}", "ok" if measured <= TARGET_MS else "MISSED"
            print(f"{what:<46}{measured:>7.0f} ms   target ≤ {TARGET_MS} ms   {verdict}")


if __name__ == "__main__":
    main()
