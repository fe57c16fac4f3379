"""The exports that every page with figures gets."""

from functools import partial
from pathlib import Path

from pestolab_dashboard.framework.page import Download, Page
from pestolab_dashboard.framework.state import State

_PRINT_DPI = 300


def _still(page: Page, state: State, path: Path) -> None:
    from pestolab.figures.printed import sheet

    sheet(list(page.figures(state).values())).savefig(path, dpi=_PRINT_DPI)


def figure_exports(page: Page) -> dict[str, Download]:
    from pestolab_dashboard.exports.animation import write_gif
    from pestolab_dashboard.exports.offline import write_html

    stem = f"pestolab-{page.name}"
    exports = {
        kind: Download(
            f"Figure as {kind.upper()}", f"{stem}.{kind}", partial(_still, page), "figures"
        )
        for kind in ("png", "svg", "pdf")
    }
    if page.step_view:
        for kind, label, write in (
            ("gif", "The greedy run as a GIF", write_gif),
            ("html", "Offline page with a step slider", write_html),
        ):
            exports[kind] = Download(label, f"{stem}.{kind}", partial(write, page), "steps")
    return exports
