"""A table of named columns, whatever it was read from."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from pestolab.errors import InputError
from pestolab.io.cells import DecimalMark, holds_quantities, parse_numbers
from pestolab.runtime.arrays import Floats


@dataclass(frozen=True, eq=False)
class Table:
    """Cells under distinct names. The frame's index is the row's number in its file."""

    frame: pd.DataFrame
    name: str = "table"
    has_header: bool = True
    notes: tuple[str, ...] = ()  # what the reader skipped or assumed
    decimal: DecimalMark = field(default_factory=DecimalMark)
    path: Path | None = None

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, name: str = "table") -> "Table":
        """A table with the frame's columns, and rows numbered from 1."""
        frame = frame.set_axis(distinct_names(map(str, frame.columns)), axis="columns")
        return cls(frame.set_axis(pd.RangeIndex(1, len(frame) + 1)), name)

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of all columns."""
        return tuple(self.frame.columns)

    @cached_property
    def numeric_columns(self) -> tuple[str, ...]:
        """The columns that are meant to hold numbers, even if some cell is amiss."""
        return tuple(name for name in self.columns if _is_numeric(self.frame[name]))

    def find(self, column: str | int) -> str:
        """The column with this name, in any case and spacing, or with this number (from 1)."""
        wanted = str(column)
        if wanted in self.columns:
            return wanted
        matches = [name for name in self.columns if name_key(name) == name_key(wanted)]
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise InputError(f"{self.name}: {wanted!r} could be {' or '.join(map(repr, matches))}")
        if wanted.strip().isdecimal() and 1 <= int(wanted) <= len(self.columns):
            return self.columns[int(wanted) - 1]
        known = ", ".join(map(repr, self.columns[:20])) + (", …" if self.columns[20:] else "")
        raise InputError(f"{self.name} has no column {wanted!r}; its columns are {known}")

    def numbers(self, column: str | int) -> Floats:
        """A column's values, NaN at gaps. An unreadable cell is an error that names its place."""
        name = self.find(column)
        try:
            return parse_numbers(self.frame[name], self.decimal)
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from None

    def preview(self, rows: int = 8) -> list[list[str]]:
        """The first rows as text."""
        return [
            [_show(cell) for cell in row] for row in self.frame.head(rows).itertuples(index=False)
        ]


def name_key(name: str) -> str:
    """What is left of a name when case, spaces, underscores and Unicode form do not count."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def distinct_names(names: Iterable[str]) -> list[str]:
    """Tidy names: an empty one becomes 'column 3', a repeated one 'depth (2)'."""
    result: dict[str, None] = {}
    for number, raw in enumerate(names, start=1):
        printable = "".join(char if char.isprintable() else " " for char in raw)
        base = " ".join(unicodedata.normalize("NFC", printable).split()) or f"column {number}"
        name, repeat = base, 1
        while name in result:
            repeat += 1
            name = f"{base} ({repeat})"
        result[name] = None
    return list(result)


def _is_numeric(column: pd.Series) -> bool:
    if pd.api.types.is_numeric_dtype(column):
        return not pd.api.types.is_bool_dtype(column) and bool(column.notna().any())
    filled = column.dropna()
    return holds_quantities(map(str, filled.iloc[:: max(1, len(filled) // 200)]))


def _show(cell: object) -> str:
    if pd.isna(cell):
        return ""
    return f"{cell:.12g}" if isinstance(cell, float | np.floating) else str(cell)
