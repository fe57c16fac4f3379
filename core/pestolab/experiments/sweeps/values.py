"""The values that a sweep gives to one parameter: lists and ranges."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from pestolab.errors import InputError
from pestolab.experiments.parameters import OwnChoice
from pestolab.inputs.parameters import Number, Parameter, Value, as_text

MAX_VALUES = 1000
RANGE_FORMS = "FIRST:LAST:COUNT or FIRST:LAST:COUNT:log"


def parse_values(parameter: Parameter, given: Any) -> tuple[Value, ...]:
    """The distinct values in a value, a text such as "1,5:20:4,auto", or a sequence of those.

    Numbers come in rising order, then words in the order given.
    """
    values: dict[Value, None] = {}
    for item in _items(parameter, given):
        if isinstance(parameter, Number) and ":" in str(item):
            values |= dict.fromkeys(map(parameter.parse, _range(parameter, str(item))))
        else:
            values[parameter.parse(item)] = None
        if len(values) > MAX_VALUES:
            raise InputError(f"{parameter.label} has more than the limit of {MAX_VALUES:,} values")
    if not values:
        raise InputError(f"{parameter.label} needs at least one value")
    return in_order(values)


def in_order(values: Iterable[Value]) -> tuple[Value, ...]:
    """Numbers in rising order, then words as they came."""
    return tuple(sorted(values, key=lambda value: np.inf if isinstance(value, str) else value))


def values_text(values: Iterable[Value]) -> str:
    """Text that `parse_values` reads back."""
    return ",".join(as_text(value) or "none" for value in values)


def split_list(text: str) -> list[str]:
    """The items between commas. A comma inside brackets belongs to its formula."""
    items, depth = [""], 0
    for character in text:
        depth += (character == "(") - (character == ")")
        if character == "," and depth <= 0:
            items.append("")
        else:
            items[-1] += character
    return [item.strip() for item in items if item.strip()]


def _items(parameter: Parameter, given: Any) -> Iterator[Any]:
    takes_arrays = isinstance(parameter, OwnChoice)
    is_array = takes_arrays and hasattr(given, "shape") and np.asarray(given).dtype.kind in "biuf"
    several = np.iterable(given) and not isinstance(given, str) and not is_array
    for entry in given if several else (given,):
        if isinstance(entry, str):
            yield from split_list(entry) or [entry] * (parameter.default == entry)
        else:
            yield str(entry) if np.iterable(entry) and not takes_arrays else entry


def _range(parameter: Number, text: str) -> list[float]:
    parts = [part.strip() for part in text.split(":")]
    if len(parts) < 3 or parts[3:] not in ([], ["log"]):
        raise parameter.refuse(text, f"a list, or a range {RANGE_FORMS}")
    first, last = map(parameter.parse, parts[:2])
    if isinstance(first, str) or isinstance(last, str):
        raise parameter.refuse(text, "a range between two numbers")
    label = f"{parameter.label}: the COUNT in FIRST:LAST:COUNT"
    count = int(Number("count", label, "", 2, 2, MAX_VALUES, whole=True).parse(parts[2]))
    if parts[3:] and min(first, last) <= 0:
        raise parameter.refuse(text, "above zero at both ends of a log range")
    spaced, digits = (np.geomspace, 6) if parts[3:] else (np.linspace, 12)
    # Rounding gives 0.3 and not 0.30000000000000004, so that values stay readable.
    inner = [
        round(value) if parameter.whole else float(f"{value:.{digits}g}")
        for value in spaced(first, last, count)[1:-1]
    ]
    return [first, *inner, last]
