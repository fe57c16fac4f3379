"""Take the manual's pictures: uv run python assets/screenshots/make.py"""

import io
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

HERE = Path(__file__).parent
sys.path.append(str(HERE.parents[1] / "tests"))
from live import Tab, find_chromium, running_server  # noqa: E402

STEPS = [1, 3, 6, 10, 15, 21, 28, 36, 45, 55, 66, 78, "stop", 130, 190, 260, 330, 390, "last"]


def animation(tab: Tab) -> None:
    frames = []
    for step in ["stop", *STEPS]:
        tab.open(f"/?kernel=gaussian&step={step}")
        picture = Image.open(io.BytesIO(tab.page.screenshot())).convert("RGB")
        frames.append(picture.quantize(method=Image.Quantize.FASTOCTREE))
    durations = [1500 if isinstance(step, str) else 220 for step in ["stop", *STEPS]]
    frames[0].save(
        HERE / "explore.gif", save_all=True, append_images=frames[1:], duration=durations, loop=0
    )


with (
    tempfile.TemporaryDirectory() as home,
    running_server(Path(home)) as server,
    sync_playwright() as playwright,
):
    tab = Tab(playwright.chromium.launch(executable_path=find_chromium()), server.url)
    animation(tab)
    tab.open("/?curves=draws&third=power&theme=dark").page.screenshot(path=HERE / "explore.png")
    line = tab.open("/?dimension=1&function=sin(9*x)*exp(-x)&noise=0.05&theme=light")
    line.page.screenshot(path=HERE / "line.png")
    tab.click("Tour")
    for _ in range(6):
        tab.press("PageDown")
    tab.page.screenshot(path=HERE / "slide.png")
