"""Changes to a problem's nodes, as text: "add 0.3 0.5; drop 17; move 4 0.1 0.2 = 0.8".

A number after "drop" or "move" is a row of the layout, and one after "=" is the measured value.
"""

from dataclasses import dataclass, replace

from pestolab.errors import InputError

MOST_EDITS = 200


@dataclass(frozen=True)
class Edit:
    #: A row of the layout; None for an added node.
    row: int | None
    #: Empty for a dropped node.
    point: tuple[float, ...] = ()
    #: None leaves the node to be measured.
    value: float | None = None

    def __str__(self) -> str:
        action = "add" if self.row is None else f"{'move' if self.point else 'drop'} {self.row}"
        value = "" if self.value is None else f" = {self.value:.6g}"
        return action + "".join(f" {x:.6g}" for x in self.point) + value


def read_edits(text: str) -> list[Edit]:
    """The edits in a text. The word "none" stands for no edits, where a list needs a value."""
    parts = [part.strip() for part in text.lower().split(";") if part.strip() not in ("", "none")]
    if len(parts) > MOST_EDITS:
        raise InputError(f"at most {MOST_EDITS} nodes can be edited; drop a table of nodes instead")
    return list(map(_read_edit, parts))


def write_edits(edits: list[Edit]) -> str:
    return "; ".join(map(str, edits))


def edited(text: str, n: int, change: Edit) -> str:
    """The edits of n nodes, after one more. Rows from n on are the nodes that were added."""
    edits = read_edits(text)
    if change.row is not None and change.row >= n:
        place = [k for k, edit in enumerate(edits) if edit.row is None][change.row - n]
        edits[place : place + 1] = [replace(change, row=None)] if change.point else []
    else:
        edits = [*(edit for edit in edits if edit.row is None or edit.row != change.row), change]
    return write_edits(read_edits(write_edits(edits)))  # Reading the text back checks it.


def _read_edit(text: str) -> Edit:
    place, has_value, value = text.partition("=")
    try:
        action, *numbers = place.split()
        row = None if action == "add" else int(numbers.pop(0))
        edit = Edit(row, tuple(map(float, numbers)), float(value) if has_value else None)
        lengths = {"add": (1, 2), "move": (1, 2), "drop": (0,)}[action]
        is_inside = all(0 <= x <= 1 for x in edit.point) and abs(edit.value or 0) < 1e100
        if len(edit.point) in lengths and is_inside and (row or 0) >= 0:
            return edit
    except (ValueError, IndexError, KeyError):
        pass
    raise InputError(
        "a node edit must be “add X Y”, “drop ROW” or “move ROW X Y”, with X and Y from 0 to 1; "
        f"got {text[:40]!r}"
    )
