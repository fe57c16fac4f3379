"""A talk as a PDF: a page for each scene, with real text."""

import re
import textwrap
from collections.abc import Mapping
from pathlib import Path
from xml.etree.ElementTree import Element

from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure as Sheet
from matplotlib.mathtext import MathTextParser

from pestolab.figures.fonts import supply_glyphs
from pestolab.figures.printed import WIDTHS, sheet
from pestolab.figures.specs import Figure, Line, Mathematics, Term
from pestolab.figures.theme import COLORS
from pestolab_dashboard.components.typesetting import FORMULA
from pestolab_dashboard.exports.slides import Slide, classes, slides_of
from pestolab_dashboard.framework.page import Page, with_cursor
from pestolab_dashboard.talks.scenes import Scene, Talk, literal

_INKS, _MARGIN = COLORS["light"], 0.03
_SIZE = WIDTHS["slide"], WIDTHS["slide"] * 9 / 16


def _formula(latex: str) -> str:
    """Matplotlib reads less LaTeX than browsers do. The rest stays as it was typed."""
    latex = re.sub(r"\\([lg]e)(?![a-z])", r"\\\1q", latex).replace(r"\tfrac", r"\frac")
    try:
        MathTextParser("path").parse(f"${latex}$")
    except (ValueError, RecursionError):
        return literal(f"${latex}$")
    return f"${latex}$".replace(" ", "\0")


def _wrapped(text: str, letters: int) -> list[str]:
    """Lines that Matplotlib can set, none of which ends within a formula."""
    parts = enumerate(FORMULA.split(text))
    safe = "".join(_formula(p) if k % 2 else literal(p.replace(r"\$", "$")) for k, p in parts)
    is_plain = "$" not in text
    lines = textwrap.wrap(safe, letters, break_long_words=is_plain, break_on_hyphens=False)
    return [line.replace("\0", " ") for line in lines]


def _text(within: Element) -> str:
    """On screen a style draws the cross that marks a disagreement."""
    parts = (node.get("value", "✗" * ("differs" in classes(node))) for node in within.iter())
    return " ".join(" ".join(parts).split())


def _card(card: Element, letters: int = 48) -> Mathematics:
    """A card's formulas, paragraphs and tables as lines. Each column of a table is one term."""
    lines = []
    for node in card.iter():
        if node.tag == "table":
            rows = [[f"  {_text(cell)}  " for cell in row] for row in node.iter("tr")]
            columns = zip(*rows, strict=False)
            lines += [Line([Term(literal(head), note="\n".join(rest)) for head, *rest in columns])]
        elif latex := node.get("data-latex"):
            lines += [Line([Term(text)]) for text in _wrapped(f"${latex.strip()}$", 999)]
        elif node.tag in ("h3", "p"):
            lines += [Line([Term(text)]) for text in _wrapped(literal(_text(node)), letters)]
    return Mathematics("", lines)


def _panels(slide: Slide) -> list[Figure]:
    """As when presenting, the Paper page shows its table alone, with the key beneath it."""
    view, cards = slide.view, slide.content.findall(".//section")
    figures = with_cursor(view.in_view(slide.state), view.steps.current if view.steps else 0)
    if slide.page.name == "paper" and cards:
        return [_card(slide.content.findall(".//*[@className='column']")[0], 140)]
    return [*figures.values(), *(card for card in map(_card, cards) if card.lines)]


def _words(title: str, text: str) -> Sheet:
    paper, lines = Sheet(figsize=_SIZE), []
    for paragraph in text.splitlines():
        first, *rest = _wrapped(paragraph.removeprefix("- "), 74) or [""]
        bullet, indent = ("•  ", "    ") if paragraph.startswith("- ") else ("", "")
        lines += [bullet + first, *(indent + line for line in rest)]
    size, middle = min(10.5, 95 / max(len(lines), 1)), min(0.5 + len(lines) / 28, 0.76)
    paper.text(0.08, middle, "\n".join(_wrapped(title, 36)), size=17, weight="bold")
    paper.text(0.08, middle - 0.07, "\n".join(lines), size=size, va="top", linespacing=1.7)
    return paper


def _page(scene: Scene, slide: Slide | None, number: int) -> Sheet:
    if slide is None:
        paper, head, foot = _words(scene.title, scene.text), [], []
    else:
        head = _wrapped(scene.caption or literal(slide.view.texts.get("headline", "")), 84)
        foot, panels = _wrapped(literal(slide.footnote), 165), _panels(slide)
        paper = sheet(panels, "slide") if panels else Sheet(figsize=_SIZE)
        low, high = 0.03 + 0.026 * len(foot), max(0.96 - 0.045 * len(head), 0.5)
        paper.set_layout_engine("constrained", rect=(0.02, low, 0.96, high - low))
    paper.text(_MARGIN, 1 - _MARGIN, "\n".join(head), size=9, weight="bold", va="top")
    paper.text(_MARGIN, 0.02, "\n".join(foot), size=5, color=_INKS["muted"])
    paper.text(1 - _MARGIN / 2, 0.02, str(number), size=5, color=_INKS["muted"], ha="right")
    supply_glyphs(paper)
    return paper


def write(talk: Talk, pages: Mapping[str, Page], path: Path, notes: bool = False) -> None:
    """Write the talk. With `notes`, each page carries the speaker's as a PDF comment."""
    slides = slides_of(talk, pages, alternatives=False)
    with PdfPages(path, metadata={"Title": talk.name}) as pdf:
        for number, scene in enumerate(talk.scenes, 1):
            if notes and scene.notes:
                pdf.attach_note(scene.notes, [2, 2, 12, 12])
            pdf.savefig(_page(scene, slides.get(scene.address), number), dpi=200)
