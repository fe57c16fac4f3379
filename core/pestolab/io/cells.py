"""What the text of a cell means: a number in some notation, a gap, or words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from pestolab.errors import InputError
from pestolab.runtime.arrays import Floats

#: An amount is a number with something beside it, such as a unit.
Kind = Literal["number", "amount", "date", "time", "angle", "truth", "text"]

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "spaces": " "}
DECIMAL_MARKS = {"point": ".", "comma": ","}
#: Where the year, the month and the day stand in the likes of 01/02/03.
DATE_ORDERS = {"day-first": (2, 1, 0), "month-first": (2, 0, 1), "year-first": (0, 1, 2)}

_GAP_WORDS = (
    "NA", "N/A", "N.A.", "<NA>", "NaN", "-NaN", "NULL", "None", "nil", "missing", "nodata",
    "no data", "-", "--", "---", "–", "—", "?", ".", "*", "\\N", "Inf", "-Inf", "+Inf", "Infinity",
    "-Infinity", "#N/A", "#NV", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!",
)  # fmt: skip
GAPS = frozenset({"", *_GAP_WORDS, *(word.lower() for word in _GAP_WORDS)})

_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_PLAIN = {**_FULL_WIDTH, **str.maketrans("−–\u00a0\u202f\u2009’′″”º˚", "--   ''\"\"°°")}


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{thousands} ']\d{{3}})+)"
    mantissa = rf"(?:{whole}(?:[{decimal}]\d+|\.)?|[{decimal}]\d+)"
    return re.compile(rf"[+-]?{mantissa}(?:[eE][+-]?\d+|[dD][+-]\d+)?", re.ASCII)


_NUMBERS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_TO_PYTHON = {
    ".": str.maketrans("dD", "ee", ", '"),
    ",": str.maketrans("dD,", "ee.", ". '"),
}


def tidy(cell: str) -> str:
    """The cell without padding, and with typographic digits, signs and spaces made plain."""
    return (cell if cell.isascii() else cell.translate(_PLAIN)).strip()


def is_gap(cell: str) -> bool:
    """Whether the cell is empty or spells a missing value."""
    return tidy(cell).lower() in GAPS


def is_number(cell: str) -> bool:
    """Whether the cell is a number with either decimal mark."""
    return bool(_readings(tidy(cell)))


def _readings(cell: str) -> str:
    """The decimal marks under which the cell is a number: '', '.', ',' or '.,'."""
    return "".join(mark for mark, number in _NUMBERS.items() if number.fullmatch(cell))


def _has_mark(cell: str) -> bool:
    return "." in cell or "," in cell


class AmbiguityError(InputError):
    """The `cell` can be read in two ways. The reading `option` takes one of the `answers`."""

    def __init__(self, message: str, cell: str, option: str, answers: tuple[str, ...]) -> None:
        super().__init__(message)
        self.cell, self.option, self.answers = cell, option, answers


@dataclass(frozen=True, eq=False)
class Parsed:
    """Cells as numbers: NaN at gaps, and where one cannot be read."""

    values: Floats
    kind: Kind = "number"
    note: str = ""  # how the cells were read, unless they are plain numbers
    unit: str = ""  # for an angle, "°N" or "°E" if the cells name their hemisphere
    problem: InputError | None = None
    joined: tuple[str, ...] = ()  # the columns that hold further parts of these values


@dataclass(frozen=True)
class Notation:
    """How a file writes its cells, as far as the file or the user tells."""

    mark: str | None = "."  # the decimal mark, or None where the file does not show it
    given: bool = False  # the user named the mark
    dates: str | None = None  # a key of DATE_ORDERS
    no_data: tuple[str, ...] = ()  # the user's own codes; "none" means that there are none


def find_decimal_mark(columns: Sequence[Sequence[str]], separator: str) -> tuple[str | None, bool]:
    """The mark that a sample of numeric columns shows, and whether only custom suggests it."""
    columns = [[tidy(cell) for cell in column if is_number(cell)] for column in columns]
    proven = {_readings(cell) for column in columns for cell in column} - {".,"}
    if proven:
        return proven.pop() if len(proven) == 1 else None, False
    # Only the likes of 12 and 1.234 are left. Both in one column hint at thousands.
    body = [column[1:] if len(column) > 10 else column for column in columns]  # past any counts
    mixed = any(len({_has_mark(cell) for cell in column}) == 2 for column in body)
    used = {mark for mark in ".," for column in columns for cell in column if mark in cell}
    if separator == ";":  # those who write semicolons mostly mean thousands by a point
        return "," if used == {","} and not mixed else None, True
    return None if "," in used else ".", bool(used) and separator != ","


def parse_numbers(cells: Sequence[str], notation: Notation) -> Parsed:
    """Tidy cells as numbers, all with the same decimal mark."""
    mark = _column_mark(cells, notation)
    number, to_python = _NUMBERS[mark or "."], _TO_PYTHON[mark or "."]
    values = np.array(
        [float(cell.translate(to_python)) if number.fullmatch(cell) else np.nan for cell in cells]
    )
    for cell in () if mark else cells:
        if _has_mark(cell) and len(_readings(cell)) == 2:
            question = "may have a decimal or a thousands mark; set the decimal mark"
            doubt = AmbiguityError(question, cell, "decimal", tuple(DECIMAL_MARKS))
            return Parsed(values, problem=doubt)
    return Parsed(values)


def _column_mark(cells: Sequence[str], notation: Notation) -> str | None:
    """The decimal mark of one column, or None if reading it either way would be a guess."""
    if notation.given:
        return notation.mark
    marked = [cell for cell in cells if _has_mark(cell) and is_number(cell)]
    used = {mark for mark in ".," if any(mark in cell for cell in marked)}
    if len(used) == 2:  # only the likes of 1.234,5 excuse two marks in a column
        marked = [cell for cell in marked if "." in cell and "," in cell]
    proven = next((reading for reading in map(_readings, marked) if reading != ".,"), None)
    if proven or len(used) == 2:
        return proven
    # The likes of 1,234 follow the file, but count as thousands only beside the likes of 987.
    return notation.mark if used == {notation.mark} or len(marked) < len(cells) else None
