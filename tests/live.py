"""Starts the real dashboard and drives it in Chromium. The benchmarks use this too."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from pestolab_dashboard.window import chrome_or_edge

COMMAND = [sys.executable, "-m", "pestolab_dashboard"]


def find_chromium():
    return shutil.which("chromium") or chrome_or_edge()


def examples(page):
    """The Python blocks of a page of the manual."""
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@dataclass
class Server:
    process: subprocess.Popen
    #: The address that it printed.
    start: str
    log: Path

    @property
    def url(self):
        return "{}://{}".format(*urlsplit(self.start))


@contextmanager
def running_server(home, *arguments, command=(*COMMAND, "--no-browser", "--port", "0")):
    """`pestolab` on a free port, keeping its sweeps and scenes in `home`."""
    home.mkdir(parents=True, exist_ok=True)
    log = home / "server.log"
    with (
        log.open("a") as errors,
        subprocess.Popen(
            [*command, *map(str, arguments)],
            env={**os.environ, "PESTOLAB_HOME": str(home)},
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
        ) as process,
    ):
        try:
            found = re.search(r"http://\S+", process.stdout.readline())
            assert found, log.read_text()
            yield Server(process, found[0], log)
        finally:
            process.terminate()
            process.wait(30)


class Tab:
    """A browser tab that records console errors and requests to other hosts."""

    def __init__(self, browser, url, size=(1280, 720), **options):
        self.url, self.faults = url, []
        viewport = {"width": size[0], "height": size[1]}
        self.page = browser.new_context(viewport=viewport, **options).new_page()
        self.page.set_default_timeout(60_000)
        self.page.on("pageerror", lambda error: self.faults.append(f"{error}\n{error.stack}"))
        self.page.on("console", self._note_message)
        self.page.on("request", self._note_request)

    def _note_message(self, message):
        if message.type in ("error", "warning"):
            self.faults.append(message.text)

    def _note_request(self, request):
        if not request.url.startswith((self.url, "data:", "blob:")):
            self.faults.append(f"outside request to {request.url}")

    def open(self, address="/"):
        self.page.goto(self.url + address)
        return self.settle()

    def settle(self):
        """Wait until no request is open or planned and the address is up to date."""
        self.page.wait_for_selector('body[data-status="ready"]:not([data-unsaved])')
        return self

    def click(self, name):
        self.page.get_by_role("button", name=name, exact=True).first.click()
        return self.settle()

    def choose(self, key, value):
        self.page.select_option(f'select[data-key="{key}"]:visible', value)
        return self.settle()

    def type(self, key, text):
        box = self.page.locator(f'input[type="text"][data-key="{key}"]:visible')
        box.fill(text)
        box.press("Enter")
        return self.settle()

    def press(self, key):
        self.page.keyboard.press(key)
        return self.settle()

    def download(self, kind, folder):
        """Take an entry of the Export menu, and return the saved file."""
        self.page.click(".menu summary")
        with self.page.expect_download() as pending:
            self.page.click(f'.menu [data-download="{kind}"]')
        path = folder / pending.value.suggested_filename
        pending.value.save_as(path)
        return path

    def text(self, name):
        return self.page.locator(f'[data-text="{name}"]').first.text_content()

    def rows(self, part):
        """The cells of the table in a part slot."""
        rows = self.page.locator(f"#part-{part} tbody tr").all()
        return [row.locator("td").all_text_contents() for row in rows]

    def pixels(self, figure):
        """A map's canvas, for comparing pictures."""
        return self.page.evaluate(
            "name => document.querySelector(`[data-figure=${name}] canvas`).toDataURL()", figure
        )

    def position(self, figure, x, y):
        """The place on screen of a point of a figure."""
        return self.page.evaluate(
            """async ([name, x, y]) => {
                const { geometryOf } = await import("/assets/js/plotly.js");
                const plot = document.querySelector(`[data-figure="${name}"] .plot`);
                const [{ across, up }, box] = [geometryOf(plot), plot.getBoundingClientRect()];
                return [box.x + across.toPixel(x), box.y + up.toPixel(y)];
            }""",
            [figure, x, y],
        )

    def texts_under(self, pixels):
        """The texts in view whose type is smaller than this, but for indices and exponents."""
        return self.page.evaluate(
            """pixels => [...document.querySelectorAll("#room :not(math *, sub, sup, tspan)")]
                .filter(e => [...e.childNodes].some(n => n.nodeType === 3 && n.data.trim()))
                .filter(e => e.getClientRects().length)
                .filter(e => parseFloat(getComputedStyle(e).fontSize) < pixels)
                .map(e => e.textContent)""",
            pixels,
        )

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.page.url).query))

    def close(self):
        self.page.context.close()
