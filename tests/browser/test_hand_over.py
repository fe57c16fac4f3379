"""The tour on a projector, live and handed over, and what a reader can do with the file."""

import subprocess
from urllib.request import urlopen

import pytest
from PIL import Image

from live import COMMAND
from pestolab.figures.theme import COLORS
from pestolab_dashboard.talks.scenes import Scene, Talk, to_json
from pestolab_dashboard.talks.tour import TOUR

FULL_HD = (1920, 1080)
NAMES = [scene.id for scene in TOUR]


def exported(folder, *talk):
    subprocess.run([*COMMAND, "talk", *talk, "--output", folder / "talk.html"], check=True)
    return folder / "talk.html"


@pytest.fixture(scope="module")
def tour(tmp_path_factory):
    return exported(tmp_path_factory.mktemp("tour"))


@pytest.mark.parametrize("is_live", [True, False], ids=["live", "handed over"])
def test_the_tour_reads_from_the_back_row(new_tab, request, is_live):
    if is_live:
        tab = new_tab(size=FULL_HD).open().click("Tour")
    else:
        tour = request.getfixturevalue("tour")
        assert tour.stat().st_size <= 20e6
        tab = new_tab(tour.as_uri(), size=FULL_HD, offline=True).open("")
    for scene in TOUR:
        if scene.play:
            tab.page.wait_for_selector(".playing")
            tab.page.keyboard.press("End")
        words = tab.settle().page.inner_text("#caption" if scene.address else "#slide")
        assert (scene.caption or scene.title).split("$")[0] in words
        focus = scene.address.partition("focus=")[2].split("&")[0]
        panels = tab.page.locator("[data-panel]:visible").all()
        assert not tab.page.is_visible("#problem")
        assert "-".join(panel.get_attribute("data-panel") for panel in panels) == focus
        assert tab.texts_under(24) == []
        if scene.address:
            assert tab.page.is_visible(".step-bar") == (scene.id != "problem")
        if scene.id == "stop":
            area = tab.page.locator("[data-figure=curves] .nsewdrag").bounding_box()
            assert area["width"] * area["height"] >= FULL_HD[0] * FULL_HD[1] / 2
        tab.page.keyboard.press("PageDown")


def inks(tab):
    """The theme's colours that are on the chart's canvas."""
    picture = Image.open(urlopen(tab.pixels("curves")))
    solid = {"#{:02x}{:02x}{:02x}".format(*c) for _, c in picture.getcolors(2**24) if c[3] == 255}
    return solid & {color for theme in COLORS.values() for color in theme.values()}


def test_a_reader_hides_lines_takes_alternatives_and_turns_off_the_light(new_tab, tour):
    tab = new_tab(tour.as_uri(), offline=True).open(f"#{NAMES.index('stop') + 1}")
    light = inks(tab)
    assert {COLORS["light"][role] for role in ("blue", "orange")} <= light
    tab.page.click(".labels [data-series=SURE]")
    assert inks(tab.settle()) == light - {COLORS["light"]["blue"]}
    assert "SURE" not in tab.page.inner_text(".labels")
    assert inks(tab.click("SURE")) == light
    assert COLORS["dark"]["blue"] in inks(tab.press("t")) - light

    tab.click("σ = 0.2")
    assert "Noise σ: 0.2" in tab.page.inner_text("#footnote")
    assert " 46 " in tab.page.inner_text("#caption")
    # The scene after a playing one rests, however quickly it comes.
    for _ in range(NAMES.index("stop") - NAMES.index("algorithm")):
        tab.page.keyboard.press("PageUp")
    assert tab.settle().page.inner_text("[data-step-count]") == "30 / 441"
    assert not tab.page.is_visible(".playing")

    tab.press("Home").page.keyboard.press("PageUp")
    tab.page.wait_for_selector(".playing")
    tab.page.fill("[data-step]", "12")
    for step in range(13, 25):
        assert tab.press("ArrowUp").page.inner_text("[data-step-count]") == f"{step} / 441"


def test_a_users_text_stays_text(new_tab, tmp_path):
    odd = '</script><img src=x onerror="alert(1)"> & <!--'
    scenes = (Scene(title=odd, text=odd, notes=odd), Scene("/?n=25&focus=summary", odd))
    (tmp_path / "talk.json").write_bytes(to_json(Talk(odd, scenes)))
    tab = new_tab(exported(tmp_path, tmp_path / "talk.json", "--notes").as_uri()).open("")
    assert tab.page.title() == tab.page.inner_text("h1") == odd
    assert tab.press("n").page.inner_text("#spoken") == odd
    assert tab.press("PageDown").page.inner_text("#caption") == odd
    assert tab.rows("scores")[0][0] == "pESTO"
