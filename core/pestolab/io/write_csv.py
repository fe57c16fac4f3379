"""Writing a table as CSV in which text stays text, also in a spreadsheet."""

from typing import IO

import numpy as np
import pandas as pd

from pestolab.io.atomic import AnyPath, atomic_path
from pestolab.io.cells import is_number
from pestolab.runtime.arrays import chunks
from pestolab.runtime.progress import report


def write_csv(frame: pd.DataFrame, path: AnyPath) -> None:
    """Write a table atomically."""
    texts = [frame.columns, *(frame[name] for name in frame.select_dtypes(exclude="number"))]
    # Excel needs a byte-order mark to see UTF-8, but plain ASCII travels better without.
    is_ascii = all(str(cell).isascii() for cells in texts for cell in cells.unique())
    encoding = "utf-8" if is_ascii else "utf-8-sig"
    with atomic_path(path) as temporary, temporary.open("w", encoding=encoding, newline="") as file:
        print_csv(frame, file)


def print_csv(frame: pd.DataFrame, file: IO[str]) -> None:
    """Write to an open file. Numbers keep every digit, and gaps are empty."""
    first, *others = map(_field, frame.columns)
    # Excel takes a file that starts with ID for a damaged SYLK file.
    file.write(",".join([f'"{first}"' if first.startswith("ID") else first, *others]) + "\n")
    for part in chunks(len(frame), 8 * frame.shape[1]):
        report("writing", part.start / len(frame))
        rows = zip(*(_fields(column) for _, column in frame.iloc[part].items()), strict=True)
        file.write("".join(f"{row}\n" for row in map(",".join, rows)))


def _fields(column: pd.Series) -> list[str]:
    """Each distinct cell is formatted once: several times faster than `to_csv` on a grid."""
    codes, distinct = pd.factorize(column)
    show = repr if pd.api.types.is_numeric_dtype(column) else _field
    return list(np.array([*map(show, distinct.tolist()), ""], object)[codes])


def _field(cell: object) -> str:
    text = str(cell)
    risky = text.startswith(("\t", "\r")) or text.lstrip().startswith(("=", "+", "-", "@"))
    if risky and text.strip("-") and not is_number(text):
        text = f"'{text}"  # or a spreadsheet would run it as a formula
    # Semicolons and tabs too, which are separators for some spreadsheets.
    return '"' + text.replace('"', '""') + '"' if any(c in text for c in ',;\t"\r\n') else text
