"""One HTML file that holds a view, its frames and the scripts that draw them."""

import base64
import gzip
import html
import json
import re
from dataclasses import asdict, replace
from pathlib import Path
from string import Template

import numpy as np

from pestolab.errors import InputError
from pestolab.figures.specs import Figure, Map
from pestolab.figures.theme import COLORS, Theme
from pestolab_dashboard.asset_folder import ASSETS, PLOTLY_JS
from pestolab_dashboard.components.plotly_figures import Json, coded, to_json
from pestolab_dashboard.exports.steps import figures_at, named_steps, spread, steps_of
from pestolab_dashboard.framework.page import Page
from pestolab_dashboard.framework.shell import CSS_VARIABLES
from pestolab_dashboard.framework.state import ZOOM, State

LARGEST_BYTES = 10_000_000
_MOST_FRAMES = 450
# Frames other than the current one are thinned to about this many samples a side.
_FRAME_SIDE = 100
_JUMPS = {"stop": "Stop", "best": "Best step", "last": "Last step"}
_THEME = Theme(COLORS["light"])


def _packed(data: bytes) -> str:
    return base64.b64encode(gzip.compress(data, 6)).decode()


def _module(path: Path) -> str:
    """A JavaScript module as a data address, with the modules that it imports inside it."""
    source = re.sub(
        r'from "(\.[^"]+)"',
        lambda match: f'from "{_module(path.parent / match[1])}"',
        path.read_text("utf-8"),
    )
    return "data:text/javascript;base64," + base64.b64encode(source.encode()).decode()


def _light(figure: Figure) -> Json:
    if not isinstance(figure, Map) or figure.field is None:
        return to_json(figure, _THEME)
    from scipy.ndimage import zoom

    thinned = zoom(figure.field, min(1, _FRAME_SIDE / np.sqrt(figure.field.size)), order=1)
    drawn = to_json(replace(figure, field=None), _THEME)
    return drawn | {"field": coded(thinned, figure.colors, "u1")}


def write_html(page: Page, state: State, path: Path) -> None:
    """Every step if they fit in `LARGEST_BYTES`, and otherwise fewer."""
    # The page zooms by itself, so that the zoom can be undone.
    zoom, state = (
        state.window,
        replace(state, given={k: v for k, v in state.given.items() if k != ZOOM.key}),
    )
    view = page.view(state)
    steps, named = steps_of(view), named_steps(page, state)
    still = {name: to_json(figure, _THEME) for name, figure in view.in_view(state).items()}
    needed = {steps.current, *named.values()}
    frames: dict[int, Json] = {steps.current: {}}
    for step in {*spread(steps, _MOST_FRAMES), *needed} - {steps.current}:
        frames[step] = {
            name: {key: part for key, part in _light(figure).items() if part != still[name][key]}
            for name, figure in figures_at(page, state, step).items()
        }
    styles = [
        (ASSETS / f"{name}.css").read_text("utf-8") for name in ("base", "controls", "viewer")
    ]
    fixed = {
        "headline": html.escape(view.texts.get("headline", "")),
        "style": "\n".join([CSS_VARIABLES, *styles]),
        "plotly": _packed(PLOTLY_JS.read_bytes()),
        "script": _module(ASSETS / "offline" / "offline.js"),
    }
    jumps = {view.texts.get(name, _JUMPS[name]): step for name, step in named.items()}
    template = Template((ASSETS / "offline" / "offline.html").read_text("utf-8"))
    while True:
        content = {"still": still, "frames": frames, "jumps": jumps, "zoom": zoom, **asdict(steps)}
        document = template.substitute(fixed, data=_packed(json.dumps(content).encode())).encode()
        if len(document) <= LARGEST_BYTES:
            path.write_bytes(document)
            return
        kept = {*sorted(frames)[::2], *needed}
        if len(kept) == len(frames):
            raise InputError(f"this view does not fit in {LARGEST_BYTES // 10**6} MB")
        frames = {step: frames[step] for step in kept}
