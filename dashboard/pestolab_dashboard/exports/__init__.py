"""The exports that every page with figures gets."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from pestolab_dashboard.framework.page import Download, Page
from pestolab_dashboard.framework.state import EXPORT_SIZE, State


def _still(page: Page, state: State, path: Path) -> None:
    from pestolab.figures.printed import save, sheet

    save(sheet(list(page.figures(state).values()), state.text(EXPORT_SIZE.key)), path)


def _numbers(page: Page, state: State, path: Path) -> None:
    from pestolab.io.write_csv import write_csv
    from pestolab_dashboard.exports.numbers import table

    write_csv(table(list(page.figures(state).values())), path)


def figure_exports(page: Page) -> dict[str, Download]:
    from pestolab_dashboard.exports.animation import write_gif
    from pestolab_dashboard.exports.talk_html import write_view

    def entry(label: str, end: str, write: Callable[..., None], flag: str = "figures") -> Download:
        return Download(label, f"pestolab-{page.name}{end}", partial(write, page), flag)

    exports = {k: entry(f"Figure as {k.upper()}", f".{k}", _still) for k in ("png", "svg", "pdf")}
    exports["numbers"] = entry("Its numbers as CSV", "-numbers.csv", _numbers)
    if page.step_view:
        exports["gif"] = entry("The greedy run as a GIF", ".gif", write_gif, "steps")
        exports["html"] = entry("Offline page with a step slider", ".html", write_view, "steps")
    return exports
