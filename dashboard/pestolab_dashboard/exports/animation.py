"""The greedy run as a GIF."""

from dataclasses import replace
from pathlib import Path

from pestolab.figures.specs import Chart, Figure, Mark
from pestolab_dashboard.exports.steps import figures_at, spread, steps_of
from pestolab_dashboard.framework.page import Page
from pestolab_dashboard.framework.state import State

_FRAMES = 36
_DPI = 120
_FRAME_MS, _PAUSE_MS = 180, 1400


def _with_cursor(figure: Figure, step: int) -> Figure:
    if isinstance(figure, Chart) and figure.by_step:
        return replace(figure, marks=[*figure.marks, Mark(f"Step {step}", step, "ink")])
    return figure


def write_gif(page: Page, state: State, path: Path) -> None:
    """It pauses on the current step and on the last."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from PIL import Image

    from pestolab.figures.printed import sheet

    view = page.view(state)
    steps, still = steps_of(view), view.zoomed(state)
    shown = spread(steps, _FRAMES)
    frames, places = [], None
    for step in shown:
        figures = still | figures_at(page, state, step)
        paper = sheet([_with_cursor(figure, step) for figure in figures.values()])
        paper.set_dpi(_DPI)
        canvas = FigureCanvasAgg(paper)
        if places:
            # One layout for all frames: it is the slow part, and the axes must not jitter.
            paper.set_layout_engine("none")
            for axes, place in zip(paper.axes, places, strict=True):
                axes.set_position(place)
        pixels, size = canvas.print_to_buffer()  # type: ignore[no-untyped-call]
        places = places or [axes.get_position(original=True) for axes in paper.axes]
        frames.append(
            Image.frombytes("RGBA", size, pixels)
            .convert("RGB")
            .quantize(method=Image.Quantize.FASTOCTREE)
        )
    pauses = [_PAUSE_MS if step in (steps.current, steps.count) else _FRAME_MS for step in shown]
    frames[0].save(path, save_all=True, append_images=frames[1:], duration=pauses, loop=0)
