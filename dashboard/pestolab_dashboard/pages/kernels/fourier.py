"""The Fourier view: a function's coefficients, and what its slope and the kernel charge for."""

import numpy as np

from pestolab import analysis
from pestolab.analysis.fourier import FourierNorm, FourierSeries
from pestolab.figures.curves import UNIT_INTERVAL, by_step, level, log_chart
from pestolab.figures.specs import Axis, Chart, Mark, Series, padded
from pestolab.figures.words import number
from pestolab.inputs.formulas import Formula
from pestolab.runtime.cache import cached
from pestolab_dashboard.components import slots
from pestolab_dashboard.framework.page import View
from pestolab_dashboard.framework.state import State
from pestolab_dashboard.pages.kernels.chosen import chosen_kernel, panels, script_head, share
from pestolab_dashboard.pages.kernels.options import HARMONICS, SIGNAL, SIGNALS

FORMULAS = (
    r"\int f^2 = a_0^2 + \sum_j (a_j^2 + b_j^2)",
    r"\int (df/dx)^2 = \sum_j (2 \pi j)^2 (a_j^2 + b_j^2)",
    r"\|f\|^2 = \sum_j (a_j^2 + b_j^2) / \lambda_j",
)
WORDS = (
    "Join the ends of [0, 1], and cosines and sines give f coordinates. With a jump they fall like "
    "1/j, with a kink like 1/j². The slope's energy and the kernel's norm both add up their "
    "squares, each with its own price for a frequency."
)

_MOST = int(HARMONICS.high)
_DRAWN_EVERY = 8
_series = cached(analysis.fourier_series)


def _formula(state: State) -> str:
    name = state.text(SIGNAL.key)
    return SIGNALS[name][1] if name in SIGNALS else name


def _headline(series: FourierSeries, terms: int) -> str:
    if not series.squared_length:
        return "This function is zero, and so is every coefficient."
    held = share(series.energies[: terms + 1].sum() / series.squared_length)
    start = f"The constant and {terms} frequenc{'y' if terms == 1 else 'ies'} hold {held} of ∫f²."
    if series.decay is None:
        count = np.count_nonzero(series.energies[1:])
        return f"{start} Frequencies above rounding error: {count} of the first {_MOST}."
    power = number(series.decay, 2)
    return f"{start} From j = {_MOST // 4} to {_MOST}, coefficients go like j to the power {power}."


def _charts(series: FourierSeries, norm: FourierNorm, terms: int) -> dict[str, Chart]:
    x, f, kept = (v[::_DRAWN_EVERY] for v in (series.x, series.values, series.partial_sum(terms)))
    held, whole = np.cumsum(series.energies)[1:], series.squared_length
    partial_sum = [Series("f", x, f), Series(f"J = {terms}", x, kept, "orange")]
    sizes = [
        by_step("The function's", np.sqrt(series.energies[1:]), "blue", "points"),
        by_step("Typical of the kernel: √(2λⱼ)", np.sqrt(2 * norm.eigenvalues[1:]), "pink"),
    ]
    parseval = [
        by_step("Sum of squared coefficients", held, "orange"),
        level(f"∫f² = {number(whole)}", whole, (1, _MOST), "blue"),
    ]
    prices = [
        by_step("Slope energy", series.slope_energy[1:], "green"),
        by_step("The kernel's squared norm", norm.squared_norms[1:], "pink"),
    ]
    span, marks = (0.9, 1.1 * (_MOST + 1)), [Mark("", terms)]
    each, up_to = Axis("Frequency j", True, span), Axis("Frequencies J", True, span)
    values = Axis("f(x)", span=padded([f, kept]))
    length = Axis("Squared length", span=padded([*held, whole], 0.15))
    return panels(
        Chart("The function and its first J frequencies", UNIT_INTERVAL, values, partial_sum),
        log_chart("Sizes of the coefficients", each, "√(aⱼ² + bⱼ²)", sizes, marks, decades=14),
        Chart("Parseval's identity", up_to, length, parseval, marks),
        log_chart("Two prices of roughness", up_to, "Sum up to J", prices, marks),
    )


def view(state: State) -> View:
    series, terms = _series(_formula(state), _MOST), state.whole(HARMONICS.key)
    norm = analysis.fourier_norm(series, chosen_kernel(state))
    note = "λⱼ are the kernel's eigenvalues on a circle."
    if (endless := np.isinf(norm.squared_norms)).any():
        note += f" The norm's sum ends where λⱼ is lost in rounding, at j = {endless.argmax()}."
    texts = {"headline": _headline(series, terms), "note": note}
    parts = {f"typeset-{SIGNAL.key}": slots.math("f=" + Formula(_formula(state), ("x",)).latex)}
    return View(_charts(series, norm, terms), texts, parts, ["noiseless"])


def script(state: State) -> str:
    return script_head(state) + (
        f"series = analysis.fourier_series({_formula(state)!r}, {_MOST})\n"
        "norm = analysis.fourier_norm(series, kernel)  # norm.squared_norms, series.slope_energy\n"
        'print("Squared length:", series.squared_length)\n'
        f"held = series.energies[: {state[HARMONICS.key]} + 1].sum()\n"
        'print("Held, in %:", 100 * held / (series.squared_length or 1))\n'
        "series.decay  # the power of j that the coefficients follow\n"
    )
