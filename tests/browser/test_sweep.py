import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from live import running_server


def tick(tab, key, name):
    tab.page.click(f'[data-key="{key}"][data-tick="{name}"]')
    tab.settle()


def runs_done(tab):
    return int(re.search(r"([\d,]+) of", tab.text("status"))[1].replace(",", ""))


def test_from_ticks_to_a_run_in_explore(tab, tmp_path):
    tab.open("/sweep?n=49&repeats=3")
    tick(tab, "kernel", "gaussian")
    tab.type("shape", "4:8:3")
    assert tab.text("status").startswith("18 runs, about")
    tab.click("Run").click("Heatmap")
    assert tab.text("status") == "Finished: 18 runs"
    runs = pd.read_csv(tab.download("csv", tmp_path))
    assert r"\begin{tabular}" in tab.download("latex", tmp_path).read_text()

    tab.choose("x", "kernel")
    expect(tab.page.locator('select[data-key="by"]')).to_have_value("shape")
    tab.page.mouse.move(*tab.position("chart", 0, 2))
    expect(tab.page.locator(".hovertext")).to_contain_text("nearest run: seed")
    tab.page.mouse.click(*tab.position("chart", 0, 2))
    tab.page.wait_for_selector(".page.explore td")
    median = runs.query("kernel == 'gaussian' and shape == 8")["mse"].median()
    assert float(tab.settle().rows("scores")[0][2]) == pytest.approx(median, rel=0.005)

    tab.page.go_back()
    tab.click("Table").click("SSIM")
    expect(tab.page.get_by_role("button", name="SSIM ↑")).to_be_visible()
    *_, mse, ssim, centres, _, _, _ = tab.rows("table")[0]
    assert ssim == f"{runs['ssim'].min():.3f}"
    tab.page.click("#part-table tbody tr")
    tab.page.wait_for_selector(".page.explore td")
    assert tab.settle().rows("scores")[0][1:] == [centres, mse, ssim]


def test_hasty_hands_start_the_sweep_that_was_typed(tab):
    tab.open("/sweep?n=25&repeats=20000")
    tab.page.fill('input[type="text"][data-key="function"]', "max(x,y)")
    tick(tab, "function", "peaks")
    assert tab.query["function"] == "peaks,max(x,y)"
    run = tab.page.get_by_role("button", name="Run", exact=True)
    box = run.bounding_box()
    run.click()
    tab.page.wait_for_selector(".run-bar progress")
    tab.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    tab.page.wait_for_selector('[data-figure="chart"] .point')
    assert not tab.text("status").startswith("Stopped")
    assert tab.click("Cancel").text("status").startswith("Stopped")


def test_reload_cancel_resume_restart_and_delete(new_tab, tmp_path):
    with running_server(tmp_path) as server:
        tab = new_tab(server.url).open("/sweep?n=25,36&repeats=50000")
        tab.page.get_by_role("button", name="Run", exact=True).click()
        tab.page.wait_for_selector('[data-figure="chart"] .point')
        before = runs_done(tab)
        assert "stopped at" in new_tab(server.url).open("/?n=49").text("headline")
        tab.page.reload()
        tab.click("Cancel")
        assert tab.text("status").startswith("Stopped")
        first = runs_done(tab)
        assert first >= before > 0
        tab.page.get_by_role("button", name="Resume").click()
        tab.page.wait_for_selector(f'progress:not([value="{first}"])')
        kept = runs_done(tab.click("Cancel"))
        assert kept > first

    with running_server(tmp_path) as server:
        tab = new_tab(server.url).open("/sweep")
        tab.page.get_by_role("link", name="Size n, 50,000 draws").click()
        tab.page.wait_for_selector('[data-figure="chart"] .point')
        assert runs_done(tab) == kept
        tab.click("Presets and saved").click("Delete")
        assert len(list(tmp_path.glob("sweeps/*"))) == 1
        tab.click("Delete for good")
        assert list(tmp_path.glob("sweeps/*")) == []
    assert server.log.read_text() == ""


def test_the_paper_tables_stream_in_and_open_in_explore(tab):
    tab.page.goto(tab.url + "/paper")
    tab.page.wait_for_selector("#part-table a")
    tab.click("Cancel")
    assert "so far agree" in tab.text("headline")
    expect(tab.page.locator('[data-figure="lower"] .plot')).to_be_visible()
    tab.page.locator("#part-table a").first.click()
    tab.page.wait_for_selector(".page.explore td")
    assert (tab.settle().query["n"], tab.query["step"]) == ("169", "stop")
