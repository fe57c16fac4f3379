"""A user's Dash components beside a page, and the store in which callbacks find its state."""

from collections.abc import Sequence
from dataclasses import replace

from dash import ClientsideFunction, Dash, Input, Output, dcc, html
from dash.development.base_component import Component

from pestolab_dashboard.components.controls import element
from pestolab_dashboard.components.slots import card
from pestolab_dashboard.framework.page import Page


def with_panels(app: Dash, page: Page, panels: Sequence[Component]) -> Page:
    """The page with a card for each panel. `assets/js/store.js` is the browser's half."""
    first, column, store = (f"{page.name}-{part}" for part in ("first-state", "panels", "state"))
    changes = Input(store, "data", allow_optional=True), Input(column, "children")
    app.clientside_callback(ClientsideFunction("store", "adopt"), *changes)  # type: ignore[no-untyped-call]

    # Panels wait for the first view, so that their callbacks never meet an empty store.
    @app.callback(Output(column, "children"), Input(first, "data"), prevent_initial_call=True)
    def mount(values: dict[str, str]) -> list[Component | None]:
        # One user of the store is `adopt`, above.
        users = sum(store in str(callback) for callback in app.callback_map.items())
        return [dcc.Store(store, data=values) if users > 1 else None, *map(card, panels)]

    beside = dcc.Store(first), html.Div(id=column, className="panels")
    return replace(page, layout=lambda: element("div", page.layout(), *beside, css="screen"))
