"""Reading a sheet of an Excel workbook."""

import csv
import io
import re
import zipfile
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from pestolab.errors import InputError
from pestolab.io.cells import is_number
from pestolab.io.limits import MAX_BYTES, MAX_CELLS, check_limit
from pestolab.io.table import name_key

_LAST_CELL = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')


def sheet_as_csv(path: Path, sheet: str | None = None) -> tuple[str, str, list[str]]:
    """A sheet as CSV text, its name, and all names. The default is the first with a table."""
    try:
        _check_size(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            names = [
                each.name
                for each in book.sheets_metadata
                if (
                    each.visible == SheetVisibleEnum.Visible
                    if sheet is None
                    else name_key(each.name) == name_key(sheet)
                )
            ]
            if not names:
                raise InputError(f"has no sheet {sheet!r}, only {', '.join(book.sheet_names)}")
            name = names[0]
            if len(names) > 1:
                name = next((each for each in names if _has_table(book, each)), name)
            rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            text = io.StringIO()
            csv.writer(text, lineterminator="\n").writerows(map(_plain, row) for row in rows)
            return text.getvalue(), name, book.sheet_names
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"is not a readable xlsx workbook ({error})") from None


def _has_table(book: CalamineWorkbook, name: str) -> bool:
    rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(nrows=200)
    return sum(sum(is_number(str(cell)) for cell in row) > 1 for row in rows) > 2


def _plain(cell: object) -> object:
    if isinstance(cell, str):  # one line a row keeps wrapped headings whole
        return " ".join(cell.splitlines())
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15 else cell


def _check_size(path: Path) -> None:
    """Refuse a workbook by what it declares, since a sheet is unpacked whole."""
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
        check_limit("the unpacked workbook", size, MAX_BYTES, "bytes")
        for member in archive.namelist():
            with archive.open(member) as part:
                if found := _LAST_CELL.search(part.read(4096)):
                    columns = sum((c - 64) * 26**k for k, c in enumerate(reversed(found[1])))
                    check_limit("a sheet", columns * int(found[2]), MAX_CELLS, "cells")
