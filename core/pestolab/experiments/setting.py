"""One experiment's inputs, checked together."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from typing import Any

from pestolab.errors import InputError, look_up
from pestolab.experiments.edits import read_edits
from pestolab.experiments.parameters import ESTIMATED as ESTIMATED
from pestolab.experiments.parameters import PARAMETERS as PARAMETERS
from pestolab.experiments.parameters import SAME, SWEEP_PARAMETERS
from pestolab.experiments.smoothers import BASELINES, check_size
from pestolab.fit_options import AUTO
from pestolab.inputs.parameters import Choice, Number, Value, as_text
from pestolab.inputs.user_kernels import FormulaKernel, check_positive_definite, kernel_family
from pestolab.kernels import KERNELS, Kernel
from pestolab.methods import METHODS
from pestolab.problems import FUNCTIONS, LAYOUTS, own
from pestolab.problems.domain import DOMAINS, Domain
from pestolab.problems.functions import TrueFunction, from_formula
from pestolab.problems.layouts import Layout
from pestolab.solvers.selection import SELECTIONS

PAPER_SIZES = (169, 289, 441)
#: Left out, these are chosen from the data by the auto method and are the paper's otherwise.
TUNABLE = ("kernel", "shape", "regularization")
#: The defaults that differ on the line.
LINE_DEFAULTS: dict[str, Value] = {"function": "wave", "n": 40}
#: The positions of a slider for n on the line.
LINE_SIZES = (*range(3, 20), *range(20, 50, 2), *range(50, 100, 5), *range(100, 501, 25))
_FEWEST_ON_THE_SQUARE = 25


@dataclass(frozen=True)
class Setting:
    """Everything that decides a run. `setting(...)` makes a checked one."""

    function: str
    kernel: str
    shape: float | str
    regularization: float | str
    layout: str
    #: The number of nodes before any edits.
    n: int
    noise: float
    seed: int
    method: str
    selection: str
    stopping: str
    noise_model: str
    assumed_noise: float | str
    trace: str
    dimension: int
    patience: int | str
    start: int | str
    tolerance: float | str
    prior_kernel: str
    prior_shape: float | str
    edits: str
    adapt: str

    @property
    def domain(self) -> Domain:
        return DOMAINS[self.dimension]

    @property
    def is_baseline(self) -> bool:
        return self.method in BASELINES

    @property
    def is_tuned(self) -> bool:
        return tunes(self.method) or any(getattr(self, key) == AUTO for key in TUNABLE)

    @property
    def adapts(self) -> bool:
        return self.adapt == "on" and not self.is_baseline and tunes(self.method)

    @property
    def shares_basis(self) -> bool:
        """Whether other values at the same nodes would get the same centres and kernel."""
        return not self.is_tuned and not SELECTIONS[self.selection].uses_values

    def __repr__(self) -> str:
        return f"setting({', '.join(f'{key}={v!r}' for key, v in essentials(self).items())})"


def function_of(name: str) -> TrueFunction:
    """The truth that a setting names: a listed one, the user's own, or a formula."""
    if own.is_own(name):
        found: TrueFunction = own.find("function", name)
        return found
    return FUNCTIONS.get(name) or from_formula(name)


def layout_of(name: str) -> Layout:
    found: Layout = LAYOUTS.get(name) or own.find("layout", name)
    return found


def family_of(name: str) -> type[Kernel]:
    return kernel_family(own.find("kernel", name) if own.is_own(name) else name)


def label_of(key: str, value: Value, among: Sequence[Value] = ()) -> str:
    """A parameter's value as people read it. A number has the digits to differ from `among`."""
    parameter = SWEEP_PARAMETERS[key]
    if isinstance(parameter, Choice):
        return parameter.options.get(str(value)) or own.own_label(str(value))
    if isinstance(value, float):
        return as_text(float(f"{value:.{_digits(tuple(among))}g}"))
    return str(value) or "none"


@lru_cache(maxsize=64)
def _digits(values: tuple[Value, ...]) -> int:
    numbers = {value for value in values if not isinstance(value, str)}
    return next(k for k in range(4, 18) if len({f"{x:.{k}g}" for x in numbers}) == len(numbers))


def functions_in(dimension: int) -> dict[str, str]:
    """The labels of the listed functions that exist in this dimension, by name."""
    return {name: one.label for name, one in FUNCTIONS.items() if dimension in one.dimensions}


def tunes(method: Value) -> bool:
    """Whether this method or baseline chooses its own kernel, shape and λ."""
    found = METHODS.get(str(method)) or BASELINES.get(str(method))
    return found is not None and found.tunes


def defaults(*methods: Value, dimension: int = 2) -> dict[str, Any]:
    """What each parameter is when left out. If one of the methods tunes, it gets to choose."""
    left_open = dict.fromkeys(TUNABLE if any(map(tunes, methods)) else (), AUTO)
    usual = {key: parameter.default for key, parameter in PARAMETERS.items()} | left_open
    return usual | LINE_DEFAULTS if dimension == 1 else usual


def setting(**given: Any) -> Setting:
    """A checked setting from values or their text. What is left out takes its default.

    function: a name, a formula in x and y, a callable f(x, y) or f(x), or a picture.
    kernel: a name, a formula in d, or a `Kernel`, which has its own shape.
    layout: a name, or an array with a node in each row, inside the unit square or interval.
    dimension: 1 or 2. Left out, it is 2 unless the function or the nodes exist only on the line.
    """
    values: dict[str, Any] = {
        key: look_up("a parameter", key, SWEEP_PARAMETERS).parse(value)
        for key, value in given.items()
        if value is not None
    }
    for prefix in ("", "prior_"):
        if own.is_own(values.get(prefix + "kernel")):
            values |= _own_kernel(values, prefix)
    layout = layout_of(values.get("layout", "halton"))
    function = function_of(values.get("function", "prior"))
    dimension = values.setdefault("dimension", min(function.dimensions[0], layout.dimensions[0]))
    for what, one in (("function", function), ("layout", layout)):
        if dimension not in one.dimensions:
            raise InputError(f"the {what} {one.label} does not exist in {dimension}-D")
    values = defaults(values.get("method", ""), dimension=dimension) | values
    if dimension == 2 and values["n"] < _FEWEST_ON_THE_SQUARE and layout.name in LAYOUTS:
        size = PARAMETERS["n"]
        assert isinstance(size, Number)
        replace(size, low=_FEWEST_ON_THE_SQUARE).parse(values["n"])
    values["n"] = layout.count(values["n"], dimension)
    return _checked(Setting(**values))


def _own_kernel(values: dict[str, Any], prefix: str) -> dict[str, Value]:
    """The name and the shape of a `Kernel`. A listed one, or a formula, goes by its usual name."""
    name, given = values[prefix + "kernel"], own.find("kernel", values[prefix + "kernel"])
    if values.get(prefix + "shape", given.shape) != given.shape:
        raise InputError(
            f"the Kernel {given.label} has its own shape, {as_text(given.shape)}; leave shape out"
        )
    is_listed = KERNELS.get(given.name) is kernel_family(given) or isinstance(given, FormulaKernel)
    shape = PARAMETERS["shape"].parse(given.shape)
    return {prefix + "kernel": given.name if is_listed else name, prefix + "shape": shape}


def _checked(chosen: Setting) -> Setting:
    """Refuse what no run could do, before any work."""
    if chosen.function not in FUNCTIONS:
        _check_finite(function_of(chosen.function), chosen.domain)
    for name in {chosen.kernel, chosen.prior_kernel} - {AUTO, SAME}:
        check_positive_definite(family_of(name), chosen.dimension)
    edits = read_edits(chosen.edits)
    if any(len(edit.point) not in (0, chosen.dimension) for edit in edits):
        raise InputError(f"the node edits are not for {chosen.dimension}-D; clear them")
    dropped = {edit.row for edit in edits if not edit.point and (edit.row or 0) < chosen.n}
    count = chosen.n + sum(edit.row is None for edit in edits) - len(dropped)
    if isinstance(chosen.start, int) and chosen.start >= count:
        raise PARAMETERS["start"].refuse(chosen.start, f"a row from 0 to {count - 1}")
    if chosen.is_baseline:
        check_size(chosen.method, count)
    return chosen


@lru_cache(maxsize=256)
def _check_finite(function: TrueFunction, domain: Domain) -> None:
    function(domain.grid())


def essentials(chosen: Setting) -> dict[str, Value]:
    """The fewest values from which `setting(...)` rebuilds this one."""
    usual = defaults(chosen.method, dimension=chosen.dimension)
    if own.is_own(chosen.layout):
        usual["n"] = chosen.n
    return {key: value for key, value in asdict(chosen).items() if value != usual[key]}


def prior_of(chosen: Setting) -> dict[str, Any]:
    """The values that keep a drawn truth as it is, when the fit's kernel or shape then changes.

    Add them wherever the kernel or the shape is handed to Auto. Other truths need none.
    """
    if function_of(chosen.function).formula is not None:
        return {}
    values: dict[str, Value] = {}
    for key in ("kernel", "shape"):
        stated = (getattr(chosen, f"prior_{key}"), getattr(chosen, key), PARAMETERS[key].default)
        values[f"prior_{key}"] = next(one for one in stated if one not in (SAME, AUTO))
    return values
