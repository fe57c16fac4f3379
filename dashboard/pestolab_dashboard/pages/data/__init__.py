"""The Data page: from a dropped file to a map."""

from collections.abc import Callable
from importlib import import_module
from typing import IO, Any

from pestolab_dashboard.components.slots import STEP_PARAMETERS
from pestolab_dashboard.framework.page import Download, Outcome, Page, Workspace
from pestolab_dashboard.framework.state import address
from pestolab_dashboard.pages.data.jobs import Jobs
from pestolab_dashboard.pages.data.layout import layout
from pestolab_dashboard.pages.data.options import FILE, OPTIONS, POINTS
from pestolab_dashboard.pages.data.uploads import Uploads

# The label, the file, the function of `exports` that writes it, and the flag that it needs.
_DOWNLOADS = {
    "csv": ("Grid as CSV", "grid.csv", "grid", "fitted"),
    "nc": ("Grid as NetCDF", "grid.nc", "grid", "fitted"),
    "tif": ("Grid as GeoTIFF", "grid.tif", "grid", "surface"),
    "rows": ("The table with predictions", "table.csv", "rows", "fitted"),
    "points": ("Predictions at your points", "predictions.csv", "points", "points"),
    "sites": ("Places to measure next", "measure-next.csv", "sites", "sites"),
    "centers": ("Centres as CSV", "centres.csv", "centers", "fitted"),
    "model": ("Model", "model.pesto", "model", "fitted"),
}


def page(workspace: Workspace) -> Page:
    uploads, jobs = Uploads(workspace.folder / "uploads", workspace.on_exit), Jobs()
    workspace.on_exit.callback(jobs.close)

    def late(module: str, function: str) -> Callable[..., Any]:
        """These modules bring pandas, which the other pages should not wait for."""

        def call(*arguments: Any) -> Any:
            work = import_module(f"{__name__}.work").Work(uploads, jobs)
            return getattr(import_module(f"{__name__}.{module}"), function)(work, *arguments)

        return call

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
        late("view", "view"),
        late("view", "frame"),
        downloads={
            kind: Download(label, f"pestolab-{file}", late("exports", writer), flag)
            for kind, (label, file, writer, flag) in _DOWNLOADS.items()
        },
        upload=open_file,
        attachments={"points": attach_points},
        script=late("exports", "script"),
    )
