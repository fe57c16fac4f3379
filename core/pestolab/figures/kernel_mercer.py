"""The charts of a kernel's eigenvalues and eigenfunctions. The first spectrum is the main one."""

from collections.abc import Iterator, Sequence
from itertools import cycle

import numpy as np

from pestolab.analysis.eigen import Decay, Mercer, TruncatedDraw
from pestolab.figures.curves import UNIT_INTERVAL, by_step, level, log_chart
from pestolab.figures.specs import Axis, Chart, Mark, Series, about_zero
from pestolab.figures.theme import SERIES
from pestolab.figures.words import number
from pestolab.runtime.arrays import Floats

_LEADING_FUNCTIONS = 3


def _coloured(spectra: Sequence[Mercer]) -> Iterator[tuple[Mercer, str]]:
    return zip(spectra, cycle(SERIES))


def _slopes(decay: Decay) -> list[Series]:
    """Set off above and below the eigenvalues, which would hide them."""
    fitted = f"Fitted slope {number(decay.slope)}"
    lines = [Series(fitted, decay.indices, 8 * decay.line, "ink")]
    if decay.theoretical_slope is not None and decay.theoretical_line is not None:
        theory = f"Theory {number(decay.theoretical_slope, 1)}"
        lines.append(Series(theory, decay.indices, decay.theoretical_line / 8, "ink", "dot"))
    return lines


def eigenvalues(spectra: Sequence[Mercer], decay: Decay, circle: Floats | None) -> Chart:
    across = (1, spectra[0].n)
    curves = [by_step(s.kernel.label, s.eigenvalues, color) for s, color in _coloured(spectra)]
    if circle is not None:
        curves.append(by_step("On a circle", circle, SERIES[0], "dot"))
    floor = spectra[0].rounding_floor
    curves += [*_slopes(decay), level("Rounding floor", floor, across, "muted")]
    return log_chart("Eigenvalues", Axis("Index i", True, across), "λᵢ", curves, decades=18)


def eigenfunctions(spectrum: Mercer, terms: int) -> Chart:
    """The first few, and the last one kept unless it is mere rounding error."""
    x, functions, last = spectrum.points[:, 0], spectrum.eigenfunctions, min(terms, spectrum.rank)
    leading = range(min(_LEADING_FUNCTIONS, spectrum.rank))
    series = [Series(f"i = {i + 1}", x, functions[i], SERIES[i]) for i in leading]
    if last > len(leading):
        series.append(Series(f"i = {last}", x, functions[last - 1], "muted", "faint"))
    if spectrum.weighting != "uniform":
        series.append(Series("Weighting density", x, spectrum.density, "ink", "dot"))
    size = 1.1 * max(np.abs(functions[: len(leading)]).max(), np.quantile(spectrum.density, 0.95))
    return Chart("Eigenfunctions", UNIT_INTERVAL, Axis("φᵢ(x)", span=about_zero(size)), series)


def variance_held(spectra: Sequence[Mercer], draw: TruncatedDraw) -> Chart:
    curves = [by_step("", 100 * s.variance_held, color) for s, color in _coloured(spectra)]
    kept = Series(f"m = {draw.terms}", [draw.terms], [100 * draw.variance_held], "ink", "points")
    across, up = Axis("Terms m", True, (1, spectra[0].n)), Axis("% of the variance", span=(0, 104))
    return Chart("Variance held by m terms", across, up, [*curves, kept], [Mark("", draw.terms)])


def truncated_draw(spectrum: Mercer, draw: TruncatedDraw) -> Chart:
    x = spectrum.points[:, 0]
    label = f"m = {draw.terms}, squared norm {number(draw.squared_norm)}"
    series = [Series("Exact", x, draw.exact), Series(label, x, draw.truncated, "orange")]
    up = Axis("f(x)", span=about_zero(1.1 * float(np.abs(draw.exact).max())))
    return Chart("A Karhunen-Loève draw", UNIT_INTERVAL, up, series)
