"""Take the manual's pictures: uv run python assets/screenshots/make.py [NAME ...]

The tutorial's are taken by following its steps, so a renamed control stops this script.
"""

import io
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

import pestolab

HERE = Path(__file__).parent
sys.path.append(str(HERE.parents[1] / "tests"))
from live import Tab, examples, find_chromium, running_server  # noqa: E402

STEPS = ["stop", 190, 330, "last", 3, 10, 21, 45]
#: Where the mouse rests, so that no tip or button shows.
ASIDE = (120, 710)


def screen(tab: Tab, **area: int) -> Image.Image:
    tab.page.mouse.move(*ASIDE)
    tab.settle().page.wait_for_timeout(300)
    shot = tab.page.screenshot(clip=area or None, caret="initial")
    return Image.open(io.BytesIO(shot)).convert("RGB")


def save(tab: Tab, name: str) -> None:
    screen(tab).save(HERE / f"{name}.png", optimize=True)


def save_film(name: str, frames: list[Image.Image], durations: list[int]) -> None:
    """The frames share their colours, so that each stores only what has changed."""
    strip = Image.fromarray(np.vstack(frames))
    colours = strip.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=1)
    first, *rest = (frame.quantize(palette=colours, dither=Image.Dither.NONE) for frame in frames)
    first.save(HERE / f"{name}.gif", save_all=True, append_images=rest, duration=durations, loop=0)


def start_formula(tab: Tab) -> None:
    tab.page.select_option('select[data-key="function"]', label="Formula…")
    tab.settle().page.click("#formula-function", click_count=3)


def animation(tab: Tab) -> None:
    frames = [screen(tab.open(f"/?kernel=gaussian&step={step}")) for step in STEPS]
    save_film("explore", frames, [1500 if isinstance(step, str) else 500 for step in STEPS])


def explore(tab: Tab) -> None:
    save(tab.open("/?curves=draws&third=power&theme=dark"), "explore")


def formula(tab: Tab) -> None:
    start_formula(tab.open("/?noise=0.05"))
    frames = []
    for keys in ("x", "*y", "+sin(7*x)", "*cos(5*y)"):
        tab.page.keyboard.type(keys)
        tab.page.wait_for_timeout(500)
        frames.append(screen(tab, x=0, y=44, width=1280, height=356))
    save_film("formula", [frames[-1], *frames[:-1]], [2500, 900, 900, 900])


def slide(tab: Tab) -> None:
    tab.open().click("Tour")
    for _ in range(6):
        tab.press("PageDown")
    save(tab.press("Space").click("SURE stop"), "slide")


def tutorial(tab: Tab) -> None:
    save(tab.open(), "first-view")
    slider = tab.choose("third", "power").page.locator("[data-step]")
    slider.drag_to(slider, target_position={"x": 0, "y": 5})
    for _ in range(11):
        tab.press("ArrowRight")
    save(tab, "power")
    save(tab.choose("third", "error").click("All nodes"), "all-nodes")
    tab.click("SURE stop").click("Hold").type("noise", "0.05")
    tab.page.get_by_text("than the held run's").first.wait_for()
    tab.click("Release").type("noise", "0.1").page.get_by_label("Side by side").check()
    save(tab, "methods")

    tab.page.click(".brand")
    start_formula(tab.settle().click("1-D"))
    tab.page.keyboard.type("sin(9*x)*exp(-x)")
    tab.page.wait_for_timeout(500)
    save(tab, "line")

    tab.page.click(".brand")
    save(tab.settle().choose("function", "cliff").choose("kernel", "gaussian"), "failed-stop")
    tab.page.get_by_role("button", name="Stop by leave-one-out").click()
    tab.settle()

    tab.page.click("nav >> text=Data")
    tab.page.click("text=Try the example")
    tab.page.get_by_text("Cancel").wait_for(state="hidden")
    save(tab, "data")
    with tempfile.TemporaryDirectory() as folder:
        tab.download("tif", Path(folder))


def scenes(tab: Tab) -> None:
    tab.open("/scenes").click("Add a title or text slide")
    tab.page.get_by_label("Title").fill("When to stop")
    tab.page.get_by_label("Title").blur()
    tab.settle().open("/?focus=fit-curves").click("Pin")
    tab.open("/?function=cliff&kernel=gaussian").click("Pin")
    tab.open("/scenes").page.locator(".scene-list .head").nth(1).locator("button").first.click()
    save(tab, "scenes")


def default_fit(_: Tab) -> None:
    names = {}
    exec(examples(HERE.parents[1] / "docs/default-fit.md")[0], names)
    pestolab.plot(names["fit"], ["data", "fit", "sure"]).savefig(HERE / "default-fit.png", dpi=100)


PICTURES = {
    one.__name__: one for one in (animation, explore, formula, slide, tutorial, scenes, default_fit)
}

with (
    tempfile.TemporaryDirectory() as home,
    running_server(Path(home)) as server,
    sync_playwright() as playwright,
):
    browser = playwright.chromium.launch(executable_path=find_chromium())
    for name in sys.argv[1:] or PICTURES:
        tab = Tab(browser, server.url)
        PICTURES[name](tab)
        tab.close()
        assert not tab.faults, tab.faults
