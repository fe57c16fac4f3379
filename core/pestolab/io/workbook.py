"""Reading a sheet of an Excel or OpenDocument workbook."""

import csv
import io
import re
import zipfile
from datetime import timedelta

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from pestolab.errors import InputError
from pestolab.io.cells import Notation
from pestolab.io.delimited import parse_table
from pestolab.io.limits import MAX_BYTES, MAX_CELLS, check_limit
from pestolab.io.quantities import is_quantity
from pestolab.io.table import Table, name_key

_LAST_CELL = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb' r="([A-Z]+)(\d+)"[^>/]*>\s*<(?:\w+:)?(?:v|f|is)\b')


def read_workbook(data: bytes, name: str, sheet: str | None, notation: Notation) -> Table:
    """A sheet, read as its CSV text would be. The default is the first with a table."""
    try:
        if data.startswith(b"PK"):
            _check_size(data)
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            if sheet is not None:
                names = [each for each in book.sheet_names if name_key(each) == name_key(sheet)]
            if not names:
                raise InputError(f"has no sheet {sheet!r}, only {', '.join(book.sheet_names)}")
            tables = (each for each in names if len(names) == 1 or _has_table(book, each))
            found = book.get_sheet_by_name(next(tables, names[0]), load_merged_cells=False)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"is not a readable workbook ({error})") from None
    rows, text = found.to_python(skip_empty_area=False), io.StringIO()
    csv.writer(text).writerows([_plain(cell, notation) for cell in row] for row in rows)
    table = parse_table(text.getvalue(), name, ",", notation)
    note = f"Read sheet {found.name!r} of {', '.join(map(repr, book.sheet_names))}."
    return table if len(book.sheet_names) == 1 else table.noting(note)


def _has_table(book: CalamineWorkbook, name: str) -> bool:
    rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(nrows=200)
    return sum(sum(is_quantity(str(cell)) for cell in row) > 1 for row in rows) > 2


def _plain(cell: object, notation: Notation) -> object:
    if isinstance(cell, str):  # one line a row keeps wrapped headings whole
        return " ".join(cell.splitlines())
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:02g}"
    mark = notation.mark or "."
    return repr(cell).removesuffix(".0").replace(".", mark) if isinstance(cell, float) else cell


def _check_size(data: bytes) -> None:
    """Refuse a vast workbook beforehand, since a sheet is unpacked whole, empty cells and all."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        check_limit("the unpacked workbook", size, MAX_BYTES, "bytes")
        for member in archive.namelist():
            part = archive.read(member) if "worksheets/" in member else b""
            # What a sheet declares takes in the cells that have nothing but a format.
            if not 0 < _cells(_LAST_CELL.findall(part[:4096])) <= MAX_CELLS:
                check_limit("a sheet", _cells(_FILLED_CELL.findall(part)), MAX_CELLS, "cells")


def _cells(addresses: list[tuple[bytes, bytes]]) -> int:
    """How many cells there are from A1 to the last of these columns and rows."""
    letters = max((column for column, _ in addresses), key=lambda c: (len(c), c), default=b"")
    columns: int = sum((c - 64) * 26**k for k, c in enumerate(reversed(letters)))
    return columns * max((int(row) for _, row in addresses), default=0)
