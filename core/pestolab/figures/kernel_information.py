"""The charts of information gain against the number of evaluations."""

from fractions import Fraction

from pestolab.analysis.information import InformationCurves
from pestolab.figures.specs import Axis, Chart, Series

_GAIN = "Information, in nats"


def _across(curves: InformationCurves) -> Axis:
    return Axis("Evaluations T", span=(0, 1.02 * int(curves.evaluations[-1])))


def gains(curves: InformationCurves) -> Chart:
    counts = curves.evaluations
    series = [
        Series("Exact, evenly spaced", counts, curves.exact, "blue", "line+points"),
        Series("Greedy", counts, curves.greedy, "orange"),
        Series("Eigenvalue estimate", counts, curves.estimate, "pink", "dash"),
        Series("Bound at its best m", counts, curves.bound, "green"),
    ]
    # A loose bound would flatten the other curves, so it may leave the chart.
    top = 1.05 * min(curves.bound[-1], 4 * curves.greedy[-1])
    up = Axis(_GAIN, span=(0, max(top, 1.05 * curves.estimate[-1])))
    return Chart("Information gain", _across(curves), up, series)


def directions(curves: InformationCurves) -> Chart:
    counts = curves.evaluations
    series = [
        Series("Resolved: Tλᵢ > σ²", counts, curves.resolved, "pink", "line+points"),
        Series("The bound's best m", counts, curves.bound_terms, "green"),
    ]
    up = Axis("Directions", span=(0, 1.05 * max(curves.resolved[-1], curves.bound_terms.max())))
    return Chart("Resolved directions", _across(curves), up, series)


def rates(curves: InformationCurves) -> Chart:
    counts, power = curves.evaluations, Fraction(curves.polynomial_exponent).limit_denominator(99)
    series = [
        Series("Greedy", counts, curves.greedy, "orange"),
        Series("Exponential decay: (log T)²", counts, curves.exponential_rate, "blue", "dash"),
        Series(f"Polynomial decay: T to the {power}", counts, curves.polynomial_rate, "red", "dot"),
    ]
    across = Axis("Evaluations T; rates scaled to meet", True, (1, int(counts[-1])))
    return Chart("Growth rates", across, Axis(_GAIN), series)
