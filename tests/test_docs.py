"""The manual's examples run, its links lead somewhere, and the numbers that it quotes are true."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from live import examples
from pestolab import mapping
from pestolab.experiments.runs import run
from pestolab.experiments.setting import setting

ROOT = Path(__file__).parents[1]
DOCS = sorted((ROOT / "docs").glob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *DOCS]
# The example that serves a dashboard runs in browser/test_extending.py.
WITH_EXAMPLES = [page for page in PAGES if examples(page) and page.name != "extending.md"]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.DOTALL | re.MULTILINE)


def links(page):
    """The file and the anchor of each link or picture within the project."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / name).resolve() if name else page, anchor) for name, anchor in found]


def anchors(page):
    """Those that GitHub gives the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda p: p.name)
def test_examples_run_and_print_what_is_shown(page, tmp_path):
    script = tmp_path / "examples.py"
    script.write_text("\n".join(examples(page)), "utf-8")
    done = subprocess.run(
        [sys.executable, "-X", "utf8", script], cwd=tmp_path, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    for shown in re.findall(r"```text\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        # An ellipsis stands for digits that depend on rounding.
        assert re.search(re.escape(shown).replace("…", r"[\d,.]+"), done.stdout), done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_lead_to_files_and_headings(page):
    assert [file for file, _ in links(page) if not file.exists()] == []
    assert [(file, name) for file, name in links(page) if name and name not in anchors(file)] == []


def test_the_readme_lists_every_page():
    assert {page.resolve() for page in DOCS} <= {file for file, _ in links(ROOT / "README.md")}


def test_every_picture_is_shown_and_small():
    shown = {file for page in PAGES for file, _ in links(page)}
    for picture in (ROOT / "assets/screenshots").glob("*.[pg][ni][gf]"):
        assert picture.resolve() in shown
        assert picture.stat().st_size < 500_000, picture.name


def test_the_tutorial_quotes_true_numbers():
    first = run(setting())
    n, error = len(first.problem.y), first.score().mse
    quieter, refit, auto = (
        error / run(one).score().mse
        for one in (setting(noise=0.05), setting(method="refit"), setting(method="auto"))
    )
    cliff = run(setting(function="cliff", kernel="gaussian"))
    cured = cliff.fit.stop("loo")
    table = mapping.example_table()
    terrain = mapping.fit_map(mapping.check_data(table))
    assert terrain.n_centers == len(table)
    quotes = [
        f"measured at {n} points",
        f"σ = {first.setting.noise}.",
        f"stopped at {first.fit.n_centers} centres",
        f"is {first.score(n).mse:.3g}, against {error:.3g} at the stop",
        f"the best step, {first.best_step}.",
        f"now {quieter:.1f}× lower",
        f"least squares. Its error is {refit:.1f}× lower",
        f"is {auto:.1f}× lower than Paper's",
        f"runs on to {cliff.fit.n_centers} centres",
        f"at {cured} centres, with {cliff.score().mse / cliff.score(cured).mse:.1f}× less error",
        f"{len(table):,} noisy heights",
        f"about {mapping.cross_validate(terrain).rmse:.2f}.",
    ]
    text = " ".join(prose(ROOT / "docs/tutorial.md").split())
    assert [quote for quote in quotes if quote not in text] == []
