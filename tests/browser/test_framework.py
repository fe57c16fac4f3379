"""Input, panels and figures, on a small page that answers at once."""

import sys
from itertools import combinations
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

from live import running_server


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    command = [sys.executable, Path(__file__).with_name("toy.py")]
    with running_server(tmp_path_factory.mktemp("home"), command=command) as running:
        yield running


def drag(tab, start, *places):
    tab.page.mouse.move(*start)
    tab.page.mouse.down()
    for place in places:
        tab.page.mouse.move(*place, steps=4)
        tab.settle()
    tab.page.mouse.up()
    return tab.settle()


def test_points_are_dragged_and_maps_clicked(tab):
    tab.open()
    drag(tab, tab.position("line", 0.6, 0.5), tab.position("line", 0.6, -1))
    assert tab.query == {"height": "-1", "clicked": "1"}
    assert tab.text("headline") == "wave, -1, 1"
    for x, y, expected in ((0.5, 0.7, "1@0.5"), (0.3, 0.9, "@0.3")):
        tab.page.mouse.click(*tab.position("map", x, y))
        assert tab.settle().query["clicked"] == expected
    tab.page.mouse.move(*tab.position("map", 0.8, 0.3))
    assert tab.page.get_attribute("[data-figure=map] .probe", "data-value").endswith(" · c")
    drag(tab, tab.position("map", 0.1, 0.1), tab.position("map", 0.6, 0.6))
    assert tab.query["clicked"] == "@0.3"
    tab.page.mouse.dblclick(*tab.position("map", 0.5, 0.5))
    tab.page.wait_for_url(lambda url: "zoom" not in url)
    assert tab.settle().query["clicked"] == "@0.3"


def test_a_formula_acts_as_it_is_typed_and_menus_follow_the_state(tab, new_tab):
    tab.open().choose("curve", "")
    assert tab.text("headline") == "x^2, 0.5, 1"
    tab.page.keyboard.type("1-x")
    assert tab.settle().text("headline") == "1-x, 0.5, 1"
    assert tab.page.locator("#control-pick option").all_inner_texts() == ["None", "1-X"]
    assert new_tab().open("/?curve=1-x").page.input_value("#formula-curve:visible") == "1-x"
    tab.page.focus("#control-curve")
    assert not tab.choose("curve", "ramp").page.is_visible("#formula-curve")


def test_mathematics_follows_the_step_and_text_in_it_stays_text(tab):
    tab.open().press("End")
    expect(tab.page.locator("[data-figure=sum] .term").nth(1)).to_contain_text("Penalty\n2.0")
    assert tab.page.text_content(".math mtext") == "<b>x</b>"


def test_the_top_bar_carries_shared_values_there_and_back(tab):
    tab.open("/?height=1&gain=2").page.click("nav a[href='/twin']")
    assert tab.settle().query == {"height": "1"}
    tab.type("height", "").page.click("nav a[href='/']")
    assert tab.settle().query == {"gain": "2"}


def test_space_plays_after_a_click_and_shift_arrow_steps_after_a_drag(tab):
    tab.open().click("More").page.keyboard.press("Space")
    tab.page.wait_for_selector(".playing")
    assert tab.press("Space").query["count"] == "1"
    for slider in ("[data-step]", "[type=range][data-key=height]"):
        tab.page.click(slider)
        before = int(tab.settle().query["step"])
        assert int(tab.press("Shift+ArrowLeft").query["step"]) == before - 10


def test_back_undoes_one_drag_one_spell_of_typing_or_one_play(tab):
    tab.open("/?step=90")
    places = [tab.position("line", 0.6, y) for y in (0.5, 0, -1)]
    history = [tab.query, drag(tab, *places).query, tab.choose("curve", "").query]
    tab.page.click("#formula-curve")
    tab.page.keyboard.type("+1-x", delay=30)
    history.append(tab.settle().query)
    tab.page.click("[data-play]")
    tab.page.wait_for_url("**step=100**")
    for query in history[::-1]:
        tab.settle().page.go_back()
        assert tab.settle().query == query
    assert tab.text("headline") == "wave, 0.5, 1"


def test_the_last_good_setting_stays_is_named_and_blocks_a_start(tab):
    tab.open("/?gain=2").type("height", "0").type("height", "0,25")
    assert tab.page.is_visible("#control-gain")
    for refused, reason in (("0,2x", "must be a number"), ("2", "cannot both be 2")):
        tab.type("height", refused)
        assert reason in tab.page.inner_text("#error-height")
        assert tab.page.inner_text("#error-height").endswith("Still showing 0.25.")
        assert "count" not in tab.click("Start").query
    assert tab.choose("curve", "ramp").text("headline") == "ramp, 0.25, 2"
    assert tab.click("Last").page.inner_text("[data-step-count]") == "100 / 100"


def test_a_click_acts_on_pending_typing_and_a_double_click_counts_once(tab):
    tab.open().page.fill("#control-height", "1.5")
    tab.page.get_by_role("button", name="Start").hover()
    for count in (1, 2):
        tab.page.mouse.down(click_count=count)
        tab.page.mouse.up(click_count=count)
        assert tab.settle().query == {"height": "1.5", "count": "1"}
    tab.page.get_by_role("button", name="More").dblclick()
    assert tab.settle().query["count"] == "3"


def panels(tab):
    return tab.page.locator("[data-panel]:visible").evaluate_all("a => a.map(e => e.dataset.panel)")


def test_any_panel_or_two_fill_the_page(tab):
    everything = panels(tab.open())
    assert panels(tab.press("4")) == ["text"]
    assert panels(tab.press("Shift+1")) == ["line", "text"]
    assert tab.query == {"focus": "line-text"}
    assert panels(tab.press("Escape")) == everything
    tab.page.click("[data-panel=sum] .pair")
    tab.page.click("[data-panel=map] .pair")
    assert panels(tab.settle()) == ["map", "sum"]
    assert tab.click("Last").page.inner_text("[data-step-count]") == "100 / 100"
    assert panels(tab.open("/?focus=nothing")) == everything


def test_a_series_is_hidden_from_the_legend_and_from_exports(tab, tmp_path):
    assert tab.open().click("Curve").query == {"hide": "line:Curve"}
    tab.page.click(".menu summary")
    tab.page.select_option("[data-export=focus]", "line")
    tab.page.keyboard.press("Escape")
    numbers = pd.read_csv(tab.download("numbers", tmp_path))
    assert set(numbers.panel) == {"Line"}
    assert "Curve" not in set(numbers.series)
    assert numbers[numbers.series == "Points"][["x", "y"]].values.tolist() == [[0.2, 0], [0.6, 0.5]]


def test_a_focused_chart_reads_from_the_back_row(new_tab):
    tab = new_tab(size=(1920, 1080)).open("/?focus=line&present=on")
    area = tab.page.locator("[data-figure=line] .nsewdrag").bounding_box()
    assert area["width"] * area["height"] >= 1920 * 1080 / 2
    assert tab.texts_under(24) == []
    boxes = [label.bounding_box() for label in tab.page.locator(".labels span").all()]
    assert len(boxes) == 2 + 4 + 3
    for a, b in combinations(boxes, 2):
        sides = (("x", "width"), ("y", "height"))
        assert any(min(a[k] + a[n], b[k] + b[n]) < max(a[k], b[k]) + 1 for k, n in sides)


def test_the_notice_of_a_lost_server_clears_when_it_is_back(tab):
    tab.open("/?step=1&speed=15").page.keyboard.press("Space")
    tab.page.route("**/api/**", lambda route: route.abort())
    expect(tab.page.locator("#problem")).to_contain_text("does not answer")
    tab.page.unroute("**/api/**")
    expect(tab.page.locator("#problem")).to_be_hidden()
    tab.faults[:] = [fault for fault in tab.faults if "ERR_FAILED" not in fault]
