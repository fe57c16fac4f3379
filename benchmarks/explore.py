"""The Explore page and talks, in headless Chromium at 1280 × 720."""

import json
import subprocess
import tempfile
import time
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from pathlib import Path
from select import select
from statistics import median
from urllib.parse import urlencode, urlsplit

import numpy as np
from playwright.sync_api import Browser

from live import COMMAND, Tab, running_server
from page_timing import RECORDER, chromium, dashboard, recorded, response
from pestolab.experiments.runs import run
from pestolab.experiments.setting import setting
from pestolab_dashboard.talks.scenes import Scene, Talk, to_json
from pestolab_dashboard.talks.tour import TOUR
from report import at_least, at_most, heading, seconds, show

Pixel = tuple[float, float]

# No value comes twice, so nothing here is answered from the cache of finished runs.
NEW_VALUES = {
    "noise": [0.02, 0.05, 0.08, 0.13, 0.17, 0.2, 0.11],
    "seed": range(1, 8),
    "function": ["product", "peaks", "ripple", "cliff", "phantom", "photo", "terrain"],
}
NEW_BASES = {
    "kernel": ["gaussian", "matern12", "matern32", "matern52", "wendland0", "wendland2"],
    "shape": [3, 5, 7, 12, 15],
    "layout": ["grid", "sobol", "uniform", "clustered", "hole"],
    "n": [169, 289, 361, 400, 440],
}
HEAVY_VIEWS = [{"n": "1296", "curves": "draws"}, {"method": "auto", "curves": "draws"}]
EVERY_PAGE = (
    "/?focus=fit-curves",
    "/sweep?n=49,100&repeats=5&view=lines",
    "/data?file=example&focus=fit-second",
    "/kernels?view=mercer&focus=first-second",
    "/paper",
    "/?focus=fit-curves",
)
# A hand that takes 2 s whatever the page does. Playwright's mouse would wait for each frame.
SLIDE = """async (slider, [start, end]) => {
    for (let began = performance.now(), share = 0; share < 1; ) {
        await new Promise(requestAnimationFrame);
        share = Math.min((performance.now() - began) / 2000, 1);
        const stop = String(Math.round((start + share * (end - start)) * slider.max));
        if (stop === slider.value) continue;
        slider.value = stop;
        slider.dispatchEvent(new Event("input", { bubbles: true }));
    }
    slider.dispatchEvent(new Event("change", { bubbles: true }));
}"""
# Waits as a speaker would, and then promises the time at which scene `number` shows.
SPEAKING = """async (number) => {
    const { around, viewOf } = await import("/assets/js/deck.js");
    do await new Promise((done) => setTimeout(done, 2000));
    while (!around(number - 1).every(viewOf));
    window.shown = new Promise((done) => document.addEventListener("painted", ({ detail }) => {
        if (!detail.values || detail.asked.scene !== String(number)) return;
        requestAnimationFrame(() => setTimeout(() => done(performance.now())));
    }));
}"""


def start_up() -> None:
    heading("Starting")
    help_time = seconds(lambda: subprocess.run([*COMMAND, "--help"], capture_output=True), 5)
    at_most("pestolab --help", help_time, 0.3, "s")
    with chromium() as browser:
        at_most("Command to first plot", median(first_plot(browser) for _ in range(5)), 2, "s")


def first_plot(browser: Browser) -> float:
    start = time.perf_counter()
    with (
        tempfile.TemporaryDirectory() as home,
        running_server(Path(home)) as server,
        closing(Tab(browser, server.url)) as tab,
    ):
        tab.page.goto(server.url)
        tab.page.wait_for_selector("[data-figure=curves] .main-svg")
        return time.perf_counter() - start


def controls(tab: Tab) -> None:
    heading("Input to painted at n = 441, median")
    for key, values in NEW_VALUES.items():
        at_most(f"New {key}", median(response(tab, key, v)[1] for v in values), 50, "ms")
    response(tab, "function", "franke")
    for key, values in NEW_BASES.items():
        usual = tab.page.input_value(f"#control-{key}")
        maps, curves = np.median([response(tab, key, value) for value in values], axis=0)
        at_most(f"New {key}: heatmaps", maps, 150, "ms")
        at_most(f"New {key}: all curves", curves, 200, "ms")
        response(tab, key, usual)
    heading("Other changes: first picture, and everything")
    changes = [("third", name) for name in ("power", "lebesgue1", "std", "error")]
    changes += [("curves", name) for name in ("terms", "draws", "sure")]
    changes += [("shape", "auto"), ("shape", 9), ("selection", "fp"), ("selection", "p")]
    changes += [("n", n) for n in (10_000, 100_000)]
    for key, value in changes:
        show(f"{key} = {value}", "{:,.0f} ms, {:,.0f} ms".format(*response(tab, key, value)))
    maps, curves = response(tab, "n", 2500)
    at_most("n = 2,500: first maps", maps, 300, "ms")
    at_most("n = 2,500: all curves", curves, 2000, "ms")


def drag(tab: Tab, selector: str, start: float, end: float) -> tuple[float, float, float]:
    """Slide a slider between two shares of its length."""
    recorded(tab)
    tab.page.locator(selector).evaluate(SLIDE, [start, end])
    return pictures(tab)


def drag_between(tab: Tab, start: Pixel, end: Pixel) -> tuple[float, float, float]:
    """Drag with the mouse, which moves once the browser has taken its last move."""
    tab.page.mouse.move(*start)
    recorded(tab)
    tab.page.mouse.down()
    tab.page.evaluate("inputs.push(performance.now())")
    tab.page.mouse.move(*end, steps=120)
    tab.page.mouse.up()
    return pictures(tab)


def pictures(tab: Tab) -> tuple[float, float, float]:
    """Of the drag just made: pictures a second, the longest gap, and the ms to settle."""
    inputs, paints = recorded(tab.settle())
    during = [inputs[0], *(paint for paint in paints if paint <= inputs[-1])]
    rate = 1000 * (len(during) - 1) / (inputs[-1] - inputs[0])
    return rate, float(np.diff(during).max()), max(paints[-1] - inputs[-1], 0)


def last_key_to_paint(tab: Tab, key: str, formula: str) -> float:
    """Type a formula's last character, after the page has answered the rest of it."""
    box = tab.page.locator(f'[type="text"][data-key="{key}"]:visible')
    box.fill(formula[:-1])
    tab.page.wait_for_timeout(900)
    recorded(tab.settle())
    box.press(formula[-1])
    tab.page.wait_for_timeout(900)
    inputs, paints = recorded(tab)
    return paints[0] - inputs[0]


def own_problem(tab: Tab) -> None:
    heading("Your own problem")
    for key, formula in (("function", "sin({}*x)*(y+1)"), ("kernel", "1/(1+d^2/{})")):
        tab.open(f"/?{urlencode({key: formula.format(1)})}").page.evaluate(RECORDER)
        times = [last_key_to_paint(tab, key, formula.format(k)) for k in range(2, 9)]
        at_most(f"A new {key} formula at n = 441: last key to maps", median(times), 150, "ms")

    tab.open("/?dimension=1").page.evaluate(RECORDER)
    problem = run(setting(dimension=1)).problem
    start = tab.position("fit", problem.X[1, 0], problem.y[1])
    rate, _, _ = drag_between(tab, start, tab.position("fit", 0.9, -0.4))
    assert "move 1" in tab.query["edits"]
    at_least("Dragging a point in 1-D", rate, 25, "pictures/s")


def baselines(tab: Tab) -> None:
    """Each change but the first comes while the baselines of the one before are being computed."""
    heading("New noise at n = 1,600: input to maps, median")
    times = {}
    for switch, seeds in (("off", range(1, 10)), ("on", range(11, 20))):
        tab.open(f"/?n=1600&baselines={switch}").page.evaluate(RECORDER)
        waits = []
        for seed in seeds:
            box = tab.page.locator("#control-seed")
            box.fill(str(seed))
            recorded(tab)
            box.press("Enter")
            tab.page.wait_for_timeout(600)
            inputs, paints = recorded(tab)
            waits.append(min(paint for paint in paints if paint > inputs[0]) - inputs[0])
        times[switch] = median(waits)
        show(f"Baselines {switch}", f"{times[switch]:.0f} ms")
    at_most("The delay that baselines add: one frame", times["on"] - times["off"], 17, "ms")


def motion(tab: Tab) -> None:
    heading("Motion at n = 441")
    for third in ("power", "error"):
        response(tab, "third", third)
        rate, _, settled = drag(tab, "[data-step]", 0.02, 0.98)
        at_least(f"Scrubbing the whole path, with the {third} map", rate, 50, "frames/s")
    at_most("Scrubbing: settled after release", settled, 200, "ms")
    tab.press("Home").page.click("[data-play]")
    tab.page.evaluate("new Promise((done) => setTimeout(done, 5000))")
    tab.page.click("[data-play]")
    paints = recorded(tab.settle())[1][1:]
    at_least("Play", 1000 * (len(paints) - 1) / (paints[-1] - paints[0]), 50, "frames/s")
    tab.click("SURE stop")
    # Over a shorter way, a slider has too few stops to ask for that many pictures.
    for key, target in (("noise", 30), ("shape", 15)):
        rate, gap, settled = drag(tab, f'[type="range"][data-key="{key}"]', 0.08, 0.92)
        at_least(f"Dragging {key}, with a longest gap of {gap:.0f} ms", rate, target, "pictures/s")
        at_most(f"Dragging {key}: settled after release", settled, 150, "ms")


def crowded(tab: Tab) -> None:
    heading("Input to painted, while eight heavy views compute for other browsers")
    pages = "/sweep", "/data", "/kernels", "/scenes", "/"
    for path in pages:
        tab.page.click(f'nav a[href="{path}"]')
        tab.settle()
    with ExitStack() as requests:
        for seed, query in enumerate(4 * HEAVY_VIEWS):
            query = query | {"seed": str(seed), "shape": str(11 + seed)}
            link = requests.enter_context(closing(HTTPConnection(urlsplit(tab.url).netloc)))
            headers = {"Content-Type": "application/json"}
            link.request("POST", "/api/explore/view", json.dumps({"query": query}), headers)
        tab.page.wait_for_timeout(1000)
        at_most(
            "New noise, slowest", max(response(tab, "seed", k)[1] for k in (1, 2, 3)), 500, "ms"
        )
        for path in pages:
            tab.page.click(f'nav a[href="{path}"]')
            inputs, paints = recorded(tab.settle())
            at_most(f"The page {path}", paints[0] - inputs[0], 500, "ms")
        assert not select([link.sock], [], [], 0)[0], "the heavy views ended too soon"


def scene_changes(tab: Tab, count: int) -> None:
    """From the key to the frame in which the scene's whole view is on the screen."""
    tab.page.evaluate(RECORDER)
    waits = []
    for number in range(2, count + 1):
        tab.page.evaluate(SPEAKING, number)
        tab.page.keyboard.press("ArrowRight")
        waits.append(tab.page.evaluate("shown.then((time) => time - inputs.at(-1))"))
    at_most("Next scene, median", median(waits), 120, "ms")
    at_most(f"Next scene, slowest (scene {np.argmax(waits) + 2})", max(waits), 120, "ms")
    tab.press("Escape")


def talk(tab: Tab) -> None:
    heading("The tour, once the next scenes are fetched")
    scene_changes(tab.open().click("Tour"), len(TOUR))

    heading("A talk that changes page with every scene")
    tab.open(EVERY_PAGE[1]).click("Run").open("/paper")
    scenes = to_json(Talk("Pages", tuple(map(Scene, EVERY_PAGE))))
    file = {"name": "talk.json", "mimeType": "application/json", "buffer": scenes}
    tab.open("/scenes").page.set_input_files("[data-upload]", file)
    tab.settle().page.click('[data-deck="pinned"]')
    scene_changes(tab.settle(), len(EVERY_PAGE))

    heading("Exports of the opening view")
    tab.open("/")
    with tempfile.TemporaryDirectory() as folder:
        for kind in ("png", "svg", "pdf", "gif", "html"):
            start = time.perf_counter()
            size = tab.download(kind, Path(folder)).stat().st_size / 1e6
            show(kind.upper(), f"{time.perf_counter() - start:.1f} s, {size:.1f} MB")
    at_most("The offline page", size, 10, "MB")


def main(data: Path | None = None) -> None:
    start_up()
    for benchmark in (controls, motion, crowded, own_problem, baselines, talk):
        with dashboard() as tab:
            benchmark(tab)
