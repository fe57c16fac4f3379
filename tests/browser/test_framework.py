"""Input, panels and figures, on a small page that answers at once."""

import sys
from pathlib import Path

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
