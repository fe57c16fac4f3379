"""From the page's state to the arguments of `pestolab.mapping`."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from pestolab import mapping
from pestolab.errors import InputError
from pestolab.fit_options import AUTO
from pestolab.inputs.parameters import Parameter, Value
from pestolab.io.table import Table
from pestolab.mapping.columns import find_inputs
from pestolab.mapping.grid import coordinate
from pestolab_dashboard.framework.state import State
from pestolab_dashboard.pages.data import options as o

_SCALES = {"free": {"floor": False}, "floor": {"floor": True}, "log": {"log": True}}
#: The argument `blocks` for each kind of cross-validation.
BLOCKS = {AUTO: None, "rows": False, "areas": True}
_VALIDATED_ROWS = 50_000


def _changed(state: State, parameters: Iterable[Parameter]) -> dict[str, Any]:
    return {one.key: state[one.key] for one in parameters if state[one.key] != one.default}


def reading(state: State) -> dict[str, Any]:
    """For `open_table`."""
    return _changed(state, o.READING)


def fitting(state: State) -> dict[str, Any]:
    """For `fit_map`."""
    return _changed(state, o.FIT) | _SCALES.get(state.text(o.SCALE.key), {})


def masking(state: State) -> bool | float:
    """For `predict_grid`."""
    radius = state[o.RADIUS.key]
    return state.on(o.MASK.key) and (isinstance(radius, str) or float(radius))


def shows_centers(state: State) -> bool:
    """At the stop the measurements matter more, and the centres would cover them."""
    return state.on(o.CENTERS.key) if o.CENTERS.key in state.given else state["step"] != "stop"


def epsg(state: State) -> int | None:
    return None if state[o.EPSG.key] == o.NONE else state.whole(o.EPSG.key)


def validation(state: State, rows: int) -> str:
    """A key of `VALIDATION`'s options."""
    asked = state.text(o.VALIDATION.key)
    return o.NONE if asked == AUTO and rows > _VALIDATED_ROWS else asked


def column_number(table: Table, name: str) -> str:
    return str(table.columns.index(name) + 1)


def numbered(table: Table, names: Iterable[str] | None = None) -> dict[str, str]:
    """These columns, or all, by the number that stands for them in the state."""
    return {
        column_number(table, name): name for name in (table.columns if names is None else names)
    }


def columns(state: State, table: Table) -> tuple[mapping.Columns | None, dict[str, str]]:
    """The columns, guessed where the state is silent, and messages for their controls."""
    names = numbered(table)
    errors: dict[str, str] = {}

    def named(parameter: Parameter) -> list[str]:
        numbers = [n for n in state.text(parameter.key).split(",") if n not in ("", o.NONE)]
        if not names.keys() >= set(numbers):
            errors[parameter.key] = f"The file's columns are numbered from 1 to {len(names)}"
        return [names[number] for number in numbers if number in names]

    inputs, value, error = named(o.INPUTS), named(o.VALUE), named(o.ERROR)
    if state.given.get(o.INPUTS.key) == "":
        return None, errors | {o.INPUTS.key: "Tick at least one input"}
    try:
        chosen = mapping.choose_columns(
            table,
            inputs or None,
            value[0] if value else None,
            False if state[o.ERROR.key] == o.NONE else error[0] if error else None,
            state.on(o.GEOGRAPHIC.key) if o.GEOGRAPHIC.key in state.given else None,
        )
    except InputError as problem:
        return None, errors | {o.INPUTS.key: str(problem)}
    return chosen, errors


def slicing(state: State, coverage: mapping.Coverage) -> dict[str, Any]:
    """For `grid_layout`: the two inputs that vary, and where the others are held."""
    inputs = coverage.inputs
    if len(inputs) < 2:
        return {}
    across = min(state.whole(o.ACROSS.key), len(inputs)) - 1
    up = min(state.whole(o.UP.key), len(inputs)) - 1
    up = int(across == 0) if up == across else up
    fixed = {}
    for k, name in enumerate(inputs):
        asked = state.given.get(o.HELD_DATES[k].key, state.given.get(o.HELD[k].key))
        if asked is not None and k not in (across, up):
            fixed[name] = float(min(max(coordinate(asked), coverage.low[k]), coverage.high[k]))
    is_plain = len(inputs) == 2 and across == 0
    return {} if is_plain else {"axes": [inputs[across], inputs[up]], "fixed": fixed}


def swap(state: State, table: Table, chosen: mapping.Columns) -> dict[str, Value | None]:
    """The changes that exchange across and up."""
    first, second, *others = chosen.inputs
    swapped = (second, first, *others)
    reset: dict[str, Value | None] = dict.fromkeys(o.OF_THE_PLACES)
    if not others and mapping.choose_columns(table, swapped, chosen.value).inputs == swapped:
        return reset | {o.INPUTS.key: ",".join(numbered(table, swapped))}
    # Where the names say which input is east, it stays east, and only the picture turns.
    across, up = state.whole(o.ACROSS.key), state.whole(o.UP.key)
    return reset | {o.ACROSS.key: up if up != across else 1 + (up == 1), o.UP.key: across}


def matching(state: State, points: Table, chosen: mapping.Columns) -> dict[str, str]:
    """The column of `points` for each input where that is known: as chosen, or else by name."""
    found: dict[str, str] = {}
    for inputs in (*zip(chosen.inputs), chosen.inputs):
        with suppress(InputError):
            found |= dict(zip(inputs, find_inputs(points, inputs, chosen.geographic), strict=True))
    names = numbered(points)
    asked = zip(chosen.inputs, (state.text(match.key) for match in o.MATCHED), strict=False)
    return found | {name: names[number] for name, number in asked if number in names}
