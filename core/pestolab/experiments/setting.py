"""One experiment's inputs, and the values that each may take."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from pestolab.errors import look_up
from pestolab.fit_options import AUTO, FIT_OPTIONS, labels
from pestolab.inputs.parameters import Choice, Number, Parameter, Value, log_stops
from pestolab.methods import METHODS
from pestolab.problems import FUNCTIONS, LAYOUTS, NOISE_MODELS
from pestolab.problems.domain import Domain
from pestolab.solvers.selection import SELECTIONS

ESTIMATED = "estimated"
PAPER_SIZES = (169, 289, 441)
#: Left out, these are chosen from the data by the auto method and are the paper's otherwise.
TUNABLE = ("kernel", "shape", "regularization")


def _tunable(key: str, default: float, low: float, high: float, stops: tuple[float, ...]) -> Number:
    option = FIT_OPTIONS[key]
    return Number(key, option.label, option.help, default, low, high, stops, words=(AUTO,))


_SIZES = (*(side**2 for side in (*range(5, 26), 28, 32, 36, 40, 45, 50)), 5000, 10_000, 20_000)

PARAMETERS: dict[str, Parameter] = {
    parameter.key: parameter
    for parameter in (
        Choice(
            "function",
            "Function",
            "The truth that the measurements come from. The fit never sees it.",
            "franke",
            labels(FUNCTIONS),
        ),
        replace(FIT_OPTIONS["kernel"], default="imq"),
        _tunable("shape", 10.0, 0.1, 200, log_stops(0.5, 50, 20)),
        _tunable("regularization", 1e-6, 0, 1000, (0.0, *log_stops(1e-12, 10, 2))),
        Choice("layout", "Layout", "Where the measurements lie.", "halton", labels(LAYOUTS)),
        Number(
            "n",
            "Size n",
            "How many measurements there are. A grid takes the nearest square.",
            441,
            25,
            100_000,
            (*_SIZES, 50_000, 100_000),
            whole=True,
        ),
        Number(
            "noise",
            "Noise σ",
            "The sd of the error in each measurement. The functions span about 1.",
            0.1,
            0,
            10,
            tuple(k / 200 for k in range(101)),
        ),
        Number("seed", "Seed", "Picks the noise. The nodes stay put.", 0, 0, 2**31, whole=True),
        replace(FIT_OPTIONS["method"], default="paper"),
        FIT_OPTIONS["selection"],
        FIT_OPTIONS["stopping"],
        Choice(
            "noise_model",
            "Noise model",
            "How the errors are distributed. With Poisson noise, values are in counts.",
            "gaussian",
            labels(NOISE_MODELS),
        ),
        Number(
            "assumed_noise",
            "Assumed ÷ true σ",
            "The σ that the fit is told, over the true one; or let it estimate σ from the data.",
            1.0,
            0.01,
            100,
            log_stops(0.25, 4, 20),
            words=(ESTIMATED,),
        ),
        Choice(
            "trace",
            "Degrees of freedom",
            "What SURE charges for: the exact trace, or its cheap bound j (Remark 3.2).",
            "exact",
            {"exact": "Exact trace", "bound": "Bound j"},
        ),
    )
}


@dataclass(frozen=True)
class Setting:
    """Everything that decides a run. `setting(...)` makes a checked one."""

    function: str
    kernel: str
    shape: float | str
    regularization: float | str
    layout: str
    n: int
    noise: float
    seed: int
    method: str
    selection: str
    stopping: str
    noise_model: str
    assumed_noise: float | str
    trace: str

    @property
    def domain(self) -> Domain:
        return FUNCTIONS[self.function].domain

    @property
    def is_tuned(self) -> bool:
        return METHODS[self.method].tunes or any(getattr(self, key) == AUTO for key in TUNABLE)

    @property
    def shares_basis(self) -> bool:
        """Whether other values at the same nodes would get the same centres and kernel."""
        return not self.is_tuned and not SELECTIONS[self.selection].uses_values


def defaults(*methods: Value) -> dict[str, Any]:
    """What each parameter is when left out. If one of the methods tunes, it gets to choose."""
    tunes = any(method.tunes for name, method in METHODS.items() if name in methods)
    return {key: AUTO if tunes and key in TUNABLE else p.default for key, p in PARAMETERS.items()}


def setting(**given: Any) -> Setting:
    """A checked setting from values or their text. What is left out takes its default."""
    given = {key: look_up("a parameter", key, PARAMETERS).parse(given[key]) for key in given}
    values = defaults(given.get("method", PARAMETERS["method"].default)) | given
    dimension = FUNCTIONS[values["function"]].domain.dimension
    values["n"] = LAYOUTS[values["layout"]].count(values["n"], dimension)
    return Setting(**values)


def essentials(chosen: Setting) -> dict[str, Value]:
    """The fewest values from which `setting(...)` rebuilds this one."""
    usual = defaults(chosen.method)
    return {key: value for key, value in asdict(chosen).items() if value != usual[key]}
