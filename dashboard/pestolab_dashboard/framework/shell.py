"""What surrounds every page: the document, the top bar and the bar of a talk."""

import json
from collections.abc import Iterable

from dash import dcc, html
from dash.development.base_component import Component

from pestolab.figures.theme import COLORS
from pestolab.inputs.parameters import as_text
from pestolab_dashboard.components.controls import (
    Native,
    action_button,
    element,
    options,
    set_button,
    when,
)
from pestolab_dashboard.framework.page import Page
from pestolab_dashboard.framework.state import EXPORT_SIZE, FOCUS

#: The figures' colours as CSS custom properties, switched by the root's `data-theme`.
CSS_VARIABLES = "\n".join(
    f':root[data-theme="{name}"] {{ color-scheme: {name}; '
    + " ".join(f"--{role}: {color};" for role, color in colors.items())
    + " }"
    for name, colors in COLORS.items()
)

DOCUMENT = """<!DOCTYPE html>
<html lang="en" data-theme="light">
<head>
{%metas%}<title>{%title%}</title>
<link rel="icon" href="/assets/icon.svg">
<style>{%colors%}</style>
{%css%}
</head>
<body>
{%app_entry%}{%config%}{%scripts%}{%renderer%}
<script src="/plotly.js"></script>
<script type="module" src="/assets/js/main.js"></script>
</body>
</html>""".replace("{%colors%}", CSS_VARIABLES)


def layout() -> Component:
    """What stays while pages come and go. Only the page in view is mounted."""
    copied = element(
        "dialog",
        html.H2("Copied to the clipboard"),
        element("pre", tabIndex=0),
        element("form", element("button", "Close", css="primary"), method="dialog"),
        id="copied",
    )
    return html.Div(
        [
            dcc.Store(id="page-path"),
            html.Div(id="page"),
            element("div", id="working", role="status", hidden=True),
            element("div", id="toast", role="status", hidden=True),
            copied,
        ]
    )


def _export_menu(page: Page) -> Native | None:
    entries = [
        (download.when, element("button", download.label, data_download=kind))
        for kind, download in page.downloads.items()
    ]
    if page.script:
        entries.append(("", action_button("Copy as Python", "script", copies=True)))
    items = [when(flag, button) if flag else button for flag, button in entries]
    sizes = options(EXPORT_SIZE.options)
    choices = when(
        "figures",
        element("label", "Panel", element("select", data_export=FOCUS.key)),
        element(
            "label",
            EXPORT_SIZE.label,
            element(
                "select", *sizes, defaultValue=EXPORT_SIZE.default, data_export=EXPORT_SIZE.key
            ),
        ),
    )
    menu = element("div", choices, *items, element("p", "Nothing to export yet."))
    return element("details", html.Summary("Export"), menu, css="menu") if items else None


def _top_bar(page: Page, pages: Iterable[Page]) -> Native:
    links = [
        element(
            "a",
            other.title,
            href=other.path,
            data_carries=" ".join(other.carries),
            aria_current=other is page and "page",
        )
        for other in pages
    ]
    return element(
        "header",
        element("a", html.Img(src="/assets/icon.svg", alt=""), "pestolab", href="/", css="brand"),
        element("nav", *links, aria_label="Pages"),
        when("zoomed", set_button("Reset zoom", {"zoom": None})),
        element("button", "Tour", data_deck="tour", title="A guided talk in live scenes"),
        when("figures", action_button("Pin", "pin", title="Pin this view as a scene")),
        _export_menu(page),
        element("button", "Present", data_command="present", title="Full screen (P)"),
        element("button", "◐", data_command="theme", aria_label="Switch between light and dark"),
    )


def _talk_bar() -> Native:
    return element(
        "div",
        element("p", id="caption", aria_live="polite"),
        element("button", "←", data_command="previous", aria_label="Previous scene", css="in-deck"),
        element("span", id="scene-count", css="in-deck"),
        element("button", "→", data_command="next", aria_label="Next scene", css="in-deck"),
        element("button", "Controls", data_command="controls", title="Show the controls (C)"),
        element("button", "Exit", data_command="exit", title="Leave (Esc)"),
        css="talk-bar",
    )


def framed(page: Page, pages: Iterable[Page], path: str, notice: str) -> Component:
    """The page inside its bars, for the address `path`. The id makes React build it afresh."""
    root = element(
        "div",
        _top_bar(page, pages),
        _talk_bar(),
        element("p", id="problem", role="alert", hidden=True),
        element("p", notice, css="notice", role="status") if notice else None,
        page.layout(),
        css=f"page {page.name}",
        data_page=page.name,
        data_path=path,
        data_defaults=json.dumps({p.key: as_text(p.default) for p in page.parameters}),
        data_title=page.title,
    )
    return html.Div(root, id=f"page-at-{path}")
