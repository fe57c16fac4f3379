"""A scene as it stands on screen, without its controls: what both files of a talk are made of."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from xml.etree.ElementTree import Element

from dash.development.base_component import Component

from pestolab.errors import InputError
from pestolab.experiments.setting import PARAMETERS, label_of
from pestolab.inputs.parameters import as_text
from pestolab.runtime.progress import report
from pestolab_dashboard.framework.page import Page, View, open_address
from pestolab_dashboard.framework.state import State
from pestolab_dashboard.talks.scenes import Talk

_CONTROLS = {"aside", "button", "img", "input", "label", "progress", "select"}
#: The classes of what only a live page can use, and of the rows of a user's table.
_LEFT_OUT = {"button", "choices", "command", "cures", "findings", "preview", "run-bar", "views"}


def classes(node: Element) -> set[str]:
    return set(node.get("className", "").split())


def _filled(content: Any, view: View, state: State) -> list[Element]:
    """Components with the view in their slots, less those that it or the focus hides."""
    if isinstance(content, list | tuple):
        return [node for child in content for node in _filled(child, view, state)]
    if not isinstance(content, Component):
        return [] if content is None else [Element("text", value=str(content))]
    given = content.to_plotly_json()  # type: ignore[no-untyped-call]
    named = dict(given["props"].get("attributes", given["props"]))
    children, flag = named.pop("children", given["props"].get("children")), named.get("data-when")
    if flag and (flag.removeprefix("!") in view.flags) == flag.startswith("!"):
        return []
    if "data-panel" in named and not state.shows(named["data-panel"]):
        return []
    children = view.texts.get(named.get("data-text", ""), children)
    children = view.parts.get(named.get("id", "").removeprefix("part-"), children)
    named = {key: value for key, value in named.items() if key not in ("hidden", "href", "title")}
    node = Element(given["props"].get("tag", given["type"].lower()), named)
    node.extend(_filled(children, view, state))
    return [node]


def _is_control(node: Element) -> bool:
    """Those of the step bar do not count, since they work in a file too."""
    is_jump = node.get("data-set", "").startswith('{"step"')
    works = is_jump or {"data-play", "data-step"} & node.attrib.keys()
    return not works and (node.tag in _CONTROLS or bool(classes(node) & _LEFT_OUT))


def _keys(controls: Element) -> list[str]:
    return [node.get("data-key") or node.get("data-error", "") for node in controls.iter()]


def _setting(controls: Element, view: View, state: State) -> Iterator[str]:
    """What the controls say. Those that are folded away count only where they were changed."""
    folded = {key for fold in controls.iter("details") for key in _keys(fold)}
    menus, chips = controls.iter("select"), controls.iterfind(".//input[@data-tick]/..")
    labels = {(menu.get("data-key"), one.get("value")): one for menu in menus for one in menu}
    labels |= {(chip[0].get("data-key"), chip[0].get("data-tick")): chip for chip in chips}
    names = {entry: label[-1].attrib["value"] for entry, label in labels.items()}
    for key in dict.fromkeys([*_keys(controls), *(k for k in state.given if k in PARAMETERS)]):
        parameter = state.parameters.get(key)
        if parameter and (key in state.given or key not in folded):
            value = view.values.get(key, state[key])
            listed = [names.get((key, name), name) for name in as_text(value).split(",")]
            text = getattr(parameter, "options", {}).get(value) or ", ".join(listed)
            if value not in ("", "off"):
                is_own = parameter is PARAMETERS.get(key)
                yield f"{parameter.label}: {label_of(key, value) if is_own else text}"


@dataclass(frozen=True)
class Slide:
    page: Page
    state: State
    view: View
    #: The page, with attributes in React's spelling. Its figures are still to be drawn.
    content: Element
    footnote: str


def _slide(address: str, pages: Mapping[str, Page]) -> Slide:
    page, state = open_address(pages, address)
    for refusal in state.errors.values():
        raise InputError(refusal)
    view = page.staged(page.finished_view(state), state)
    (whole,) = _filled(page.layout(), view, state)
    setting = [text for aside in whole.iter("aside") for text in _setting(aside, view, state)]
    for node in whole.iter():
        node[:] = [child for child in node if not _is_control(child)]
    return Slide(page, state, view, whole, " · ".join(setting))


def slides_of(talk: Talk, pages: Mapping[str, Page], alternatives: bool) -> dict[str, Slide]:
    """The slide of each of the talk's addresses, once its page has finished its work."""
    if not talk.scenes:
        raise InputError("this talk has no scenes")
    slides = {}
    for number, scene in enumerate(talk.scenes, 1):
        report("computing the scenes", number / len(talk.scenes))
        for address in scene.addresses[: None if alternatives else 1]:
            try:
                slides[address] = _slide(address, pages)
            except InputError as error:
                raise InputError(f"scene {number} cannot be shown: {error}") from None
    return slides
