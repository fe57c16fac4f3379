"""Writing a table as CSV in which text stays text, also in a spreadsheet."""

from collections.abc import Iterable
from typing import IO

import numpy as np
import pandas as pd

from pestolab.io.atomic import AnyPath, atomic_path
from pestolab.io.cells import is_number
from pestolab.runtime.arrays import chunks
from pestolab.runtime.progress import report


def as_text(cell: str) -> str:
    """The cell, behind an apostrophe if a spreadsheet would run it as a formula."""
    risky = cell.startswith(("\t", "\r")) or cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if risky and cell.strip("-") and not is_number(cell) else cell


def write_csv(frame: pd.DataFrame, path: AnyPath) -> None:
    """Write a table atomically."""
    texts = [frame.columns, *(frame[name] for name in frame.select_dtypes(exclude="number"))]
    encoding = text_encoding(str(cell) for cells in texts for cell in cells.unique())
    with atomic_path(path) as temporary, temporary.open("w", encoding=encoding, newline="") as file:
        print_csv(frame_parts(frame), file)


def text_encoding(texts: Iterable[str]) -> str:
    """Excel needs a byte-order mark to see UTF-8, but plain ASCII travels better without."""
    return "utf-8" if all(map(str.isascii, texts)) else "utf-8-sig"


def frame_parts(frame: pd.DataFrame) -> Iterable[pd.DataFrame]:
    """A table in parts of a size that is quick to format."""
    for part in chunks(max(1, len(frame)), 8 * frame.shape[1]):
        report("writing", part.start / max(1, len(frame)))
        yield frame.iloc[part]


def print_csv(parts: Iterable[pd.DataFrame], file: IO[str]) -> None:
    """Write to an open file. Numbers keep every digit, and gaps are empty."""
    for index, part in enumerate(parts):
        if index == 0:
            first, *others = map(_field, part.columns)
            # Excel takes a file that starts with ID for a damaged SYLK file.
            file.write(
                ",".join([f'"{first}"' if first.startswith("ID") else first, *others]) + "\n"
            )
        rows = zip(*(_fields(column) for _, column in part.items()), strict=True)
        file.write("".join(f"{row}\n" for row in map(",".join, rows)))


def _fields(column: pd.Series) -> list[str]:
    """Each distinct cell is formatted once: several times faster than `to_csv` on a grid."""
    codes, distinct = pd.factorize(column)
    show = repr if pd.api.types.is_numeric_dtype(column) else _field
    return list(np.array([*map(show, distinct.tolist()), ""], object)[codes])


def _field(cell: object) -> str:
    text = as_text(str(cell))
    # Semicolons and tabs too, which are separators for some spreadsheets.
    return '"' + text.replace('"', '""') + '"' if any(c in text for c in ',;\t"\r\n') else text
