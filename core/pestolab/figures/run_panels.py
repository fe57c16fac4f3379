"""Every panel of a run, by name: the entries of Explore's menus and of `pestolab.plot`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from pestolab.errors import InputError
from pestolab.experiments import fields
from pestolab.experiments.measures import MEASURES
from pestolab.experiments.runs import Run
from pestolab.figures import run_curves, run_maps, run_mathematics
from pestolab.figures.run_maps import Showing
from pestolab.figures.specs import Chart, Figure
from pestolab.methods import METHODS
from pestolab.runtime.arrays import Floats


@dataclass(frozen=True)
class Panel:
    label: str
    figure: Callable[[Showing], Figure]
    changes_with_step: bool = False
    #: Whether drawing the last step prepares all the others.
    tabulated: bool = False
    #: Whether it holds only for a fit that interpolates at its centres, as the paper's does.
    needs_interpolation: bool = False
    #: Whether the fields should be shown without waiting for it.
    is_slow: bool = False

    def suits(self, run: Run) -> bool:
        return METHODS[run.fit.method].interpolates or not self.needs_interpolation

    def draw(self, shown: Showing) -> Figure:
        if not self.suits(shown.run):
            raise InputError(f"the panel “{self.label}” is for the paper's method alone")
        return self.figure(shown)


def _curve(label: str, chart: Callable[[Run], Chart], **traits: bool) -> Panel:
    return Panel(label, lambda shown: chart(shown.run), **traits)


def _size(
    label: str, field: Callable[[Run, int], Floats], at_least: float = 0, **traits: bool
) -> Panel:
    def figure(shown: Showing) -> Figure:
        return run_maps.magnitude(label, field(shown.run, shown.step), at_least)

    return Panel(label, figure, True, **traits)


FIELDS = {
    "truth": Panel("Truth", run_maps.truth),
    "data": Panel("Measurements", run_maps.measurements),
    "fit": Panel("Fit", run_maps.reconstruction, True),
    "error": Panel("Error: fit − truth", run_maps.error, True),
    "power": Panel("Power function P", run_maps.power, True, tabulated=True),
    "lebesgue": _size("ℓ2-Lebesgue function Λ", fields.lebesgue_l2, 1.5, tabulated=True),
    "lebesgue1": _size("Lebesgue function", fields.lebesgue_l1, 3),
    "cardinal": Panel("Cardinal function", run_maps.cardinal, True),
    "pointwise": _size(
        "Error² bound (Prop. 2.1)", fields.pointwise_bound, tabulated=True, needs_interpolation=True
    ),
    "std": _size("Uncertainty: one sd", fields.uncertainty),
    "footprint": Panel("The kernel's footprint", run_maps.footprint, True),
    "all": Panel("Fit at the last step", run_maps.end_of_path),
}

CURVES = {
    "sure": Panel(
        "SURE estimates the error at the nodes",
        lambda shown: run_curves.sure_and_error(shown.run, shown.complete, shown.all_rules),
    ),
    "mse": _curve("The true error alone", run_curves.true_error),
    "loo": _curve("Leave-one-out beside SURE", run_curves.leave_one_out),
    "summands": _curve("SURE, term by term", run_curves.sure_summands),
    "terms": _curve("Decomposition (Figure 1)", run_curves.sure_terms),
    "bound": _curve("The bound E (Figure 1)", run_curves.bound_terms, needs_interpolation=True),
    "split": _curve(
        "Exact bias² and variance", run_curves.bias_and_variance, needs_interpolation=True
    ),
    "draws": _curve("Means over 30 draws (Figures 2, 3)", run_curves.over_draws, is_slow=True),
    "amplification": _curve(
        "Λ and its bound (Remark 2.3)",
        run_curves.lebesgue_bound,
        needs_interpolation=True,
        is_slow=True,
    ),
    **{
        # The name "lebesgue" is a field's already.
        f"{name}_constant" if name in FIELDS else name: _curve(
            measure.label, partial(run_curves.measure_by_step, measure), is_slow=True
        )
        for name, measure in MEASURES.items()
    },
}

MATHEMATICS = {
    "algorithm": Panel("Algorithm 1, live", run_mathematics.algorithm, True),
    "formula": Panel("SURE's formula, live", run_mathematics.sure_formula, True),
}

PANELS = FIELDS | CURVES | MATHEMATICS


def overview(shown: Showing) -> list[str]:
    """The panels of Explore's first screen."""
    return ["fit", "power", "sure"] if shown.is_line else ["truth", "fit", "error", "sure"]
