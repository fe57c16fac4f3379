"""The information view: what T noisy values can reveal about a draw from the prior."""

import math
from fractions import Fraction

from pestolab import analysis
from pestolab.analysis.information import InformationCurves
from pestolab.figures.specs import Axis, Chart, Series
from pestolab.figures.words import counted, number
from pestolab.kernels import Kernel
from pestolab.runtime.cache import cached
from pestolab_dashboard.framework.page import View
from pestolab_dashboard.framework.state import State
from pestolab_dashboard.pages.kernels.chosen import chosen_kernel, chosen_noise, panels, script_head
from pestolab_dashboard.pages.kernels.mercer import spectrum_of
from pestolab_dashboard.pages.kernels.options import EVALUATIONS, GRID_POINTS

FORMULAS = (
    r"I_T = \tfrac{1}{2} \log \det (I + K / \sigma^2)",
    r"I_T \approx \tfrac{1}{2} \sum_i \log (1 + T \lambda_i / \sigma^2)",
    r"I_T \le \tfrac{m}{2} \log (1 + \tfrac{T}{m \sigma^2}) + \tfrac{T \delta_m}{2 \sigma^2}",
)
WORDS = (
    "A direction is resolved once T values lift it above the noise; after that, more values teach "
    "little about it. So the faster the eigenvalues fall, the sooner the gain flattens. Picking "
    "the least known point each time, the largest Q, is the greedy way to gather it."
)


def _grid_points(evaluations: int) -> int:
    """The estimate needs more eigenvalues than evaluations."""
    return GRID_POINTS if 2 * evaluations <= GRID_POINTS else 3 * GRID_POINTS


@cached
def _curves(kernel: Kernel, evaluations: int, noise: float) -> InformationCurves:
    spectrum = spectrum_of(kernel, _grid_points(evaluations), "uniform")
    return analysis.information_curves(spectrum, evaluations, noise)


def _charts(curves: InformationCurves, eigenvalues: int) -> dict[str, Chart]:
    """No count of directions can exceed the number of `eigenvalues` computed."""
    counts, last, gain = curves.evaluations, int(curves.evaluations[-1]), "Information, in nats"
    across = Axis("Evaluations T", span=(0, 1.02 * last))
    greedy = Series("Greedy", counts, curves.greedy, "orange")
    # A loose bound would flatten the other curves, so it may leave the chart.
    top = 1.05 * max(min(curves.bound[-1], 4 * curves.greedy[-1]), curves.estimate[-1])
    bound = "Bound, above the chart" if curves.bound[0] > top else "Bound at its best m"
    gains = [
        Series("Exact, evenly spaced", counts, curves.exact, "blue", "line+points"),
        greedy,
        Series("Eigenvalue estimate", counts, curves.estimate, "pink", "dash"),
        Series(bound, counts, curves.bound, "green"),
    ]
    directions = [
        Series("Resolved: Tλᵢ > σ²", counts, curves.resolved, "pink", "line+points"),
        Series("The bound's best m", counts, curves.bound_terms, "green"),
    ]
    most = int(max(curves.resolved[-1], curves.bound_terms.max()))
    resolved = "Resolved directions" + f", counted up to {most:,}" * (most == eigenvalues)
    growth = Chart("Growth", Axis("Evaluations T", True, (1, last)), Axis(gain), [greedy])
    if not math.isnan(curves.polynomial_exponent):
        power = f"T to the {Fraction(curves.polynomial_exponent).limit_denominator(99)}"
        rates = [
            Series("Exponential decay: (log T)²", counts, curves.exponential_rate, "blue", "dash"),
            Series(f"Polynomial decay: {power}", counts, curves.polynomial_rate, "red", "dot"),
        ]
        scaled = Axis("Evaluations T; rates scaled to meet", True, (1, last))
        growth = Chart("Growth rates", scaled, Axis(gain), [greedy, *rates])
    return panels(
        Chart("Information gain", across, Axis(gain, span=(0, top)), gains),
        Chart(resolved, across, Axis("Directions", span=(0, 1.05 * most)), directions),
        growth,
    )


def view(state: State) -> View:
    count = state.whole(EVALUATIONS.key)
    curves, grid = _curves(chosen_kernel(state), count, chosen_noise(state)), _grid_points(count)
    resolved = int(curves.resolved[-1])
    outcome = f"resolve {counted(resolved, 'direction')}"
    if resolved > count:
        outcome = "keep finding new directions"
    headline = (
        f"{count:,} evenly spaced values gain {number(curves.exact[-1])} nats and {outcome}. "
        f"Greedy picks gain {number(curves.greedy[-1])}, and no design more than "
        f"{number(curves.bound[-1])}."
    )
    decay = "exponential" if curves.analytic else "polynomial"
    if math.isnan(curves.polynomial_exponent):
        decay = "not known"
    note = f"δₘ bounds the variance past m terms. This kernel's decay is {decay}. "
    note += f"The estimate uses {grid:,} eigenvalues"
    if resolved == grid:
        note += " and resolves them all, so the count is at least that"
    elif resolved > count:
        note += ", and runs high: it resolves more than T"
    return View(_charts(curves, grid), {"headline": headline, "note": note + "."})


def script(state: State) -> str:
    count = state.whole(EVALUATIONS.key)
    return script_head(state) + (
        f"spectrum = analysis.mercer(kernel, {_grid_points(count)})\n"
        f"curves = analysis.information_curves(spectrum, {count}, noise={chosen_noise(state)})\n"
        'print("Evenly spaced:", curves.exact[-1])\n'
        'print("Resolved directions:", curves.resolved[-1])\n'
        'print("Greedy:", curves.greedy[-1])\n'
        'print("Bound:", curves.bound[-1])\n'
    )
