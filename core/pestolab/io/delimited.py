"""Reading a table from text, with any common separator and whatever surrounds the table."""

import csv
import io
import re
import warnings
from itertools import islice

import numpy as np
import pandas as pd

from pestolab.errors import InputError
from pestolab.io.cells import GAPS, DecimalMark, find_decimal_mark, holds_quantities, is_number
from pestolab.io.limits import check_table_size
from pestolab.io.structure import COMMENT, SPACES, TableStructure, find_structure, split_rows
from pestolab.io.table import Table, distinct_names
from pestolab.runtime.progress import report

_SAMPLE_LINES = 2_000
_SAMPLE_CHARACTERS = 500_000
_CHUNK_CELLS = 500_000
_FOOTER_ROWS = 20
_CODE = re.compile(r"0\d+|\d{16,}")  # digits that a number would not keep
_SUMMARY = re.compile(r"(grand )?totals?|sum(me)?|mean|average|median|gesamt|min|max|count", re.I)


def parse_table(
    text: str, name: str, *, separator: str | None = None, decimal: str | None = None
) -> Table:
    """The table in `text`. The separator and the decimal mark are found unless given."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = text.replace("\0", "").rstrip("\x1a")  # padding and end marks of old exports
    lines = text[:_SAMPLE_CHARACTERS].split("\n")
    if len(text) > _SAMPLE_CHARACTERS and len(lines) > 1:
        lines.pop()  # it is cut short
    try:
        structure = find_structure(lines[:_SAMPLE_LINES], separator)
        check_table_size("the table", text.count("\n") - structure.skip, len(structure.sample))
        numeric = [holds_quantities(cells) for cells in structure.sample]
        mark = DecimalMark(decimal, given=True)
        if decimal is None:
            samples = [cells for cells, keep in zip(structure.sample, numeric, strict=True) if keep]
            mark = find_decimal_mark([cells[:200] for cells in samples], structure.separator)

        text, comments = text[sum(len(line) + 1 for line in lines[: structure.skip]) :], 0
        if structure.has_comments and any(sign in text for sign in "#%/`"):
            text, comments = re.subn(f"\n{COMMENT}.*", "\n", text)
        body = text.encode()
        del text
        frame = _read_cells(body, structure, numeric, mark)
        spans_lines = len(frame) < body.count(b"\n")
        frame = frame.dropna(how="all")
        footer = _footer_rows(frame)
        frame = frame.iloc[: len(frame) - footer]
        _check_short_rows(body, frame, structure, numeric)
    except csv.Error as error:
        raise InputError(f"is not a table: {error}") from None

    names = structure.names or ("",) * frame.shape[1]
    unused = [index for index in frame if not names[index] and frame[index].isna().all()]
    frame = frame.set_axis(distinct_names(names), axis="columns")
    frame = frame.drop(columns=frame.columns[unused])
    is_preface = structure.names is None and _starts_with_preface(frame)
    above = sum(bool(line.strip()) for line in lines[: structure.skip]) - (
        structure.names is not None
    )
    notes = {
        f"Lines above the data that are not data: {above}.": above > 0,
        f"Row {frame.index[0]} counts the rows or the columns and is not data.": is_preface,
        f"Comment lines among the data: {comments}.": comments > 0,
        f"Lines of totals or text below the data: {footer}.": footer > 0,
        "Some quoted cells span several lines.": spans_lines,
        "There is no header: columns go by number.": structure.names is None,
    }
    shown = tuple(note for note, applies in notes.items() if applies)
    return Table(frame.iloc[int(is_preface) :], name, structure.names is not None, shown, mark)


def _read_cells(
    body: bytes, structure: TableStructure, numeric: list[bool], decimal: DecimalMark
) -> pd.DataFrame:
    """All rows, by their number in the file. Plain numbers are converted; the rest stays text."""
    width = len(structure.sample)
    as_text = [
        index
        for index, cells in enumerate(structure.sample)
        if (not numeric[index] and any(cells))
        or any(_CODE.fullmatch(cell) or (decimal.mark is None and "." in cell) for cell in cells)
    ]
    # A spare column shows rows that are too long, which pandas may otherwise cut.
    gaps = {index: GAPS if numeric[index] else [""] for index in range(width)} | {width: [""]}
    stream = io.BytesIO(body)
    pieces = []
    try:
        with (
            warnings.catch_warnings(action="ignore", category=pd.errors.ParserWarning),
            pd.read_csv(
                stream,
                sep=r"\s+" if structure.separator == SPACES else structure.separator,
                decimal=decimal.mark if decimal.mark not in (None, structure.separator) else ".",
                names=range(width + 1),
                index_col=False,
                dtype=dict.fromkeys(as_text, object),
                na_values=gaps,
                keep_default_na=False,
                skipinitialspace=True,
                skip_blank_lines=False,
                low_memory=False,
                chunksize=_CHUNK_CELLS // width,
            ) as reader,
        ):
            for piece in reader:
                report("reading", stream.tell() / len(body))
                pieces.append(piece)
    except pd.errors.ParserError as error:
        if found := re.search(r"in line (\d+), saw", str(error)):
            raise _too_long(int(found[1]) + structure.skip, width) from None
        if found := re.search(r"inside string starting at row (\d+)", str(error)):
            row = int(found[1]) + 1 + structure.skip
            raise InputError(f"row {row} opens a quote that is never closed") from None
        raise InputError(f"is not a table: {str(error).strip()}") from None
    frame = pd.concat(pieces)
    frame.index += structure.skip + 1
    if (row := frame.pop(width).first_valid_index()) is not None:
        raise _too_long(row, width)
    return frame


def _too_long(row: int, width: int) -> InputError:
    return InputError(
        f"row {row} has more cells than the {width} columns of the table; "
        "a cell that holds the separator needs quotes"
    )


def _check_short_rows(
    body: bytes, frame: pd.DataFrame, structure: TableStructure, numeric: list[bool]
) -> None:
    """Refuse a row that stops before the last numeric column: any of its cells may be the gap."""
    needed = max((index + 1 for index, keep in enumerate(numeric) if keep), default=1)
    suspects = set(frame.index[frame[needed - 1].isna()])
    if not suspects:
        return
    rows = split_rows(io.TextIOWrapper(io.BytesIO(body), encoding="utf-8"), structure.separator)
    for number, row in enumerate(islice(rows, max(suspects) - structure.skip), structure.skip + 1):
        if len(row) < needed and number in suspects:
            raise InputError(
                f"row {number} has {len(row)} of {len(numeric)} cells, so it is unclear which "
                "column is empty; write NA there"
            )


def _footer_rows(frame: pd.DataFrame) -> int:
    """How many of the last rows are totals or remarks."""
    count = 0
    for row in frame.iloc[:0:-1].head(_FOOTER_ROWS).itertuples(index=False):
        cells = [str(cell).strip() for cell in row if not pd.isna(cell)]
        is_remark = 2 * len(cells) <= len(row) > 1 and not any(map(is_number, cells))
        if not is_remark and not _SUMMARY.fullmatch(cells[0].rstrip(":")):
            break
        count += 1
    labels = frame.iloc[: len(frame) - count, 0].tail(_FOOTER_ROWS)
    return 0 if any(_SUMMARY.fullmatch(str(label)) for label in labels) else count


def _starts_with_preface(frame: pd.DataFrame) -> bool:
    """Whether the first row numbers the columns, or holds a far-off count of the other rows."""
    if len(frame) < 10 or not all(map(pd.api.types.is_numeric_dtype, frame.dtypes)):
        return False
    first = frame.iloc[0].to_numpy(float)
    if np.any(first != np.round(first)):
        return False
    if len(first) > 2 and first[0] in (0, 1) and np.all(np.diff(first) == 1):
        return bool((frame.iloc[1:10] % 1 != 0).any().all())
    for index in np.flatnonzero(first == len(frame) - 1):
        rest = frame.iloc[1:, index]
        if abs(first[index] - rest.median()) > 2 * (rest.max() - rest.min()):
            return True
    return False
