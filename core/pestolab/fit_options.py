"""The options of a fit as users type them: for the command line, pages and settings alike."""

from collections import ChainMap, UserDict
from collections.abc import Mapping
from typing import Any, cast

from pestolab.inputs.coordinates import SCALINGS, TRENDS
from pestolab.inputs.parameters import Choice, Number, OpenChoice, Parameter
from pestolab.inputs.sample import PoissonNoise
from pestolab.inputs.user_kernels import kernel_family
from pestolab.kernels import KERNELS
from pestolab.methods import METHODS
from pestolab.solvers.selection import SELECTIONS
from pestolab.solvers.stopping import STOPPING_RULES

#: Leaves an option to the fit.
AUTO = "auto"


class _Labels(UserDict[str, Any]):
    def __getitem__(self, name: str) -> str:
        return str(self.data[name].label)


def labels(records: Mapping[str, Any], **first: str) -> Mapping[str, str]:
    """The labels of a registry, after any `first` ones. What a plugin adds later shows too."""
    view = _Labels()
    view.data = cast(dict[str, Any], records)
    return ChainMap(view, first)


def open_choice(
    key: str, label: str, help: str, options: Mapping[str, str], auto: str = "Auto"
) -> Choice:
    """A choice that is made from the data unless it is given."""
    return Choice(key, label, help, AUTO, ChainMap(cast(dict[str, str], options), {AUTO: auto}))


def open_number(key: str, label: str, help: str, low: float, *words: str) -> Number:
    """A number that is chosen from the data unless it is given. From 1 on, it is a whole one."""
    return Number(
        key, label, help, AUTO, low, 10**7 if low >= 1 else 1e100, (), low >= 1, (AUTO, *words)
    )


#: Each is the argument of `pestolab.fit` with its key as name.
FIT_OPTIONS: dict[str, Parameter] = {
    option.key: option
    for option in (
        Choice(
            "method",
            "Method",
            "Paper interpolates its centres and ignores the other values. Refit uses all the "
            "values on the same centres. Auto also tunes the kernel, r and λ.",
            AUTO,
            {name: name.capitalize() for name in METHODS},
        ),
        OpenChoice(
            "kernel",
            "Kernel",
            "The bump placed at each centre. Smooth kernels suit smooth functions. A formula in "
            "d, the distance times r, makes your own.",
            AUTO,
            labels(KERNELS, auto="Chosen from the data"),
            kernel_family,
        ),
        open_number(
            "shape",
            "Shape r",
            "How narrow each bump is. Narrow bumps follow detail but need more centres.",
            1e-100,
        ),
        open_number(
            "regularization",
            "Ridge λ",
            "How far the fit may miss the values at its centres. Zero interpolates them.",
            0,
        ),
        open_number(
            "noise",
            "Noise σ",
            "The sd of the error in each value, or “poisson” for counts.",
            0,
            PoissonNoise.name,
        ),
        open_choice(
            "scaling", "Axes", "Whether the surface varies alike along each input.", SCALINGS
        ),
        open_choice("trend", "Trend", "What the surface tends to far from the data.", TRENDS),
        open_choice(
            "wild",
            "Wild values",
            "Values that nothing around them supports, such as a slipped decimal, are left out.",
            {"drop": "Leave out", "keep": "Keep"},
        ),
        open_number("max_centers", "Most centres", "The selection ends here at the latest.", 1),
        Choice(
            "selection",
            "Selection rule",
            "What the next centre maximises: the power function P, the residual f, or both. "
            "Farthest point and Random ignore the kernel. Q is P without its term in λ, so the two "
            "agree until P² nears λ.",
            "p",
            labels(SELECTIONS),
        ),
        open_choice(
            "stopping",
            "Stopping rule",
            "Which step is the answer. The default is SURE, unless the selection looks at the "
            "values and so biases it.",
            labels(STOPPING_RULES),
            "Default",
        ),
        open_number("tolerance", "Tolerance", "Stop once the residual is this small.", 0),
        open_number("patience", "Patience", "End after so many steps without a better SURE.", 1),
        Number(
            "start", "First centre", "Its row, counted from 0.", AUTO, 0, 10**7, (), True, (AUTO,)
        ),
    )
}
