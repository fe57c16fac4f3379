"""A table of named columns, whatever it was read from."""

import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from pestolab.errors import InputError
from pestolab.io.cells import Notation, Parsed
from pestolab.io.quantities import read_joined
from pestolab.runtime.arrays import Floats, Indices
from pestolab.runtime.cache import cached_property

_SAMPLE_ROWS = 2_000


@dataclass(frozen=True, eq=False)
class Table:
    """Cells under distinct names. The frame's index is the row's number in its file."""

    frame: pd.DataFrame
    name: str = "table"
    has_header: bool = True
    notes: tuple[str, ...] = ()  # what the reader skipped or assumed
    notation: Notation = field(default_factory=Notation)
    as_written: Callable[[], pd.DataFrame] | None = None  # reads the file's cells again, as text
    drawn: str = ""  # "cells" or "pixels", if the rows are drawn from a raster or a picture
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
    def sample(self) -> dict[str, Parsed]:
        """Each column at the same few thousand rows: enough for a guess, and quick."""
        rows, sample = self.sampled_rows, {}
        for name in self.columns:
            sample[name] = read_joined(rows, name, self.notation)
            if rows[name].isna().all():  # a nearly empty column is judged by the cells that it has
                whole = read_joined(self.frame.dropna(subset=name), name, self.notation)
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
        known = name_list(self.columns)
        raise InputError(f"{self.name} has no column {wanted!r}; its columns are {known}")

    def column(self, column: str | int) -> Parsed:
        """A column's values and kind. An unreadable cell is an error that names its place."""
        read = read_joined(self.frame, self.find(column), self.notation)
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

    def preview(self, rows: int = 8, names: Sequence[str] = ()) -> list[list[str]]:
        """The first rows as text, in these columns or in all."""
        first = self.frame.head(rows)[list(names or self.columns)]
        return [list(map(_show, row)) for row in first.itertuples(index=False)]


def row_list(rows: Indices | Sequence[int]) -> str:
    """Row numbers for a sentence: all of a few, or the first of many."""
    if len(rows) == 1:
        return f"row {rows[0]}"
    shown = ", ".join(map(str, rows[:10])) + (", …" if len(rows) > 10 else "")
    return f"{len(rows):,} rows ({shown})"


def name_list(names: Sequence[str]) -> str:
    """Names for a sentence: all of a few, or the first of many."""
    return ", ".join(map(repr, names[:20])) + (", …" if names[20:] else "")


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


def with_added(own: Mapping[str, object], added: Mapping[str, object]) -> pd.DataFrame:
    """The user's columns, then ours, renamed where a name is taken."""
    names = distinct_names([*own, *added])
    return pd.DataFrame(dict(zip(names, [*own.values(), *added.values()], strict=True)), copy=False)


def _show(cell: object) -> str:
    if pd.isna(cell):
        return ""
    return f"{cell:.12g}" if isinstance(cell, float | np.floating) else str(cell)
