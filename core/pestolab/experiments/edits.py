"""Adding, removing and moving nodes. Each function gives the setting's new `edits`.

A `row` is one of `problem.X`, as it is after the edits so far.
"""

from collections.abc import Sequence

from pestolab.errors import InputError
from pestolab.experiments.edit_text import Edit, read_edits, write_edits
from pestolab.experiments.problem import kept_rows
from pestolab.experiments.setting import Setting
from pestolab.inputs import checks
from pestolab.problems.layouts import FEWEST_NODES


def add_node(setting: Setting, point: Sequence[float], value: float | None = None) -> str:
    """With a node at `point`. Without a `value` it is measured, with noise."""
    return _text([*read_edits(setting.edits), Edit(None, _inside(setting, point), value)])


def remove_node(setting: Setting, row: int) -> str:
    if len(kept_rows(setting)) <= FEWEST_NODES:
        raise InputError(f"at least {FEWEST_NODES} nodes must stay")
    return _changed(setting, row, (), None)


def move_node(
    setting: Setting, row: int, point: Sequence[float], value: float | None = None
) -> str:
    """With that node at `point`. Without a `value` it is measured there."""
    return _changed(setting, row, _inside(setting, point), value)


def _inside(setting: Setting, point: Sequence[float]) -> tuple[float, ...]:
    return tuple(round(min(max(float(x), 0.0), 1.0), 4) for x in point[: setting.dimension])


def _changed(setting: Setting, row: int, point: tuple[float, ...], value: float | None) -> str:
    edits, rows = read_edits(setting.edits), kept_rows(setting)
    original = int(rows[checks.whole_number("the node's row", row, 0, len(rows) - 1)])
    if original < setting.n:
        others = [edit for edit in edits if edit.row != original]
        return _text([*others, Edit(original, point, value)])
    place = [k for k, edit in enumerate(edits) if edit.row is None][original - setting.n]
    edits[place : place + 1] = [Edit(None, point, value)] if point else []
    return _text(edits)


def _text(edits: list[Edit]) -> str:
    """Reading the text back checks it."""
    return write_edits(read_edits(write_edits(edits)))
