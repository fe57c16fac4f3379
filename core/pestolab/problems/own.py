"""A user's own truths, nodes and kernels, under names that a setting and an address can hold.

A name such as "wells@3fa2c1d09b7e" ends in a digest of the content. Arrays from dropped files are
kept in the workspace folder, to outlive the process; code is never written there, or read from it.
"""

import inspect
import os
import pickle
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from platformdirs import user_data_path

from pestolab.errors import InputError
from pestolab.inputs import checks
from pestolab.inputs.user_kernels import kernel_family
from pestolab.io.atomic import AnyPath, atomic_path
from pestolab.kernels import Kernel
from pestolab.problems.domain import DOMAINS
from pestolab.problems.functions import TrueFunction, from_image
from pestolab.problems.layouts import FEWEST_NODES, MOST_NODES, Layout
from pestolab.problems.pickling import dumps, users_code
from pestolab.runtime.arrays import Floats, frozen
from pestolab.runtime.cache import digest

NAME = re.compile(r"(\w{1,32})@[0-9a-f]{12}", re.ASCII)
#: Twice the side of the grid on which errors are measured.
_PICTURE_SIDE = 400

#: By the parameter that can name them, and then by name.
OWN: dict[str, dict[str, Any]] = {"function": {}, "layout": {}, "kernel": {}}


class Home:
    """The workspace folder, which keeps the user's sweeps, scenes and dropped files."""

    folder = Path(os.environ.get("PESTOLAB_HOME") or user_data_path("pestolab", appauthor=False))

    def file(self, key: str, name: str) -> Path:
        return self.folder / "own" / f"{key}-{name}.npy"


HOME = Home()


def is_own(name: object) -> bool:
    """Whether this has the form of the names that are given here."""
    return isinstance(name, str) and bool(NAME.fullmatch(name))


def own_label(name: str) -> str:
    """The readable part of a name. Any other text comes back as it is."""
    if not is_own(name):
        return name
    stem, _, content = name.partition("@")
    # Nameless things, and namesakes, are told apart by the start of their digest.
    namesakes = {other for known in OWN.values() for other in known if other.startswith(stem + "@")}
    return f"{stem} {content[:4]}" if namesakes - {name} or stem == "lambda" else stem


def find(key: str, name: str) -> Any:
    """What a name stands for, as the parameter `key`: from this process, or else from disk."""
    if name not in OWN[key] and is_own(name) and key in _FROM_ARRAY:
        with suppress(OSError, ValueError, EOFError, MemoryError):
            # The name comes from the content again, so a changed file is not found under this one.
            array = np.load(HOME.file(key, name), allow_pickle=False)
            _FROM_ARRAY[key](array, name.partition("@")[0])
    if name not in OWN[key]:
        raise InputError(
            f"the {key} {name} is not known here: drop its file on Explore again, or in Python "
            "pass the object itself"
        )
    return OWN[key][name]


def register(key: str, given: Any) -> str:
    """The name of a callable, picture, array of nodes, `Kernel` or `Path`, for parameter `key`."""
    if key == "kernel":
        return _add_kernel(given)
    if isinstance(given, Path):
        return _FROM_ARRAY[key](_READERS[key](given, given.name), given.stem)
    if key == "function" and callable(given):
        return _add_callable(given)
    return _FROM_ARRAY[key](given, "picture" if key == "function" else "nodes")


def keep_file(path: AnyPath, name: str) -> dict[str, str]:
    """Keep a dropped picture or table of nodes, called `name`, and give the values that use it."""
    from pestolab.io.images import is_image

    key = "function" if is_image(name) else "layout"
    array = _READERS[key](Path(path), name)
    own = _FROM_ARRAY[key](array, Path(name).stem)
    HOME.file(key, own).parent.mkdir(parents=True, exist_ok=True)
    with atomic_path(HOME.file(key, own)) as temporary:
        np.save(temporary, array, allow_pickle=False)
    return {key: own, "dimension": str(OWN[key][own].dimensions[0])}


def _read_picture(path: Path, name: str) -> Floats:
    from PIL import Image

    from pestolab.io.images import read_image

    image = Image.fromarray(read_image(path, name=name)[::-1].copy())
    sides = min(image.width, _PICTURE_SIDE), min(image.height, _PICTURE_SIDE)
    return np.asarray(image.resize(sides, Image.Resampling.BOX), dtype=float)


def _read_nodes(path: Path, name: str) -> Floats:
    """The columns x and y, or else the first two of numbers, fitted into the unit square."""
    from pestolab.io.read import read_table

    table = read_table(path, name=name)
    named = {column.lower(): column for column in table.numeric_columns}
    columns = [named["x"], named["y"]] if {"x", "y"} <= set(named) else table.numeric_columns[:2]
    if not columns:
        raise InputError(f"{name} has no column of numbers to take as nodes")
    X = checks.points(name, np.column_stack([table.numbers(column) for column in columns]))
    if X.min() < 0 or X.max() > 1:
        middle = (X.min(axis=0) + X.max(axis=0)) / 2
        X = np.clip(0.5 + (X - middle) / (np.ptp(X, axis=0).max() or 1), 0, 1)
    return X


def _name(stem: str, *content: object) -> str:
    readable = re.sub(r"\W+", "_", stem, flags=re.ASCII).strip("_")[:32].rstrip("_")
    return f"{readable or 'own'}@{digest(*content).hex()[:12]}"


def _add_picture(given: Any, stem: str) -> str:
    pixels = checks.numbers("a picture", given)
    if pixels.ndim != 2 or min(pixels.shape) < 2:
        raise InputError(f"a picture must have at least 2 × 2 pixels; its shape is {pixels.shape}")
    name = _name(stem, pixels)
    OWN["function"].setdefault(name, TrueFunction(name, stem, from_image(lambda: pixels)))
    return name


def checked_nodes(given: Any, what: str = "layout") -> Floats:
    """Nodes as rows. They are never moved to fit, as that would change the function's values."""
    X = checks.points(what, given)
    if X.shape[1] not in DOMAINS or not FEWEST_NODES <= len(X) <= MOST_NODES:
        raise InputError(
            f"{what} must have {FEWEST_NODES} to {MOST_NODES:,} rows, a node each, and 1 or 2 "
            f"columns; its shape is {X.shape}"
        )
    checks.refuse_rows(f"{what} must be scaled to lie from 0 to 1, but does not", (X < 0) | (X > 1))
    return X


def _add_nodes(given: Any, stem: str) -> str:
    X = frozen(checked_nodes(given))
    name = _name(stem, X)
    layout = Layout(name, stem, lambda n, d: X, lambda n, d: len(X), (X.shape[1],))
    OWN["layout"].setdefault(name, layout)
    return name


_READERS = {"function": _read_picture, "layout": _read_nodes}
_FROM_ARRAY = {"function": _add_picture, "layout": _add_nodes}


def true_function(given: Callable[..., Any], name: str, label: str) -> TrueFunction:
    """A callable as a truth: f(x) on the line, f(x, y) on the square, and f(*axes) on both."""
    try:
        arguments = {} if isinstance(given, np.ufunc) else inspect.signature(given).parameters
    except ValueError:
        raise InputError(f"the function {label} hides its arguments; wrap it in a def") from None
    listed = [one for one in arguments.values() if one.kind < one.VAR_POSITIONAL]
    needed = getattr(given, "nin", sum(one.default is one.empty for one in listed))
    if needed < 2 and ("y" in arguments or (arguments and not listed)):
        return TrueFunction(name, label, given, (2, 1))
    if needed not in DOMAINS:
        raise InputError(f"the function {label} must take x and y, or x alone")
    return TrueFunction(name, label, given, (needed,))


def _add_callable(given: Callable[..., Any]) -> str:
    stem = getattr(getattr(given, "func", given), "__name__", type(given).__name__).strip("<>")
    function = true_function(given, stem, stem)
    # A copy keeps the name true when a variable that the function reads changes later.
    with suppress(Exception):
        function = pickle.loads(dumps(function, users_code(function)))
    dimension = function.dimensions[0]
    between = np.random.default_rng(0).random((1000, dimension))
    name = _name(stem, function(DOMAINS[dimension].grid()), function(between))
    OWN["function"].setdefault(name, replace(function, name=name))
    return name


def _add_kernel(given: Kernel) -> str:
    unit = kernel_family(given)(1.0)
    profiles = (unit.at_distance(np.geomspace(1e-3, 1e3, 200), d) for d in DOMAINS)
    name = _name(given.name, float(given.shape), *profiles)
    OWN["kernel"].setdefault(name, given)
    return name
