"""The Data page's parameters."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from typing import cast

from pestolab.fit_options import FIT_OPTIONS, open_choice, open_number
from pestolab.inputs.parameters import Choice, Number, Parameter, Value, log_stops
from pestolab.io.cells import DATE_ORDERS, DECIMAL_MARKS, SEPARATORS
from pestolab_dashboard.components.slots import STEP
from pestolab_dashboard.framework.state import ZOOM, toggle

EXAMPLE, NONE = "example", "none"
_HUGE = 1e100
_MOST_INPUTS = 50


class _Date(Parameter):
    def parse(self, given: Value) -> str:
        try:
            return datetime.fromisoformat(str(given)).isoformat(" ")
        except ValueError:
            raise self.refuse(given, "like 2024-05-31 or 2024-05-31 12:00") from None


def _menu(key: str, label: str, help: str, names: Iterable[str]) -> Choice:
    return open_choice(key, label, help, {n: n.replace("-", " ").capitalize() for n in names})


FILE = Parameter("file", "File", "The file in view.", "")
POINTS = Parameter("points", "Your points", "A table of places at which to predict.", "")
BOUNDARY = Parameter(
    "boundary", "Boundary", "A GeoJSON file. The map and its exports show only its polygons.", ""
)
FILES = FILE, POINTS, BOUNDARY
OFFERED = Parameter("offered", "Dropped file", "A file whose use is still to be chosen.", "")
PAUSED = toggle("paused", "Cancelled", "Whether the fit has been cancelled.")

# Columns go by their number in the table, since a name may hold anything.
INPUTS = Parameter("inputs", "Inputs", "The coordinates. The first goes across, the second up.", "")
VALUE = Parameter("value", "Value", "The measured quantity to map.", "")
ERROR = Parameter("error", "Error", "A column with the sd of each value, if there is one.", "")
GEOGRAPHIC = toggle("geographic", "Longitude, latitude", "Measure distances on the globe, in km.")
STRAYS = toggle("strays", "Show far-off points", "Stretch the map to points far from all others.")
SCALE = open_choice(
    "scale",
    "Values",
    "Amounts that crowd towards zero are kept from going below it. The logarithm keeps them "
    "above it, and often suits those that span decades.",
    {"free": "Any sign", "floor": "Never below zero", "log": "Positive: fit the logarithm"},
)

METHOD, KERNEL, RIDGE = FIT_OPTIONS["method"], FIT_OPTIONS["kernel"], FIT_OPTIONS["regularization"]
NOISE, TREND, WILD = FIT_OPTIONS["noise"], FIT_OPTIONS["trend"], FIT_OPTIONS["wild"]
MOST, STOPPING, SHAPE = FIT_OPTIONS["max_centers"], FIT_OPTIONS["stopping"], FIT_OPTIONS["shape"]
SHAPE = replace(SHAPE, help=f"{SHAPE.help} In 1/input units, or 1/km.")
SCALING, START = cast(Choice, FIT_OPTIONS["scaling"]), cast(Number, FIT_OPTIONS["start"])
#: These go to `fit_map` under their own keys.
FIT = tuple(FIT_OPTIONS.values())
_BASIC = {option.key for option in (METHOD, KERNEL, SHAPE, RIDGE, NOISE)}
ADVANCED = tuple(option for option in FIT if option.key not in _BASIC)

SHEET = Parameter("sheet", "Sheet", "The sheet of a workbook, by name.", "")
SEPARATOR = _menu("separator", "Separator", "What stands between the cells of a row.", SEPARATORS)
DECIMAL = _menu("decimal", "Decimal mark", "1.5 or 1,5.", DECIMAL_MARKS)
DATES = _menu("dates", "Order of dates", "What comes first in 01/02/03.", DATE_ORDERS)
ENCODING = open_choice(
    "encoding",
    "Encoding",
    "If names look wrong, choose the script in which the file was saved.",
    {
        **{"utf-8": "UTF-8", "cp1252": "Western", "cp1250": "Central European"},
        **{"cp1257": "Baltic", "cp1254": "Turkish", "cp1251": "Cyrillic", "cp1253": "Greek"},
        **{"gb18030": "Simplified Chinese", "cp950": "Traditional Chinese"},
        **{"cp932": "Japanese", "cp949": "Korean"},
    },
)
NO_DATA = Parameter(
    "no_data", "No-data code", "What marks a gap, as in -99; n.d., or “none” if nothing does.", ""
)
SAMPLES = replace(
    open_number("samples", "Samples", "How many pixels or cells to draw.", 3),
    stops=log_stops(100, 1e6, 6),
)
IMAGE_NOISE = Number(
    "image_noise",
    "Added noise",
    "The sd of the noise added to the brightness, which runs from 0 to 1.",
    0.05,
    0,
    10,
    tuple(k / 100 for k in range(51)),
)
#: These go to `open_table` under their own keys.
READING = (SHEET, SEPARATOR, DECIMAL, ENCODING, DATES, NO_DATA, SAMPLES, IMAGE_NOISE)

ACROSS = Number(
    "across", "Across", "The input along the map's width.", 1, 1, _MOST_INPUTS, (), True
)
UP = Number("up", "Up", "The input along the map's height.", 2, 1, _MOST_INPUTS, (), True)
_EACH = range(1, _MOST_INPUTS + 1)
HELD = [Number(f"at{k}", f"Input {k}", "Where to slice it.", 0, -_HUGE, _HUGE) for k in _EACH]
#: The same for inputs that are dates, as typed.
HELD_DATES = [_Date(f"on{k}", "The date", "The date and time of the slice.", "") for k in _EACH]
MATCHED = [Parameter(f"match{k}", f"Input {k}", "Its column among your points.", "") for k in _EACH]
MASK = toggle("mask", "Hide cells far from data", "They are left empty in exports too.", True)
RADIUS = open_number(
    "radius",
    "Mask radius",
    "How far from the nearest node a cell is hidden: in km on the globe, in input units for one "
    "input or two of like range, and else in shares of each input's range.",
    1e-100,
)
SUGGEST = Number(
    "suggest",
    "Measure next",
    "How many new places to suggest: each is the least known once those before it are measured.",
    0,
    0,
    200,
    tuple(range(21)),
    True,
)
GRID = Number(
    "grid", "Grid size", "Cells along an exported grid's longer side.", 200, 2, 5000, (), True
)
EPSG = Number(
    "epsg",
    "EPSG code",
    "The projection of the inputs, for GeoTIFF, NetCDF and a boundary in degrees.",
    NONE,
    1024,
    999_999,
    (),
    True,
    (NONE,),
)
SECOND = Choice(
    "second",
    "Right map",
    "What to show beside the fit.",
    "std",
    {
        "std": "Uncertainty: one sd",
        "residuals": "Residuals",
        "data": "Measurements",
        "footprint": "Kernel footprint",
        NONE: "None: larger fit",
    },
)
NODES = toggle("nodes", "Points", "Draw the measurements on the fit.", default=True)
CENTERS = toggle("centres", "Centres", "Mark the centres. They show unasked at a step of your own.")
VALIDATION = open_choice(
    "validation",
    "Cross-validation",
    "Each of five parts of the data is predicted from the other four. Whole areas are a harder "
    "test than random rows. Very large tables wait for your choice.",
    {"rows": "Random rows", "areas": "Whole areas", NONE: "None"},
)

OPTIONS = (
    *(FILE, POINTS, PAUSED, INPUTS, VALUE, ERROR, GEOGRAPHIC, STRAYS, SCALE, *FIT, *READING),
    *(BOUNDARY, OFFERED, *MATCHED, *HELD_DATES),
    *(ACROSS, UP, *HELD, MASK, RADIUS, SUGGEST, GRID, EPSG, SECOND, NODES, CENTERS, VALIDATION),
)

#: What suits one set of columns only, and so is reset when they change. A number that is typed for
#: the fit is in the data's units, or counts their rows.
OF_THE_ERROR = (STEP.key, NOISE.key)
_OF_THE_FIT = (STEP, ZOOM, *HELD, *HELD_DATES, *(one for one in FIT if isinstance(one, Number)))
OF_THE_VALUE = tuple(one.key for one in (*_OF_THE_FIT, SCALE, WILD))
OF_THE_PLACES = tuple(one.key for one in (*_OF_THE_FIT, ACROSS, UP, RADIUS, *MATCHED))
OF_THE_INPUTS = (*OF_THE_PLACES, GEOGRAPHIC.key)
OF_THE_TABLE = (*OF_THE_INPUTS, SCALE.key, INPUTS.key, VALUE.key, ERROR.key)


def as_points(key: str | None) -> dict[str, str | None]:
    """The changes that make this file the table of points, or with None take it away."""
    return dict.fromkeys(one.key for one in (OFFERED, *MATCHED)) | {POINTS.key: key}


def as_boundary(key: str | None) -> dict[str, str | None]:
    """The changes that make this file the boundary, or with None take it away."""
    return {BOUNDARY.key: key, ZOOM.key: None}
