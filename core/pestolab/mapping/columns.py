"""Which columns of a table are the inputs, the value and its error."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from pestolab.errors import InputError
from pestolab.io.rasters import is_field
from pestolab.io.table import Table, name_list
from pestolab.mapping import headings as h
from pestolab.mapping.relevance import explaining_column, explains

MAX_INPUTS = 50

_MOST_ADDED = 2  # inputs beside the coordinates, such as time and depth
_MOST_TRIED = 10  # columns, in search of a value


@dataclass(frozen=True)
class Columns:
    """The roles of a table's columns. On a map the first input goes across and the second up."""

    inputs: tuple[str, ...]
    value: str
    error: str | None = None
    geographic: bool = False  # the first two inputs are longitude and latitude in degrees
    dates: tuple[str, ...] = ()  # the inputs that are dates, as days since 1970-01-01
    error_guessed: bool = False  # so the fit may set it aside
    notes: tuple[str, ...] = field(default=(), compare=False, repr=False)  # on the guesses


def choose_columns(
    table: Table | pd.DataFrame,
    inputs: Sequence[str | int] | None = None,
    value: str | int | None = None,
    error: str | int | Literal[False] | None = None,
    geographic: bool | None = None,
) -> Columns:
    """Keep what is given, by name or number, and guess what is None. `error=False` means none."""
    table = table if isinstance(table, Table) else Table.from_frame(table)
    chosen = [table.find(column) for column in inputs or ()]
    value = None if value is None else table.find(value)
    error_name = None if error is None or error is False else table.find(error)
    taken = [name for name in (*chosen, value, error_name) if name is not None]
    if repeated := [name for name in taken if taken.count(name) > 1]:
        raise InputError(f"column {repeated[0]!r} is chosen twice")

    taken += [name for column in table.sample.values() for name in column.joined]
    free = [name for name in table.numeric_columns if name not in taken]
    free = [name for name in free if not _is_label(table, name, len(free) + len(taken))]
    errors = [name for name in free if h.is_error(name)]
    free = [name for name in free if name not in errors]
    unread = [name for name in _unlabelled(table) if name not in (*table.numeric_columns, *taken)]
    if chosen:
        pair = _coordinates(table, chosen, h.AXES[:2]) or ()
        chosen = [*pair, *(name for name in chosen if name not in pair)]
    # A coordinate that cannot be read is chosen all the same, so that its fault is named.
    elif pair := _coordinates(table, free, h.AXES) or h.map_axes(free + unread, h.AXES[:3]) or ():
        chosen = list(pair)
        # Further pairs give the same places in other coordinates.
        placed = {name for kind in h.AXES for name in h.map_axes(free, [kind]) or ()}
        free = [name for name in free if name not in (*pair, *placed)]
    notes = []
    if value is None:
        value, chosen = _guess_value(table, chosen, free, errors, may_be_curve=not inputs)
        if chosen and (rivals := [name for name in _measured(table, free) if name != value]):
            notes.append(f"{value!r} is taken as the value, rather than {name_list(rivals)}.")
    free = [name for name in free if name != value]
    if not chosen:
        chosen, cells = free, [table.sample[name].values for name in free]
        if not table.has_header and cells and is_field(np.column_stack(cells)):
            raise InputError(
                f"{table.name} looks like a matrix without axes; write x above it and y beside it, "
                "or choose the inputs"
            )
    elif not inputs and [h.words(name) for name in chosen] == [["x"], ["y"]]:
        chosen += [name for name in free if h.words(name) == ["z"]][:1]
    if not chosen:
        raise _cannot_tell(table)
    if len(chosen) > MAX_INPUTS:
        raise InputError(f"{len(chosen)} input columns are too many; choose up to {MAX_INPUTS}")

    if unread and not (inputs and value in taken):
        notes.append(f"Columns without numbers, not used: {name_list(unread)}.")
    for _ in range(_MOST_ADDED):
        unused = [name for name in (*free, *unread) if name not in chosen]
        if not (found := explaining_column(table, chosen, value, unused)):
            break
        if inputs or found in unread:
            advice = "fit each of its groups alone" if found in unread else "add it to the inputs"
            notes.append(f"{found!r} explains much of {value!r}: {advice}.")
            break
        chosen.append(found)
        notes.append(f"{found!r} is an input too, since it explains much of {value!r}.")
    if error is None:
        error_name = h.error_of(value, errors)
    if geographic is None:
        is_named = _coordinates(table, chosen, [h.DEGREES]) is not None
        reach = [_filled(table, name).abs().quantile(0.8) for name in chosen[:2]]
        geographic = is_named and not (reach[0] > 360 or reach[1] > 90)
        if is_named and not geographic:
            notes.append(f"{name_list(chosen[:2])} lie off the globe, so they count as a plane.")
    if geographic and len(chosen) < 2:
        raise InputError("longitude and latitude need two input columns")
    dates = tuple(name for name in chosen if table.sample[name].kind == "date")
    guessed = error is None and error_name is not None
    return Columns(tuple(chosen), value, error_name, geographic, dates, guessed, tuple(notes))


def find_inputs(table: Table, names: Sequence[str], geographic: bool) -> tuple[str, ...]:
    """The columns of a table of points that hold a model's inputs.

    They go by name. Only where one side has no names do they go by position.
    """
    unnamed = not table.has_header or all(re.fullmatch(r"column \d+", name) for name in names)
    if unnamed and len(table.numeric_columns) == len(names):
        return table.numeric_columns
    try:
        return tuple(table.find(name) for name in names)
    except InputError as error:
        if geographic and len(names) == 2 and (pair := h.map_axes(table.columns, [h.DEGREES])):
            return pair
        raise InputError(f"{error}; the model's inputs are {', '.join(names)}") from None


def _cannot_tell(table: Table) -> InputError:
    unread = [name for name in table.columns if name not in table.numeric_columns]
    cause = f", as there are no numbers or dates in {name_list(unread)}" if unread else ""
    return InputError(
        f"{table.name}: cannot tell the inputs and the value{cause}; choose them from "
        + name_list(table.columns)
    )


def _coordinates(
    table: Table, names: Sequence[str], kinds: Sequence[h.Axes]
) -> tuple[str, str] | None:
    """The east and north columns, if their cells or their names tell."""
    angles = {table.sample[n].unit: n for n in reversed(names) if table.sample[n].kind == "angle"}
    if {"°E", "°N"} <= angles.keys():
        return angles["°E"], angles["°N"]
    return h.map_axes(names, kinds)


def _filled(table: Table, name: str) -> pd.Series:
    return pd.Series(table.sample[name].values).dropna()


def _unlabelled(table: Table) -> list[str]:
    """The columns whose names do not say that they hold labels or remarks."""
    return [name for name in table.columns if not h.has_word(name, h.IDS | h.COUNTERS | h.REMARKS)]


def _is_label(table: Table, name: str, columns: int) -> bool:
    """Whether a column identifies rows or never changes, and so measures nothing."""
    words, values = h.words(name), _filled(table, name)
    is_whole = table.sample[name].kind != "date" and len(values) > 0 and (values % 1 == 0).all()
    if words and (words[-1] in h.IDS or words[0] in h.IDS) and is_whole:
        return len(words) == 1 or words[-1] != "index" or values.is_unique
    if len(values) > 1 and values.nunique() == 1 and table.frame[name].nunique() == 1:
        return not h.is_error(name) and not h.has_word(name, h.VALUES | {"z"})
    if columns <= 2 or not is_whole or not values.is_unique:
        return False
    if words and (set(words) <= h.COUNTERS or (words[0] == "column" and table.has_header)):
        return name == table.columns[0] or values.is_monotonic_increasing
    is_axis = any(h.has_word(name, east | north | h.SURROUNDINGS) for east, north in h.AXES)
    first = table.frame[name].head(100).tolist()
    return not is_axis and first in (list(range(len(first))), list(range(1, len(first) + 1)))


def _measured(table: Table, names: Sequence[str]) -> list[str]:
    """The columns that are neither dates nor coordinates."""
    places = h.DEGREES[0].union(h.DEGREES[1], *h.EASTING) - {"long", "länge", "breite"}
    names = [name for name in names if not h.has_word(name, places)]
    return [name for name in names if table.sample[name].kind not in ("date", "angle")]


def _guess_value(
    table: Table, inputs: list[str], free: list[str], errors: list[str], may_be_curve: bool
) -> tuple[str, list[str]]:
    """The value, and the inputs, which change only where x and y alone make a curve."""
    measured = [name for name in _measured(table, free)[::-1] if inputs or h.words(name) != ["x"]]
    if measured:
        merits = {name: _merit(table, name, bool(inputs)) for name in measured}
        best = [name for name in measured if merits[name] == max(merits.values())]
        # Of equals the last is taken, unless it is mere noise and another is not.
        rest = [name for name in free if name not in best]
        for name in best[:_MOST_TRIED] if inputs and best[1:] else ():
            if explains(table, inputs, name) or explaining_column(table, inputs, name, rest):
                return name, inputs
        return best[0], inputs
    # With x and y, any other column may be the value that could not be read.
    for name in _unlabelled(table) if inputs else ():
        if name not in (*inputs, *free, *errors) and not (
            name == table.columns[0] and table.frame[name].is_unique
        ):
            row = table.frame[name].first_valid_index()
            held = f"holds {str(table.frame[name][row])[:40]!r} in row {row}" if row else "is empty"
            raise InputError(
                f"{table.name}: column {name!r} is no set of measurements: it {held}; correct it, "
                f"or choose the value from {name_list(table.columns)}"
            )
    quantities = [name for name in errors if h.has_word(name, h.MAYBE_ERRORS)]
    if may_be_curve and h.map_axes(inputs, [h.XY]):
        is_map = any(name == "Se" or explains(table, inputs, name) for name in quantities)
        if not is_map or explains(table, inputs[:1], inputs[1]):
            return inputs[1], inputs[:1]
    if inputs and quantities:
        return quantities[-1], inputs
    raise _cannot_tell(table)


def _merit(table: Table, name: str, has_inputs: bool) -> tuple[bool, ...]:
    """How much a column looks like the value. Beside inputs, that is a full set of measurements."""
    column, values = table.sample[name], _filled(table, name)
    is_amount = column.kind not in ("truth", "time")
    if not has_inputs:
        is_time = set(h.words(name)) <= h.TIMES | h.DEPTHS
        return h.has_word(name, h.VALUES | {"y"}), is_amount, not is_time
    counts = values.value_counts()
    is_class = (values % 1 == 0).all() and 0 < len(counts) <= len(column.values) / 20
    is_class = is_class or counts.min() == counts.max() > 3  # the even levels of a design
    # Cells that cannot be read are no reason to pass a column over: once chosen, they are named.
    is_complete = len(values) == len(column.values) or column.problem is not None
    is_setting = h.has_word(name, h.SURROUNDINGS)
    return h.has_word(name, h.VALUES), is_amount, not is_class, not is_setting, is_complete
