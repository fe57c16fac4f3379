"""The files that views and talks become. Each writer is imported when it is first used."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from pestolab.errors import look_up
from pestolab_dashboard.framework.page import Download, Page
from pestolab_dashboard.framework.state import EXPORT_SIZE, State, address
from pestolab_dashboard.talks.scenes import Scene, Talk


def hand_over(talk: Talk, pages: Mapping[str, Page], path: Path, notes: bool = False) -> None:
    """Write the talk as the path's ending says. The speaker's `notes` are left out unless asked."""
    from pestolab_dashboard.exports import talk_html, talk_pdf

    writers = {".html": talk_html, ".pdf": talk_pdf}
    look_up("the output's ending", path.suffix.lower(), writers).write(talk, pages, path, notes)


def _write(kind: str, page: Page, state: State, path: Path) -> None:
    from pestolab.figures.printed import save, sheet
    from pestolab.io.write_csv import write_csv
    from pestolab_dashboard.exports import animation, numbers, talk_html

    if kind == "gif":
        animation.write_gif(page, state, path)
    elif kind == "html":
        # One view is a talk of one scene, in the look of the dashboard.
        talk = Talk(f"{page.title} · pestolab", (Scene(address(page.path, state.given)),))
        talk_html.write(talk, {page.name: page}, path, presenting=False)
    elif kind == "numbers":
        write_csv(numbers.table(list(page.figures(state).values())), path)
    else:
        save(sheet(list(page.figures(state).values()), state.text(EXPORT_SIZE.key)), path)


def figure_exports(page: Page) -> dict[str, Download]:
    """Those that every page with figures gets."""

    def entry(kind: str, label: str, end: str = "", flag: str = "figures") -> Download:
        name = f"pestolab-{page.name}{end or '.' + kind}"
        return Download(label, name, partial(_write, kind, page), flag)

    exports = {kind: entry(kind, f"Figure as {kind.upper()}") for kind in ("png", "svg", "pdf")}
    exports["numbers"] = entry("numbers", "Its numbers as CSV", "-numbers.csv")
    if page.step_view:
        exports["gif"] = entry("gif", "The greedy run as a GIF", flag="steps")
        exports["html"] = entry("html", "Offline page with a step slider", flag="steps")
    return exports
