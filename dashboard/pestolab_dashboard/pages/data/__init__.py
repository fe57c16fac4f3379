"""The Data page: from a dropped file to a map.

`view` and `exports` load pandas, so they are imported on the first visit.
"""

from functools import partial
from pathlib import Path
from typing import IO

from pestolab_dashboard.components.slots import STEP_PARAMETERS
from pestolab_dashboard.framework.page import Download, Outcome, Page, View, Workspace
from pestolab_dashboard.framework.state import State, address
from pestolab_dashboard.pages.data.layout import DOWNLOADS, Contents, layout
from pestolab_dashboard.pages.data.options import FILE, OPTIONS, POINTS
from pestolab_dashboard.pages.data.uploads import Uploads


def page(workspace: Workspace) -> Page:
    uploads = Uploads(workspace.folder / "uploads", workspace.on_exit)

    def view(state: State) -> View:
        from pestolab_dashboard.pages.data.view import view

        return view(uploads, state)

    def step_view(state: State) -> View:
        from pestolab_dashboard.pages.data.view import step_view

        return step_view(uploads, state)

    def write(contents: Contents, state: State, path: Path) -> None:
        from pestolab_dashboard.pages.data.exports import write

        write(contents, uploads, state, path)

    def script(state: State) -> str:
        from pestolab_dashboard.pages.data.exports import script

        return script(uploads, state)

    def open_file(stream: IO[bytes], name: str) -> Outcome:
        return Outcome(go_to=address("/data", {FILE.key: uploads.add(stream, name)}))

    def attach_points(stream: IO[bytes], name: str) -> Outcome:
        return Outcome({POINTS.key: uploads.add(stream, name)})

    return Page(
        "data",
        "/data",
        "Data",
        (*OPTIONS, *STEP_PARAMETERS),
        layout,
        view,
        step_view,
        downloads={
            kind: Download(label, f"pestolab-{file}", partial(write, contents), flag)
            for kind, (label, file, contents, flag) in DOWNLOADS.items()
        },
        upload=open_file,
        attachments={"points": attach_points},
        script=script,
    )
