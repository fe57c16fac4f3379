"""The charts of information gain against the number of evaluations."""

import math
from fractions import Fraction

from pestolab.analysis.information import InformationCurves
from pestolab.figures.specs import Axis, Chart, Series

_GAIN = "Information, in nats"


def _across(curves: InformationCurves) -> Axis:
    return Axis("Evaluations T", span=(0, 1.02 * int(curves.evaluations[-1])))


def gains(curves: InformationCurves) -> Chart:
    counts = curves.evaluations
    # A loose bound would flatten the other curves, so it may leave the chart.
    top = 1.05 * max(min(curves.bound[-1], 4 * curves.greedy[-1]), curves.estimate[-1])
    bound = "Bound, above the chart" if curves.bound[0] > top else "Bound at its best m"
    series = [
        Series("Exact, evenly spaced", counts, curves.exact, "blue", "line+points"),
        Series("Greedy", counts, curves.greedy, "orange"),
        Series("Eigenvalue estimate", counts, curves.estimate, "pink", "dash"),
        Series(bound, counts, curves.bound, "green"),
    ]
    return Chart("Information gain", _across(curves), Axis(_GAIN, span=(0, top)), series)


def directions(curves: InformationCurves, eigenvalues: int) -> Chart:
    """No count can exceed the number of `eigenvalues` computed."""
    counts = curves.evaluations
    series = [
        Series("Resolved: Tλᵢ > σ²", counts, curves.resolved, "pink", "line+points"),
        Series("The bound's best m", counts, curves.bound_terms, "green"),
    ]
    up = Axis("Directions", span=(0, 1.05 * max(curves.resolved[-1], curves.bound_terms.max())))
    capped = max(curves.resolved[-1], curves.bound_terms.max()) == eigenvalues
    title = "Resolved directions" + f", counted up to {eigenvalues:,}" * bool(capped)
    return Chart(title, _across(curves), up, series)


def rates(curves: InformationCurves) -> Chart:
    counts = curves.evaluations
    greedy, span = Series("Greedy", counts, curves.greedy, "orange"), (1, int(counts[-1]))
    if math.isnan(curves.polynomial_exponent):
        return Chart("Growth", Axis("Evaluations T", True, span), Axis(_GAIN), [greedy])
    power = Fraction(curves.polynomial_exponent).limit_denominator(99)
    series = [
        greedy,
        Series("Exponential decay: (log T)²", counts, curves.exponential_rate, "blue", "dash"),
        Series(f"Polynomial decay: T to the {power}", counts, curves.polynomial_rate, "red", "dot"),
    ]
    across = Axis("Evaluations T; rates scaled to meet", True, span)
    return Chart("Growth rates", across, Axis(_GAIN), series)
