"""Opening a model file as what was saved in it."""

from typing import TYPE_CHECKING

from pestolab.io import model_file
from pestolab.io.atomic import AnyPath
from pestolab.model import Fit

if TYPE_CHECKING:
    from pestolab.mapping import MapModel

#: The entry of a file's metadata that makes it a map model.
MAP_KEY = "map"


def load(path: AnyPath) -> "Fit | MapModel":
    """The `Fit` or the map model that was saved. Either predicts in the units of its data."""
    fit = model_file.load(path)
    if MAP_KEY not in fit.metadata:
        return fit
    from pestolab.mapping import MapModel  # which imports pandas

    return MapModel.from_fit(fit)
