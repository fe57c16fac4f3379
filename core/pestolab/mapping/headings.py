"""What the name of a column says about its role."""

import re
import unicodedata
from collections.abc import Sequence


def _vocabulary(words: str) -> frozenset[str]:
    return frozenset(words.split())


Axes = tuple[frozenset[str], frozenset[str]]

#: East and north of each kind of map coordinates.
DEGREES = (
    _vocabulary("lon long lng longitude longitud longitudine längengrad länge laenge долгота"),
    _vocabulary("lat latitude latitud latitudine breitengrad breite широта"),
)
EASTING = (_vocabulary("easting eastings rechtswert"), _vocabulary("northing northings hochwert"))
XY = (_vocabulary("x xcoord utmx xutm"), _vocabulary("y ycoord utmy yutm"))
#: The surest kind comes first.
AXES = (DEGREES, EASTING, XY, (_vocabulary("east e utme ost"), _vocabulary("north n utmn nord")))

IDS = _vocabulary("id fid oid objectid uid index idx rowname rownames unnamed")
COUNTERS = _vocabulary("row no nr num number n i obs sample station site point record case column")
REMARKS = _vocabulary(
    "name label note notes comment comments remark remarks bemerkung group series"
)
#: These may be measured quantities too, as selenium, seawater's density and sound are.
MAYBE_ERRORS = _vocabulary("se sigma σ noise")
ERRORS = MAYBE_ERRORS | _vocabulary(
    "error err errors sd std stdev stddev stderr sem rsd uncertainty unc deviation fehler "
    "messfehler standardfehler unsicherheit messunsicherheit abweichung standardabweichung stabw "
    "erreur incertitude errore incertezza erro incertidumbre fout"
)
VALUES = _vocabulary("value values val target response output measurement wert messwert")
TIMES = _vocabulary(
    "time times timestamp year month week date day doy hour hours zeit jahr monat tag datum stunde"
)
DEPTHS = _vocabulary("depth tiefe teufe profondeur profundidad")
#: These describe where, when or how well something else was measured.
SURROUNDINGS = (TIMES | DEPTHS) | _vocabulary(
    "height elev elevation alt altitude höhe dist distance variance accuracy precision quality flag"
)

_QUALIFIERS = _vocabulary(
    "m km cm mm um μm ft px meters metres deg degree degrees dd decimal coord coords coordinate "
    "koordinate pos position utm wgs etrs nad lv gk rd epsg proj point site station gps grid "
    "centroid center centre"
)
_PERCENT = _vocabulary("percent pct perc prozent rsd")
#: These say that the numbers are shares of something else.
SHARES = _vocabulary("rel relative relativer rsd")
_FILLERS = _vocabulary("standard dev of measurement abs absolute rel relative 1 one") | _PERCENT


def words(name: str) -> list[str]:
    """The words of a name without its bracketed unit: 'windSpeed_x (m/s)' is wind, speed, x."""
    name = re.sub(r"(?<=\S)\s*[(\[].*?[)\]]", " ", unicodedata.normalize("NFKC", name))
    return re.findall(
        r"[^\W\d_]+|\d+",
        re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name).casefold(),
    )


def has_word(name: str, vocabulary: frozenset[str]) -> bool:
    """Whether any word of the name is in the vocabulary."""
    return not vocabulary.isdisjoint(words(name))


def is_error(name: str) -> bool:
    """Whether the name is that of an error, such as 'std_up' or '± (mm)'."""
    return has_word(name, ERRORS) or name.startswith(("±", "+/-"))


def error_of(value: str, names: Sequence[str]) -> str | None:
    """The column of errors whose other words all occur in the value's name."""
    subjects = {name: set(words(name)) - ERRORS - _FILLERS for name in names if name != value}
    matches = [name for name in subjects if subjects[name] <= set(words(value))]
    return max(matches, key=lambda name: (len(subjects[name]), name != "Se"), default=None)


def is_percentage(name: str) -> bool:
    """Whether the name says that the numbers are per cent."""
    return "%" in name or has_word(name, _PERCENT)


def map_axes(names: Sequence[str], kinds: Sequence[Axes] = AXES) -> tuple[str, str] | None:
    """The east and north columns, if the names tell."""
    # A number of several digits is a code, as in WGS84 or UTM32, but x1 is not x.
    cores = {
        name: [w for w in words(name) if w not in _QUALIFIERS and not re.fullmatch(r"\d\d+", w)]
        for name in names
        if not is_error(name)
    }
    for kind in kinds:
        # A word such as latitude tells in any company, as in LATITUDE_Y, but y only by itself.
        anywhere = kind in (DEGREES, EASTING)
        east, north = (
            [name for name, core in cores.items() if "".join(core) in axis]
            or [name for name, core in cores.items() if anywhere and axis.intersection(core)]
            for axis in kind
        )
        if east and north and east[0] != north[0]:
            return east[0], north[0]
    return None
