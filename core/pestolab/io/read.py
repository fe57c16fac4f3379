"""From a file to a table."""

import locale
import os
from dataclasses import replace
from pathlib import Path

import chardet

from pestolab.errors import InputError, look_up
from pestolab.io.atomic import AnyPath
from pestolab.io.delimited import parse_table
from pestolab.io.limits import MAX_BYTES, check_limit
from pestolab.io.structure import SPACES
from pestolab.io.table import Table

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "spaces": SPACES}
DECIMAL_MARKS = {"point": ".", "comma": ","}
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")

# A few letters among numbers cannot tell code pages apart, so only one is in the running.
_CODE_PAGE = locale.getencoding() if os.name == "nt" else "cp1252"
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", _CODE_PAGE)


def read_table(
    path: AnyPath,
    *,
    name: str | None = None,
    sheet: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Table:
    """Read a text table or an xlsx workbook. What is not given is found from the file.

    `name` is what the user calls the file, if it is stored under another name. `separator` is a
    key of SEPARATORS and `decimal` one of DECIMAL_MARKS.
    """
    path = Path(path)
    name = name or path.name
    separator = separator and look_up("separator", separator, SEPARATORS)
    decimal = decimal and look_up("decimal", decimal, DECIMAL_MARKS)
    try:
        check_limit("the file", path.stat().st_size, MAX_BYTES, "bytes")
        if Path(name).suffix.lower() in WORKBOOK_SUFFIXES:
            table = _read_workbook(path, name, sheet, decimal)
        else:
            table = parse_table(_text(path, encoding), name, separator=separator, decimal=decimal)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from None
    return replace(table, path=path)


def _text(path: Path, encoding: str | None) -> str:
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)  # a pipe has no size to check beforehand
    check_limit("the file", len(data), MAX_BYTES, "bytes or more")
    encoding = (
        encoding
        or chardet.detect(data, max_bytes=MAX_BYTES, include_encodings=_ENCODINGS)["encoding"]
    )
    if encoding is None:
        raise InputError("is not a text table; save it as CSV or xlsx")
    try:
        return data.decode(encoding)
    except (UnicodeError, LookupError) as error:
        raise InputError(f"cannot be read as {encoding}: {error}") from None


def _read_workbook(path: Path, name: str, sheet: str | None, decimal: str | None) -> Table:
    from pestolab.io.workbook import sheet_as_csv

    text, chosen, sheets = sheet_as_csv(path, sheet)
    table = parse_table(text, name, separator=",", decimal=decimal)
    if len(sheets) == 1:
        return table
    note = f"Read sheet {chosen!r} of {', '.join(map(repr, sheets))}."
    return replace(table, notes=(note, *table.notes))
