"""`pestolab talk`, and what its files hold."""

import base64
import gzip
import json
import re

import pytest
from click.testing import CliRunner
from pypdf import PdfReader

from pestolab.experiments.runs import run
from pestolab.experiments.setting import setting
from pestolab.figures.words import number
from pestolab.problems.own import HOME
from pestolab_dashboard.cli import main
from pestolab_dashboard.exports import talk_html
from pestolab_dashboard.talks.scenes import Alternative, Scene, Talk, to_json

ODD = r"</script><b>5\$ & 50% of a_b"
SCENES = (
    Scene(title=ODD, text="- first $\\sigma^2$\n- $\\nosuch{x}$", notes="Breathe"),
    Scene(
        "/?n=25&noise=0.2&focus=curves-summary", ODD, alternatives=(Alternative("More", "n=36"),)
    ),
    Scene("/kernels?view=mercer&focus=first-summary"),
)


@pytest.fixture
def hand_over(tmp_path, monkeypatch):
    monkeypatch.setenv("PESTOLAB_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(HOME, "folder", HOME.folder)

    def invoke(name, *options, scenes=SCENES):
        (tmp_path / "talk.json").write_bytes(to_json(Talk(ODD, scenes)))
        arguments = ["talk", str(tmp_path / "talk.json"), "--output", str(tmp_path / name)]
        done = CliRunner().invoke(main, [*arguments, *options], catch_exceptions=False)
        assert not (tmp_path / "home").exists()
        return done.output if done.exit_code else tmp_path / name

    return invoke


def slides_in(path):
    talk = json.loads(re.search(r'id="talk">(.*?)</script>', path.read_text("utf-8"))[1])
    return [json.loads(gzip.decompress(base64.b64decode(slide))) for slide in talk["slides"]]


def test_the_pdf_has_a_page_of_real_text_for_each_scene(hand_over):
    pages = PdfReader(hand_over("talk.pdf")).pages
    title, scores, kernels = (page.extract_text() for page in pages)
    assert ODD.replace("\\", "") in title and ODD.replace("\\", "") in scores
    assert "σ" in title and "sigma" not in title and r"$\nosuch{x}$" in title
    assert number(run(setting(n=25, noise=0.2)).score().mse) in scores
    assert "Noise σ: 0.2" in scores and "True error" in scores
    assert "Kernel:" in kernels and "$" not in kernels
    assert not pages[0].annotations


def test_notes_are_private_unless_asked_for(hand_over):
    assert "Breathe" not in hand_over("a.html").read_text("utf-8")
    assert "Breathe" in hand_over("b.html", "--notes").read_text("utf-8")
    (note,) = PdfReader(hand_over("b.pdf", "--notes", scenes=SCENES[:1])).pages[0].annotations
    assert note["/Contents"] == "Breathe"


def test_panels_out_of_view_are_not_stored(hand_over):
    (slide,) = slides_in(hand_over("a.html", scenes=(Scene("/?n=25&focus=fit"),)))
    assert list(slide["still"]) == ["fit"] and "SSIM" not in json.dumps(slide)
    assert len(slide["frames"]) == 25


def test_the_pinned_step_is_the_picture_on_screen(hand_over):
    """A step view may differ from the whole one: the Data page sketches, and adds the centres."""
    (slide,) = slides_in(hand_over("a.html", scenes=(Scene("/?n=25&step=7&focus=fit"),)))
    assert slide["frames"]["7"] == {} != slide["frames"]["8"]


def test_steps_are_thinned_to_their_room_and_the_named_ones_stay(hand_over, monkeypatch):
    monkeypatch.setattr(talk_html, "_TALK_BYTES", 200_000)
    (slide,) = slides_in(hand_over("a.html", scenes=(Scene("/?step=200&focus=fit"),)))
    result, kept = run(setting()), set(map(int, slide["frames"]))
    assert {200, result.fit.n_centers, result.best_step, 441} < kept and 10 < len(kept) < 60


@pytest.mark.parametrize(
    ("name", "scenes", "cause"),
    [
        ("a.pptx", SCENES, ".html, .pdf"),
        ("a.html", (), "no scenes"),
        ("a.pdf", (Scene(title="One"), Scene("/nowhere")), "scene 2"),
        ("a.html", (Scene("/?function=unloaded"),), "scene 1"),
    ],
)
def test_a_refusal_names_its_cause_and_leaves_no_file(hand_over, tmp_path, name, scenes, cause):
    message = hand_over(name, scenes=scenes)
    assert cause in message and message.count("\n") == 1
    assert [path.name for path in tmp_path.iterdir()] == ["talk.json"]
