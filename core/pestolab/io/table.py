"""A table of named columns, whatever it was read from."""

import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from pestolab.errors import InputError
from pestolab.io.cells import DecimalMark
from pestolab.io.quantities import ReadColumn, read_column
from pestolab.runtime.arrays import Floats, Indices

_SAMPLE_ROWS = 2_000


@dataclass(frozen=True, eq=False)
class Table:
    """Cells under distinct names. The frame's index is the row's number in its file."""

    frame: pd.DataFrame
    name: str = "table"
    has_header: bool = True
    notes: tuple[str, ...] = ()  # what the reader skipped or assumed
    decimal: DecimalMark = field(default_factory=DecimalMark)
    path: Path | None = None
    separator: str = ","  # of the file; a space stands for aligned columns
    as_written: Callable[[], pd.DataFrame] | None = None  # reads the file's cells again, as text
    dates: str | None = None  # a key of DATE_ORDERS, if the user gave one
    no_data: tuple[str, ...] = ()  # the user's own codes; "none" means that there are none
    crs: str | None = None  # a raster's coordinate system, as WKT
    units: Mapping[str, str] = field(default_factory=dict)  # those that a raster declares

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
        """The columns that are meant to hold numbers or dates, even if some cell is amiss."""
        return tuple(name for name in self.columns if self.sample[name].kind != "text")

    @cached_property
    def sample(self) -> dict[str, ReadColumn]:
        """Each column at the same few thousand rows: enough for a guess, and quick."""
        rows, sample = self.sampled_rows, {}
        for name in self.columns:
            sample[name] = self._read(rows, name)
            if rows[name].isna().all():  # a nearly empty column is judged by the cells that it has
                whole = self._read(self.frame.dropna(subset=name), name)
                sample[name] = replace(whole, values=sample[name].values)
        return sample

    @cached_property
    def sampled_rows(self) -> pd.DataFrame:
        """The rows of `sample`."""
        count = min(len(self), _SAMPLE_ROWS)
        return self.frame.iloc[np.sort(np.random.default_rng(0).choice(len(self), count, False))]

    def noting(self, *notes: str) -> "Table":
        """The same table, with these notes before its own."""
        return replace(self, notes=(*notes, *self.notes))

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

    def column(self, column: str | int) -> ReadColumn:
        """A column's values and kind. An unreadable cell is an error that names its place."""
        read = self._read(self.frame, self.find(column))
        if read.problem:
            read.problem.args = (f"{self.name}: {read.problem}",)
            raise read.problem
        return read

    def numbers(self, column: str | int) -> Floats:
        """A column's values, NaN at gaps. Dates are days since 1970-01-01."""
        return self.column(column).values

    def texts(self) -> pd.DataFrame:
        """The cells as the file spells them, NaN where empty. Without a file, the frame itself."""
        if self.as_written is None:
            return self.frame
        return self.as_written().loc[self.frame.index, self.frame.columns]

    def preview(self, rows: int = 8) -> list[list[str]]:
        """The first rows as text."""
        return [
            [_show(cell) for cell in row] for row in self.frame.head(rows).itertuples(index=False)
        ]

    def _read(self, rows: pd.DataFrame, name: str) -> ReadColumn:
        """A column at some rows. Bare dates take their time of day from the next column."""
        read = read_column(rows[name], self.decimal, self.dates, self.no_data)
        following = self.columns[self.columns.index(name) + 1 :] if read.kind == "date" else ()
        if not following or np.any(read.values % 1 > 0):
            return read
        time = read_column(rows[following[0]], self.decimal, self.dates, self.no_data)
        if time.kind != "time" or time.problem or np.any(time.values > 24):
            return read
        note = f"{read.note} Its time of day is {following[0]!r}.".strip()
        return replace(read, values=read.values + time.values / 24, note=note, joined=following[0])


def row_list(rows: Indices) -> str:
    """Row numbers for a sentence: all of a few, or the first of many."""
    if len(rows) == 1:
        return f"row {rows[0]}"
    shown = ", ".join(map(str, rows[:10])) + (", …" if len(rows) > 10 else "")
    return f"{len(rows):,} rows ({shown})"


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


def _show(cell: object) -> str:
    if pd.isna(cell):
        return ""
    return f"{cell:.12g}" if isinstance(cell, float | np.floating) else str(cell)
