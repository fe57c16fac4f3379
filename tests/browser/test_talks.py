import xml.etree.ElementTree as ElementTree

from PIL import Image

from pestolab.experiments.runs import run
from pestolab.experiments.setting import setting
from pestolab_dashboard.talks.tour import TOUR


def test_the_tour_runs_by_keyboard(tab):
    tab.open().click("Tour")
    assert not tab.page.is_visible("aside")
    tab.press("ArrowRight").press("PageDown")
    picture = tab.settle().pixels("fit")

    tab.press("c").choose("function", "peaks")
    assert tab.pixels("fit") != picture
    assert tab.page.inner_text("#caption") == tab.text("headline")
    assert tab.page.eval_on_selector("aside", "e => e.scrollWidth <= e.clientWidth")
    tab.page.click('aside [type="range"][data-key="noise"]')
    assert tab.settle().press("ArrowLeft").page.inner_text("#caption") == TOUR[1].caption
    tab.page.focus('[data-command="exit"]')
    assert "present" not in tab.press("Escape").query


def test_figure_exports(tab, tmp_path):
    tab.open("/?n=25")
    assert Image.open(tab.download("png", tmp_path)).width > 2000
    assert ElementTree.parse(tab.download("svg", tmp_path)).getroot().tag.endswith("svg")
    assert tab.download("pdf", tmp_path).read_bytes().startswith(b"%PDF")
    assert Image.open(tab.download("gif", tmp_path)).n_frames == 25


def test_the_exported_page_works_offline(tab, new_tab, tmp_path):
    exported = tab.open("/?third=power&step=20&zoom=0,0.5,0,0.5").download("html", tmp_path)
    assert exported.stat().st_size <= 10_000_000
    offline = new_tab(exported.as_uri(), offline=True).open("")
    assert offline.page.inner_text(".headline") == tab.text("headline")
    result = run(setting())
    for jump, step in (("SURE stop", result.fit.n_centers), ("Best step", result.best_step)):
        offline.click(jump).page.get_by_text(f"Fit with {step} centres").wait_for()
    before = offline.pixels("fit")
    offline.page.fill("[data-step]", "5")
    offline.page.get_by_text("Fit with 5 centres").wait_for()
    assert offline.pixels("fit") != before
    right_edge = "document.querySelector('.plot').layout.xaxis.range[1]"
    assert offline.page.evaluate(right_edge) < 0.6
    offline.click("Reset zoom").page.wait_for_function(f"{right_edge} > 1")
