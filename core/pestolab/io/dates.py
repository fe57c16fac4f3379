"""Dates and times. As numbers they are days since 1970-01-01, with the time as their fraction."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from pestolab.io.cells import AmbiguityError, Parsed
from pestolab.runtime.arrays import Floats

#: Where the year, the month and the day stand in the likes of 01/02/03.
DATE_ORDERS = {"day-first": (2, 1, 0), "month-first": (2, 0, 1), "year-first": (0, 1, 2)}

_MONTH_NAMES = (
    "jan|jän|ene", "feb|fév", "mar|mär|mrz", "apr|avr|abr", "may|mai", "jun|juin", "jul|juil",
    "aug|aoû|ago", "sep", "oct|okt", "nov", "dec|dez|déc|dic",
)  # fmt: skip
_MONTHS = {name: k for k, names in enumerate(_MONTH_NAMES, 1) for name in names.split("|")}
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-zé]{{0,7}}\.?"
_DAY, _YEAR = r"\d\d?(?:st|nd|rd|th|\.)?", r"(?:\d{4}|\d\d)"
_DATE = re.compile(
    rf"(?:[a-z]{{2,10}}[.,]* )??(?P<date>\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d{{4}}[-/]\d\d"
    rf"|\d\d?[-/]\d\d?[-/]{_YEAR}|\d\d?\. ?\d\d?\. ?{_YEAR}|\d\d?/\d{{4}}"
    rf"|(?:{_DAY}[-/ ]?{_MONTH}|{_MONTH} {_DAY},?|{_MONTH})[-/ ]?{_YEAR}"
    rf"|\d{{4}}[- ]{_MONTH}[- ]\d\d?)"
    r"(?:(?:T|,? +)(?P<hour>\d\d?)(?P<rest>(?::\d\d){1,2}(?:[.,]\d+)?) ?(?P<half>[ap]m)?"
    r" ?(?:UTC|GMT|Z)?(?P<zone>[+-]\d\d(?::?\d\d)?)?)?",
    re.I,
)
_DAY_LENGTH = np.timedelta64(1, "D")
_EPOCH = np.datetime64(0, "ms")


def is_date(cell: str) -> bool:
    """Whether a tidy cell has the form of a date, with or without a time."""
    return bool(_DATE.fullmatch(cell) or re.fullmatch(r"\d{8}T\d{4,6}Z?", cell))


def as_days(dates: ArrayLike) -> Floats:
    """Dates, or their ISO texts, as days. Those with a time zone count in UTC; others are NaN."""
    moments = pd.to_datetime(np.ravel(dates), format="ISO8601", utc=True, errors="coerce")
    return np.asarray((moments.tz_localize(None).to_numpy() - _EPOCH) / _DAY_LENGTH)


def as_dates(days: ArrayLike) -> NDArray[np.datetime64]:
    """Days as dates, to the millisecond."""
    return np.asarray(np.round(np.multiply(days, 86_400_000.0))).astype("datetime64[ms]")


def date_text(days: float) -> str:
    """A date in ISO form, with its time to the second unless that is midnight."""
    text = str(as_dates(round(days * 86_400) / 86_400).astype("datetime64[s]"))
    return text.replace("T", " ").removesuffix(":00").removesuffix(" 00:00")


def parse_dates(cells: Sequence[str], order: str | None) -> Parsed:
    """Tidy cells as days. Unless `order` is given, it is the one in which the most are dates."""
    if all(cell[:4].isdigit() for cell in cells) and not np.isnan(days := as_days(cells)).any():
        return Parsed(days, "dates")
    found = [(m["date"], _iso_time(m)) if m else ("", "") for m in map(_DATE.fullmatch, cells)]
    readings = {
        name: as_days([day and _iso_day(day, name) + time for day, time in found])
        for name in ([order] if order else ["day-first", "month-first"])
    }
    best = min(readings, key=lambda name: np.isnan(readings[name]).sum())
    days, other = readings[best], readings.get("month-first", readings[best])
    if not order and np.array_equal(readings["day-first"], other, equal_nan=True):
        return Parsed(days, "dates")
    # Nobody writes the month first with points, as in 01.02.2024.
    differ = np.flatnonzero(np.abs(days - other) > 0).tolist()
    differ = [k for k in differ if "." not in cells[k][:3]]
    if differ and np.isnan(days).sum() == np.isnan(other).sum():
        question = "may have the day or the month first; set the order of dates"
        doubt = AmbiguityError(question, "dates", ("day-first", "month-first"))
        return Parsed(days, doubt=(differ[0], doubt))
    return Parsed(days, f"dates, {best.replace('-', ' ')}")


def _iso_time(match: re.Match[str]) -> str:
    hour = int(match["hour"] or 0)
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"].lower() == "pm")
    return f"T{hour:02}{(match['rest'] or ':00').replace(',', '.')}{match['zone'] or ''}"


@lru_cache(maxsize=4096)
def _iso_day(text: str, order: str) -> str:
    """The ISO text of a day. The order counts only where the text itself does not show it."""
    parts = re.findall(r"\d+", text)
    if names := [month for name, month in _MONTHS.items() if name in text.lower()]:
        parts.insert(len(parts) - 1, str(names[0]))
        order = "day-first"
    if len(parts[0]) == 4:
        order, parts = "year-first", [*parts, "1"]
    elif len(parts) == 2:
        order, parts = "day-first", ["1", *parts]
    year, month, day = (int(parts[place]) for place in DATE_ORDERS[order])
    year += 0 if year > 99 else 2000 if year < 69 else 1900
    return f"{year:04}-{month:02}-{day:02}"
