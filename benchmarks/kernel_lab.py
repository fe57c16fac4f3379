"""The Kernels page's controls at their default sizes, in headless Chromium at 1280 × 720."""

from collections.abc import Callable
from pathlib import Path
from statistics import median

from live import Tab
from page_timing import dashboard, recorded, response
from report import at_most, heading

TARGET_MS = 150
# No value comes twice on a server, so no answer is a remembered one.
KERNEL = {
    "kernel": ["gaussian", "matern12", "matern32", "matern52", "wendland2"],
    "lengthscale": [0.06, 0.08, 0.12, 0.15, 0.18],
    "shape": [6, 7, 9, 11, 13],
}
NOISE = {"noise": [0.03, 0.05, 0.08, 0.15, 0.2]}
DRAW = {"draw": range(1, 6)}
CONTROLS = {
    "fourier": {**KERNEL, "harmonics": [2, 5, 10, 40, 160]},
    "space": {**KERNEL, **NOISE, **DRAW, "points": [f"0.2:1,0.{k}:-1" for k in range(3, 8)]},
    "space&guarantee=band": {"bound": range(3, 8), "delta": [0.001, 0.01, 0.02, 0.1, 0.2]},
    "mercer": {
        **KERNEL,
        **DRAW,
        "terms": [3, 6, 15, 30, 60],
        "weighting": ["centre", "ends", "left"],
    },
    "bochner": {**KERNEL, **DRAW, "features": [5, 10, 40, 80, 160]},
    "information": {**KERNEL, **NOISE, "evaluations": [120, 140, 160, 180, 199]},
    "pesto": {
        **KERNEL,
        **NOISE,
        "function": ["product", "peaks", "ripple", "cliff", "phantom"],
        "layout": ["grid", "sobol", "uniform", "clustered", "hole"],
        "n": [361, 400, 420, 440, 484],
        "regularization": [1e-8, 1e-7, 1e-5, 1e-4, 1e-3],
    },
}


def _add_point(tab: Tab, move: int) -> None:
    tab.page.mouse.click(*tab.position("first", 0.1 + move / 6, 2.2))


def _overlay(tab: Tab, move: int) -> None:
    tab.page.locator("[data-tick]").nth(move + 2).click()


CLICKS = {"space": ("click a point", _add_point), "mercer": ("overlay", _overlay)}


def click_response(tab: Tab, click: Callable[[Tab, int], None], move: int) -> float:
    recorded(tab)
    click(tab, move)
    inputs, paints = recorded(tab.settle())
    return paints[-1] - inputs[0]


def main(data: Path | None) -> None:
    for view, controls in CONTROLS.items():
        heading(f"view={view}: input to painted, median")
        with dashboard(f"/kernels?view={view}") as tab:
            for key, values in controls.items():
                usual = tab.page.input_value(f"#control-{key}")
                at_most(key, median(response(tab, key, v)[1] for v in values), TARGET_MS, "ms")
                response(tab, key, usual)
            if view in CLICKS:
                name, click = CLICKS[view]
                times = [click_response(tab, click, move) for move in range(5)]
                at_most(name, median(times), TARGET_MS, "ms")
