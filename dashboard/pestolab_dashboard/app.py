"""The Dash app: the pages, their routes and the guard."""

import mimetypes
from collections.abc import Mapping, Sequence

from dash import Dash
from dash.development.base_component import Component
from flask import Flask, Response, current_app, request, send_file
from werkzeug.exceptions import HTTPException, InternalServerError

from pestolab.errors import look_up
from pestolab_dashboard.asset_folder import ASSETS, PLOTLY_JS
from pestolab_dashboard.framework import shell
from pestolab_dashboard.framework.guard import protect
from pestolab_dashboard.framework.page import Page, Workspace
from pestolab_dashboard.framework.panels import with_panels
from pestolab_dashboard.framework.routes import reply, routes

#: A user's own components, by the name of the page that they stand beside.
Panels = Mapping[str, Sequence[Component]]


def _plain_answer(error: Exception) -> HTTPException:
    if isinstance(error, HTTPException):
        return error
    current_app.logger.error("A page failed.", exc_info=error)
    return InternalServerError()


def create_app(pages: dict[str, Page], workspace: Workspace, panels: Panels, debug: bool) -> Dash:
    """Serve the pages, by name. The first also answers any address that is not a page's."""
    # The Windows registry may call scripts plain text, which browsers refuse to run as modules.
    mimetypes.add_type("text/javascript", ".js")
    server = Flask(__name__)
    protect(server)
    api = routes(pages, workspace.talks)
    # Dash's dev tools would answer refusals with a traceback, and keep faults from the terminal.
    api.register_error_handler(Exception, _plain_answer)
    server.register_error_handler(HTTPException, _plain_answer)
    server.register_blueprint(api)
    server.add_url_rule("/plotly.js", "plotly", lambda: send_file(PLOTLY_JS))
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
    app.layout = shell.LAYOUT
    if debug:
        app.enable_dev_tools(dev_tools_disable_version_check=True)
    extended = [with_panels(app, look_up("the page", name, pages), panels[name]) for name in panels]
    by_path = {page.path: page for page in (*pages.values(), *extended)}

    @server.post("/api/layout")
    def layout() -> Response:
        path = request.get_json()["path"]
        page = by_path.get(path.rstrip("/") or "/")
        notice = "" if page else "There is no page at this address, so here is Explore."
        return reply(shell.framed(page or by_path["/"], by_path.values(), path, notice))

    return app
