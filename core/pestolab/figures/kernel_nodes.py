"""The charts that explain a run's stop by the kernel's spectrum on its nodes."""

from dataclasses import replace

import numpy as np

from pestolab.analysis.explanation import Explanation
from pestolab.figures.curves import by_step, level, log_chart
from pestolab.figures.run_curves import BOUND, SURE, TRUE_ERROR
from pestolab.figures.specs import Axis, Chart, Mark, Span

_SPECTRUM, _NOISE = "pink", "muted"


def _span(found: Explanation, stop: Mark) -> Span:
    return 1, 1.2 * max(len(found.spectrum.eigenvalues), stop.x)


def _count(found: Explanation, label: str, count: int, lower_bound: bool, color: str) -> Mark:
    signs = ("≈ ", "≳ ") if found.spectrum.approximate else ("", "≥ ")
    return Mark(f"{label} {signs[lower_bound]}{count:,}", count, color)


def _best(found: Explanation) -> Mark:
    terms, lower_bound = found.resolution.best_terms, found.resolution.best_terms_is_lower_bound
    return _count(found, "Ideal", terms, lower_bound, TRUE_ERROR)


def spectrum(found: Explanation, stop: Mark) -> Chart:
    resolution, span = found.resolution, _span(found, stop)
    curves = [
        by_step("Eigenvalues of K/n", found.spectrum.eigenvalues, _SPECTRUM),
        level("Noise σ²/n", resolution.noise_floor**2, span, _NOISE),
    ]
    marks = [stop]
    if count := resolution.resolved:
        marks.append(_count(found, "Resolved", count, resolution.resolved_is_lower_bound, "ink"))
    across = Axis("Direction i", True, span)
    chart = log_chart("The kernel's spectrum on the nodes", across, "λᵢ", curves, marks)
    # No eigenvalue exceeds 1, and the room above them holds the labels.
    low, high = chart.y.span or (0.1, 1)
    return replace(chart, y=replace(chart.y, span=(low, max(high, 3))))


def coefficients(found: Explanation, stop: Mark) -> Chart:
    sizes, span = np.abs(found.resolution.coefficients), _span(found, stop)
    curves = [
        by_step("The truth's |cᵢ|", sizes, TRUE_ERROR, "points"),
        by_step("The prior's √λᵢ", np.sqrt(found.spectrum.eigenvalues), _SPECTRUM),
        level("Noise floor σ/√n", found.resolution.noise_floor, span, _NOISE),
    ]
    title, across = "The truth's coefficients against the noise", Axis("Direction i", True, span)
    return log_chart(title, across, "Size", curves, [stop, _best(found)], decades=6)


def risks(found: Explanation, stop: Mark) -> Chart:
    curves = [
        by_step("SURE, j centres", found.sure, SURE),
        by_step("Risk R, j directions", found.resolution.risk, TRUE_ERROR),
    ]
    across, marks = Axis("j", True, _span(found, stop)), [stop, _best(found)]
    return log_chart("Centres against directions", across, "MSE", curves, marks, 12)


def power_decay(found: Explanation, stop: Mark) -> Chart:
    # With every node a centre, P² drops to nothing, which would stretch the axis.
    power = found.power[: found.spectrum.size - 1]
    last = max(len(power), round(1.3 * stop.x))
    tail = found.spectrum.tail[:last]
    meaning = "an estimate" if found.spectrum.approximate else "the least possible"
    curves = [
        by_step("Mean of P²", power, BOUND),
        by_step(f"Eigenvalue tail: {meaning}", tail, _SPECTRUM, "dash"),
    ]
    across = Axis("Centres j", span=(0, last))
    return log_chart("The power function's decay", across, "Variance left", curves, [stop], 14)
