"""The Mercer view: eigenvalues, eigenfunctions and a draw built from them."""

from pestolab import analysis
from pestolab.analysis.eigen import TruncatedDraw
from pestolab.figures import kernel_mercer as charts
from pestolab.inputs.user_kernels import kernel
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
    "A kernel shares its variance out among fixed shapes, from slow to wiggly. The smoother the "
    "kernel, the faster the shares fall, and the fewer terms a draw needs. Yet every term, however "
    "faint, adds about 1 to the draw's squared norm."
)

spectrum_of = cached(analysis.mercer)
_circle = cached(analysis.circle_eigenvalues)


def _headline(draw: TruncatedDraw, theory: float | None) -> str:
    held = "over 99.9%" if draw.variance_held > 0.9995 else f"{draw.variance_held:.1%}"
    terms = "One term holds" if draw.terms == 1 else f"{draw.terms} terms hold"
    pace = "faster than any power" if theory is None else f"like i to the power −{-theory:g}"
    return f"{terms} {held} of the variance. In the long run the eigenvalues fall {pace}."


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
    note = f"From {GRID_POINTS} midpoints; the slope is fitted from i = {decay.indices[0]} to "
    note += f"{decay.indices[-1]}."
    if terms > spectrum.rank:
        note += f" Terms past {spectrum.rank} are rounding error."
    texts = {"headline": _headline(draw, decay.theoretical_slope), "note": note}
    return View(figures, texts, flags=["random", "noiseless"])


def script(state: State) -> str:
    return script_head(state) + (
        f'spectrum = analysis.mercer(kernel, {GRID_POINTS}, "{state[WEIGHTING.key]}")\n'
        f"draw = analysis.karhunen_loeve(spectrum, {state[TERMS.key]}, seed={state[DRAW.key]})\n"
        'print("Fitted slope:", analysis.eigenvalue_decay(spectrum).slope)\n'
        'print("Variance held, in %:", 100 * draw.variance_held)\n'
        'print("Squared norm:", draw.squared_norm)\n'
    )
