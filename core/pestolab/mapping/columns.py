"""Which columns of a table are the inputs, the value and its error."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from pestolab.errors import InputError
from pestolab.io.cells import parse_numbers
from pestolab.io.table import Table

MAX_INPUTS = 50


def _vocabulary(words: str) -> frozenset[str]:
    return frozenset(words.split())


_LONGITUDE = _vocabulary("lon long lng longitude longitud longitudine längengrad länge долгота")
_LATITUDE = _vocabulary("lat latitude latitud latitudine breitengrad breite широта")
# East and north of each kind of map coordinates, the surest kind first.
_AXES = (
    (_LONGITUDE, _LATITUDE),
    (_vocabulary("easting eastings rechtswert"), _vocabulary("northing northings hochwert")),
    (_vocabulary("x xcoord utmx"), _vocabulary("y ycoord utmy")),
    (_vocabulary("east e utme"), _vocabulary("north n utmn")),
)
_QUALIFIERS = _vocabulary(
    "m km cm mm um μm ft px meters metres deg degree degrees dd decimal coord coords coordinate "
    "pos position utm wgs point site station gps grid"
)
_IDS = _vocabulary("id fid oid objectid uid index idx rowname rownames unnamed")
_COUNTERS = _vocabulary("row no nr num number n i obs sample station site point record case column")
_ERRORS = _vocabulary("error err errors sd std stdev stddev sigma σ se sem uncertainty unc noise")
_VALUES = _vocabulary("value values val target response output measurement")
_TIMES = _vocabulary("time times year date day")
_SURROUNDINGS = _vocabulary("height elev elevation alt altitude depth dist distance") | _TIMES


@dataclass(frozen=True)
class Columns:
    """The roles of a table's columns. On a map the first input goes across and the second up."""

    inputs: tuple[str, ...]
    value: str
    error: str | None = None
    geographic: bool = False  # the first two inputs are longitude and latitude in degrees


def choose_columns(
    table: Table,
    inputs: Sequence[str | int] | None = None,
    value: str | int | None = None,
    error: str | int | Literal[False] | None = None,
    geographic: bool | None = None,
) -> Columns:
    """Keep what is given, by name or number, and guess what is None. `error=False` means none."""
    chosen = [table.find(column) for column in inputs or ()]
    value = None if value is None else table.find(value)
    error_name = None if error is None or error is False else table.find(error)
    taken = [name for name in (*chosen, value, error_name) if name is not None]
    if repeated := [name for name in taken if taken.count(name) > 1]:
        raise InputError(f"column {repeated[0]!r} is chosen twice")

    free = [name for name in table.numeric_columns if name not in taken]
    free = [name for name in free if not _is_label(table, name, len(free) + len(taken))]
    errors = [name for name in free if _ERRORS & set(_words(name))]
    free = [name for name in free if name not in errors]
    pair = _map_axes(chosen or free, _AXES[:2] if chosen else _AXES)
    if pair:
        chosen = [*pair, *(name for name in chosen if name not in pair)]
        free = [name for name in free if name not in pair]
    if value is None and not inputs and pair and not free and _map_axes(pair, _AXES[2:3]):
        chosen, free = [pair[0]], [pair[1]]  # just x and y: a curve
    if value is None and chosen and not free:
        free = errors  # a lone column called noise or error is the value
    if len(free) < (not chosen) + (value is None):
        raise InputError(
            f"{table.name}: cannot tell the inputs and the value; choose them from "
            + ", ".join(map(repr, table.columns[:20]))
        )
    if value is None:
        value = _guess_value(table, free) if chosen else _guess_response(free)
    if not chosen:
        chosen = [name for name in free if name != value]
    elif not inputs and [_words(name) for name in chosen] == [["x"], ["y"]]:
        chosen += [name for name in free if _words(name) == ["z"] and name != value][:1]
    if len(chosen) > MAX_INPUTS:
        raise InputError(f"{len(chosen)} input columns are too many; choose up to {MAX_INPUTS}")
    if error is None:
        error_name = _guess_error(value, [name for name in errors if name != value])
    if geographic is None:
        geographic = _map_axes(chosen, _AXES[:1]) is not None and _in_degrees(table, chosen)
    if geographic and len(chosen) < 2:
        raise InputError("longitude and latitude need two input columns")
    return Columns(tuple(chosen), value, error_name, geographic)


def find_inputs(table: Table, names: Sequence[str], geographic: bool) -> tuple[str, ...]:
    """The columns of a table of points that hold a model's inputs.

    They go by name. Only where one side has no names do they go by position.
    """
    unnamed = not table.has_header or all(re.fullmatch(r"column \d+", name) for name in names)
    if unnamed and len(table.numeric_columns) == len(names):
        return table.numeric_columns
    try:
        return tuple(table.find(name) for name in names)
    except InputError as error:
        if geographic and len(names) == 2 and (pair := _map_axes(table.columns, _AXES[:1])):
            return pair
        raise InputError(f"{error}; the model's inputs are {', '.join(names)}") from None


def _words(name: str) -> list[str]:
    """The words of a name without its bracketed unit: 'windSpeed_x (m/s)' is wind, speed, x."""
    name = re.sub(r"(?<=\S)\s*[(\[].*?[)\]]", " ", unicodedata.normalize("NFKC", name))
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def _map_axes(
    names: Sequence[str], kinds: Sequence[tuple[frozenset[str], frozenset[str]]]
) -> tuple[str, str] | None:
    """The east and north columns, if the names tell."""
    cores = {
        name: "".join(w for w in _words(name) if w not in _QUALIFIERS and not _is_code(w))
        for name in names
    }
    for kind in kinds:
        east, north = ([name for name in names if cores[name] in words] for words in kind)
        if east and north:
            return east[0], north[0]
    return None


def _is_code(word: str) -> bool:
    return word.isdecimal() and len(word) > 1  # as in WGS84 or UTM32, but not x1


def _sample(table: Table, name: str) -> pd.Series:
    """Up to some thousand cells from all over a column, as far as they are readable."""
    column = table.frame[name].iloc[:: max(1, len(table) // 5000)]
    try:
        return pd.Series(parse_numbers(column, table.decimal))
    except InputError:  # no reason to pass it over: once it is chosen, the fault is named
        return pd.to_numeric(column, errors="coerce").astype(float).dropna()


def _is_label(table: Table, name: str, columns: int) -> bool:
    """Whether a column identifies rows or never changes, and so measures nothing."""
    words, values = _words(name), _sample(table, name).dropna()
    if words and (words[-1] in _IDS or words[0] in _IDS) and (values % 1 == 0).all():
        return len(words) == 1 or words[-1] != "index" or values.is_unique
    if len(values) > 1 and values.nunique() == 1 and table.frame[name].nunique() == 1:
        return not set(words) & (_ERRORS | _VALUES | {"z"})
    if columns <= 2 or not len(values) or not (values % 1 == 0).all() or not values.is_unique:
        return False
    if set(words) <= _COUNTERS or (words[0] == "column" and table.has_header):
        return name == table.columns[0] or values.is_monotonic_increasing
    is_axis = any({*words} & (east | north | _SURROUNDINGS) for east, north in _AXES)
    first = table.frame[name].head(100).tolist()
    return not is_axis and first in (list(range(len(first))), list(range(1, len(first) + 1)))


def _guess_value(table: Table, names: Sequence[str]) -> str:
    """Beside coordinates: the last column that looks most like a full set of measurements."""

    def merit(name: str) -> tuple[bool, ...]:
        words, values = set(_words(name)), _sample(table, name)
        is_class = (values.dropna() % 1 == 0).all() and 0 < values.nunique() <= len(values) / 20
        complete = values.notna().all()
        return bool(words & _VALUES), not is_class, not words & _SURROUNDINGS, complete

    return max(reversed(names), key=merit)


def _guess_response(names: Sequence[str]) -> str:
    """Without coordinates: the column that is called the value, else the last but for times."""
    words = {name: set(_words(name)) for name in reversed(names)}
    return max(words, key=lambda n: (bool(words[n] & (_VALUES | {"y"})), not words[n] <= _TIMES))


def _guess_error(value: str, names: Sequence[str]) -> str | None:
    """The error column whose other words all occur in the value's name."""
    subjects = {name: set(_words(name)) - _ERRORS - {"standard", "dev", "of"} for name in names}
    matches = [name for name in names if subjects[name] <= set(_words(value))]
    return max(matches, key=lambda name: len(subjects[name]), default=None)


def _in_degrees(table: Table, inputs: Sequence[str]) -> bool:
    east, north = (np.abs(_sample(table, name)).quantile(0.8) for name in inputs[:2])
    return not (east > 360 or north > 90)
