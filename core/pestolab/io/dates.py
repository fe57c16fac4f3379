"""Dates and times. As numbers they are days since 1970-01-01, with the time as their fraction."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pestolab.io.cells import DATE_ORDERS, AmbiguityError, Parsed
from pestolab.runtime.arrays import Floats

_MONTH_NAMES = (
    "jan|jän|ene", "feb|fév", "mar|mär|mrz", "apr|avr|abr", "may|mai", "jun|juin", "jul|juil",
    "aug|aoû|ago", "sep", "oct|okt", "nov", "dec|dez|déc|dic",
)  # fmt: skip
_MONTHS = {name: k for k, names in enumerate(_MONTH_NAMES, 1) for name in names.split("|")}
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-zé]{{0,7}}\.?"
_DAY, _YEAR = r"\d\d?(?:st|nd|rd|th|\.)?", r"(?:\d{4}|\d\d)"
_DATE = re.compile(
    rf"(?:[a-z]{{2,10}}[.,]* )??(?P<date>\d{{4}}[-/.:]\d\d?[-/.:]\d\d?|\d{{4}}[-/]\d\d"
    rf"|\d\d?[-/]\d\d?[-/]{_YEAR}|\d\d?\. ?\d\d?\. ?{_YEAR}|\d\d?/\d{{4}}"
    rf"|(?:{_DAY}[-/ ]?{_MONTH}|{_MONTH} {_DAY},?|{_MONTH})[-/ ]?{_YEAR}"
    rf"|\d{{4}}[- ]{_MONTH}[- ]\d\d?)",
    re.I,
)
_TIME_OF_DAY = re.compile(
    r"(?:T|(?<![\d:]))(?P<hour>\d\d?)(?P<rest>(?::\d\d){1,2}(?:[.,]\d+)?)(?: ?(?P<half>[ap]m))?"
    r"(?: ?(?:UTC|GMT|Z))?(?: ?(?P<zone>[+-]\d\d(?::?\d\d)?))?",
    re.I,
)


def is_date(cell: str) -> bool:
    """Whether a tidy cell has the form of a date, with or without a time."""
    return bool(_day_and_time(cell)[0] or re.fullmatch(r"\d{8}T\d{4,6}Z?", cell))


def as_days(dates: ArrayLike) -> Floats:
    """Dates, or their ISO texts, as days. Those with a time zone count in UTC; others are NaN."""
    moments = pd.to_datetime(np.ravel(dates), format="ISO8601", utc=True, errors="coerce")
    since = moments.tz_localize(None).to_numpy() - np.datetime64(0, "ms")
    return np.asarray(since / np.timedelta64(1, "D"))


def parse_dates(cells: Sequence[str], order: str | None) -> Parsed:
    """Tidy cells as days. Unless `order` is given, it is the one in which the most are dates."""
    if all(cell[:4].isdigit() for cell in cells) and not np.isnan(days := as_days(cells)).any():
        return Parsed(days, note="dates")
    found = list(map(_day_and_time, cells))
    readings = pd.DataFrame(
        {
            name: as_days([day and _iso_day(day, name) + time for day, time in found])
            for name in ([order] if order else DATE_ORDERS)
        }
    )
    counts, spreads = readings.count(), readings.std()
    days = readings[best := str(counts.iloc[:2].idxmax())].to_numpy()
    for rival in counts.index[counts >= counts[best]]:
        differ = np.flatnonzero(readings[rival].notna() & (readings[rival] != days)).tolist()
        # Nobody writes the month first with points. A year read as the day scatters the dates.
        differ = [k for k in differ if rival != "month-first" or "." not in cells[k][:3]]
        if differ and not (rival == "year-first" and 10 * spreads[rival] >= spreads[best]):
            firsts = " or the ".join(name.removesuffix("-first") for name in (best, rival))
            question = f"may have the {firsts} first; set the order of dates"
            doubt = AmbiguityError(question, cells[differ[0]], "dates", (best, rival))
            return Parsed(days, problem=doubt)
    is_plain = not order and readings["day-first"].equals(readings["month-first"])
    return Parsed(days, note="dates" if is_plain else f"dates, {best.replace('-', ' ')}")


def _day_and_time(cell: str) -> tuple[str, str]:
    """A cell's day as written, or "" if it has none, and its time in ISO form, wherever it is."""
    clock = ""
    if time := _TIME_OF_DAY.search(cell):
        cell, hour = cell.replace(time[0], " ", 1), int(time["hour"])
        if time["half"]:
            hour = hour % 12 + 12 * (time["half"].lower() == "pm")
        clock = f"T{hour:02}{time['rest'].replace(',', '.')}{time['zone'] or ''}"
    day = _DATE.fullmatch(" ".join(cell.split()).strip(", "))
    return day["date"] if day else "", clock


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
