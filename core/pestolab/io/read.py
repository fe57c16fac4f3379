"""From a file to a table."""

import gzip
import io
import locale
import os
import re
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import IO

import chardet

from pestolab.errors import InputError, look_up
from pestolab.io.atomic import AnyPath
from pestolab.io.cells import DATE_ORDERS, DECIMAL_MARKS, SEPARATORS, Notation, tidy
from pestolab.io.delimited import parse_table
from pestolab.io.limits import MAX_BYTES, check_limit
from pestolab.io.rasters import raster_driver, read_raster
from pestolab.io.table import Table
from pestolab.io.workbook import read_workbook

_WORKBOOK_PARTS = {"[Content_Types].xml", "mimetype"}
_CLUTTER = re.compile(r"/$|^__MACOSX/|(^|/)(\.|readme|licen[cs]e)", re.I)
_ZIP, _GZIP, _XLS = b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0"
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
    dates: str | None = None,
    no_data: str | float | None = None,
    samples: int | None = None,
    seed: int | None = None,
) -> Table:
    """Read a text table, a workbook or a raster, packed or not. What is not given is found.

    `name` is what the user calls the file, if it is stored under another name. `sheet` also picks
    a file of a zip archive. `separator`, `decimal` and `dates` are keys of SEPARATORS,
    DECIMAL_MARKS and DATE_ORDERS. `no_data` holds numbers or words that mean a gap, between
    semicolons, or is "none". `samples` and `seed` draw from the cells of a raster.
    """
    path = Path(path)
    name = name or path.name
    separator = separator and look_up("separator", separator, SEPARATORS)
    mark = look_up("decimal", decimal or "point", DECIMAL_MARKS)
    if dates:
        look_up("dates", dates, DATE_ORDERS)
    codes = () if no_data is None else tuple(map(tidy, str(no_data).split(";")))
    notation = Notation(mark, bool(decimal), dates, codes)
    try:
        check_limit("the file", path.stat().st_size, MAX_BYTES, "bytes")
        with path.open("rb") as file:
            packed = _limited(file)
        data, member = _unpack(packed, sheet)
        if raster_driver(data):
            # Beside its file, a raster may have others that hold its coordinate system.
            table = read_raster(data, path if data is packed else None, name, samples, seed or 0)
            table = replace(table, notation=notation)
        elif data.startswith((_ZIP, _XLS)):
            table = read_workbook(data, name, None if member == sheet else sheet, notation)
        else:
            table = parse_table(_text(data, encoding), name, separator, notation)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from None
    return table.noting(f"Read {member!r} from the archive.") if member else table


def _limited(file: IO[bytes] | gzip.GzipFile) -> bytes:
    data = file.read(MAX_BYTES + 1)  # a pipe or an archive has no size to trust beforehand
    check_limit("the file", len(data), MAX_BYTES, "bytes or more")
    return data


def _unpack(data: bytes, wanted: str | None) -> tuple[bytes, str | None]:
    """What a gzip file holds, or one file of a zip archive with its name, or else the data."""
    try:
        if data.startswith(_GZIP):
            return _limited(gzip.GzipFile(fileobj=io.BytesIO(data))), None
        if not data.startswith(_ZIP):
            return data, None
        archive = zipfile.ZipFile(io.BytesIO(data))
        if _WORKBOOK_PARTS & set(archive.namelist()):
            return data, None
        names = [name for name in archive.namelist() if not _CLUTTER.search(name)]
        if len(names) != 1 and wanted not in names:
            raise InputError(f"holds the files {names[:20]}; name one as the sheet")
        member = wanted if wanted in names else names[0]
        return _limited(archive.open(member)), member
    except (OSError, EOFError, RuntimeError, zlib.error, zipfile.BadZipFile) as error:
        raise InputError(f"is damaged or cannot be unpacked ({error})") from None


def _text(data: bytes, encoding: str | None) -> str:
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
