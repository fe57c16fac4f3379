"""Reading a table from text, with any common separator and whatever surrounds the table."""

import csv
import io
import re
import warnings
from dataclasses import dataclass, replace
from itertools import compress, islice

import pandas as pd

from pestolab.errors import InputError
from pestolab.io.cells import GAPS, Notation, find_decimal_mark, is_number
from pestolab.io.limits import check_table_size
from pestolab.io.quantities import column_kind
from pestolab.io.rasters import unfold_matrix
from pestolab.io.structure import COMMENT, SPACES, TableStructure, find_structure, split_rows
from pestolab.io.summaries import starts_with_preface, summary_rows
from pestolab.io.table import Table, distinct_names, row_list
from pestolab.runtime.progress import report

_SAMPLE_LINES = 2_000
_SAMPLE_CHARACTERS = 500_000
_CHUNK_CELLS = 500_000
_CODE = re.compile(r"0\d+|\d{16,}")  # digits that a number would not keep


@dataclass(frozen=True)
class _Text:
    """The rows of a file, kept so that their cells can be read again as they are spelled."""

    body: bytes
    structure: TableStructure
    names: tuple[str, ...]

    def __call__(self) -> pd.DataFrame:
        return _read_rows(self.body, self.structure).set_axis(self.names, axis="columns")


def parse_table(text: str, name: str, separator: str | None, notation: Notation) -> Table:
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
        numeric = [column_kind(cells[:200]) not in ("text", "truth") for cells in structure.sample]
        by_custom = False
        if not notation.given:
            samples = [cells[:200] for cells in compress(structure.sample, numeric)]
            mark, by_custom = find_decimal_mark(samples, structure.separator)
            notation = replace(notation, mark=mark)

        text, comments = text[sum(len(line) + 1 for line in lines[: structure.skip]) :], []
        if structure.has_comments and any(sign in text for sign in ("#", "%", "//", "```")):
            numbered = enumerate(text.split("\n"), structure.skip + 1)
            comments = [number for number, line in numbered if re.match(COMMENT, line)]
            text = re.sub(f"\n{COMMENT}.*", "\n", text)
        body = text.encode()
        del text
        frame = _read_rows(body, structure, numeric, notation.mark)
        if spans_lines := b'"' in body and len(frame) <= body.count(b"\n", 0, -1):
            _check_quotes(frame, structure.separator)
        frame = frame.dropna(how="all")
        totals = summary_rows(frame, notation)
        frame = frame.drop(index=totals) if len(totals) else frame
        _check_short_rows(body, frame, structure, numeric)
    except csv.Error as error:
        raise InputError(f"is not a table: {error}") from None

    names = structure.names or ("",) * frame.shape[1]
    unused = [index for index in frame if not names[index] and frame[index].isna().all()]
    names = tuple(distinct_names(names))
    frame = frame.set_axis(names, axis="columns").drop(columns=[names[k] for k in unused])
    has_header = structure.names is not None
    above = [line for line in lines[: structure.skip] if line.strip()]
    table = Table(frame, name, has_header, (), notation, _Text(body, structure, names))
    first = [cells[0] for index, cells in enumerate(structure.sample) if index not in unused]
    matrix = unfold_matrix(table, next(split_rows(above[-1:], structure.separator), []), first)
    is_preface = not has_header and not matrix and starts_with_preface(frame)
    skipped = len(above) - has_header
    notes = {
        f"Lines above the data that are not data: {skipped}.": skipped > 0,
        f"Row {frame.index[0]} counts the rows or the columns and is not data.": is_preface,
        f"Comments among the data, left out: {row_list(comments)}.": len(comments) > 0,
        f"Totals or remarks, left out: {row_list(totals)}.": len(totals) > 0,
        "Some quoted cells span several lines.": spans_lines,
        f"{notation.mark!r} is taken as the decimal mark.": notation.mark and by_custom,
        "There is no header: columns go by number.": not has_header and not matrix,
    }
    table = matrix or replace(table, frame=frame.iloc[int(is_preface) :])
    return table.noting(*(note for note, applies in notes.items() if applies))


def _read_rows(
    body: bytes,
    structure: TableStructure,
    numeric: list[bool] | None = None,
    mark: str | None = ".",
) -> pd.DataFrame:
    """All rows, by their number in the file. Plain numbers in `numeric` columns are converted."""
    as_text = [
        index
        for index, cells in enumerate(structure.sample)
        if not numeric
        or (not numeric[index] and any(cells))
        or any(_CODE.fullmatch(cell) or (mark is None and "." in cell) for cell in cells)
    ]
    gaps = {index: GAPS for index, keep in enumerate(numeric or ()) if keep}
    width = len(structure.sample)
    # A spare column shows rows that are too long, which pandas may otherwise cut.
    stream = io.BytesIO(body)
    pieces = []
    try:
        with (
            warnings.catch_warnings(action="ignore", category=pd.errors.ParserWarning),
            pd.read_csv(
                stream,
                sep=r"\s+" if structure.separator == SPACES else structure.separator,
                decimal=mark if mark and mark != structure.separator else ".",
                names=range(width + 1),
                index_col=False,
                dtype=dict.fromkeys(as_text, object),
                na_values={index: gaps.get(index, [""]) for index in range(width + 1)},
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


def _check_quotes(frame: pd.DataFrame, separator: str) -> None:
    """Refuse a quoted cell that has swallowed rows, as between two ditto marks."""
    for _, column in frame.select_dtypes(exclude="number").items():
        for row, cell in column[column.astype(str).str.contains("\n")].items():
            parts = re.split(f"[{separator}\n]", cell)
            if len(parts) > frame.shape[1] and any(map(is_number, parts)):
                raise InputError(
                    f"row {row} opens a quote that takes in the rows below; "
                    "remove it, or write out what a ditto mark stands for"
                )
