"""The Data page: from a dropped file to a map.

`view` and `exports` load pandas, so they are imported on the first visit.
"""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO

from pestolab_dashboard.components.slots import STEP_PARAMETERS
from pestolab_dashboard.framework.page import Download, Gesture, Outcome, Page, View, Workspace
from pestolab_dashboard.framework.state import ZOOM, State, address
from pestolab_dashboard.pages.data import options as o
from pestolab_dashboard.pages.data.layout import DOWNLOADS, Contents, layout
from pestolab_dashboard.pages.data.uploads import Uploads


def page(workspace: Workspace) -> Page:
    uploads = Uploads(workspace.folder / "uploads", workspace.on_exit)
    files = o.FILE, o.POINTS, o.BOUNDARY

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
        key = uploads.add(stream, name)
        return Outcome(go_to=address("/data", {o.FILE.key: key}), follow_up=("dropped", key))

    def dropped(state: State, gesture: Gesture) -> Outcome:
        from pestolab_dashboard.pages.data.drops import dropped

        return dropped(uploads, state, gesture.argument)

    def open_chosen(stream: IO[bytes], name: str) -> Outcome:
        return replace(open_file(stream, name), follow_up=None)

    def attach_points(stream: IO[bytes], name: str) -> Outcome:
        return Outcome(o.as_points(uploads.add(stream, name)))

    def attach_boundary(stream: IO[bytes], name: str) -> Outcome:
        return Outcome({o.BOUNDARY.key: uploads.add(stream, name), ZOOM.key: None})

    return Page(
        "data",
        "/data",
        "Data",
        (*o.OPTIONS, *STEP_PARAMETERS),
        layout,
        view,
        step_view,
        downloads={
            kind: Download(label, f"pestolab-{file}", partial(write, contents), flag)
            for kind, (label, file, contents, flag) in DOWNLOADS.items()
        },
        upload=open_file,
        attachments={"data": open_chosen, "points": attach_points, "boundary": attach_boundary},
        actions={"dropped": dropped},
        script=script,
        needs=lambda state: [need for one in files for need in uploads.needs(state.text(one.key))],
    )
