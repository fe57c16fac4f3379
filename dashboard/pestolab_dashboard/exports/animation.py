"""The greedy run as a GIF."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image, ImageColor

from pestolab.figures.printed import sheet
from pestolab.figures.specs import Figure, Map
from pestolab.figures.theme import COLOR_MAPS, COLORS, SERIES
from pestolab_dashboard.exports.steps import figures_at, named_steps, spread, steps_of
from pestolab_dashboard.framework.page import Page, with_cursor
from pestolab_dashboard.framework.state import EXPORT_SIZE, State

_FRAMES = 36
_PIXELS_ACROSS = 960
_FRAME_MS, _PAUSE_MS = 180, 1400
_GREYS = 16


def _palette(figures: Iterable[Figure]) -> Image.Image:
    """One palette for all frames: greys, the lines' colours, and the rest for the colour scales."""
    scales = {COLOR_MAPS[figure.colors.meaning] for figure in figures if isinstance(figure, Map)}
    inks = np.array([ImageColor.getrgb(COLORS["light"][role]) for role in (*SERIES, "ink")])
    parts = [np.linspace([255] * 3, [0] * 3, _GREYS)]
    parts += [255 - share * (255 - inks) for share in (1, 0.6, 0.2)]
    levels = np.linspace(0, 1, (256 - sum(map(len, parts))) // max(len(scales), 1))
    parts += [255 * colormaps[name](levels)[:, :3] for name in sorted(scales)]
    palette = Image.new("P", (1, 1))
    palette.putpalette(np.rint(np.vstack(parts)).astype(np.uint8).tobytes())
    return palette


def write_gif(page: Page, state: State, path: Path) -> None:
    """It pauses on the current step, on the stop and on the last."""
    steps, still = steps_of(page.view(state)), page.figures(state)
    rests = {steps.current, named_steps(page, state)["stop"], steps.count}
    shown, palette = sorted({*spread(steps, _FRAMES), *rests}), _palette(still.values())
    frames, places = [], None
    for step in shown:
        figures = with_cursor(still | figures_at(page, state, step), step)
        paper = sheet(list(figures.values()), state.text(EXPORT_SIZE.key))
        paper.set_dpi(_PIXELS_ACROSS / paper.get_figwidth())
        canvas = FigureCanvasAgg(paper)
        if places:
            # One layout for all frames: it is the slow part, and the axes must not jitter.
            paper.set_layout_engine("none")
            for axes, place in zip(paper.axes, places, strict=True):
                axes.set_position(place)
        pixels, size = canvas.print_to_buffer()  # type: ignore[no-untyped-call]
        places = places or [axes.get_position(original=True) for axes in paper.axes]
        frame = Image.frombytes("RGBA", size, pixels).convert("RGB")
        # With a given palette Pillow dithers, which is what keeps smooth fields free of bands.
        frames.append(frame.quantize(palette=palette))
    pauses = [_PAUSE_MS if step in rests else _FRAME_MS for step in shown]
    frames[0].save(path, save_all=True, append_images=frames[1:], duration=pauses, loop=0)
