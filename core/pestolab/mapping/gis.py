"""What places a map in a GIS: its coordinate system, left to pyproj, and a GeoJSON boundary."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from pyproj import CRS, Transformer
from pyproj.exceptions import CRSError, ProjError
from shapely.affinity import translate
from shapely.errors import ShapelyError
from shapely.geometry import shape

from pestolab.errors import InputError
from pestolab.io.atomic import AnyPath
from pestolab.io.limits import MAX_BYTES, check_limit
from pestolab.mapping.model import Placed
from pestolab.runtime.arrays import Floats

_WGS84 = "EPSG:4326"
_RASTER_AXES = (("x", "y"), ("longitude", "latitude"))


def coordinate_system(source: Placed, epsg: int | None = None) -> CRS | None:
    """The system of the first two inputs, if known. A code that cannot be theirs is refused."""
    coverage = source.coverage
    if epsg is None and source.crs and coverage.inputs[:2] in _RASTER_AXES:
        return CRS(source.crs)
    if epsg is None:
        return CRS(_WGS84) if coverage.globe else None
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


@dataclass(frozen=True, eq=False)
class Boundary:
    """An area, in the coordinates of a map's first two inputs."""

    name: str
    area: shapely.Geometry

    def contains(self, points: Floats) -> NDArray[np.bool_]:
        """Which points lie in the area or on its edge."""
        area = shapely.force_2d(self.area)  # a copy, since threads cannot share a prepared one
        shapely.prepare(area)
        return np.asarray(shapely.intersects_xy(area, points[:, 0], points[:, 1]))

    def outlines(self) -> list[Floats]:
        """The edges of the area and of its holes, with as much detail as a screen shows."""
        west, south, east, north = self.area.bounds
        coarse = self.area.simplify(max(east - west, north - south) / 5000)
        return list(map(shapely.get_coordinates, shapely.get_rings(shapely.get_parts(coarse))))


def read_boundary(
    path: AnyPath, source: Placed, *, epsg: int | None = None, name: str | None = None
) -> Boundary:
    """Those polygons of a GeoJSON file that reach the data, in the data's coordinates.

    They are reprojected if the data's system is known: `epsg` names it. Otherwise they must be
    in the data's coordinates already.
    """
    name, coverage = name or Path(path).name, source.coverage
    if len(coverage.inputs) < 2:
        raise InputError(f"{name}: a boundary needs a map with two inputs")
    system = coordinate_system(source, epsg)
    polygons, own_system = _read_polygons(Path(path), name)
    if system and own_system and system != own_system:
        project = Transformer.from_crs(own_system, system, always_xy=True).transform
        polygons = shapely.transform(polygons, lambda xy: np.column_stack(project(*xy.T)))
        polygons = polygons[np.isfinite(shapely.length(polygons))]
    if coverage.globe:  # the data's longitudes may run past 180
        turned = [translate(polygon, turn) for polygon in polygons for turn in (-360, 0, 360)]
        polygons = np.array(turned, object)
    polygons = shapely.make_valid(polygons)
    reach = shapely.intersects(polygons, shapely.box(*coverage.low[:2], *coverage.high[:2]))
    area = shapely.union_all(polygons[reach]).buffer(0)
    if area.is_empty:
        advice = "" if system else "; if it is in degrees, give the EPSG code of the data"
        raise InputError(f"{name}: the boundary lies wholly outside the data{advice}")
    return Boundary(name, area)


def _read_polygons(path: Path, name: str) -> tuple[NDArray[Any], CRS | None]:
    """The file's polygons, and their system: the one it names, or else degrees if they can be."""
    try:
        check_limit(name, path.stat().st_size, MAX_BYTES, "bytes")
        content = json.loads(path.read_bytes())
        polygons = shapely.force_2d(np.array(_polygons(content), object))
        named = content.get("crs") and CRS(content["crs"]["properties"]["name"])
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from None
    except (ValueError, LookupError, TypeError, AttributeError, ShapelyError, ProjError) as error:
        raise InputError(f"{name} is not valid GeoJSON: {str(error)[:100]}") from None
    if not len(polygons):
        raise InputError(f"{name} holds no polygon")
    in_degrees = np.all(np.abs(shapely.get_coordinates(polygons)) <= (360, 90))
    return polygons, named or (CRS(_WGS84) if in_degrees else None)


def _polygons(item: Any) -> list[shapely.Geometry]:
    if item["type"] in ("Polygon", "MultiPolygon"):
        return list(shapely.get_parts(shape(item)))
    members = item.get("features") or item.get("geometries") or [item.get("geometry")]
    return [polygon for member in members if member for polygon in _polygons(member)]
