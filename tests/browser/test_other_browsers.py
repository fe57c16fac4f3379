"""Explore and an exported talk in Firefox and WebKit. docs/hand-over.md says what they need."""

import os
import shutil
import subprocess

import pytest

from live import COMMAND, running_server
from pestolab_dashboard.talks.scenes import Talk, to_json
from pestolab_dashboard.talks.tour import TOUR

webdriver = pytest.importorskip("selenium.webdriver")
ui = pytest.importorskip("selenium.webdriver.support.ui")

READY = "return document.body.dataset.status === 'ready'"
PICTURE = "return document.querySelector('[data-figure=fit] canvas').toDataURL()"
NOTE_FAULTS = """window.faults = [];
    addEventListener("error", ({ message }) => faults.push(message));
    addEventListener("unhandledrejection", ({ reason }) => faults.push(String(reason)));"""


def installed(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"needs {names[0]}")


def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = installed("firefox", "firefox-esr")
    options.add_argument("-headless")
    return webdriver.Firefox(options, webdriver.FirefoxService(installed("geckodriver")))


def webkit():
    service = webdriver.WebKitGTKService(installed("WebKitWebDriver"))
    if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        pytest.skip("WebKit needs a display, such as that of xvfb-run")
    return webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service)


@pytest.fixture(scope="module", params=[firefox, webkit])
def driver(request):
    with request.param() as started:
        started.set_window_size(1280, 800)
        yield started


def wait(driver, script, text=""):
    def holds(driver):
        shown = driver.execute_script("return document.body.innerText")
        return text in shown and driver.execute_script(script)

    ui.WebDriverWait(driver, 60, 0.05).until(holds, f"never showed {text!r}")


def press(driver, key, text):
    webdriver.ActionChains(driver).send_keys(key).perform()
    wait(driver, READY, text)


def step_to_the_end(driver):
    before = driver.execute_script(PICTURE)
    press(driver, webdriver.Keys.END, "Fit with 441 centres")
    assert len(before) > 10_000 and driver.execute_script(PICTURE) != before


def test_explore(driver, tmp_path):
    with running_server(tmp_path) as server:
        driver.get(server.url)
        driver.execute_script(NOTE_FAULTS)
        wait(driver, READY, "SURE stop")
        step_to_the_end(driver)
        assert driver.execute_script("return faults") == []
        driver.get("about:blank")


def test_an_exported_talk(driver, tmp_path):
    scenes = tuple(scene for scene in TOUR if scene.id in ("title", "algorithm", "stop"))
    saved, exported = tmp_path / "talk.json", tmp_path / "talk.html"
    saved.write_bytes(to_json(Talk("Short", scenes)))
    subprocess.run([*COMMAND, "talk", saved, "--output", exported], check=True)
    driver.get(exported.as_uri())
    driver.execute_script(NOTE_FAULTS)
    wait(driver, READY, scenes[0].title)
    press(driver, webdriver.Keys.PAGE_DOWN, "Fit with 30 centres")
    assert driver.execute_script(
        "return document.querySelector('mi').getBoundingClientRect().width"
    )
    step_to_the_end(driver)
    press(driver, webdriver.Keys.PAGE_DOWN, "True error everywhere")
    assert driver.execute_script("return faults") == []
