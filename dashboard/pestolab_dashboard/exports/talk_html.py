"""A talk as one HTML file, which holds its slides, their steps and the scripts that draw them."""

import base64
import gzip
import html
import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from string import Template

import numpy as np
from scipy.ndimage import zoom

from pestolab.figures.specs import Figure, Map
from pestolab.figures.theme import COLORS, Theme
from pestolab_dashboard.asset_folder import ASSETS, PLOTLY_JS
from pestolab_dashboard.components import typesetting
from pestolab_dashboard.components.plotly_figures import Json, to_json
from pestolab_dashboard.exports.slides import Slide, slides_of
from pestolab_dashboard.exports.steps import figures_at, named_steps, spread
from pestolab_dashboard.framework.page import Page
from pestolab_dashboard.framework.shell import CSS_VARIABLES
from pestolab_dashboard.framework.state import HIDE, ZOOM
from pestolab_dashboard.talks.scenes import Talk

#: What the steps may add to a file: those of one slide, and all together.
_SLIDE_BYTES, _TALK_BYTES = 5_000_000, 15_000_000
_MOST_FRAMES = 450
# Frames between the named steps are thinned to about this many samples a side.
_FRAME_SIDE = 100


def _packed(data: bytes) -> str:
    return base64.b64encode(gzip.compress(data, 6)).decode()


def _modules() -> str:
    """An import map that holds the scripts themselves, each under its file's name."""
    imports = {}
    for path in ASSETS.glob("*/*.js"):
        source = path.read_text("utf-8").replace('"../js/', '"').replace('from "./', 'from "')
        encoded = base64.b64encode(source.encode()).decode()
        imports[path.name] = f"data:text/javascript;base64,{encoded}"
    return json.dumps({"imports": imports})


def _thinned(figure: Figure, theme: Theme) -> Json:
    if not isinstance(figure, Map) or figure.field is None:
        return to_json(figure, theme)
    thinned = zoom(figure.field, min(1, _FRAME_SIDE / np.sqrt(figure.field.size)), order=1)
    return to_json(replace(figure, field=thinned), theme, "u1")


def _drawn(slide: Slide, theme: Theme, room: int) -> str:
    """A slide with as many of its steps as fit in `room` bytes."""
    page, view, asked = slide.page, slide.view, slide.state
    # The file zooms and hides series by itself, so that both can be undone.
    given = {key: value for key, value in asked.given.items() if key not in (ZOOM.key, HIDE.key)}
    state = replace(asked, given=given)
    still = {name: to_json(figure, theme) for name, figure in view.in_view(state).items()}
    narrowed = {
        name: to_json(figure, theme)["plot"]["layout"]["yaxis"]
        for name, figure in view.in_view(asked).items()
        if getattr(figure, "hidden", ())
    }

    def frame(step: int, is_exact: bool) -> Json:
        changes = {}
        for name, figure in figures_at(page, state, step).items():
            drawn = (to_json if is_exact else _thinned)(figure, theme)
            changes[name] = {key: part for key, part in drawn.items() if part != still[name][key]}
        return changes

    jumps: dict[str, int] = {}
    frames: dict[int, Json] = {}
    if steps := view.steps:
        jumps = named_steps(page, state)
        frames = {step: frame(step, True) for step in jumps.values()} | {steps.current: {}}
        sample = json.dumps([frame(step, False) for step in frames]).encode()
        third = room * len(frames) // len(_packed(sample)) // 3
        following = range(steps.current, steps.count)[: min(third, _MOST_FRAMES // 3)]
        between = {*spread(steps, min(2 * third, _MOST_FRAMES)), *following} - frames.keys()
        frames |= {step: frame(step, False) for step in sorted(between)}
    content = {
        "page": page.name,
        "content": slide.content,
        "footnote": slide.footnote,
        "values": {k: asked.text(k) for k in ("focus", "hide", "speed") if k in asked.given},
        "zoom": asked.window,
        "steps": steps and asdict(steps),
        **{"still": still, "narrowed": narrowed, "frames": frames, "jumps": jumps},
    }
    text = json.dumps(content, default=lambda node: [node.tag, node.attrib, *node])
    return _packed(text.encode())


def write(
    talk: Talk, pages: Mapping[str, Page], path: Path, notes: bool = False, presenting: bool = True
) -> None:
    """Write the talk. The speaker's notes are left out unless `notes` asks for them."""
    theme, slides = Theme(COLORS["light"], presenting=presenting), slides_of(talk, pages, True)
    scenes = [
        {
            "caption": typesetting.typeset(scene.caption),
            "words": "" if scene.address else typesetting.slide(scene.title, scene.text),
            "notes": typesetting.typeset(scene.notes) if notes else "",
            "play": scene.play,
            "slides": [list(slides).index(link) for link in scene.addresses],
            "alternatives": [alternative.label for alternative in scene.alternatives],
        }
        for scene in talk.scenes
    ]
    # A scene that plays gets more of the room, so that it skips fewer steps.
    played = {scene.address for scene in talk.scenes if scene.play}
    shares = {link: (6 if link in played else 1) * bool(s.view.steps) for link, s in slides.items()}
    room = _TALK_BYTES // max(sum(shares.values()), 1)
    drawn = [_drawn(slides[link], theme, min(k * room, _SLIDE_BYTES)) for link, k in shares.items()]
    styles = [*sorted(ASSETS.glob("*.css")), ASSETS / "offline" / "offline.css"]
    content = json.dumps({"scenes": scenes, "slides": drawn, "colors": COLORS})
    document = Template((ASSETS / "offline" / "offline.html").read_text("utf-8")).substitute(
        title=html.escape(talk.name),
        look="presenting in-deck" if presenting else "",
        style="\n".join([CSS_VARIABLES, *(sheet.read_text("utf-8") for sheet in styles)]),
        modules=_modules(),
        plotly=_packed(PLOTLY_JS.read_bytes()),
        talk=content.replace("<", r"\u003c"),
    )
    path.write_text(document, "utf-8")
