"""What the text of a cell means: a number in some notation, a gap, or words."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pestolab.errors import InputError
from pestolab.runtime.arrays import Floats

_GAP_WORDS = (
    "NA", "N/A", "N.A.", "<NA>", "NaN", "-NaN", "NULL", "None", "nil", "missing", "nodata",
    "no data", "-", "--", "---", "–", "—", "?", ".", "*", "\\N", "Inf", "-Inf", "+Inf", "Infinity",
    "-Infinity", "#N/A", "#NV", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!",
)  # fmt: skip
GAPS = frozenset({"", *_GAP_WORDS, *(word.lower() for word in _GAP_WORDS)})

_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_PLAIN = {**_FULL_WIDTH, **str.maketrans("−–\u00a0\u202f\u2009’", "--   '")}


def _notation(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{thousands} ']\d{{3}})+)"
    mantissa = rf"(?:{whole}(?:[{decimal}]\d+|\.)?|[{decimal}]\d+)"
    return re.compile(rf"[+-]?{mantissa}(?:[eE][+-]?\d+|[dD][+-]\d+)?", re.ASCII)


_NOTATIONS = {".": _notation(".", ","), ",": _notation(",", ".")}
_TO_PYTHON = {
    ".": str.maketrans("dD", "ee", ", '"),
    ",": str.maketrans("dD,", "ee.", ". '"),
}
_DECORATED = re.compile(r"[<>~(€$£]? ?[+-]?\d[\d.,]*(?:[)%-]|°.*| [^\d\s]\S{0,7})?")


def tidy(cell: str) -> str:
    """The cell without padding, and with typographic digits, signs and spaces made plain."""
    return (cell if cell.isascii() else cell.translate(_PLAIN)).strip()


def is_gap(cell: str) -> bool:
    """Whether the cell is empty or spells a missing value."""
    return tidy(cell).lower() in GAPS


def is_number(cell: str) -> bool:
    """Whether the cell is a number with either decimal mark."""
    return bool(_readings(tidy(cell)))


def is_words(cell: str) -> bool:
    """Whether the cell holds something other than a number or a gap."""
    return not is_gap(cell) and not is_number(cell)


def holds_quantities(cells: Iterable[str]) -> bool:
    """Whether most filled cells are meant as numbers, counting the likes of '<0.5' and '3 mm'."""
    votes = [
        is_number(cell) or bool(_DECORATED.fullmatch(tidy(cell)))
        for cell in cells
        if not is_gap(cell)
    ]
    return 2 * sum(votes) > len(votes)


def _readings(cell: str) -> str:
    """The decimal marks under which the cell is a number: '', '.', ',' or '.,'."""
    return "".join(mark for mark, notation in _NOTATIONS.items() if notation.fullmatch(cell))


def _has_mark(cell: str) -> bool:
    return "." in cell or "," in cell


@dataclass(frozen=True)
class DecimalMark:
    """A file's decimal mark, or None where the file does not show it."""

    mark: str | None = "."
    given: bool = False


def find_decimal_mark(columns: Sequence[Sequence[str]], separator: str) -> DecimalMark:
    """The mark that a sample of numeric columns proves, else the one that custom suggests."""
    columns = [[tidy(cell) for cell in column if is_number(cell)] for column in columns]
    proven = {_readings(cell) for column in columns for cell in column} - {".,"}
    if proven:
        return DecimalMark(proven.pop() if len(proven) == 1 else None)
    # Only the likes of 12 and 1.234 are left. Both in one column hint at thousands.
    body = [column[1:] if len(column) > 10 else column for column in columns]  # past any counts
    mixed = any(len({_has_mark(cell) for cell in column}) == 2 for column in body)
    used = {mark for mark in ".," for column in columns for cell in column if mark in cell}
    if separator == ";":
        return DecimalMark(used.pop() if len(used) == 1 and not mixed else None)
    return DecimalMark(None if "," in used else ".")


def parse_numbers(column: pd.Series, decimal: DecimalMark) -> Floats:
    """The column as numbers, NaN at gaps. A cell that is unclear is an error, never a guess."""
    if pd.api.types.is_numeric_dtype(column):
        values: Floats = column.to_numpy(dtype=float, na_value=np.nan)
        return np.where(np.isfinite(values), values, np.nan)
    # A long column is read in pieces, of which some may be numbers already.
    is_text = np.array([type(cell) not in (float, int) for cell in column.to_numpy(object)], bool)
    values = np.full(len(column), np.nan)
    values[~is_text] = column[~is_text].to_numpy(float)
    values[is_text] = _parse_text(column[is_text], decimal)
    return np.where(np.isfinite(values), values, np.nan)


def _parse_text(column: pd.Series, decimal: DecimalMark) -> Floats:
    codes, distinct = pd.factorize(column)
    cells = {index: tidy(str(cell)) for index, cell in enumerate(distinct.tolist())}
    cells = {index: cell for index, cell in cells.items() if cell.lower() not in GAPS}

    def refuse(index: int, problem: str) -> InputError:
        row = column.index[np.argmax(codes == index)]
        return InputError(f"row {row}, column {column.name!r}: {cells[index][:40]!r} {problem}")

    mark = _column_mark(list(cells.values()), decimal)
    values = np.full(len(distinct) + 1, np.nan)  # the last is for the code of a gap, −1
    for index, cell in cells.items():
        if not _NOTATIONS[mark or "."].fullmatch(cell):
            if is_number(cell):
                raise refuse(index, "has another decimal mark than the rest of the column")
            raise refuse(index, "is not a number; correct it or empty the cell")
        if mark is None and _has_mark(cell) and len(_readings(cell)) == 2:
            raise refuse(index, "may have a decimal or a thousands mark; set the decimal mark")
        values[index] = float(cell.translate(_TO_PYTHON[mark or "."]))
    return values[np.asarray(codes, np.intp)]


def _column_mark(cells: Sequence[str], decimal: DecimalMark) -> str | None:
    """The decimal mark of one column, or None if reading it either way would be a guess."""
    if decimal.given:
        return decimal.mark
    marked = [cell for cell in cells if _has_mark(cell) and is_number(cell)]
    used = {mark for mark in ".," if any(mark in cell for cell in marked)}
    if len(used) == 2:  # only the likes of 1.234,5 excuse two marks in a column
        marked = [cell for cell in marked if "." in cell and "," in cell]
    proven = next((reading for reading in map(_readings, marked) if reading != ".,"), None)
    if proven or len(used) == 2:
        return proven
    # The likes of 1,234 follow the file, but count as thousands only beside the likes of 987.
    return decimal.mark if used == {decimal.mark} or len(marked) < len(cells) else None
