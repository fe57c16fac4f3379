"""The values that each input of an experiment may take."""

from dataclasses import dataclass, replace
from typing import Any

from pestolab.experiments.edits import read_edits, write_edits
from pestolab.experiments.smoothers import BASELINES
from pestolab.fit_options import AUTO, FIT_OPTIONS, labels
from pestolab.inputs.parameters import Choice, Number, OpenChoice, Parameter, Value, log_stops
from pestolab.inputs.user_kernels import kernel_family
from pestolab.kernels import KERNELS, Kernel
from pestolab.methods import METHODS
from pestolab.problems import FUNCTIONS, LAYOUTS, NOISE_MODELS, own
from pestolab.problems.functions import from_formula
from pestolab.problems.layouts import FEWEST_NODES, MOST_NODES

ESTIMATED = "estimated"
#: The prior that a truth is drawn from follows the fit's kernel or shape.
SAME = "same"


@dataclass(frozen=True)
class OwnChoice(OpenChoice):
    """An open choice that also takes the user's own objects, and the names that they are given."""

    def parse(self, given: Any) -> str:
        kind = self.key.removeprefix("prior_")
        if not isinstance(given, str | int | float):
            if kind == "kernel" and not isinstance(given, Kernel):
                raise self.refuse(given, "a name, a formula in d or a Kernel")
            return own.register(kind, given)
        if own.is_own(name := str(given).strip()):
            own.find(kind, name)
            return name
        return Choice.parse(self, given) if kind == "layout" else super().parse(given)


class _Edits(Parameter):
    def parse(self, given: Value) -> str:
        return write_edits(read_edits(str(given)))


def _fit_number(
    key: str, default: Value, low: float, high: float, stops: tuple[float, ...], help: str = ""
) -> Number:
    option = FIT_OPTIONS[key]
    assert isinstance(option, Number)
    return replace(
        option, help=help or option.help, default=default, low=low, high=high, stops=stops
    )


_SIZES = (*(side**2 for side in (*range(5, 26), 28, 32, 36, 40, 45, 50)), 5000, 10_000, 20_000)
_SHAPE = _fit_number("shape", 10.0, 0.1, 200, log_stops(0.5, 50, 20))

PARAMETERS: dict[str, Parameter] = {
    parameter.key: parameter
    for parameter in (
        OwnChoice(
            "function",
            "Function",
            "The truth that the measurements come from. The fit never sees it. A formula in x "
            "and y, such as sin(6*x)*y, makes your own.",
            "franke",
            labels(FUNCTIONS),
            from_formula,
        ),
        OwnChoice(
            "kernel",
            "Kernel",
            FIT_OPTIONS["kernel"].help,
            "imq",
            labels(KERNELS, auto="Chosen from the data"),
            kernel_family,
        ),
        _SHAPE,
        _fit_number("regularization", 1e-6, 0, 1000, (0.0, *log_stops(1e-12, 10, 2))),
        OwnChoice("layout", "Layout", "Where the measurements lie.", "halton", labels(LAYOUTS)),
        Number(
            "n",
            "Size n",
            "How many measurements there are. A grid takes the nearest square, and your own nodes "
            "are all used.",
            441,
            FEWEST_NODES,
            MOST_NODES,
            (*_SIZES, 50_000, MOST_NODES),
            whole=True,
        ),
        Number(
            "noise",
            "Noise σ",
            "The sd of the error in each measurement. The listed functions span about 1.",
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
            "How the errors are distributed. With Poisson noise, values are in counts and scores "
            "in the function's units. Wild values have 20 times the error; only Auto drops any.",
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
            "What SURE charges the paper's method for: the exact trace, or its cheap bound j "
            "(Remark 3.2). The two differ only once λ nears P², so try λ = 0.1.",
            "exact",
            {"exact": "Exact trace", "bound": "Bound j"},
        ),
        Number("dimension", "Dimension", "A line, or the square.", 2, 1, 2, (1, 2), whole=True),
        _fit_number(
            "patience",
            AUTO,
            1,
            MOST_NODES,
            (1, 2, 3, 5, 10, 15, 20, 30, 50, 75, 100, 150, 200, 300),
            "End the path after so many steps without a better SURE (Remark 3.4). It matters "
            "where SURE has an early minimum and then falls again.",
        ),
        _fit_number("start", AUTO, 0, MOST_NODES, ()),
        _fit_number(
            "tolerance",
            AUTO,
            0,
            1e100,
            log_stops(1e-4, 1, 10),
            "The root mean squared residual at which the Tolerance rule stops; other rules ignore "
            "it. Giving one makes that rule the default. Left out, a tenth of the values' sd.",
        ),
        OwnChoice(
            "prior_kernel",
            "Prior's kernel",
            "The kernel whose prior the truth is drawn from, if the function is such a draw.",
            SAME,
            labels(KERNELS, same="The fit's"),
            kernel_family,
        ),
        replace(
            _SHAPE,
            key="prior_shape",
            label="Prior's shape",
            help="The shape r of that kernel.",
            default=SAME,
            words=(SAME,),
        ),
        _Edits(
            "edits",
            "Node edits",
            "Changes to the nodes, such as “add 0.3 0.5; drop 17; move 4 0.1 0.2 = 0.8”.",
            "",
        ),
        Choice(
            "adapt",
            "Auto's fit",
            "Auto may turn its kernel, vary its width and leave out wild values. Plain, it is a "
            "Gaussian process.",
            "on",
            {"on": "Adaptive", "off": "Plain"},
        ),
    )
}

#: A setting or a sweep may also name a baseline as its method. That has no steps to explore.
SWEEP_PARAMETERS = PARAMETERS | {
    "method": Choice(
        "method",
        "Method",
        PARAMETERS["method"].help + " The rest are baselines, which use all the nodes.",
        "paper",
        {name: name.capitalize() for name in METHODS} | dict(labels(BASELINES)),
    )
}
