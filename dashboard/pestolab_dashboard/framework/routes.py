"""The routes between the browser and the pages.

Views bypass Dash's callbacks, which work through every stale request and re-render the page for
each answer.
"""

import json
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from flask import Blueprint, Response, abort, request, send_file

from pestolab.errors import Cancelled, InputError
from pestolab.figures.theme import COLORS, Theme
from pestolab.inputs.parameters import Value, as_text
from pestolab_dashboard.components.plotly_figures import Json, to_json
from pestolab_dashboard.components.typesetting import slide, typeset
from pestolab_dashboard.framework import jobs
from pestolab_dashboard.framework.page import Gesture, Outcome, Page, View
from pestolab_dashboard.framework.refusals import nearest_view, with_stand_in
from pestolab_dashboard.framework.state import FOCUS, State, read_state
from pestolab_dashboard.talks.scenes import Scene
from pestolab_dashboard.talks.shelf import Shelf
from pestolab_dashboard.talks.tour import TOUR


def _while_wanted() -> AbstractContextManager[None]:
    """Note the work's progress, and stop it as soon as the browser drops the request."""
    dropped = request.environ.get("waitress.client_disconnected", lambda: False)
    return jobs.as_request(request.get_json().get("ticket", ""), dropped)


def reply(body: object) -> Response:
    text = json.dumps(body, default=lambda component: component.to_plotly_json(), allow_nan=False)
    return Response(text, mimetype="application/json")


def _texts(values: Mapping[str, Value | None]) -> dict[str, str | None]:
    return {key: None if value is None else as_text(value) for key, value in values.items()}


def _state(page: Page, changes: Mapping[str, str | None] = {}) -> State:
    sent = request.get_json()
    query = {key: text for key, text in {**sent["query"], **changes}.items() if text is not None}
    state, _ = read_state(page.parameters, query, sent.get("good"), sent.get("quick", False))
    return replace(state, tab=str(sent.get("tab", "")))


def _painted(view: View, state: State) -> Json:
    sent = request.get_json()
    theme = Theme(
        COLORS[sent.get("theme", "light")], sent.get("scale", 1.0), sent.get("presenting", False)
    )
    return {
        "figures": {name: to_json(figure, theme) for name, figure in view.in_view(state).items()},
        "texts": view.texts,
        "parts": view.parts,
        "options": {key: list(labels.items()) for key, labels in view.options.items()},
        "steps": view.steps and asdict(view.steps),
        "refreshMs": view.refresh_ms,
    }


def _whole_view(page: Page, asked: State) -> Json:
    defaults = {key: parameter.default for key, parameter in asked.parameters.items()}
    good = read_state(page.parameters, request.get_json().get("good") or {})[0]
    try:
        with _while_wanted():
            shown, state, refused = nearest_view(page.view, asked, good)
    except InputError as error:
        values = _texts({**defaults, **asked.given})
        return {"problem": str(error), "errors": asked.errors, "values": values}
    shown = page.staged(shown, state) if request.get_json().get("presenting") else shown
    named = {key: with_stand_in(message, state, key) for key, message in asked.errors.items()}
    has_panels = shown.figures or FOCUS.key in state.given
    flags = {"zoomed": state.window, "figures": has_panels, "steps": shown.steps}
    held = {key: asked[key] for key in refused}
    return _painted(shown, state) | {
        "flags": [*shown.flags, *(flag for flag, holds in flags.items() if holds)],
        "values": _texts({**defaults, **state.given, **shown.values, **held}),
        "good": _texts(state.given),
        "refused": list(refused),
        "errors": {**shown.errors, **refused, **named},
    }


def _outcome(page: Page, action: str) -> Outcome:
    gesture = Gesture(**request.get_json().get("gesture", {}))
    return (page.actions.get(action) or abort(404))(_state(page), gesture)


def _answer(outcome: Outcome) -> Response:
    return reply(asdict(outcome) | {"changes": _texts(outcome.changes)})


def _typeset(scene: Scene) -> Json:
    markup = {"caption": typeset(scene.caption), "slide": slide(scene.title, scene.text)}
    return {"address": scene.address, "play": scene.play, "notes": slide("", scene.notes), **markup}


def routes(pages: Mapping[str, Page], talks: Shelf) -> Blueprint:
    api = Blueprint("api", __name__, url_prefix="/api")

    @api.url_value_preprocessor
    def find_page(endpoint: str | None, values: dict[str, Any] | None) -> None:
        if values and "page" in values:
            values["page"] = pages.get(values["page"]) or abort(404)

    @api.errorhandler(InputError)
    @api.errorhandler(OSError)
    @api.errorhandler(Cancelled)
    def explain(error: Exception) -> Response:
        return reply({"problem": str(error)})

    @api.post("/progress/<ticket>")
    def progress(ticket: str) -> Response:
        job = jobs.peek("request", ticket)
        doing = job and job.stage and f"{job.stage[0].upper()}{job.stage[1:]}: {job.fraction:.0%}"
        return reply({"doing": doing or None})

    @api.post("/leave/<tab>")
    def leave(tab: str) -> Response:
        jobs.leave(tab)
        return reply({})

    @api.post("/decks/<name>")
    def deck(name: str) -> Response:
        scenes = TOUR if name == "tour" else talks.current().scenes
        names = {page.path: page.name for page in pages.values()}
        return reply({"scenes": [_typeset(scene) for scene in scenes], "pages": names})

    @api.post("/<page>/view")
    def view(page: Page) -> Response:
        return reply(_whole_view(page, _state(page)))

    @api.post("/<page>/drag/<action>")
    def drag(page: Page, action: str) -> Response:
        """An action and the view that follows it, in one round trip."""
        changes = _texts(_outcome(page, action).changes)
        return reply(_whole_view(page, _state(page, changes)) | {"changes": changes})

    @api.post("/<page>/frame")
    def step_view(page: Page) -> Response:
        state = _state(page)
        with _while_wanted():
            return reply(_painted((page.step_view or page.view)(state), state))

    @api.post("/<page>/action/<action>")
    def act(page: Page, action: str) -> Response:
        return _answer(_outcome(page, action))

    @api.put("/<page>/upload")
    def upload(page: Page) -> Response:
        kind = request.args.get("kind")
        receive = (page.attachments.get(kind) if kind else page.upload) or abort(404)
        return _answer(receive(request.stream, request.args["name"]))

    @api.post("/<page>/download/<kind>")
    def download(page: Page, kind: str) -> Response:
        export = page.downloads.get(kind) or abort(404)
        # The copy has no name, so it goes when the response closes it, on any system.
        copy = tempfile.TemporaryFile()  # noqa: SIM115
        with tempfile.TemporaryDirectory() as folder, _while_wanted():
            path = Path(folder, export.file_name)
            # Without a tab, a page waits for its results rather than showing what it has so far.
            sentence = export.write(replace(_state(page), tab=""), path)
            with path.open("rb") as written:
                shutil.copyfileobj(written, copy)
        copy.seek(0)
        response = send_file(copy, "application/octet-stream", True, export.file_name)
        response.headers["X-Sentence"] = quote((sentence or "")[:2000])
        return response

    return api
