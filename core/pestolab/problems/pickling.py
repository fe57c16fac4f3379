"""Copying a user's code whole, so that a worker needs neither its file nor its module."""

import inspect
import sys
import sysconfig
from collections.abc import Iterable
from contextlib import ExitStack
from threading import Lock
from typing import Any

import cloudpickle

_LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
# The list of modules that cloudpickle copies belongs to the whole process.
_lock = Lock()


def users_code(record: Any) -> list[Any]:
    """The classes and functions, not from pestolab, that a registry's entry is made of."""
    parts = [record if isinstance(record, type) else type(record), *vars(record).values()]
    code = [inspect.unwrap(getattr(part, "func", part)) for part in parts if callable(part)]
    return [part for part in code if not getattr(part, "__module__", "").startswith("pestolab.")]


def dumps(value: Any, code: Iterable[Any]) -> bytes:
    """A pickle that holds `code` itself, and not just its name, unless it is a library's."""
    with _lock, ExitStack() as undo:
        for module in {sys.modules.get(getattr(part, "__module__", "")) for part in code}:
            if not (getattr(module, "__file__", None) or _LIBRARIES[0]).startswith(_LIBRARIES):
                cloudpickle.register_pickle_by_value(module)
                undo.callback(cloudpickle.unregister_pickle_by_value, module)
        return bytes(cloudpickle.dumps(value))
