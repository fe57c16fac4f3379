"""The exports that every page with figures gets."""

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

    stem = f"pestolab-{page.name}"
    exports = {
        kind: Download(
            f"Figure as {kind.upper()}", f"{stem}.{kind}", partial(_still, page), "figures"
        )
        for kind in ("png", "svg", "pdf")
    }
    exports["numbers"] = Download(
        "Its numbers as CSV", f"{stem}-numbers.csv", partial(_numbers, page), "figures"
    )
    if page.step_view:
        for kind, label, write in (
            ("gif", "The greedy run as a GIF", write_gif),
            ("html", "Offline page with a step slider", write_view),
        ):
            exports[kind] = Download(label, f"{stem}.{kind}", partial(write, page), "steps")
    return exports
