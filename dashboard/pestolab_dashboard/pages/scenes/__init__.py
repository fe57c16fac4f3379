"""The Scenes page: caption, order, compare, save and present the open talk."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, Any

from pestolab.errors import InputError
from pestolab_dashboard.components.slots import markup
from pestolab_dashboard.components.typesetting import slide, typeset
from pestolab_dashboard.exports import hand_over
from pestolab_dashboard.framework.page import Download, Outcome, Page, View, Workspace, open_address
from pestolab_dashboard.framework.state import State
from pestolab_dashboard.pages.scenes import layout
from pestolab_dashboard.pages.scenes.edits import Edits
from pestolab_dashboard.pages.scenes.layout import MOST_FIGURES, VARY, A, B
from pestolab_dashboard.talks.scenes import Scene, literal
from pestolab_dashboard.talks.talk_file import write_talk


def _side(pages: Mapping[str, Page], scene: Scene, side: str, state: State) -> View:
    """A scene's words and figures, and its editor."""
    words, shown, figures, parameters = slide(scene.title, scene.text), View(), {}, []
    if scene.address:
        try:
            page, its = open_address(pages, scene.address)
            shown = page.view(replace(its, tab=f"scene {side}"))
            figures, parameters = shown.in_view(its), list(page.parameters)
            words = typeset(scene.caption or literal(shown.texts.get("headline", "")))
        except InputError as error:
            words = typeset(literal(str(error)))
    parts: dict[str, Any] = {
        f"words-{side}": markup(words, "words" if scene.address else "slide"),
        "editor": layout.editor(scene, parameters, state.text(VARY.key)),
    }
    named = {f"{side}-{k}": one for k, one in enumerate(figures.values()) if k < MOST_FIGURES}
    return View(named, parts=parts, values={side: scene.id}, refresh_ms=shown.refresh_ms)


def _view(edits: Edits, pages: Mapping[str, Page], state: State) -> View:
    talks, talk = edits.talks, edits.talks.current()
    by_id = {scene.id: scene for scene in talk.scenes}
    first, second = by_id.get(state.text(A.key)), by_id.get(state.text(B.key))
    deleted = edits.deleted[0] if edits.deleted else ""
    parts: dict[str, Any] = {
        "talk": layout.talk_tools(talk.name, list(talks.others()), deleted),
        "list": [layout.entry(k, one, one is second) for k, one in enumerate(talk.scenes, 1)],
    }
    flags = ["scenes"] * bool(by_id) + ["compared"] * bool(second)
    view = View({}, {"fault": talks.notice}, parts, flags)
    if second:
        view |= _side(pages, second, B.key, state)
    return view | _side(pages, first or talk.scenes[0], A.key, state) if by_id else view


def _save(edits: Edits, pages: Mapping[str, Page], state: State, path: Path) -> str:
    talk = edits.talks.current()
    opened = [open_address(pages, one) for scene in talk.scenes for one in scene.addresses]
    needs = [need for page, its in opened for need in page.needs(its)]
    found = [need for need in needs if need.path.exists()]
    write_talk(talk, found, path)
    carried = ", ".join(sorted({need.label for need in found if need.label}))
    missing = ", ".join(sorted({need.label for need in needs if need not in found}))
    sentence = f"It includes your data: {carried}. " * bool(carried)
    return sentence + f"It lacks what exists only in Python: {missing}." * bool(missing)


def page(workspace: Workspace, pages: Mapping[str, Page]) -> Page:
    """`pages` are those that scenes can show."""
    edits = Edits(workspace.talks)

    def load(stream: IO[bytes], name: str) -> Outcome:
        return edits.show(workspace.talks.add, workspace.open_talk(stream, name))

    def write(state: State, path: Path) -> None:
        hand_over(workspace.talks.current(), pages, path)

    html = Download("The talk as one HTML file", "pestolab-talk.html", write, "scenes")
    pdf = Download("The talk as a PDF", "pestolab-talk.pdf", write, "scenes")
    save = Download("Talk file", "pestolab.talk", partial(_save, edits, pages), "scenes")
    return Page(
        "scenes",
        "/scenes",
        "Scenes",
        (A, B, VARY),
        layout.layout,
        partial(_view, edits, pages),
        actions=edits.actions(),
        downloads={"scenes": save, "html": html, "pdf": pdf},
        upload=load,
    )
