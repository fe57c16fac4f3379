"""What surrounds every page: the document and the top bar."""

import json
from collections.abc import Iterable
from urllib.parse import quote

from dash import html
from dash.development.base_component import Component

from pestolab.figures.theme import COLORS
from pestolab.inputs.parameters import as_text
from pestolab_dashboard.asset_folder import ASSETS
from pestolab_dashboard.components import controls as ui
from pestolab_dashboard.components.controls import Native, element, when
from pestolab_dashboard.framework.page import Page
from pestolab_dashboard.framework.state import EXPORT_SIZE, FOCUS

#: The figures' colours as CSS custom properties, switched by the root's `data-theme`.
CSS_VARIABLES = "\n".join(
    f':root[data-theme="{name}"] {{ color-scheme: {name}; '
    + " ".join(f"--{role}: {color};" for role, color in colors.items())
    + " }"
    for name, colors in COLORS.items()
)

# Inline, since the browser would fetch the icon again at every change of the address.
_ICON = "data:image/svg+xml," + quote((ASSETS / "icon.svg").read_text("utf-8"))
_TEMPLATE = (ASSETS / "index.html").read_text("utf-8")
DOCUMENT = _TEMPLATE.replace("{%colors%}", CSS_VARIABLES).replace("{%icon%}", _ICON)
#: Only the page in view is mounted.
LAYOUT = element("div", html.Div(id="page"), id="mount")


def _export_menu(page: Page) -> Native | None:
    entries = [
        (download.when, element("button", download.label, data_download=kind))
        for kind, download in page.downloads.items()
    ]
    if page.script:
        entries.append(("", ui.action_button("Copy as Python", "script", copies=True)))
    items = [when(flag, button) if flag else button for flag, button in entries]
    sizes = ui.options(EXPORT_SIZE.options)
    size = element("select", *sizes, defaultValue=EXPORT_SIZE.default, data_export=EXPORT_SIZE.key)
    panel = element("label", "Panel", element("select", data_export=FOCUS.key))
    choices = when("figures", panel, element("label", EXPORT_SIZE.label, size))
    menu = element("div", choices, *items, element("p", "Nothing to export yet."))
    return element("details", html.Summary("Export"), menu, css="menu") if items else None


def _top_bar(page: Page, pages: Iterable[Page]) -> Native:
    links = []
    for other in pages:
        marks = {"data_carries": " ".join(other.carries), "aria_current": other is page and "page"}
        links.append(element("a", other.title, css="", href=other.path, **marks))
    pin = ui.action_button("Pin", "pin", title="Pin this view as a scene")
    return element(
        "header",
        element("a", "pestolab", href="/", css="brand"),
        element("nav", *links, aria_label="Pages"),
        when("zoomed", ui.set_button("Reset zoom", {"zoom": None})),
        element("button", "Tour", data_deck="tour", title="A guided talk in live scenes"),
        when("figures", pin) if "pin" in page.actions else None,
        _export_menu(page),
        element("button", "Present", data_command="present", title="Full screen (P)"),
        element("button", "◐", data_command="theme", aria_label="Switch between light and dark"),
    )


def framed(page: Page, pages: Iterable[Page], path: str, notice: str) -> Component:
    """The page under its bar, for the address `path`. The id makes React build it afresh."""
    root = element(
        "div",
        _top_bar(page, pages),
        element("p", notice, css="notice", role="status") if notice else None,
        page.layout(),
        css=f"page {page.name}",
        data_page=page.name,
        data_path=path,
        data_defaults=json.dumps({p.key: as_text(p.default) for p in page.parameters}),
        data_title=page.title,
    )
    return html.Div(root, id=f"page-at-{path}")
