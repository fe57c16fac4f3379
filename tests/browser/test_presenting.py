import io
import sys

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from pypdf import PdfReader

from live import running_server
from pestolab_dashboard.talks.scenes import Scene, Talk, to_json

SCENES = (
    Scene(title="Stop at $n$ <i>", text="- one\n- two", notes="Say hello"),
    Scene("/?n=49&step=1&speed=4", "It plays $x^2$", play=True, notes="Let it run"),
    Scene("/?n=49&focus=fit-curves", "It rests"),
    Scene("/kernels", "The lab"),
)

SERVE = """
from pestolab.experiments import reproduce, sweeps
from pestolab_dashboard.server import serve
reproduce.PAPER_PLAN = sweeps.make_plan(n=169, repeats=2, baselines=True)
try:
    serve(port=0, browser=False)
except KeyboardInterrupt:
    pass
"""
SHORT_PAPER = sys.executable, "-c", SERVE


@pytest.fixture
def loaded(new_tab):
    """The Scenes page, with a talk of its own."""
    tab = new_tab(size=(1920, 1080)).open("/scenes")
    give(tab, "talk.json", to_json(Talk("Four", SCENES)))
    tab.page.get_by_text("The lab").first.wait_for()
    return tab.settle()


def give(tab, name, data, kind=""):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
    tab.page.set_input_files(f'[data-upload="{kind}"] >> nth=0', file)
    return tab.settle()


def listed(tab):
    tab.settle().page.wait_for_timeout(150)  # React draws the list after the view has come
    return [text[1:5] for text in tab.page.locator(".scene-list span").all_text_contents()]


def caption(tab):
    return tab.settle().page.text_content("#caption")


def test_a_caption_shows_only_while_it_is_true(loaded):
    page = loaded.page
    page.click('[data-deck="pinned"]')
    assert loaded.settle().page.inner_text("#slide h1").endswith("<i>")
    assert page.locator("#slide math").count() == 1
    assert loaded.texts_under(24) == []
    page.keyboard.press("PageDown")
    page.wait_for_selector(".playing")
    assert caption(loaded.press("ArrowUp")) == "It plays x2"
    assert loaded.texts_under(24) == []

    for key in ("PageUp", "PageDown", "PageDown"):
        page.keyboard.press(key)
    assert caption(loaded) == "It rests"
    assert not page.is_visible(".playing")
    assert "step" not in loaded.query
    assert caption(loaded.press("1")) == "It rests" and not page.is_visible(".step-bar")
    assert caption(loaded.press("2")) == "It rests"
    assert caption(loaded.press("ArrowUp")) == loaded.text("headline")
    assert caption(loaded.press("ArrowDown")) == "It rests"
    assert caption(loaded.press("c").choose("function", "peaks")) == loaded.text("headline")
    page.reload()
    assert caption(loaded) == loaded.text("headline") != ""
    assert caption(loaded.press("r")) == "It rests"
    assert "function" not in loaded.query
    assert loaded.press("PageDown").press("Escape").page.url == loaded.url + "/scenes"


def test_a_slide_never_covers_a_page_that_is_not_presented(loaded):
    assert loaded.open("/kernels?deck=x").page.is_visible(".page")
    assert loaded.open("/kernels?deck=pinned&present=on").page.is_visible("#slide")


def test_a_first_scene_is_drawn_for_the_room_and_gives_tips(new_tab):
    tab = new_tab(size=(1920, 1080)).open("/scenes")
    give(tab, "talk.json", to_json(Talk("One", (Scene("/?n=49", "First"),))))
    tab.page.get_by_text("First").first.wait_for()
    # A browser may refuse full screen, and then no resizing draws the scene again.
    tab.page.evaluate("() => { document.documentElement.requestFullscreen = null; }")
    tab.settle().page.click('[data-deck="pinned"]')
    tab.page.wait_for_selector(".direct")
    assert tab.settle().texts_under(24) == []
    tab.page.mouse.move(*tab.position("curves", 20, 0.02), steps=3)
    expect(tab.page.locator(".hoverlayer .legend")).to_be_visible()


def test_the_notes_keep_step_both_ways(loaded):
    with loaded.page.context.expect_page() as opened:
        loaded.click("Notes")
    notes = opened.value
    notes.get_by_text("Say hello").wait_for()
    loaded.page.click('[data-deck="pinned"]')
    loaded.settle().page.keyboard.press("PageDown")
    notes.get_by_text("Let it run").wait_for()
    notes.wait_for_selector("#caption:has-text('It rests')")
    notes.keyboard.press("PageDown")
    loaded.page.wait_for_selector("#caption:has-text('It rests')")
    notes.wait_for_selector(".page.kernels [data-figure] .main-svg")
    assert notes.inner_text("#clock").startswith("0:")


def test_hasty_edits(loaded):
    page, button = loaded.page, lambda name: loaded.page.get_by_role("button", name=name)
    button("Move scene 4 up").dblclick(delay=120)
    assert listed(loaded) == ["Stop", "The ", "It p", "It r"]
    button("Move scene 1 down").press("Enter")
    assert listed(loaded)[1] == "Stop"
    assert listed(loaded.press("Enter")) == ["The ", "It p", "Stop", "It r"]
    button("Remove scene 2").dblclick(delay=120)
    assert listed(loaded) == ["The ", "Stop", "It r"]
    assert listed(loaded.click("Undo: bring back scene 2")) == ["The ", "It p", "Stop", "It r"]

    page.get_by_label("Caption").fill("<b>Sl")
    page.wait_for_selector(".words:has-text('<b>Sl')")
    page.keyboard.type("ow")
    page.reload()
    assert loaded.settle().page.inner_text(".words") == "<b>Slow"
    assert not button("Pin").count()


def test_the_page_hands_over_a_pdf_and_keeps_its_message_from_the_audience(loaded, tmp_path):
    pages = PdfReader(loaded.download("pdf", tmp_path)).pages
    assert len(pages) == len(SCENES) and "It rests" in pages[2].extract_text()
    loaded.page.click('[data-deck="pinned"]')
    assert not loaded.page.is_visible("#toast")


def test_the_ticks_of_short_charts_stand_apart(new_tab):
    tab = new_tab(size=(1920, 900))
    for address in ("/?dimension=1&step=last", "/?n=49&noise=0&kernel=gaussian&curves=formula"):
        page = tab.open(address + "&present=on").page
        for axis in page.locator(".yaxislayer-above, .scale").all():
            ticks = axis.locator("text:visible, span:visible").all()
            places = sorted(tick.bounding_box()["y"] for tick in ticks)
            assert all(np.diff(places) >= 20)


def table():
    points = np.random.default_rng(0).random((60, 2))
    rows = [f"{x},{y},{np.sin(3 * x) + y}" for x, y in points]
    return "\n".join(["x,y,depth", *rows]).encode()


def shown(tab):
    cards = tab.settle().page.locator("[data-figure]:visible")
    return cards.evaluate_all("cards => cards.map(card => card.ariaLabel)")


def test_a_talk_from_every_page_is_whole_in_an_empty_home(new_tab, tmp_path):
    picture, expected = io.BytesIO(), []
    Image.linear_gradient("L").save(picture, "png")

    def pin(tab):
        expected.append((shown(tab), tab.text("headline")))
        assert expected[-1][0]
        tab.click("Pin")

    def visit(tab, name):
        """By the top bar, which spares loading the scripts again."""
        tab.page.click(f"nav a:text-is('{name}')")
        tab.page.wait_for_selector(f".page.{name.lower()}[data-painted]")
        return tab.settle()

    with running_server(tmp_path / "first", command=SHORT_PAPER) as server:
        tab = new_tab(server.url).open("/?n=25&kernel=exp(-d^2)")
        pin(give(give(tab, "ramp.png", picture.getvalue()), "sites.csv", table()))
        pin(tab.open("/sweep?n=25,36&repeats=2").click("Run"))
        pin(give(visit(tab, "Data"), "wells.csv", table(), "data"))
        pin(visit(tab, "Kernels"))
        pin(tab.open("/paper?focus=upper"))
        saved = visit(tab, "Scenes").download("scenes", tmp_path)
        assert "includes your data: ramp, sites, wells.csv." in tab.page.inner_text("#toast")
        tab.close()

    with running_server(tmp_path / "second", command=SHORT_PAPER) as server:
        tab = give(new_tab(server.url).open("/scenes"), saved.name, saved.read_bytes())
        tab.page.click('[data-deck="pinned"]')
        for figures, headline in expected:
            assert shown(tab) == figures
            assert tab.text("headline") == headline
            assert not tab.page.is_visible("#problem")
            tab.page.keyboard.press("PageDown")
        exported = tab.press("Escape").download("html", tmp_path)
        tab.close()

    offline, footnotes = new_tab(exported.as_uri(), offline=True).open(""), []
    for figures, headline in expected:
        offline.page.locator("#caption").get_by_text(headline).wait_for()
        assert sorted(shown(offline)) == sorted(figures)
        footnotes.append(offline.page.text_content("#footnote"))
        offline.page.keyboard.press("PageDown")
    assert "Function: Franke" in footnotes[1] and "Inputs: x, y · Value: depth" in footnotes[2]
