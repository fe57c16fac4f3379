"""Decorators that add a user's functions, kernels, layouts and rules to every menu.

Each takes its name from the function, and its label from the first line of its docstring.
"""

import inspect
import linecache
import runpy
import traceback
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from pestolab.errors import InputError
from pestolab.experiments.parameters import SAME
from pestolab.fit_options import AUTO
from pestolab.inputs import checks
from pestolab.kernels import KERNELS, Kernel
from pestolab.problems import FUNCTIONS, LAYOUTS, NOISE_MODELS
from pestolab.problems.layouts import Layout
from pestolab.problems.own import checked_nodes, true_function
from pestolab.problems.pickling import users_code
from pestolab.runtime import cache
from pestolab.runtime.arrays import Floats
from pestolab.solvers.selection import SELECTIONS, Selection
from pestolab.solvers.stopping import STOPPING_RULES, Evidence, StoppingRule

Code = TypeVar("Code", bound=Callable[..., Any])

#: Where the values of each parameter are listed.
REGISTRIES: dict[str, dict[str, Any]] = {
    "function": FUNCTIONS,
    "kernel": KERNELS,
    "prior_kernel": KERNELS,
    "layout": LAYOUTS,
    "selection": SELECTIONS,
    "stopping": STOPPING_RULES,
    "noise_model": NOISE_MODELS,
}
#: The files that `load` has run.
LOADED: list[Path] = []


def load(path: Path) -> None:
    """Run a plugin's file. Only the command line calls this: no page or link can."""
    path = path.resolve()
    try:
        # The text is read now, so that a later edit does not pass for the code that ran.
        linecache.updatecache(str(path))
        runpy.run_path(str(path), run_name="plugin")
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise InputError(f"the plugin {path.name}{''.join(lines[-1:])}: {cause}") from error
    LOADED.append(path)


def _names(code: Callable[..., Any]) -> tuple[str, str]:
    name = code.__name__.lower()
    summary = (code.__doc__ or "").strip().partition("\n")[0].rstrip(".")
    return name, summary or name.replace("_", " ").capitalize()


def _add(key: str, record: Any) -> None:
    name, earlier = record.name, REGISTRIES[key].get(record.name)
    if not name.isidentifier():
        raise InputError(f"a {key} needs a name: write it with def")
    if name in (AUTO, SAME) or (earlier and not users_code(earlier)):
        raise InputError(f"the {key} {name} is built in; choose another name")
    REGISTRIES[key][name] = record
    cache.clear()  # It may hold the results of an earlier definition.


def function(f: Code) -> Code:
    """Add a truth f(x, y), or f(x) on the line. It takes and gives arrays."""
    _add("function", true_function(f, *_names(f)))
    return f


def kernel(given: Code) -> Code:
    """Add a subclass of `Kernel`, or a function of d, the distance times the shape."""
    family: Any = given
    if not isinstance(given, type):

        @wraps(given)
        def profile(self: Kernel, squared: Floats, dimension: int) -> Floats:
            return np.asarray(given(np.sqrt(squared)), dtype=float)

        name, label = _names(given)
        fields = {"name": name, "label": label, "smoothness": np.nan, "profile": profile}
        family = type(name, (Kernel,), fields | {"__module__": given.__module__})
    _add("kernel", family)
    return given


def layout(place: Code) -> Code:
    """Add a function from n to n nodes in the unit square. With `dimension`, on the line too."""
    name, label = _names(place)
    has_dimension = len(inspect.signature(place).parameters) > 1

    @wraps(place)
    def nodes(n: int, dimension: int) -> Floats:
        X = checked_nodes(place(n, dimension) if has_dimension else place(n), f"the layout {name}")
        if X.shape != (n, dimension):
            raise InputError(f"the layout {name} must give {n} × {dimension} values; got {X.shape}")
        return X

    _add("layout", Layout(name, label, nodes, dimensions=(2, 1) if has_dimension else (2,)))
    return place


def selection(score: Code) -> Code:
    """Add a rule: the next centre maximises `score(power, residual)`, with power = P²."""

    @wraps(score)
    def of_free_nodes(power: Floats, residual: Floats) -> Floats:
        # Centres come with a power of −∞, and the selection rules them out afterwards.
        return np.array(score(np.maximum(power, 0), residual), dtype=float)

    _add("selection", Selection(*_names(score), of_free_nodes))
    return score


def stopping(stop: Code) -> Code:
    """Add a rule from the `Evidence` of a path to the number of centres to keep."""
    name, label = _names(stop)

    @wraps(stop)
    def step(evidence: Evidence) -> int:
        return checks.whole_number(
            f"the step of {name}", stop(evidence), 1, len(evidence.path.sure)
        )

    _add("stopping", StoppingRule(name, label, step))
    return stop
