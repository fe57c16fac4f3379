"""What a file that is dropped on the page is for."""

from contextlib import suppress
from pathlib import Path

from pestolab.errors import InputError
from pestolab.io.images import is_image
from pestolab.mapping.boundary import BOUNDARY_SUFFIXES
from pestolab_dashboard.framework.page import Gesture, Outcome
from pestolab_dashboard.framework.state import State, address
from pestolab_dashboard.pages.data import choices, work
from pestolab_dashboard.pages.data import options as o
from pestolab_dashboard.pages.data.uploads import Uploads


def dropped(uploads: Uploads, state: State, gesture: Gesture) -> Outcome:
    """A file that the address names keeps its choices, and no table replaces a fit unasked."""
    name = uploads.find(key := gesture.argument).name
    if key in (state[one.key] for one in (o.FILE, o.POINTS, o.BOUNDARY)):
        return Outcome()
    if Path(name).suffix.lower() in BOUNDARY_SUFFIXES and state[o.FILE.key]:
        return Outcome(o.as_boundary(key))
    with suppress(InputError):  # the file in view is gone
        table = work.table_job(uploads, state).result
        if not is_image(name) and table is not None and choices.columns(state, table)[0]:
            return Outcome({o.OFFERED.key: key})
    return Outcome(go_to=address("/data", {o.FILE.key: key}))
