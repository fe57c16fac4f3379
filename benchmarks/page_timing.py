"""Times from input to painted, taken inside a real browser."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from live import Tab, find_chromium, running_server

# A task queued from an animation frame runs once that frame has been painted.
RECORDER = """() => {
    window.paints = [];
    window.inputs = [];
    for (const name of ["input", "change", "click", "keydown", "pointerup"]) {
        addEventListener(name, (event) => inputs.push(event.timeStamp), true);
    }
    document.addEventListener("painted", () => requestAnimationFrame((frame) => {
        setTimeout(() => paints.push([performance.now(), frame]));
    }));
}"""


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium())


@contextmanager
def dashboard(address: str = "/") -> Iterator[Tab]:
    """A tab on a new server, recording its inputs and paints."""
    with (
        tempfile.TemporaryDirectory() as home,
        running_server(Path(home)) as server,
        chromium() as browser,
    ):
        tab = Tab(browser, server.url).open(address)
        tab.page.evaluate(RECORDER)
        yield tab
        assert not tab.faults, tab.faults


def recorded(tab: Tab) -> tuple[list[float], list[float]]:
    """The times in ms of the inputs and of the painted frames since the last call."""
    tab.page.wait_for_timeout(80)
    inputs, paints = tab.page.evaluate("[inputs.splice(0), paints.splice(0)]")
    # Two pictures within one frame of the screen count once.
    return inputs, list({frame: time for time, frame in paints}.values())


def response(tab: Tab, key: str, value: object) -> tuple[float, float]:
    """Set a control; the ms until the first picture and until the last."""
    control = tab.page.locator(f'select[data-key="{key}"], [type="text"][data-key="{key}"]').first
    recorded(tab)
    control.evaluate(
        """(element, value) => {
            element.value = value;
            element.dispatchEvent(new Event("change", { bubbles: true }));
        }""",
        str(value),
    )
    # Waiting in the page keeps Playwright's polling off the two cores.
    tab.page.evaluate(
        """() => new Promise((done) => {
            const check = () => document.body.dataset.status === "ready" && done();
            new MutationObserver(check).observe(document.body, { attributes: true });
            check();
        })"""
    )
    inputs, paints = recorded(tab)
    return paints[0] - inputs[0], paints[-1] - inputs[0]
