"""The pieces that pages are laid out from: slots for a view's contents, and the step bar."""

from collections.abc import Iterable, Mapping, Sequence

from dash import html
from dash.development.base_component import Component

from pestolab.inputs.parameters import Choice, Number
from pestolab_dashboard.components.controls import Child, Native, bare_select, element, set_button
from pestolab_dashboard.components.typesetting import mathml

STEP = Number(
    "step", "Step", "How many centres to use.", "stop", 1, 10**7, (), True, ("stop", "best", "last")
)
_SPEEDS = {"4": "Slow", "15": "Calm", "60": "Fast"}
SPEED = Choice("speed", "Speed", "Steps a second while playing.", "60", _SPEEDS)
#: The parameters of `step_bar`.
STEP_PARAMETERS = (STEP, SPEED)


def screen(sidebar: Sequence[Child], *content: Child) -> Native:
    """A page's usual frame: controls on the left, and a column of content that fills the rest."""
    aside = element("aside", *sidebar, aria_label="Controls") if sidebar else None
    return element("div", aside, element("main", *content), css="screen")


def strip(*children: Child, grow: int = 1) -> Native:
    """Cards side by side, sharing the height with other strips in the ratio of `grow`."""
    return element("div", *children, css="strip", style={"flexGrow": grow})


def card(*children: Child, css: str = "", name: str = "") -> Native:
    """A panel of text. `name` is what the address calls it when it fills the page."""
    return element("section", *children, css=f"card {css}", data_panel=name or css or "text")


def figure_slot(name: str, *tools: Child, heading: Child = None) -> Native:
    """A card for the view's figure `name`, under its title or under `heading`."""
    caption = element("figcaption", heading, element("h3", css="title"), *tools)
    names = {"data_figure": name, "data_panel": name}
    body = element("div", css="drawing")
    return element("figure", caption, body, css="card", hidden=True, **names)


def text_slot(name: str, tag: str = "span", css: str = "") -> Native:
    """Shows the view's text `name`."""
    return element(tag, css=css, data_text=name)


def markup(safe: str, css: str, **attributes: str) -> Native:
    """Shows what `typesetting` made."""
    return element("div", css=css, dangerouslySetInnerHTML={"__html": safe}, **attributes)


def math(latex: str) -> Native:
    """A typeset formula on a line of its own."""
    return markup(mathml(latex, "block"), "math", data_latex=latex)


def headline() -> Native:
    """The one sentence that says what happened: the view's text "headline"."""
    return element("p", css="headline", data_text="headline", aria_live="polite")


def part_slot(name: str, css: str = "") -> Component:
    """Shows the view's components `name`."""
    return html.Div(id=f"part-{name}", className=css)


def progress_bar(fraction: float, label: str) -> Native:
    bar = element("progress", value=round(fraction, 3), aria_label=label)
    return element("div", bar, html.Span(label), css="progress")


def table(
    header: Sequence[Child], rows: Iterable[Sequence[Child]], links: Sequence[str] = ()
) -> Native:
    """A table. With `links`, a click on a row opens that row's address."""
    body = []
    for index, cells in enumerate(rows):
        link, stop = (links[index], 0) if links else (None, None)
        body.append(element("tr", *map(html.Td, cells), data_link=link, tabIndex=stop))
    head = html.Thead(html.Tr([html.Th(cell, scope="col") for cell in header]))
    return element("table", head, html.Tbody(body))


def step_bar(jumps: Mapping[str, Child], *extra: Child) -> Native:
    """Play, the step slider, and a button for each of `jumps`: labels by value of `STEP`."""
    play = element("button", css="play", data_play="", aria_label="Play", title="Play (space)")
    track = element("input", type="range", min=1, data_step="", aria_label="Step")
    buttons = [set_button(label, {STEP.key: name}) for name, label in jumps.items()]
    count = element("output", css="step-count", data_step_count="")
    tabs = element("div", *buttons, css="tabs", role="group", aria_label="Jump to")
    tools = play, bare_select(SPEED), track, count, tabs, *extra
    return element("div", *tools, css="card step-bar", data_when="!still")
