"""The Mercer view: eigenvalues, eigenfunctions and a draw built from them."""

import math

from pestolab import analysis
from pestolab.analysis.eigen import Decay, TruncatedDraw
from pestolab.figures import kernel_mercer as charts
from pestolab.figures.words import number
from pestolab.inputs.user_kernels import kernel
from pestolab.kernels import Kernel
from pestolab.runtime.cache import cached
from pestolab_dashboard.framework.page import View
from pestolab_dashboard.framework.state import State
from pestolab_dashboard.pages.kernels.chosen import chosen_kernel, script_head
from pestolab_dashboard.pages.kernels.options import (
    CIRCLE,
    DRAW,
    GRID_POINTS,
    OVERLAY,
    TERMS,
    WEIGHTING,
)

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

spectrum_of = cached(analysis.mercer)
_circle = cached(analysis.circle_eigenvalues)


def share(fraction: float) -> str:
    """A percentage that rounding never turns into all."""
    return "over 99.9%" if fraction > 0.9995 else f"{fraction:.1%}"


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


def view(state: State) -> View:
    chosen, terms = chosen_kernel(state), state.whole(TERMS.key)
    names = [name for name in state.text(OVERLAY.key).split(",") if name not in ("", chosen.name)]
    kernels = [chosen, *(kernel(name, lengthscale=chosen.lengthscale) for name in names)]
    spectra = [spectrum_of(each, GRID_POINTS, state.text(WEIGHTING.key)) for each in kernels]
    spectrum = spectra[0]
    decay = analysis.eigenvalue_decay(spectrum)
    draw = analysis.karhunen_loeve(spectrum, terms, state.whole(DRAW.key))
    circle = _circle(chosen, GRID_POINTS) if state.on(CIRCLE.key) else None
    figures = {
        "first": charts.eigenvalues(spectra, decay, circle),
        "second": charts.eigenfunctions(spectrum, terms),
        "third": charts.variance_held(spectra, draw),
        "fourth": charts.truncated_draw(spectrum, draw),
    }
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
