"""Opening a model file as what was saved in it."""

from typing import TYPE_CHECKING, Any

from pestolab import model_file
from pestolab.io.atomic import AnyPath
from pestolab.model import Fit

if TYPE_CHECKING:
    from pestolab.mapping import MapModel

#: The entry of a file's metadata that makes it a map model.
MAP_KEY = "map"


def map_record(fit: Fit) -> dict[str, Any] | None:
    """What a map model added to the fit. The user's own metadata may have an entry of that name."""
    record = fit.metadata.get(MAP_KEY)
    return record if isinstance(record, dict) and "version" in record else None


def load(path: AnyPath) -> "Fit | MapModel":
    """The `Fit` or the map model that was saved. Either predicts in the units of its data."""
    fit = model_file.load(path)
    if map_record(fit) is None:
        return fit
    from pestolab.mapping import MapModel  # which imports pandas

    return MapModel.from_fit(fit)
