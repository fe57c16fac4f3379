"""The Dash app: the pages, their routes and the guard."""

import mimetypes

from dash import Dash, Input, Output
from dash.development.base_component import Component
from flask import Flask, Response, send_file

from pestolab_dashboard.asset_folder import ASSETS, PLOTLY_JS
from pestolab_dashboard.framework import shell
from pestolab_dashboard.framework.guard import protect
from pestolab_dashboard.framework.page import Page, Workspace
from pestolab_dashboard.framework.routes import routes


def create_app(pages: dict[str, Page], workspace: Workspace) -> Dash:
    """Serve the pages, by name. The first also answers any address that is not a page's."""
    # The Windows registry may call scripts plain text, which browsers refuse to run as modules.
    mimetypes.add_type("text/javascript", ".js")
    server = Flask(__name__)
    protect(server)
    server.register_blueprint(routes(pages, workspace.pinned))

    @server.get("/plotly.js")
    def plotly_js() -> Response:
        return send_file(PLOTLY_JS)

    app = Dash(
        __name__,
        server=server,  # type: ignore[arg-type]
        title="pestolab",
        update_title="",
        assets_folder=str(ASSETS),
        assets_path_ignore=["js", "offline"],
        index_string=shell.DOCUMENT,
        suppress_callback_exceptions=True,
        add_log_handler=False,
        enable_mcp=False,
    )
    # main.js starts the renderer, once it has defined the component that pages are made of.
    app.renderer = ""
    app.layout = shell.layout()

    @app.callback(Output("page", "children"), Input("page-path", "data"), prevent_initial_call=True)
    def mount(path: str) -> Component:
        by_path = {page.path: page for page in pages.values()}
        page = by_path.get(path.rstrip("/") or "/")
        notice = "" if page else "There is no page at this address, so here is Explore."
        return shell.framed(page or by_path["/"], pages.values(), path, notice)

    return app
