"""Coordinate systems. What an EPSG code means is left to pyproj."""

import numpy as np
from pyproj import CRS
from pyproj.exceptions import CRSError

from pestolab.errors import InputError
from pestolab.mapping.model import Placed

WGS84 = "EPSG:4326"
_RASTER_AXES = (("x", "y"), ("longitude", "latitude"))


def coordinate_system(source: Placed, epsg: int | None = None) -> CRS | None:
    """The system of the first two inputs, if known. A code that cannot be theirs is refused."""
    coverage = source.coverage
    if epsg is None and source.crs and coverage.inputs[:2] in _RASTER_AXES:
        return CRS(source.crs)
    if epsg is None:
        return CRS(WGS84) if coverage.globe else None
    try:
        system = CRS.from_epsg(epsg).to_2d()
    except CRSError:
        raise InputError(f"{epsg} is not the EPSG code of a coordinate system") from None
    called = f"EPSG:{epsg} ({system.name})"
    if len(coverage.inputs) < 2 or not (system.is_projected or system.is_geographic):
        raise InputError(f"{called} cannot place {', '.join(coverage.inputs[:2])} on a map")
    unit, places = system.axis_info[0].unit_name, " and ".join(coverage.inputs[:2])
    if coverage.globe and not unit.startswith("degree"):
        raise InputError(
            f"{called} has the unit {unit}, but {places} are degrees; leave the code out, or "
            "choose projected columns as the inputs"
        )
    if system.is_geographic and np.any(np.abs([coverage.low, coverage.high])[:, :2] > (540, 100)):
        raise InputError(f"{called} is in degrees, but {places} are not")
    return system
