"""Keeps other sites away from the local server, and the page away from other sites."""

from urllib.parse import urlsplit

from flask import Flask, Response, abort, request

_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "frame-ancestors 'none'"
)


def _refuse_strangers() -> None:
    # A foreign Host is how DNS rebinding arrives, and a foreign Origin is another site's script.
    host = request.headers.get("Host", "")
    if host.lower().rsplit(":", 1)[0] not in ("127.0.0.1", "localhost"):
        abort(403, "pestolab answers only at 127.0.0.1 and localhost.")
    origin = request.headers.get("Origin")
    if origin is not None and urlsplit(origin)[:2] != ("http", host):
        abort(403, "pestolab answers only its own pages.")


def _confine(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = _POLICY
    response.headers["X-Content-Type-Options"] = "nosniff"
    return response


def protect(server: Flask) -> None:
    server.before_request(_refuse_strangers)
    server.after_request(_confine)
