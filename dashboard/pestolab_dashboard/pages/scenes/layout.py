"""The Scenes page's layout, its list of scenes, and the editor of one."""

from collections.abc import Mapping, Sequence
from typing import Any

from pestolab.inputs.parameters import Choice, Number, Parameter, as_text
from pestolab_dashboard.components import controls as ui
from pestolab_dashboard.components import slots
from pestolab_dashboard.components.controls import Native, element
from pestolab_dashboard.components.typesetting import typeset
from pestolab_dashboard.framework.state import address
from pestolab_dashboard.talks.scenes import Scene

A, B = (Parameter(key, f"Scene {key.upper()}", "The id of a scene in view.", "") for key in "ab")
VARY = Parameter("vary", "Parameter", "What a new alternative changes.", "")
MOST_FIGURES = 5
_HOW = "Press Pin on any page to add that view to this talk. Here you caption and order the scenes."


def layout() -> Native:
    def column(side: str) -> Native:
        figures = (slots.figure_slot(f"{side}-{rank}") for rank in range(MOST_FIGURES))
        previews = element("div", *figures, css="previews")
        return element("div", slots.part_slot(f"words-{side}"), previews, css="column")

    present = element("button", "Present", css="primary", data_deck="pinned")
    notes = element("button", "Notes", data_command="notes", title="Open the speaker's window")
    save = element("button", "Save", data_download="scenes")
    tools = ui.row(ui.when("scenes", present, notes, save), ui.file_button("Load", ".talk,.json"))
    talk = ui.group("Talk", slots.part_slot("talk", "talk"), tools)
    slide = ui.action_button("Add a title or text slide", "slide")
    tour = ui.action_button("Start from a copy of the tour", "tour")
    nothing = element("div", element("h2", "No scenes yet"), element("p", _HOW), tour, css="empty")
    beside = ui.when("!compared", slots.part_slot("editor", "card editor"))
    columns = element("div", column("a"), beside, ui.when("compared", column("b")), css="columns")
    return slots.screen(
        [talk, ui.group("Scenes", slots.part_slot("list", "scene-list"), slide)],
        slots.text_slot("fault", "p", "fault"),
        ui.when("!scenes", nothing),
        ui.when("scenes", columns),
    )


def _field(tag: str, action: str, argument: str, *options: Native, **attributes: Any) -> Native:
    """A box or menu that sends its value to an action. Its key has React rebuild it on a change."""
    key = f"{argument}{attributes}"
    return element(tag, *options, key=key, data_action=action, data_argument=argument, **attributes)


def _menu(action: str, argument: str, prompt: str, labels: Mapping[str, str]) -> Native:
    return _field("select", action, argument, *ui.options({"": prompt, **labels}), title=prompt)


def talk_tools(name: str, others: list[str], undo: str) -> list[Native | None]:
    """`undo` names what was deleted last."""
    box = _field("input", "rename", "", type="text", defaultValue=name, aria_label="Talk's name")
    return [
        box,
        _menu("open", "", "Open…", {other: other for other in others}),
        ui.action_button("New", "new"),
        ui.action_button("Delete", "delete"),
        ui.action_button(f"Undo: bring back {undo}", "undo", css="undo") if undo else None,
    ]


def entry(number: int, scene: Scene, is_compared: bool) -> Native:
    words = (scene.caption or scene.title or scene.text or scene.address)[:120] or "Empty slide"
    label = element("span", dangerouslySetInnerHTML={"__html": f"<b>{number}</b>{typeset(words)}"})
    tools = [
        ui.set_button("B", {B.key: None if is_compared else scene.id}, "Compare, on or off"),
        ui.action_button("↑", "up", scene.id, title=f"Move scene {number} up", repeats=True),
        ui.action_button("↓", "down", scene.id, title=f"Move scene {number} down", repeats=True),
        ui.action_button("✕", "remove", scene.id, title=f"Remove scene {number}"),
    ]
    css = "head compared" if is_compared else "head"
    return element("div", ui.set_button(label, {A.key: scene.id}), *tools, css=css)


def _offered(parameter: Parameter) -> dict[str, str]:
    """A menu of a parameter's values. Each entry sends an alternative's label and its change."""
    labels = dict(parameter.options) if isinstance(parameter, Choice) else {}
    if isinstance(parameter, Number):
        labels = {text: text for text in map(as_text, parameter.stops)}
    changes = {label: address("", {parameter.key: value})[1:] for value, label in labels.items()}
    return {f"{parameter.label}: {label} | {change}": label for label, change in changes.items()}


def editor(scene: Scene, parameters: Sequence[Parameter], varied: str) -> list[Native]:
    """`parameters` are those of the scene's page, and `varied` is the key of the one chosen."""

    def box(label: str, key: str, hint: str) -> Native:
        text = {"defaultValue": getattr(scene, key), "placeholder": hint}
        return element("label", label, _field("textarea", key, scene.id, data_saves="", **text))

    notes = box("Notes", "notes", "For the speaker's window")
    if not scene.address:
        hint = "A paragraph a line, a bullet after a dash, and $…$ for mathematics"
        return [box("Title", "title", ""), box("Text", "text", hint), notes]
    plays = _field("input", "play", scene.id, type="checkbox", defaultChecked=scene.play)
    alternatives = []
    for k, one in enumerate(scene.alternatives):
        text = {"type": "text", "defaultValue": one.label, "aria_label": "Label", "data_saves": ""}
        link = element("a", one.changes, href=scene.address_of(one))
        drop = ui.action_button("✕", "drop", f"{scene.id} {k}", title=f"Remove {one.label}")
        alternatives.append(ui.row(_field("input", "label", f"{scene.id} {k}", **text), link, drop))
    labels = {one.key: one.label for one in parameters if _offered(one)}
    values = next((_offered(one) for one in parameters if one.key == varied), {})
    vary = ui.bare_select(Choice(VARY.key, VARY.label, VARY.help, "", {"": "Vary…", **labels}))
    return [
        box("Caption", "caption", "Empty for the view's own headline; $…$ for mathematics"),
        element("label", plays, "Play the steps when it opens", css="switch"),
        notes,
        element("h3", "Alternatives for the hand-over"),
        *alternatives,
        ui.row(vary, _menu("vary", scene.id, "Add a value…", values)),
        element("a", "Open this scene", href=scene.address),
    ]
