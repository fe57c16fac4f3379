"""The Data page: from a dropped file to a map.

`work`, `view` and `exports` load pandas, so they are imported on the first visit.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import IO, Any

from pestolab_dashboard.components.slots import STEP_PARAMETERS
from pestolab_dashboard.framework.page import Download, Outcome, Page, Workspace
from pestolab_dashboard.framework.state import address
from pestolab_dashboard.pages.data import options as o
from pestolab_dashboard.pages.data.layout import DOWNLOADS, layout
from pestolab_dashboard.pages.data.uploads import Uploads


def page(workspace: Workspace) -> Page:
    uploads = Uploads(workspace.folder / "uploads", workspace.on_exit)

    def later(module: str, name: str, *first: object) -> Callable[..., Any]:
        """A function of a state's `Work`, from a module that is imported when it is called."""
        load = partial(import_module, package=__name__)
        return lambda state, *rest: getattr(load(module), name)(
            *first, load(".work").Work(uploads, state), *rest
        )

    def open_file(stream: IO[bytes], name: str) -> Outcome:
        key = uploads.add(stream, name)
        return Outcome(go_to=address("/data", {o.FILE.key: key}), follow_up=("dropped", key))

    def attach(changes: Callable[[str], Any]) -> Callable[[IO[bytes], str], Outcome]:
        return lambda stream, name: Outcome(changes(uploads.add(stream, name)))

    return Page(
        "data",
        "/data",
        "Data",
        (*o.OPTIONS, *STEP_PARAMETERS),
        layout,
        later(".view", "view"),
        later(".view", "step_view"),
        downloads={
            kind: Download(label, f"pestolab-{file}", later(".exports", "write", kind), flag)
            for kind, (label, file, flag) in DOWNLOADS.items()
        },
        upload=open_file,
        attachments={
            "data": lambda stream, name: replace(open_file(stream, name), follow_up=None),
            "points": attach(o.as_points),
            "boundary": attach(o.as_boundary),
        },
        actions={"dropped": later(".view", "dropped")},
        script=later(".exports", "script"),
        needs=lambda state: [need for f in o.FILES for need in uploads.needs(state.text(f.key))],
    )
