"""The charts of a function's Fourier series. `terms` frequencies are kept."""

import numpy as np

from pestolab.analysis.fourier import FourierNorm, FourierSeries
from pestolab.figures.curves import UNIT_INTERVAL, by_step, level, log_chart
from pestolab.figures.specs import Axis, Chart, Mark, Series, padded
from pestolab.figures.words import number

_DRAWN_EVERY = 8


def _across(series: FourierSeries, label: str) -> Axis:
    return Axis(label, True, (0.9, 1.1 * len(series.cosines)))


def partial_sum(series: FourierSeries, terms: int) -> Chart:
    x, f, kept = (v[::_DRAWN_EVERY] for v in (series.x, series.values, series.partial_sum(terms)))
    curves = [Series("f", x, f), Series(f"J = {terms}", x, kept, "orange")]
    up = Axis("f(x)", span=padded([f, kept]))
    return Chart("The function and its first J frequencies", UNIT_INTERVAL, up, curves)


def coefficients(series: FourierSeries, norm: FourierNorm, terms: int) -> Chart:
    curves = [
        by_step("The function's", np.sqrt(series.energies[1:]), "blue", "points"),
        by_step("Typical of the kernel: √(2λⱼ)", np.sqrt(2 * norm.eigenvalues[1:]), "pink"),
    ]
    across, marks = _across(series, "Frequency j"), [Mark("", terms)]
    return log_chart("Sizes of the coefficients", across, "√(aⱼ² + bⱼ²)", curves, marks, 14)


def parseval(series: FourierSeries, terms: int) -> Chart:
    across, whole = _across(series, "Frequencies J"), series.squared_length
    held = np.cumsum(series.energies)[1:]
    curves = [
        by_step("Sum of squared coefficients", held, "orange"),
        level(f"∫f² = {number(whole)}", whole, (1, len(held)), "blue"),
    ]
    up = Axis("Squared length", span=padded([*held, whole], 0.15))
    return Chart("Parseval's identity", across, up, curves, [Mark("", terms)])


def roughness(series: FourierSeries, norm: FourierNorm, terms: int) -> Chart:
    curves = [
        by_step("Slope energy", series.slope_energy[1:], "green"),
        by_step("The kernel's squared norm", norm.squared_norms[1:], "pink"),
    ]
    across, marks = _across(series, "Frequencies J"), [Mark("", terms)]
    return log_chart("Two prices of roughness", across, "Sum up to J", curves, marks)
