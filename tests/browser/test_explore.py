import os
import subprocess
import sys
from urllib.request import urlopen

import pytest
from PIL import Image
from playwright.sync_api import expect

from pestolab.experiments.runs import run
from pestolab.experiments.setting import setting
from pestolab.figures.words import number
from pestolab.problems import FUNCTIONS


def expected_row(**given):
    score = run(setting(**given)).score()
    return ["pESTO", str(score.n_centers), number(score.mse), f"{score.ssim:.3f}"]


def step_of(tab):
    return int(tab.page.text_content("[data-step-count]").split("/")[0])


def test_opens_on_a_finished_result_that_fits_the_screen(tab):
    tab.open()
    assert tab.rows("scores")[0] == expected_row()
    assert tab.text("headline").startswith(f"SURE stopped at {step_of(tab)} of 441 nodes")
    overflowing = tab.page.evaluate(
        """[...document.querySelectorAll("html, aside, main, .summary")]
            .filter(e => e.scrollHeight > e.clientHeight || e.scrollWidth > e.clientWidth)
            .map(e => e.tagName)"""
    )
    assert overflowing == []


def test_controls_update_the_view_and_a_link_restores_it(tab, new_tab):
    tab.open().choose("function", "peaks").choose("kernel", "matern32").click("169")
    tab.type("noise", "0.05").click("New noise").choose("third", "power").press("Tab")
    given = {"function": "peaks", "kernel": "matern32", "n": 169, "noise": 0.05, "seed": 1}
    assert tab.rows("scores")[0] == expected_row(**given)

    other = new_tab().open(tab.page.url.removeprefix(tab.url))
    assert other.rows("scores") == tab.rows("scores")
    assert [other.pixels(name) == tab.pixels(name) for name in ("fit", "third")] == [True, True]
    assert other.page.input_value("#control-noise") == "0.05"

    before = tab.rows("scores")
    other.click("New noise")
    assert tab.click("Best step").rows("scores") == before != other.rows("scores")


def test_a_bad_value_gets_a_message_and_keeps_the_picture(tab):
    tab.open("/?n=169&shape=4")
    picture = tab.pixels("fit")
    tab.type("shape", "-3")
    assert "from 0.1 to 200" in tab.page.text_content("#error-shape")
    assert tab.pixels("fit") == picture
    assert tab.type("shape", "5").page.text_content("#error-shape") == ""
    assert tab.pixels("fit") != picture


def test_a_mangled_link_still_shows_a_result(tab):
    tab.open("/nowhere?n=169&noise=%3Cb%3Eloud&stopping=never&zoom=1,2&step=-4")
    assert "no page at this address" in tab.page.inner_text(".notice")
    assert "got '<b>loud'" in tab.page.inner_text("#error-noise")
    assert "must be one of" in tab.page.inner_text("#error-stopping")
    assert "Zoom must be" in tab.page.inner_text("#problem")
    assert tab.rows("scores")[0] == expected_row(n=169)


def test_stepping_by_keys_buttons_curve_and_play(tab):
    result = run(setting(n=169))
    tab.open("/?n=169")
    at_stop = tab.pixels("fit")
    assert step_of(tab.press("ArrowRight")) == result.fit.n_centers + 1
    assert tab.pixels("fit") != at_stop
    pressed = tab.page.locator('.step-bar [aria-pressed="true"]')
    assert pressed.count() == 0
    assert tab.press("ArrowLeft").pixels("fit") == at_stop
    assert step_of(tab.click("Best step")) == result.best_step
    assert pressed.all_inner_texts() == ["Best step"]
    assert step_of(tab.click("All nodes")) == 169

    tab.page.mouse.click(*tab.position("curves", 150, 0.02))
    assert step_of(tab.settle()) == 150
    tab.page.click("[data-play]")
    tab.page.wait_for_selector("[data-play]:not(.playing)")
    assert step_of(tab.settle()) == 169
    assert tab.query["step"] == "169"


def test_maps_zoom_together_and_show_values_under_the_pointer(tab):
    tab.open("/?n=169")
    tab.page.mouse.move(*tab.position("fit", 0.2, 0.25))
    shown = tab.page.get_attribute("[data-figure=first] .probe", "data-value")
    truth = FUNCTIONS["franke"].formula(0.2, 0.25)
    assert float(shown) == pytest.approx(truth, abs=0.03)

    tab.page.mouse.down()
    tab.page.mouse.move(*tab.position("fit", 0.6, 0.65), steps=5)
    tab.page.mouse.up()
    tab.page.get_by_role("button", name="Reset zoom").wait_for()
    ranges = "[...document.querySelectorAll('.plot')].slice(0, 3).map(p => p.layout.xaxis.range)"
    for span in tab.settle().page.evaluate(ranges):
        assert span == pytest.approx([0.2, 0.6], abs=0.02)
    assert "zoom" not in tab.click("Reset zoom").query


def test_negative_sure_is_drawn_on_the_log_axis(tab):
    negative = (run(setting(n=169, method="refit", assumed_noise=2)).fit.sure <= 0).sum()
    tab.open("/?n=169&method=refit&assumed_noise=2")
    assert f"SURE ≤ 0 at {negative} steps" in tab.page.inner_text("[data-figure=curves] .legend")


def test_a_curve_its_ticks_and_its_tip_agree_after_the_axis_has_moved(tab):
    tab.open("/?n=49&curves=mse&step=1").page.mouse.move(*tab.position("curves", 20, 0.02), steps=2)
    error = run(setting(n=49, noise=0.4)).grid_errors[29]
    x, y = tab.type("noise", "0.4").position("curves", 30, error)
    card = tab.page.locator("[data-figure=curves]")
    corner = card.locator("canvas").bounding_box()
    red, _, blue, alpha = Image.open(urlopen(tab.pixels("curves"))).getpixel(
        (int(x - corner["x"]), int(y - corner["y"]))
    )
    assert alpha > 200 and red > 200 > 50 > blue
    tick = card.locator(".scale").get_by_text("0.1", exact=True).bounding_box()
    assert abs(tick["y"] + tick["height"] / 2 - tab.position("curves", 30, 0.1)[1]) < 1
    tab.page.mouse.move(x, y, steps=2)
    expect(card.locator(".hoverlayer")).to_contain_text(f"{error:.4g}")


def test_the_buttons_of_a_page_that_is_being_left_do_nothing(tab):
    pressed = ['nav a[href="/kernels"]', '[data-action="new-noise"]', '[data-download="png"]']
    tab.open("/?n=49").page.evaluate(
        "all => all.forEach(s => document.querySelector(s).click())", pressed
    )
    tab.page.wait_for_selector(".page.kernels")
    assert "seed" not in tab.settle().query and not tab.page.is_visible("#toast")


def test_every_map_curve_and_method_draws(tab):
    tab.open("/?n=100&rules=on&theme=dark")
    pictures = {tab.choose("third", name).pixels("third") for name in ("power", "lebesgue", "std")}
    assert len(pictures) == 3
    for curves, legend in (("terms", "Residual"), ("split", "Bias²"), ("draws", "Bound E")):
        assert legend in tab.choose("curves", curves).page.inner_text("[data-figure=curves]")
    tab.page.check("[data-key=compare]")
    errors = [float(row[2]) for row in tab.settle().rows("scores")]
    assert errors[2] < errors[0]


def test_copied_python_reproduces_the_numbers_on_screen(tab):
    tab.open("/?n=169&function=cliff&noise=0.03&seed=7&kernel=matern52")
    tab.page.click(".menu summary")
    script = tab.click("Copy as Python").page.inner_text("#copied pre")
    no_window = os.environ | {"MPLBACKEND": "agg"}
    command = [sys.executable, "-c", script]
    printed = subprocess.run(command, capture_output=True, text=True, env=no_window)
    assert printed.returncode == 0, printed.stderr
    for line, row in zip(printed.stdout.splitlines(), tab.rows("scores"), strict=True):
        centres, mse, ssim, _ = (part.split("=")[1] for part in line.rstrip(")").split(","))
        assert [centres, number(float(mse)), f"{float(ssim):.3f}"] == row[1:]


def test_a_formula_is_typeset_and_a_click_edits_the_nodes(tab):
    tab.open("/?n=25&layout=grid").choose("function", "")
    tab.type("function", "sqrt(x+y)")
    assert tab.page.locator("#part-typeset-function msqrt").count() == 1
    tab.page.mouse.click(*tab.position("fit", 0.5, 0.5))
    tab.page.get_by_role("button", name="Restore the nodes").wait_for()
    given = {"n": 25, "layout": "grid", "function": "sqrt(x+y)"}
    assert tab.settle().rows("scores")[0] == expected_row(**given, edits="drop 12")
    assert tab.click("Restore the nodes").rows("scores")[0] == expected_row(**given)


def test_a_point_on_the_line_can_be_dragged(tab):
    problem = run(setting(dimension=1)).problem
    tab.open("/?n=49").click("1-D").page.mouse.move(*tab.position("fit", 0.5, problem.y[1]))
    tab.page.mouse.down()
    tab.page.mouse.move(*tab.position("fit", 0.55, 0.5), steps=4)
    tab.page.mouse.up()
    _, row, x, _, y = tab.settle().query["edits"].split()
    assert (int(row), float(x), float(y)) == pytest.approx((1, 0.55, 0.5), abs=0.02)


def test_a_failed_stop_is_cured_and_the_setting_stays_through_methods_and_pages(tab):
    tab.open("/?function=cliff&kernel=gaussian&shape=9")
    tab.page.get_by_role("button", name="Stop by leave-one-out").click()
    assert tab.settle().text("headline").startswith("The leave-one-out rule stopped")
    assert tab.page.inner_text(".folded-values") == "Stopping rule: Leave-one-out"
    before = tab.click("Refit").query
    assert (before["kernel"], before["shape"]) == ("gaussian", "9")
    for name in ("Kernels", "Explore"):
        tab.page.get_by_role("link", name=name).click()
        tab.page.wait_for_selector(f'[data-page="{name.lower()}"][data-painted]')
    assert tab.settle().query == before


def test_a_long_note_leaves_hold_within_reach(tab):
    tab.open("/?dimension=1&method=auto&noise_model=wild&assumed_noise=estimated")
    expect(tab.page.get_by_role("button", name="Hold", exact=True)).to_be_in_viewport(ratio=1)
    assert "held" in tab.click("Hold").query
    assert "held" not in tab.click("Release").query
