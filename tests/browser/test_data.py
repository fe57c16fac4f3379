import io
import signal
from contextlib import ExitStack

import numpy as np
import pandas as pd
import pytest

from live import running_server
from pestolab_dashboard.pages.data.uploads import Uploads

NAME = "<img src=x onerror=alert(1)> $v$"


@pytest.fixture
def survey(tmp_path):
    x, y = np.random.default_rng(0).random((2, 90))
    path = tmp_path / "a & b.csv"
    frame = pd.DataFrame({"y": y, "x": x, "other": x * y, NAME: 1e10 + 2 * x + y})
    frame.to_csv(path, index=False)
    return path


def drop(tab, name, text):
    dropped = tab.page.evaluate_handle(
        """([name, text]) => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([text], name));
            return transfer;
        }""",
        [name, text],
    )
    tab.page.dispatch_event("body", "drop", {"dataTransfer": dropped})
    tab.settle()


def test_from_a_drop_to_a_map_and_predictions(tab, survey, tmp_path):
    drop(tab.open("/data"), survey.name, survey.read_text())
    tab.page.wait_for_selector('[data-figure="validation"]')
    assert tab.settle().text("name") == survey.name
    assert tab.page.locator('[data-figure="fit"] .title').text_content().startswith(NAME)
    assert tab.page.evaluate("document.documentElement.scrollHeight") == 720

    tab.page.mouse.move(*tab.position("fit", 0.7, 0.4))
    probe = tab.page.get_attribute('[data-figure="fit"] .probe', "data-value")
    assert float(probe.split()[0]) - 1e10 == pytest.approx(1.8, abs=0.03)

    (tmp_path / "wells.csv").write_text("x,y\n0.25,0.5\n")
    tab.page.click("text=Suggest and predict")
    tab.page.set_input_files('[data-upload="points"]', tmp_path / "wells.csv")
    tab.page.wait_for_selector("text=Save predictions")
    predicted = pd.read_csv(tab.download("points", tmp_path)).prediction[0]
    assert predicted - 1e10 == pytest.approx(1, abs=0.01)

    before = tab.choose("value", "3").pixels("fit")
    assert tab.click("Swap").pixels("fit") != before
    tab.page.locator("[data-step]").fill("3")
    assert tab.settle().page.text_content('[data-figure="fit"] .title').endswith("with 3 centres")
    assert not {"step", "noise"} & set(tab.type("noise", "5").choose("value", "4").query)

    fitted = tab.query["file"]
    drop(tab, "other.csv", "a,b\n0.5,0.25\n")
    tab.click("Predict at its points").choose("match1", "2").choose("match2", "1")
    assert tab.query["file"] == fitted and "1 row." in tab.page.text_content(".offer")
    for _ in range(2):
        tab.page.locator("[data-tick]:checked").first.click()
        tab.settle()
    assert not tab.page.locator("[data-tick]:checked").count()


def test_only_leaving_the_page_tells_the_server_to_let_go(tab):
    tab.page.add_init_script(
        """const send = navigator.sendBeacon.bind(navigator);
        navigator.sendBeacon = (url) => (sessionStorage.left = url) && send(url);
        Object.defineProperty(document, "visibilityState", { value: "hidden" });
        Object.defineProperty(document, "hidden", { value: true });"""
    )
    tab.open("/data?file=example")
    tab.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    assert "held-out" in tab.text("headline") and not tab.page.evaluate("sessionStorage.left")
    with tab.page.expect_response("**/api/leave/*") as answer:
        tab.page.get_by_role("link", name="Explore", exact=True).click()
    assert answer.value.ok
    tab.settle().page.evaluate("sessionStorage.clear()")
    tab.page.reload()
    assert tab.settle().page.evaluate("sessionStorage.left").startswith("/api/leave/")


def test_a_lost_file_is_named_and_brings_the_links_choices_back(tab, survey, tmp_path):
    text = survey.read_text() + "\n"
    with ExitStack() as on_exit:
        key = Uploads(tmp_path, on_exit).add(io.BytesIO(text.encode()), "lost.csv")
    assert "is gone" in tab.open(f"/data?file={key}&value=3").text("gone")
    drop(tab, "lost.csv", text)
    assert tab.page.text_content('[data-figure="fit"] .title').startswith("other:")


def test_the_command_opens_a_file_and_leaves_no_copy(new_tab, survey, tmp_path):
    with running_server(tmp_path / "home", survey) as server:
        tab = new_tab(server.url).open(server.start.removeprefix(server.url) + "&paused=on")
        assert tab.text("headline") == "The fit is cancelled."
        assert "held-out" in tab.click("Resume").text("headline")
        assert list(tmp_path.glob("home/uploads/*/*"))
        if hasattr(signal, "SIGHUP"):  # the terminal is closed
            server.process.send_signal(signal.SIGHUP)
            server.process.wait(30)
    assert not list(tmp_path.glob("home/uploads/*/*")) and not server.log.read_text()
