"""The Mercer view: eigenvalues, eigenfunctions and a draw built from them."""

import math
from itertools import cycle

import numpy as np

from pestolab import analysis
from pestolab.analysis.eigen import Decay, Mercer, TruncatedDraw
from pestolab.figures.curves import UNIT_INTERVAL, by_step, level, log_chart
from pestolab.figures.specs import Axis, Chart, Mark, Series, about_zero
from pestolab.figures.theme import SERIES
from pestolab.figures.words import number
from pestolab.inputs.user_kernels import kernel
from pestolab.kernels import Kernel
from pestolab.runtime.cache import cached
from pestolab_dashboard.framework.page import View
from pestolab_dashboard.framework.state import State
from pestolab_dashboard.pages.kernels import options
from pestolab_dashboard.pages.kernels.chosen import chosen_kernel, panels, script_head, share
from pestolab_dashboard.pages.kernels.options import DRAW, GRID_POINTS, TERMS, WEIGHTING

FORMULAS = (
    r"\kappa(x, z) = \sum_i \lambda_i \, \varphi_i(x) \, \varphi_i(z)",
    r"f_m = \sum_{i \le m} \sqrt{\lambda_i} \, z_i \, \varphi_i, \quad z_i \sim N(0, 1)",
    r"\|f_m\|^2 = \sum_{i \le m} z_i^2 \approx m",
)
WORDS = (
    "A kernel shares its variance out among fixed shapes. Its width sets how many large shares "
    "there are, and its smoothness how fast the rest fall. Yet every term, however faint, adds "
    "about 1 to a draw's squared norm."
)

_LEADING_FUNCTIONS = 3
_SPAN = (1, GRID_POINTS)
spectrum_of = cached(analysis.mercer)
_circle = cached(analysis.circle_eigenvalues)


def _headline(chosen: Kernel, draw: TruncatedDraw, decay: Decay) -> str:
    terms = "One term holds" if draw.terms == 1 else f"{draw.terms} terms hold"
    start = f"{terms} {share(draw.variance_held)} of the variance at {GRID_POINTS} points."
    if math.isnan(chosen.smoothness):
        return (
            f"{start} No rate is known for this kernel; the fitted slope is {number(decay.slope)}."
        )
    theory = decay.theoretical_slope
    pace = "faster than any power" if theory is None else f"like i to the power −{-theory:g}"
    return f"{start} In the long run the eigenvalues fall {pace}."


def _eigenvalues(spectra: list[tuple[Mercer, str]], decay: Decay, circle: bool) -> Chart:
    own, color = spectra[0]
    curves = [by_step(one.kernel.label, one.eigenvalues, color) for one, color in spectra]
    if circle:
        curves.append(by_step("On a circle", _circle(own.kernel, GRID_POINTS), color, "dot"))
    # The slopes are set off above and below the eigenvalues, which would hide them.
    fitted = f"Fitted slope {number(decay.slope)}"
    curves.append(Series(fitted, decay.indices, 8 * decay.line, "ink"))
    if decay.theoretical_slope is not None and decay.theoretical_line is not None:
        theory = f"Theory {number(decay.theoretical_slope, 1)}"
        curves.append(Series(theory, decay.indices, decay.theoretical_line / 8, "ink", "dot"))
    curves.append(level("Rounding floor", own.rounding_floor, _SPAN, "muted"))
    return log_chart("Eigenvalues", Axis("Index i", True, _SPAN), "λᵢ", curves, decades=18)


def _eigenfunctions(spectrum: Mercer, terms: int) -> Chart:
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


def _variance_held(spectra: list[tuple[Mercer, str]], draw: TruncatedDraw) -> Chart:
    curves = [by_step("", 100 * s.variance_held, color) for s, color in spectra]
    kept = Series(f"m = {draw.terms}", [draw.terms], [100 * draw.variance_held], "ink", "points")
    across, up = Axis("Terms m", True, _SPAN), Axis("% of the variance", span=(0, 104))
    return Chart("Variance held by m terms", across, up, [*curves, kept], [Mark("", draw.terms)])


def _truncated_draw(spectrum: Mercer, draw: TruncatedDraw) -> Chart:
    x = spectrum.points[:, 0]
    label = f"m = {draw.terms}, squared norm {number(draw.squared_norm)}"
    series = [Series("Exact", x, draw.exact), Series(label, x, draw.truncated, "orange")]
    up = Axis("f(x)", span=about_zero(1.1 * float(np.abs(draw.exact).max())))
    return Chart("A Karhunen-Loève draw", UNIT_INTERVAL, up, series)


def view(state: State) -> View:
    chosen, terms = chosen_kernel(state), state.whole(TERMS.key)
    names = [n for n in state.text(options.OVERLAY.key).split(",") if n not in ("", chosen.name)]
    kernels = [chosen, *(kernel(name, lengthscale=chosen.lengthscale) for name in names)]
    spectra = [spectrum_of(each, GRID_POINTS, state.text(WEIGHTING.key)) for each in kernels]
    spectrum, colored = spectra[0], list(zip(spectra, cycle(SERIES)))
    decay = analysis.eigenvalue_decay(spectrum)
    draw = analysis.karhunen_loeve(spectrum, terms, state.whole(DRAW.key))
    figures = panels(
        _eigenvalues(colored, decay, state.on(options.CIRCLE.key)),
        _eigenfunctions(spectrum, terms),
        _variance_held(colored, draw),
        _truncated_draw(spectrum, draw),
    )
    note = f"The slope is fitted from i = {decay.indices[0]} to {decay.indices[-1]}."
    if terms > spectrum.rank:
        note += f" Terms past {spectrum.rank} are rounding error."
    texts = {"headline": _headline(chosen, draw, decay), "note": note}
    return View(figures, texts, flags=["random", "noiseless"])


def script(state: State) -> str:
    return script_head(state) + (
        f'spectrum = analysis.mercer(kernel, {GRID_POINTS}, "{state[WEIGHTING.key]}")\n'
        f"draw = analysis.karhunen_loeve(spectrum, {state[TERMS.key]}, seed={state[DRAW.key]})\n"
        'print("Fitted slope:", analysis.eigenvalue_decay(spectrum).slope)\n'
        'print("Variance held, in %:", 100 * draw.variance_held)\n'
        'print("Squared norm:", draw.squared_norm)\n'
    )
