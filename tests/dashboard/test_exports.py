"""Figures as files, and what a talk or a hidden series does to a chart."""

import io
import os
import xml.etree.ElementTree as ElementTree
from dataclasses import replace

import numpy as np
import pytest
from matplotlib import font_manager
from PIL import Image
from scipy.ndimage import uniform_filter

from pestolab.figures.curves import by_step, least, step_chart
from pestolab.figures.fonts import supply_glyphs
from pestolab.figures.printed import save, sheet
from pestolab.figures.specs import Axis, Chart, Colors, Line, Map, Mark, Mathematics, Series, Term
from pestolab.figures.staging import for_talk, without_hidden
from pestolab_dashboard.components.slots import STEP_PARAMETERS
from pestolab_dashboard.exports import figure_exports
from pestolab_dashboard.exports.numbers import table
from pestolab_dashboard.framework.page import Page, View, current_step
from pestolab_dashboard.framework.state import read_state

STEPS = np.arange(1, 101)
BIAS, VARIANCE = by_step("Bias", 1e4 / STEPS**4, "pink", "dash"), STEPS * 1e-3
TOTAL = by_step("Total", BIAS.y + VARIANCE, "blue")
RISK = step_chart("Risk", [TOTAL, BIAS], [least("Least", TOTAL)])
RAMP = Map("Ramp", np.add.outer(STEPS, 2 * STEPS) / 300, Colors("values", (0, 1)))


def export(kind, path, figures, **query):
    def view(state):
        return View(figures, steps=current_step(state, 3, {"stop": 2}))

    page = Page("toy", "/", "Toy", STEP_PARAMETERS, list, view, view)
    figure_exports(page)[kind].write(read_state(page.parameters, query)[0], path)
    return path


def texts_of(svg):
    return {
        "".join(text.itertext()).strip() for text in ElementTree.parse(svg).iterfind(".//{*}text")
    }


def test_one_panel_is_exported_with_editable_text_and_its_step(tmp_path):
    figures = {"ramp": RAMP, "risk": RISK}
    texts = texts_of(export("svg", tmp_path / "a.svg", figures, focus="risk", hide="risk:Bias"))
    assert {"Risk", "Total", "Step 2"} <= texts
    assert not {"Ramp", "Bias"} & texts
    assert b"/FontFile2" in export("pdf", tmp_path / "a.pdf", figures).read_bytes()


@pytest.mark.parametrize(("size", "width"), [("column", 1020), ("page", 2160), ("slide", 1920)])
def test_each_size_has_its_width(tmp_path, size, width):
    formula = Mathematics("Sum", [Line([Term(r"$\frac{a}{b}$", "red", "$1")], marked=True)])
    png = export("png", tmp_path / "a.png", {"sum": formula}, export_size=size)
    assert Image.open(png).width == width


def test_a_zoomed_map_numbers_the_centres_in_view(tmp_path):
    centers = np.random.default_rng(0).random((500, 2))
    centers[[20, 300]] = (1.1, 1.1), (1.2, 1.2)
    save(sheet([replace(RAMP, centers=centers, window=(1, 1.3, 1, 1.3))]), tmp_path / "a.svg")
    assert {"21", "301"} <= texts_of(tmp_path / "a.svg")


def test_marks_of_one_colour_look_different():
    marks = [Mark(f"Rule {k}", k) for k in range(5)]
    svg = io.StringIO()
    sheet([Chart("", Axis(""), Axis(""), marks=marks)]).savefig(svg, format="svg")
    dashes = {part.split(";")[0] for part in svg.getvalue().split("stroke-dasharray")[1:]}
    assert len(dashes) == 5


@pytest.mark.filterwarnings("error")
def test_chinese_names_have_glyphs(tmp_path, caplog):
    fonts = map(font_manager.get_font, font_manager.findSystemFonts())
    if not (os.environ.get("CI") or any(font.get_char_index(ord("温")) for font in fonts)):
        pytest.skip("needs a font with Chinese glyphs")
    chart = Chart(
        "温度", Axis("东", names=["北", "南"]), Axis("高"), [Series("雨", [0, 1], [0, 1])]
    )
    field = replace(RAMP, colors=Colors("values", (0, 1), "温度"))
    for kind in ("png", "pdf"):
        save(sheet([field, chart]), tmp_path / f"a.{kind}")
    paper = sheet([field])
    paper.text(0, 0, r"温度 at $\sigma^2$", weight="bold")
    supply_glyphs(paper)
    save(paper, tmp_path / "formula.pdf")
    assert caplog.messages == []  # Within a formula's line, Matplotlib only logs a missing glyph.


def test_a_gif_has_no_bands(tmp_path):
    figures = {name: replace(RAMP, colors=Colors(name, (0, 1))) for name in ("values", "magnitude")}
    frame = Image.open(export("gif", tmp_path / "a.gif", figures)).convert("RGB")
    exact = io.BytesIO()
    sheet(list(figures.values())).savefig(exact, format="png", dpi=frame.width / 7.2)
    error = np.asarray(frame, float) - np.asarray(Image.open(exact).convert("RGB"))
    # Dithering averages out over a few pixels; a band does not.
    assert np.percentile(abs(uniform_filter(error, (7, 7, 1))), 95) < 2


def test_the_numbers_are_those_drawn():
    numbers = table([RAMP, RISK]).set_index("series")
    field = numbers.loc["field"]
    assert field.value.to_numpy() == pytest.approx((3 + 99 * field.y + 198 * field.x) / 300)
    assert numbers.loc["Total"].y.to_numpy() == pytest.approx(TOTAL.y)


def test_a_talk_closes_in_on_the_minimum_and_leaves_a_falling_curve_whole():
    low, high = for_talk(RISK).y.span
    assert low < TOTAL.y.min() and TOTAL.y[-1] < high and high / low < 200
    assert RISK.y.span[1] / RISK.y.span[0] > 1e6
    falling = step_chart("Power", [replace(BIAS, style="line")], [])
    assert for_talk(falling).y.span == falling.y.span


def test_a_hidden_series_takes_its_mark_and_its_range_with_it():
    assert without_hidden(replace(RISK, hidden={"Total"})).marks == []
    low = without_hidden(replace(RISK, hidden={"Bias"})).y.span[0]
    assert TOTAL.y.min() / 2 < low < TOTAL.y.min()
