"""What a column holds, and its cells as numbers: dates, angles, truth values or amounts."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from pestolab.errors import InputError
from pestolab.io.cells import (
    AmbiguityError,
    Kind,
    Notation,
    Parsed,
    is_gap,
    is_number,
    parse_numbers,
    tidy,
)
from pestolab.io.dates import as_days, is_date, parse_dates
from pestolab.io.days import date_text
from pestolab.runtime.arrays import Floats

_TRUTHS = {
    **dict.fromkeys(("true", "yes", "wahr", "ja", "vrai", "oui"), 1.0),
    **dict.fromkeys(("false", "no", "falsch", "nein", "faux", "non"), 0.0),
}
_PART = r"(\d+(?:[.,]\d+)?)"
_TIME = re.compile(rf"(\d+):(\d\d)(?::{_PART})? ?([ap]m)?", re.I)
_ANGLE = re.compile(
    rf"([NSEW+-]?) ?{_PART}(?:(?: ?[°d:] ?|[ -]){_PART}(?:(?: ?['m:] ?|[ -]){_PART}(?-i:s)?)?m?)?"
    r"[ °'\"]*([NSEW]?)",
    re.I,
)
# Unlike the label 'S12', or '5 W' in watts.
_SURELY_ANGLE = re.compile(
    r"[NSEW] ?\d+[.,]\d+|\d+[.,]\d{3,}[NSEW]|(\d+[ :dm-]){2}[\d.,]+s? ?[NSEW]"
)
_AMOUNT = re.compile(r"([€$£¥]?) ?([+-]?[\d.,' ]*\d(?:[eE][+-]?\d+)?) ?([^\d\s.,+(:-][^,;]{0,11})?")
# As in '<0.5', '(3)', '3 mm' and '2.1 ± 0.2'. A label such as '12B' is none.
_NEARLY_NUMBER = re.compile(
    r"(?![+-]?[\d.,]+$)[<>≤≥~≈(€$£¥]?=? ?[+-]?\d[\d.,]*(?: \d{3}[\d.,]*)*(?:[eE][+-]?\d+)?"
    r"(?:[)%*€$£-]| ?(?:±|\+/?-) ?[\d.,]+| ?° ?\w?| (?:deg |m )?[^\d\s][^\s,;]{0,9}"
    r"|[kcmµμn]?(?:[mgsLlVK]|Hz|Pa)(?:[/²³]\S*)?|pp[mb]|h|ft)?|[+-]?\d+[.,]\d+[^\W\d][^\s,;]{0,9}"
)
_COORDINATE_NAME = re.compile(
    r"(?<![a-z])(lat|long?|lng)(?![a-z])|latitud|longitud|breite|länge", re.I
)
_DATE_NAME = re.compile(r"date|datum|day|fecha|ymd|yyyy|time|zeit", re.I)
_PACKED_DATE = re.compile(r"(1[89]|2[01])\d\d[01]\d[0-3]\d([0-5]\d){0,3}")
_SIGNS = {"N": 1.0, "E": 1.0, "S": -1.0, "W": -1.0}
# The names of degrees and of their next part, as in 'lat_deg lat_min' and 'lat_deg Sec (2)'.
_SIXTIETHS = [
    re.compile(rf".*(deg|grad|°).*\n((lat|lon)\w*?)?[\W_]*({part})[\W\d]*", re.I)
    for part in ("min(ute[sn]?)?", "se[ck](onds?|unden?)?")
]
_EXPECTED = {"date": "a date", "time": "a time", "angle": "an angle", "truth": "true or false"}


def cell_kind(cell: str, heading: str = "") -> Kind:
    """What a filled cell seems to be. '5 W' is a longitude only under such a heading."""
    if is_number(cell := tidy(cell)):
        return "number"
    if is_date(cell):
        return "date"
    if _TIME.fullmatch(cell):
        return "angle" if _COORDINATE_NAME.search(heading) else "time"
    if angle := _ANGLE.fullmatch(cell):
        has_side = (angle[1] + angle[5]).isalpha()
        is_marked = "°" in cell or _COORDINATE_NAME.search(heading)
        if _SURELY_ANGLE.fullmatch(cell) or (is_marked and (has_side or angle[3])):
            return "angle"
    if _NEARLY_NUMBER.fullmatch(cell):
        return "amount"
    return "truth" if cell.lower() in _TRUTHS else "text"


def is_quantity(cell: str) -> bool:
    """Whether the cell is a number, a date, an angle or the like."""
    return cell_kind(cell) not in ("text", "truth")


def column_kind(cells: Iterable[str], heading: str = "") -> Kind:
    """What most filled cells are. A word that stands for many, such as 'bdl', counts once."""
    counts = Counter(cell for cell in cells if not is_gap(cell))
    votes: Counter[Kind] = Counter()
    for cell, count in counts.items():
        kind = cell_kind(cell, heading)
        votes[kind] += 1 if kind == "text" and len(counts) > 2 else count
    if 2 * votes["text"] >= votes.total():
        return "text"
    del votes["text"]
    commonest = votes.most_common(1)[0][0]
    return "angle" if votes["angle"] and commonest in ("number", "amount") else commonest


def read_column(column: pd.Series, notation: Notation) -> Parsed:
    """A column as numbers."""
    name, gaps = str(column.name), notation.no_data
    if pd.api.types.is_datetime64_any_dtype(column):
        return Parsed(as_days(column), "date")
    if pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column):
        values = column.to_numpy(dtype=float, na_value=np.nan)
        values = np.where(np.isfinite(values), values, np.nan)
        if np.isnan(values).all():
            return Parsed(values, "text")
        if _DATE_NAME.search(name) and (days := _packed_dates(values)) is not None:
            return Parsed(days, "date", note=f"{name!r} is read as dates, year first.")
        return Parsed(values)

    codes, distinct = pd.factorize(column)
    # A long column is read in pieces, of which some may be numbers already.
    values = np.array([cell if type(cell) in (float, int) else np.nan for cell in distinct], float)
    texts = {k: tidy(str(distinct[k])) for k in np.flatnonzero(np.isnan(values)).tolist()}
    texts = {k: cell for k, cell in texts.items() if not is_gap(cell) and cell not in gaps}
    places, cells = list(texts), list(texts.values())
    voters = column.dropna()
    voters = voters.iloc[:: max(1, len(voters) // 200)]
    kind = column_kind((cell for cell in map(str, voters) if tidy(cell) not in gaps), name)
    parsed = _parse(cells, kind, notation)
    values[places] = parsed.values

    def where(cell: str) -> str:
        row = column.index[np.argmax(codes == places[cells.index(cell)])]
        return f"row {row}, column {name!r}: {cell[:40]!r}"

    problem = parsed.problem
    if len(unread := np.flatnonzero(np.isnan(parsed.values))) and not (problem and kind == "date"):
        problem = InputError(f"{where(cell := cells[unread[0]])} {_fault(cell, kind, parsed.unit)}")
    elif isinstance(problem, AmbiguityError):
        problem.args = (f"{where(problem.cell)} {problem}",)
    values = np.append(np.where(np.isfinite(values), values, np.nan), np.nan)[codes]
    note = parsed.note and f"{name!r} is read as {parsed.note}"
    if kind == "date" and note and not problem:
        note += f", from {date_text(np.nanmin(values))} to {date_text(np.nanmax(values))}"
    return Parsed(values, kind, note and f"{note}.", parsed.unit, problem)


def _packed_dates(values: Floats) -> Floats | None:
    """The days, if all values are the likes of 20240131 or 202401312359."""
    ends = (f"{end:.15g}" for end in (np.nanmin(values), np.nanmax(values)))
    if not all(map(_PACKED_DATE.fullmatch, ends)) or np.nanmax(values % 1):
        return None
    texts = pd.Series(values).astype("Int64").astype(str)
    days = as_days((texts.str[:8] + "T" + texts.str[8:].str.ljust(4, "0")).to_numpy(object))
    return days if np.array_equal(np.isnan(days), np.isnan(values)) else None


def _parse(cells: Sequence[str], kind: Kind, notation: Notation) -> Parsed:
    if kind == "date":
        return parse_dates(cells, notation.dates)
    if kind == "time":
        return Parsed(np.array([_hours(cell) for cell in cells]), kind, "hours", "h")
    if kind == "truth":
        truths = [_TRUTHS.get(cell.lower(), np.nan) for cell in cells]
        return Parsed(np.array(truths), kind, "1 for true and 0 for false")
    sides = {side for cell in cells for side in (cell[0], cell[-1]) if side in "NSEW"}
    if kind == "angle" or (kind == "amount" and sides in ({"N", "S"}, {"E", "W"})):
        unit = "°N" if sides & {"N", "S"} else "°E" if sides else "°"
        degrees = np.array([_degrees(cell) for cell in cells])
        return Parsed(degrees, kind, "degrees, with south and west negative", unit)
    return _parse_amounts(cells, notation) if kind == "amount" else parse_numbers(cells, notation)


def _parse_amounts(cells: Sequence[str], notation: Notation) -> Parsed:
    """Numbers that all have the same unit."""
    found = [_AMOUNT.fullmatch(cell) for cell in cells]
    units = [match[1] + (match[3] or "") if match else "" for match in found]
    unit = Counter(units).most_common(1)[0][0]
    unit = "" if "±" in unit or unit.strip("° ") == "O" else unit
    numbers = [m[2] if m and own == unit else "" for m, own in zip(found, units, strict=True)]
    return replace(parse_numbers(numbers, notation), note=f"numbers in {unit}", unit=unit)


def _sixtieths(parts: Sequence[str | None]) -> float:
    """A whole, its minutes and its seconds as one number."""
    whole, minutes, seconds = (float((part or "0").replace(",", ".")) for part in parts)
    return whole + minutes / 60 + seconds / 3600 if minutes < 60 and seconds <= 60 else np.nan


def _hours(cell: str) -> float:
    if not (time := _TIME.fullmatch(cell)):
        return np.nan
    hours = _sixtieths(time.groups()[:3])
    return hours % 12 + 12 * (time[4].lower() == "pm") if time[4] else hours


def _degrees(cell: str) -> float:
    angle = _ANGLE.fullmatch(cell)
    if not angle or (signs := (angle[1] + angle[5]).upper()) in ("-N", "-E"):
        return np.nan
    is_negative = not {"-", "S", "W"}.isdisjoint(signs)
    return _sixtieths(angle.groups()[1:4]) * (-1 if is_negative else 1)


def _fault(cell: str, kind: Kind, unit: str) -> str:
    if re.search(r"(°.*|\d ?)O$", cell):
        return "may lie east (Ost) or west (Ouest); write E or W"
    if kind == "amount" and unit and not cell.endswith(unit):
        return f"lacks the unit {unit!r} of the other cells"
    if kind == "number" and is_number(cell):
        return "has another decimal mark than the rest of the column"
    expected = _EXPECTED.get(kind, "a number")
    return f"is not {expected}; correct it, empty the cell, or name it as the no-data code"


def read_joined(rows: pd.DataFrame, name: str, notation: Notation) -> Parsed:
    """The column `name`, with what the next columns add: a time of day, minutes, a hemisphere."""
    column = read_column(rows[name], notation)
    for other in rows.loc[:, name:].columns[1:]:
        if (values := _joined(column, name, rows[other], notation)) is None:
            break
        column = replace(column, values=values, joined=(*column.joined, other))
    note = f"{column.note} {name!r} is joined with {', '.join(map(repr, column.joined))}."
    return replace(column, note=note.strip()) if column.joined else column


def _joined(column: Parsed, name: str, cells: pd.Series, notation: Notation) -> Floats | None:
    values, parts = column.values, len(column.joined)
    if column.kind == "date" and not np.any(values % 1 > 0):
        time = read_column(cells, notation)
        is_clock = time.kind == "time" and not time.problem and not np.any(time.values > 24)
        return values + time.values / 24 if is_clock else None
    if column.kind == "text" or not _COORDINATE_NAME.search(name):
        return None
    if parts < 2 and _SIXTIETHS[parts].fullmatch(f"{name}\n{cells.name}"):
        part = read_column(cells, notation).values / 60 ** (parts + 1)
        return np.asarray(np.copysign(np.abs(values) + np.abs(part), np.minimum(values, part)))
    if not pd.api.types.is_numeric_dtype(cells):
        signs = {cell: _SIGNS.get(str(cell).strip().upper()) for cell in cells.dropna().unique()}
        if signs and all(signs.values()):
            return np.asarray(np.abs(values) * cells.map(signs), float)
    return None
