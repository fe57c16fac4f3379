"""Opening a model file as what was saved in it."""

from typing import TYPE_CHECKING

from pestolab import model_file
from pestolab.fitting import completed
from pestolab.io.atomic import AnyPath
from pestolab.model import Fit

if TYPE_CHECKING:
    from pestolab.mapping import MapModel


def load(path: AnyPath) -> "Fit | MapModel":
    """The `Fit` or the map model that was saved. Either predicts in the units of its data."""
    surface, record = model_file.read(path)
    if record is None:
        return completed(surface)
    from pestolab.mapping import MapModel  # which imports pandas

    return MapModel.from_fit(completed(surface), record)
