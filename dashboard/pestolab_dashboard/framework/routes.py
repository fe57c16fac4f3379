"""The routes between the browser and the pages.

Views and frames bypass Dash's callbacks, which work through every stale request and re-render the
page for each answer.
"""

import json
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from flask import Blueprint, Response, abort, request, send_file

from pestolab.errors import Cancelled, InputError
from pestolab.figures.theme import COLORS, Theme
from pestolab.inputs.parameters import Value, as_text
from pestolab.runtime.parallel import single_threaded_blas
from pestolab.runtime.progress import watch
from pestolab_dashboard.components.plotly_figures import Json, to_json
from pestolab_dashboard.framework.page import Gesture, Outcome, Page, View, open_address
from pestolab_dashboard.framework.state import State, read_state
from pestolab_dashboard.talks.scenes import Pinned
from pestolab_dashboard.talks.tour import TOUR


@dataclass(frozen=True)
class _Disconnected:
    is_set: Callable[[], bool]


#: What each open request is doing, by the ticket that the browser gave it.
_doing: dict[str, str] = {}


@contextmanager
def _while_wanted() -> Iterator[None]:
    """Note the work's progress, and stop it as soon as the browser drops the request."""
    ticket = request.get_json().get("ticket", "")

    def note(stage: str, fraction: float) -> None:
        _doing[ticket] = f"{stage[:1].upper()}{stage[1:]}: {fraction:.0%}"

    gone = request.environ.get("waitress.client_disconnected", lambda: False)
    try:
        # Idle BLAS threads spin, on cores that the browser needs.
        with watch(note, _Disconnected(gone)), single_threaded_blas():
            yield
    finally:
        _doing.pop(ticket, None)


def _reply(body: Json) -> Response:
    text = json.dumps(body, default=lambda component: component.to_plotly_json(), allow_nan=False)
    return Response(text, mimetype="application/json")


def _texts(values: Mapping[str, Value | None]) -> dict[str, str | None]:
    return {key: None if value is None else as_text(value) for key, value in values.items()}


def _state(page: Page) -> tuple[State, dict[str, str]]:
    sent = request.get_json()
    quick = sent.get("quick", False)
    state, errors = read_state(page.parameters, sent["query"], sent.get("good"), quick)
    return replace(state, tab=str(sent.get("tab", ""))), errors


def _painted(view: View, state: State) -> Json:
    sent = request.get_json()
    theme = Theme(COLORS[sent.get("theme", "light")], sent.get("scale", 1.0))
    return {
        "figures": {name: to_json(figure, theme) for name, figure in view.zoomed(state).items()},
        "texts": view.texts,
        "parts": view.parts,
        "steps": view.steps and asdict(view.steps),
        "refreshMs": view.refresh_ms,
    }


def _answer(outcome: Outcome) -> Response:
    return _reply(asdict(outcome) | {"changes": _texts(outcome.changes)})


def routes(pages: Mapping[str, Page], pinned: Pinned) -> Blueprint:
    api = Blueprint("api", __name__, url_prefix="/api")

    def find(name: str, entries: Mapping[str, Any] = pages) -> Any:
        return entries[name] if name in entries else abort(404)

    @api.errorhandler(InputError)
    @api.errorhandler(OSError)
    @api.errorhandler(Cancelled)
    def explain(error: Exception) -> Response:
        return _reply({"problem": str(error)})

    @api.post("/progress/<ticket>")
    def progress(ticket: str) -> Response:
        return _reply({"doing": _doing.get(ticket)})

    @api.post("/decks/prepare")
    def prepare() -> Response:
        """Compute a scene ahead of the speaker, so that it comes from the cache."""
        page, state = open_address(pages, request.get_json()["address"])
        with _while_wanted():
            page.view(state)
        return _reply({})

    @api.post("/decks/<name>")
    def deck(name: str) -> Response:
        scenes = TOUR if name == "tour" else pinned.scenes()
        return _reply({"scenes": [asdict(scene) for scene in scenes]})

    @api.post("/<name>/view")
    def view(name: str) -> Response:
        page: Page = find(name)
        state, errors = _state(page)
        defaults = {key: parameter.default for key, parameter in state.parameters.items()}
        try:
            with _while_wanted():
                shown = page.view(state)
        except InputError as error:
            values = _texts({**defaults, **state.given})
            return _reply({"problem": str(error), "errors": errors, "values": values})
        zoomed = ["zoomed"] if state.window else []
        present = [*(["figures"] if shown.figures else []), *(["steps"] if shown.steps else [])]
        return _reply(
            _painted(shown, state)
            | {
                "flags": [*shown.flags, *zoomed, *present],
                "values": _texts({**defaults, **state.given, **shown.values}),
                "good": _texts(state.given),
                "errors": {**shown.errors, **errors},
            }
        )

    @api.post("/<name>/frame")
    def frame(name: str) -> Response:
        page: Page = find(name)
        state, _ = _state(page)
        with _while_wanted():
            return _reply(_painted((page.frame or page.view)(state), state))

    @api.post("/<name>/action/<action>")
    def act(name: str, action: str) -> Response:
        page: Page = find(name)
        gesture = Gesture(**request.get_json().get("gesture", {}))
        return _answer(find(action, page.actions)(_state(page)[0], gesture))

    @api.put("/<name>/upload")
    def upload(name: str) -> Response:
        page: Page = find(name)
        kind = request.args.get("kind")
        receive = find(kind, page.attachments) if kind else page.upload or abort(404)
        return _answer(receive(request.stream, request.args["name"]))

    @api.post("/<name>/download/<kind>")
    def download(name: str, kind: str) -> Response:
        page: Page = find(name)
        export = find(kind, page.downloads)
        # The copy has no name, so it goes when the response closes it, on any system.
        copy = tempfile.TemporaryFile()  # noqa: SIM115
        with tempfile.TemporaryDirectory() as folder, _while_wanted():
            path = Path(folder, export.file_name)
            export.write(_state(page)[0], path)
            with path.open("rb") as written:
                shutil.copyfileobj(written, copy)
        copy.seek(0)
        return send_file(copy, "application/octet-stream", True, export.file_name)

    return api
