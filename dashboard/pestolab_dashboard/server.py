"""Serving the app on this machine only, and opening a browser on it."""

import gc
import logging
import os
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from waitress.server import create_server

from pestolab.errors import InputError
from pestolab.figures.theme import COLORS, Theme
from pestolab.problems.own import Home
from pestolab.runtime.parallel import single_threaded_blas
from pestolab_dashboard.app import Panels, create_app
from pestolab_dashboard.components.plotly_figures import to_json
from pestolab_dashboard.framework import jobs
from pestolab_dashboard.framework.page import Page, Workspace, open_address
from pestolab_dashboard.framework.state import State
from pestolab_dashboard.pages import make_pages
from pestolab_dashboard.window import open_in_browser

HOST = "127.0.0.1"
USUAL_PORT = 8050
# A slow view holds a thread. These are more than the browsers open connections.
_THREADS = 32
# Past the table readers' own limit, so that they give the message.
_LARGEST_REQUEST_BYTES = 2**31


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server((HOST, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return socket.create_server((HOST, 0))
        raise InputError(f"cannot use port {port}: {os.strerror(error.errno or 0)}") from error


def _hang_up(number: int, frame: object) -> None:
    """The terminal is closed. It may say so twice, which must not cut the clean-up short."""
    signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def _rehearse(page: Page, state: State) -> None:
    """Compute the opening view, and import what draws it, while the browser starts."""
    with single_threaded_blas():
        for figure in page.figures(state).values():
            to_json(figure, Theme(COLORS["light"]))


def serve(
    file: Path | None = None,
    *,
    panels: Panels | None = None,
    port: int | None = None,
    browser: bool = True,
    window: bool = False,
    debug: bool = False,
) -> None:
    """Run the dashboard until interrupted, as `pestolab` does, with `panels` beside its pages."""
    # A plain kill then cleans up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as by nohup
        signal.signal(signal.SIGHUP, _hang_up)
    # Its warning about a queue of requests says only that a page is loading.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    with ExitStack() as on_exit:
        listener = on_exit.enter_context(_listen(port))
        workspace = Workspace(Home().folder, on_exit)
        pages = make_pages(workspace)
        start = "/"
        if file is not None:
            page = pages["data"]
            with file.open("rb") as stream:
                start = page.upload(stream, file.name).go_to if page.upload else page.path
        app = create_app(pages, workspace, panels or {}, debug).server
        # Waitress takes its threads in turn. This pool reuses the few whose memory is warm.
        warm = ThreadPoolExecutor(_THREADS)
        server = create_server(
            lambda *call: warm.submit(app, *call).result(),
            sockets=[listener],
            threads=_THREADS,
            # Reading ahead is how a handler learns that the browser has dropped its request.
            channel_request_lookahead=1,
            max_request_body_size=_LARGEST_REQUEST_BYTES,
            outbuf_overflow=2**24,
        )
        if file is None:
            jobs.ask("", "opening", None, lambda _: _rehearse(*open_address(pages, start)))
        # Collecting garbage among the libraries' objects would stall an animation now and then.
        gc.freeze()
        address = f"http://{HOST}:{listener.getsockname()[1]}{start}"
        print(f"pestolab is at {address} (Ctrl-C stops it)", flush=True)
        if browser:
            open_in_browser(address, window)
        server.run()
