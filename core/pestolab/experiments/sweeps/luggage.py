"""What a worker lacks to do a run: the user's own functions, kernels, nodes and rules."""

import inspect
import linecache
import pickle
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from pestolab.errors import InputError
from pestolab.experiments.plugins import REGISTRIES
from pestolab.experiments.setting import Setting
from pestolab.experiments.sweeps.plan import Plan
from pestolab.problems.own import OWN, is_own
from pestolab.problems.pickling import dumps, users_code
from pestolab.runtime.cache import digest

#: A parameter's key, and the name of a value.
Item = tuple[str, str]


def _registry(key: str, name: str) -> dict[str, Any]:
    return OWN[key.removeprefix("prior_")] if is_own(name) else REGISTRIES[key]


def _is_added(key: str, name: str) -> bool:
    return name in REGISTRIES[key] and bool(users_code(REGISTRIES[key][name]))


def needs(setting: Setting) -> tuple[Item, ...]:
    """The values of a setting that are not built in."""
    named = ((key, getattr(setting, key)) for key in REGISTRIES)
    return tuple((key, name) for key, name in named if is_own(name) or _is_added(key, name))


def pack(items: Iterable[Item]) -> bytes:
    records = {(key, name): _registry(key, name)[name] for key, name in items}
    code = [part for record in records.values() for part in users_code(record)]
    try:
        return dumps(records, code) if records else b""
    except Exception as error:
        names = " or ".join(name for _, name in records)
        raise InputError(f"{names} cannot be sent to a worker: {error}") from error


# The same objects for every batch let the batches share cached results.
_loads = lru_cache(maxsize=16)(pickle.loads)


def unpack(luggage: bytes) -> None:
    for (key, name), record in (_loads(luggage) if luggage else {}).items():
        _registry(key, name)[name] = record


def plugin_mark(plan: Plan) -> str:
    """What to add to a release, so that it changes with the plugins that a plan uses."""
    named = ((key, str(name)) for key in REGISTRIES for name in plan.values.get(key, ()))
    added = [REGISTRIES[key][name] for key, name in named if _is_added(key, name)]
    code = [part for record in added for part in users_code(record) if inspect.isfunction(part)]
    sources = [linecache.getlines(part.__code__.co_filename) for part in code]
    return f".plugin.{digest(sources).hex()[:8]}" if added else ""
