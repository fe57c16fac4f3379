"""The Scenes page: caption, order, compare, save and present pinned views."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO

from dash import html

from pestolab.errors import InputError
from pestolab.figures.specs import Chart, Figure, Map
from pestolab.inputs.parameters import Number
from pestolab.runtime.cache import digest
from pestolab_dashboard.components import controls as ui
from pestolab_dashboard.components import slots
from pestolab_dashboard.components.controls import Native
from pestolab_dashboard.framework.page import (
    Download,
    Gesture,
    Outcome,
    Page,
    View,
    Workspace,
    open_address,
)
from pestolab_dashboard.framework.state import State, address
from pestolab_dashboard.talks.scenes import MOST_SCENES, Scene, Talk
from pestolab_dashboard.talks.shelf import Shelf
from pestolab_dashboard.talks.talk_file import write_talk
from pestolab_dashboard.talks.tour import TOUR

SIDES = tuple(
    Number(key, f"Scene {key.upper()}", "A scene to compare.", default, 1, MOST_SCENES, whole=True)
    for key, default in (("a", 1), ("b", 2))
)


def _layout() -> Native:
    def column(side: str) -> Native:
        return ui.element(
            "div",
            slots.text_slot(f"caption-{side}", "p", "headline"),
            slots.strip(slots.figure_slot(f"{side}-0"), grow=13),
            slots.strip(slots.figure_slot(f"{side}-1"), grow=10),
            css="column",
        )

    present = ui.element("button", "Present these", css="primary", data_deck="pinned")
    nothing = ui.element(
        "div",
        html.H2("No scenes yet"),
        html.P(
            "Press Pin on any page to keep that view as a scene. Here you can caption and order "
            "your scenes, compare two side by side, and present them."
        ),
        ui.action_button("Start from the tour's scenes", "add-tour"),
        css="empty",
    )
    save = ui.element("button", "Save", data_download="scenes")
    files = ui.row(ui.when("scenes", present, save), ui.file_button("Load", ".talk,.json"))
    return slots.screen(
        [ui.group("Scenes", files, slots.part_slot("list", "scene-list"))],
        ui.when("!scenes", nothing),
        ui.when("scenes", ui.element("div", column("a"), column("b"), css="columns")),
    )


def _handle(index: int, scene: Scene) -> str:
    """Names a scene so that a tab with an outdated list cannot edit the wrong one."""
    return f"{index}-{digest(scene.address).hex()[:8]}"


def _entry(index: int, scene: Scene) -> Native:
    handle, number = _handle(index, scene), index + 1
    caption = ui.element(
        "textarea",
        key=handle + scene.caption,
        defaultValue=scene.caption,
        rows=2,
        placeholder="Caption",
        aria_label=f"Caption of scene {number}",
        data_action="caption",
        data_argument=handle,
    )
    tools = [
        ui.element("a", f"Scene {number}", href=scene.address, title="Open it"),
        *(ui.set_button(s.key.upper(), {s.key: number}, f"Compare as {s.label}") for s in SIDES),
        ui.action_button("↑", "up", handle, title=f"Move scene {number} up", repeats=True),
        ui.action_button("↓", "down", handle, title=f"Move scene {number} down", repeats=True),
        ui.action_button("✕", "remove", handle, title=f"Remove scene {number}"),
    ]
    return ui.element("div", ui.element("div", *tools, css="head"), caption, css="control")


def _highlights(scene: Scene, pages: Mapping[str, Page]) -> list[Figure]:
    """A scene's fit and its first chart, or else its first two figures."""
    page, state = open_address(pages, scene.address)
    figures = page.figures(state)
    maps = [figure for figure in figures.values() if isinstance(figure, Map)]
    charts = [
        replace(f, by_step=False, on_click="") for f in figures.values() if isinstance(f, Chart)
    ]
    return [*([figures["fit"]] if maps and "fit" in figures else maps[:1]), *charts][:2]


class _Scenes:
    def __init__(self, workspace: Workspace, pages: Mapping[str, Page]) -> None:
        self.workspace, self.pinned, self.pages = workspace, workspace.talks, pages

    def view(self, state: State) -> View:
        scenes = self.pinned.current().scenes
        figures, texts, values = {}, {}, {}
        for side in SIDES if scenes else ():
            number = values[side.key] = min(state.whole(side.key), len(scenes))
            caption = f"{side.key.upper()} · {scenes[number - 1].caption or f'Scene {number}'}"
            try:
                for rank, figure in enumerate(_highlights(scenes[number - 1], self.pages)):
                    figures[f"{side.key}-{rank}"] = figure
            except InputError as error:
                caption += f" ({error})"
            texts[f"caption-{side.key}"] = caption
        entries = [_entry(index, scene) for index, scene in enumerate(scenes)]
        return View(figures, texts, {"list": entries}, ["scenes"] if scenes else [], values)

    def edit(self, action: str, state: State, gesture: Gesture) -> Outcome:
        def apply(scenes: list[Scene]) -> None:
            handles = [_handle(index, scene) for index, scene in enumerate(scenes)]
            if gesture.argument not in handles:
                raise InputError("the list has changed in another tab; reload this one")
            index = handles.index(gesture.argument)
            scene = scenes.pop(index)
            if action == "caption":
                scenes.insert(index, replace(scene, caption=gesture.value.strip()))
            elif action != "remove":
                scenes.insert(max(index + (1 if action == "down" else -1), 0), scene)

        self.pinned.change(apply)
        return Outcome()

    def add(self, talk: Talk) -> Outcome:
        self.pinned.add(talk)
        return Outcome()

    def load(self, stream: IO[bytes], name: str) -> Outcome:
        return self.add(self.workspace.open_talk(stream, name))

    def save(self, state: State, path: Path) -> None:
        write_talk(self.pinned.current(), [], path)


def pin(pinned: Shelf, page: Page, state: State, gesture: Gesture) -> Outcome:
    """The action of the Pin button, on any page."""
    caption = page.view(state).texts.get("headline", "")
    scene = Scene(address(page.path, state.given), caption)
    count = len(pinned.change(lambda scenes: scenes.append(scene)))
    return Outcome(message=f"Pinned as scene {count}; see the Scenes page")


def page(workspace: Workspace, pages: Mapping[str, Page]) -> Page:
    """`pages` are those whose views can be compared."""
    scenes = _Scenes(workspace, pages)
    edits = {name: partial(scenes.edit, name) for name in ("caption", "up", "down", "remove")}
    return Page(
        "scenes",
        "/scenes",
        "Scenes",
        SIDES,
        _layout,
        scenes.view,
        actions={**edits, "add-tour": lambda state, gesture: scenes.add(Talk("Tour", TOUR))},
        downloads={"scenes": Download("Scene list", "pestolab.talk", scenes.save, "scenes")},
        upload=scenes.load,
    )
