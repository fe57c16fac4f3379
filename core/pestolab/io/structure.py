"""Where the table lies in a text: its separator, its header and its first row of data."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from pestolab.errors import InputError
from pestolab.io.cells import SEPARATORS, Kind, is_gap, is_number
from pestolab.io.limits import MAX_COLUMNS, check_limit
from pestolab.io.quantities import cell_kind, column_kind, is_quantity

SPACES = SEPARATORS["spaces"]
COMMENT = r"[ \t]*(?:#(?!N/A|NV\b|[A-Z/0]+[!?])|%|//|```)[#%]*"

_CANDIDATES = ("\t", ";", "|", ",", SPACES)  # a tie goes to the first
_VOTING_ROWS = 200
_GLUED = re.compile(r"[,;|]-?\d")
_SPACED = re.compile(r"(?:^|\s)[-+\d.,eE]+ +[-+\d.,eE]+(?:\s|$)")  # two numbers with no tab between
_UNIT = re.compile(
    r"[(\[].*[)\]]|[\W_]*|°.*|deg\w*|[kcmµ]?[mgs]|met(er|re)s?|ft|pp[mb]|[mµ]?gal|\S+/\S+", re.I
)

Row = list[str]


@dataclass(frozen=True)
class TableStructure:
    """How to cut a text into a table."""

    separator: str
    skip: int  # lines above the data
    names: tuple[str, ...] | None
    sample: tuple[tuple[str, ...], ...]  # the first cells of each column
    has_comments: bool  # false where the marks of comments begin the data, as in "#12"


def split_rows(lines: Iterable[str], separator: str) -> Iterator[Row]:
    """The cells of each row."""
    if separator == SPACES:
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def find_structure(lines: Sequence[str], separator: str | None = None) -> TableStructure:
    """The structure of a table, from its first lines."""
    comments = [bool(re.match(COMMENT, line)) for line in lines]
    shown = ["" if hidden else line for line, hidden in zip(lines, comments, strict=True)]
    if not (has_comments := any(re.search(r"\d", line) for line in shown)):
        comments, shown = [False] * len(lines), list(lines)
    voters = [line for line in shown if line.strip()][-_VOTING_ROWS:]
    separator = separator or max(_CANDIDATES, key=lambda mark: _score(voters, mark))

    # Line by line, so that a stray quote in a title cannot swallow the table.
    rows = [next(split_rows([line], separator), []) for line in shown]
    typical = _typical_rows(rows)
    if not typical:
        raise InputError("found no rows of numbers")
    width = len(typical[0])
    check_limit("the table", width, MAX_COLUMNS, "columns")
    columns = list(zip(*typical[-_VOTING_ROWS:], strict=True))
    kinds = {index: column_kind(cells) for index, cells in enumerate(columns)}
    numeric = {index: kind for index, kind in kinds.items() if kind not in ("text", "truth")}
    filled = {k: numeric[k] for k in numeric if 2 * sum(map(is_gap, columns[k])) < len(typical)}
    first = next(
        (index for index, row in enumerate(rows) if _is_data(row, width, filled or numeric)),
        rows.index(typical[0]),
    )

    header, names = _gslib_header(lines[:first], width) or _header(
        lines[:first], comments[:first], separator, columns
    )
    # Below a header, a row with a number is data, however odd: it must not vanish.
    start = next(
        index
        for index in range(header + 1, first + 1)
        if index == first or _may_be_data(rows[index], width, names is not None)
    )
    if names:
        width = max(width, len(names))
        names += ("",) * (width - len(names))
    body = [row + [""] * (width - len(row)) for row in split_rows(shown[start:], separator) if row]
    sample = tuple(zip(*(row[:width] for row in body), strict=True))
    return TableStructure(separator, start, names, sample, has_comments)


def _typical_rows(rows: Iterable[Row]) -> list[Row]:
    """The rows with numbers that have the most common length; later rows win a tie."""
    rows = [row for row in rows if any(map(is_quantity, row))]
    widths = Counter(len(row) for row in reversed(rows[-_VOTING_ROWS:])).most_common(1)
    return [row for row in rows if len(row) == widths[0][0]]


def _score(lines: Sequence[str], separator: str) -> int:
    """How many digits end up in numbers, in rows of equal length, with this separator."""
    rows = _typical_rows(next(split_rows([line], separator), []) for line in lines)
    if not rows or (len(rows[0]) == 1 and separator != SPACES):
        return -1
    cells = [(cell, cell_kind(cell)) for row in rows for cell in row]
    # Where another separator is the true one, spaces leave its cells glued together.
    glued = [cell for cell, kind in cells if kind in ("text", "amount") and _GLUED.search(cell)]
    is_tabbed = all("\t" in line.strip() and not _SPACED.search(line) for line in lines[-9:])
    if separator == SPACES and (len(glued) >= len(rows) or is_tabbed):
        return 0
    return sum(sum(map(str.isdigit, cell)) for cell, kind in cells if kind != "text")


def _is_data(row: Row, width: int, numeric: Mapping[int, Kind]) -> bool:
    if len(row) != width:
        return False
    fits = [cell_kind(row[k]) in ("number", numeric[k]) for k in numeric if not is_gap(row[k])]
    return 2 * len(fits) > len(numeric) and all(fits)


def _may_be_data(row: Row, width: int, below_header: bool) -> bool:
    numbers = sum(map(is_quantity, row))
    if below_header:
        return numbers > 0 and not (numbers < len(row) / 2 and _is_units(row))
    return len(row) == width and 2 * numbers > width


def _is_units(row: Row) -> bool:
    return 2 * sum(bool(_UNIT.fullmatch(cell.strip())) for cell in row) > len(row)


def _gslib_header(above: Sequence[str], width: int) -> tuple[int, tuple[str, ...]] | None:
    """GSLIB (Geo-EAS): a title, the number of columns, then a line for each column's name."""
    lines = [line.strip(' \t,;"') for line in above if line.strip(" \t,;")]
    if len(lines) != width + 2 or lines[1].split()[:1] != [str(width)]:
        return None
    return len(above) - 1, tuple(re.split(r'[\t,;"]|\s\s', line)[0] for line in lines[2:])


def _header(
    above: Sequence[str],
    comments: Sequence[bool],
    separator: str,
    columns: Sequence[Sequence[str]],
) -> tuple[int, tuple[str, ...] | None]:
    """The line that names the columns, and the names; (-1, None) if there is none."""
    used = max(index + 1 for index, cells in enumerate(columns) if any(map(str.strip, cells)))
    candidates, last = [], [cell_kind(cells[-1]) for cells in columns]
    for index, (line, hidden) in enumerate(zip(above, comments, strict=True)):
        row = _names(re.sub(f"^{COMMENT}", "", line) if hidden else line, separator, used)
        if hidden and len(row) == used - 1 and _labels_rows(columns[0]):
            row = ["#", *row]  # the sign heads the row numbers
        words = {cell for cell in row if not (is_gap(cell) or is_number(cell))}
        fits = used <= len(row) and not any(row[len(columns) :])
        # Names may be years, but a fraction gives a row of data away.
        has_fraction = any(is_number(cell) and not cell.isdigit() for cell in row)
        # So does a date above dates, and an angle above angles.
        pairs = zip(map(cell_kind, row), last, strict=False)
        is_alike = any(kind == below in ("date", "angle") for kind, below in pairs)
        is_title = len(words) < min(2, used) and not (words and fits and all(row[1:]))
        is_data = is_alike or (has_fraction and len(words) <= used / 2)
        if is_title or is_data or (hidden and not fits):
            continue
        plain = sum(not is_quantity(word) for word in words)
        candidates.append(((fits, not _is_units(row), not hidden, plain, index), row))
    if not candidates:
        return -1, None
    (fits, *_, index), row = max(candidates)
    if fits:
        return index, tuple(row[: len(columns)])
    if len(row) == used - 1 and _labels_rows(columns[0]):  # as R writes a table
        return index, ("row", *row)
    if separator == SPACES or not above[-1].strip():
        return -1, None  # a title
    if len(row) > used:
        return index, tuple(row)
    raise InputError(
        f"row {index + 1} has {len(row)} column names, but the rows below have {used} cells"
        + ("; decimal commas need another separator or quotes" if separator == "," else "")
    )


def _names(line: str, separator: str, width: int) -> Row:
    """The cells of a header. In aligned columns, names may hold single spaces and units."""
    row = [cell.strip() for cell in next(split_rows([line], separator), [])]
    if (separator == SPACES and len(row) > width) or (separator == "\t" and len(row) == 1):
        for pattern in (r"\s{2,}|\t", r"\s+(?![\s(\[])"):
            if len(names := re.split(pattern, line.strip())) == width:
                return names
    return row


def _labels_rows(cells: Sequence[str]) -> bool:
    """Whether the cells are distinct words or rising whole numbers."""
    if all(cell.isdecimal() for cell in cells):
        return [int(cell) for cell in cells] == sorted({int(cell) for cell in cells})
    return len(set(cells)) == len(cells) and not any(map(is_number, cells))
