"""What a file that is dropped on the page is for."""

from pathlib import Path

from pestolab.errors import InputError
from pestolab.io.images import is_image
from pestolab.mapping.boundary import BOUNDARY_SUFFIXES
from pestolab_dashboard.framework.page import Outcome
from pestolab_dashboard.framework.state import ZOOM, State, address
from pestolab_dashboard.pages.data import options as o
from pestolab_dashboard.pages.data import work
from pestolab_dashboard.pages.data.uploads import Uploads


def dropped(uploads: Uploads, state: State, key: str) -> Outcome:
    """A file that the address names keeps its choices, and no table replaces a fit unasked."""
    name = uploads.find(key).name
    if key in (state[one.key] for one in (o.FILE, o.POINTS, o.BOUNDARY)):
        return Outcome()
    if Path(name).suffix.lower() in BOUNDARY_SUFFIXES and state[o.FILE.key]:
        return Outcome({o.BOUNDARY.key: key, ZOOM.key: None})
    if not is_image(name) and _has_fit(uploads, state):
        return Outcome({o.OFFERED.key: key})
    return Outcome(go_to=address("/data", {o.FILE.key: key}))


def _has_fit(uploads: Uploads, state: State) -> bool:
    try:
        return work.fitted_so_far(uploads, state) is not None
    except InputError:
        return False
