"""The errors that pestolab raises on purpose."""

from collections.abc import Mapping
from typing import TypeVar

T = TypeVar("T")


class InputError(ValueError):
    """Bad input. The message is one line, written for the user, and names the cause."""


class Cancelled(Exception):
    """The work was stopped on request."""


def look_up(what: str, name: str, choices: Mapping[str, T]) -> T:
    """The entry called `name`, or an error that lists the valid names."""
    if not isinstance(name, str) or name not in choices:
        raise InputError(f"{what} must be one of {', '.join(choices)}; got {name!r}")
    return choices[name]
