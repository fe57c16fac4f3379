"""What a page is: parameters, a layout with named slots, and functions from its state.

The browser sends a page's state to `view` on every change and paints the answer into the slots.
A page writes no JavaScript and keeps nothing about a tab on the server.
"""

import math
import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import IO
from urllib.parse import parse_qsl, urlsplit

from dash.development.base_component import Component

from pestolab.errors import InputError, look_up
from pestolab.experiments.sweeps.store import Store
from pestolab.figures.specs import Chart, Figure, Map
from pestolab.inputs.parameters import Parameter, Value
from pestolab.problems.own import HOME
from pestolab.runtime.progress import stop_if_cancelled
from pestolab_dashboard.components.slots import STEP
from pestolab_dashboard.framework.state import State, read_state
from pestolab_dashboard.talks.scenes import Talk
from pestolab_dashboard.talks.shelf import Shelf
from pestolab_dashboard.talks.talk_file import Need, read_talk


@dataclass(frozen=True)
class Steps:
    """Where the step slider stands."""

    current: int
    count: int


def current_step(state: State, count: int, named: Mapping[str, int]) -> Steps:
    """The step that the state asks for. `named` says where "stop" and, if known, "best" are."""
    asked = state[STEP.key]
    if isinstance(asked, str):
        asked = {"last": count, **named}.get(asked, named["stop"])
    return Steps(min(int(asked), count), count)


def with_cursor(figures: Mapping[str, Figure], step: int) -> dict[str, Figure]:
    """The figures with the step drawn in, as files need it."""
    charts = {name: one for name, one in figures.items() if isinstance(one, Chart) and one.by_step}
    return {**figures, **{name: replace(one, cursor=step) for name, one in charts.items()}}


@dataclass(frozen=True)
class View:
    """The contents of a page's slots, by name. Figure slots that are left out are hidden."""

    figures: Mapping[str, Figure] = field(default_factory=dict)
    texts: Mapping[str, str] = field(default_factory=dict)
    parts: Mapping[str, Component | Sequence[Component]] = field(default_factory=dict)
    #: Elements wrapped in `when(flag, ...)` show only while their flag is here.
    flags: Collection[str] = ()
    #: What controls show in place of the state's own values.
    values: Mapping[str, Value] = field(default_factory=dict)
    #: Messages to show beside controls, by key.
    errors: Mapping[str, str] = field(default_factory=dict)
    steps: Steps | None = None
    #: Asks the browser to fetch the view again after this long, with `State.quick` off. Zero
    #: means that slow figures are still to come, and their old pictures stay up, dimmed.
    refresh_ms: int | None = None
    #: The entries of menus that depend on the state: labels by name, for each key.
    options: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

    def __or__(self, other: "View") -> "View":
        """The contents of both views. Where both fill a slot, `other` counts."""
        return View(
            {**self.figures, **other.figures},
            {**self.texts, **other.texts},
            {**self.parts, **other.parts},
            [*self.flags, *other.flags],
            {**self.values, **other.values},
            {**self.errors, **other.errors},
            other.steps or self.steps,
            self.refresh_ms if other.refresh_ms is None else other.refresh_ms,
            {**self.options, **other.options},
        )

    def in_view(self, state: State) -> dict[str, Figure]:
        """The figures in the state's focus, with its zoom and its hidden series."""
        shown = {name: figure for name, figure in self.figures.items() if state.shows(name)}
        for name, figure in shown.items():
            if isinstance(figure, Map):
                shown[name] = replace(figure, window=state.window or figure.window)
            elif isinstance(figure, Chart):
                hidden = {s.label for s in figure.series if s.label and state.hides(name, s.label)}
                shown[name] = replace(figure, hidden={*hidden, *figure.hidden})
        return shown


@dataclass(frozen=True)
class Gesture:
    """What set off an action."""

    argument: str = ""
    #: The text of the box that was edited.
    value: str = ""
    #: The place clicked or dragged to, in data units. `argument` is then the index of the node
    #: or point under the pointer, or empty.
    x: float = 0.0
    y: float = 0.0


@dataclass(frozen=True)
class Outcome:
    """What the browser does after an action, before it fetches the view again."""

    #: New values for the state; None restores a default.
    changes: Mapping[str, Value | None] = field(default_factory=dict)
    go_to: str = ""
    message: str = ""
    #: Text to put on the clipboard, and to show.
    copy: str = ""
    #: An action and its argument, which decide instead. An upload cannot see the state; they can.
    follow_up: tuple[str, str] | None = None


Action = Callable[[State, Gesture], Outcome]
#: Takes a file: its bytes as a stream, and its name.
Upload = Callable[[IO[bytes], str], Outcome]


@dataclass(frozen=True)
class Download:
    """An entry of the Export menu."""

    label: str
    file_name: str
    #: Writes the file to the given path, which is temporary and ends in `file_name`. It may
    #: return a sentence for the user.
    write: Callable[[State, Path], str | None]
    #: The view flag that it needs, if any.
    when: str = ""


@dataclass(frozen=True)
class Page:
    name: str
    path: str
    title: str
    parameters: Sequence[Parameter]
    layout: Callable[[], Component]
    view: Callable[[State], View]
    #: Only the slots that change with the step. It has about 10 ms; if that leaves only a sketch,
    #: its `refresh_ms` asks for the whole view once the slider rests.
    step_view: Callable[[State], View] | None = None
    actions: Mapping[str, Action] = field(default_factory=dict)
    downloads: Mapping[str, Download] = field(default_factory=dict)
    #: Takes a dropped or chosen file.
    upload: Upload | None = None
    #: Take further files, each from the `file_button` of its kind.
    attachments: Mapping[str, Upload] = field(default_factory=dict)
    #: A Python script that reproduces the numbers on screen.
    script: Callable[[State], str] | None = None
    #: The keys whose values the top bar's links bring from other pages that also carry them.
    carries: Sequence[str] = ()
    #: The files that a state needs, which a pinned scene keeps and a saved talk carries.
    needs: Callable[[State], Iterable[Need]] = lambda state: ()

    def finished_view(self, state: State, patience: float = math.inf) -> View:
        """The view once its work in the background has ended, or after `patience` seconds."""
        deadline = time.monotonic() + patience
        while (view := self.view(state)).refresh_ms is not None and time.monotonic() < deadline:
            stop_if_cancelled()
            time.sleep(view.refresh_ms / 1000 + 0.01)
        return view

    def staged(self, view: View, state: State) -> View:
        """The view as a slide, which has no step bar if that would move nothing in focus."""
        follows = any(getattr(figure, "by_step", False) for figure in view.in_view(state).values())
        if follows or not (self.step_view and view.steps) or view.refresh_ms is not None:
            return view
        moving = self.step_view(replace(state, tab="slide")).in_view(state)
        return view if moving else view | View(flags=["still"])

    def figures(self, state: State) -> dict[str, Figure]:
        """What is on screen, for exports."""
        view = self.view(state)
        figures = view.in_view(state)
        if not figures:
            raise InputError("this view has no figures")
        return with_cursor(figures, view.steps.current) if view.steps else figures


@dataclass(frozen=True)
class Workspace:
    """What pages share for the life of the server."""

    #: Keeps the user's sweeps and scenes between runs.
    folder: Path
    #: Unwound when the server stops.
    on_exit: ExitStack

    def __post_init__(self) -> None:
        HOME.folder = self.folder

    @cached_property
    def talks(self) -> Shelf:
        shelf = Shelf(self.folder)
        self.on_exit.callback(shelf.drop_unused_tables)
        return shelf

    def open_talk(self, stream: IO[bytes], name: str) -> Talk:
        """Read a talk's file, after which `open_address` finds all that its scenes need."""
        return read_talk(stream, name, self.folder)

    @cached_property
    def sweeps(self) -> Store:
        store = Store(self.folder / "sweeps")
        self.on_exit.callback(store.close)
        return store


def open_address(pages: Mapping[str, Page], address: str) -> tuple[Page, State]:
    """The page that a link opens, and its state there."""
    parts = urlsplit(address)
    page = look_up("the page", parts.path, {page.path: page for page in pages.values()})
    return page, read_state(page.parameters, dict(parse_qsl(parts.query)))[0]
