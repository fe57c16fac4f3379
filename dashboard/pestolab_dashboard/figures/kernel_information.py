"""The charts of information gain against the number of evaluations."""

from fractions import Fraction

from pestolab.analysis import InformationCurves
from pestolab_dashboard.figures.specs import Axis, Chart, Series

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
    return Chart("Information gain", _across(curves), Axis(_GAIN), series)


def directions(curves: InformationCurves) -> Chart:
    counts = curves.evaluations
    series = [
        Series("Resolved: Tλᵢ > σ²", counts, curves.resolved, "pink", "line+points"),
        Series("The bound's best m", counts, curves.bound_terms, "green"),
    ]
    return Chart("Resolved directions", _across(curves), Axis("Directions"), series)


def rates(curves: InformationCurves) -> Chart:
    counts, power = curves.evaluations, Fraction(curves.polynomial_exponent).limit_denominator(99)
    series = [
        Series("Greedy", counts, curves.greedy, "orange"),
        Series("Exponential decay: (log T)²", counts, curves.exponential_rate, "blue", "dash"),
        Series(f"Polynomial decay: T^({power})", counts, curves.polynomial_rate, "red", "dot"),
    ]
    across = Axis("Evaluations T", True, (1, int(counts[-1])))
    return Chart("Growth rates, scaled to meet at the last T", across, Axis(_GAIN), series)
