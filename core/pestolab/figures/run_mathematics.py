"""SURE's formula and Algorithm 1, with their values at one step in the colours of their curves."""

import math

import numpy as np

from pestolab.figures.run_curves import FALLING, RISING, SURE, VARIANCE
from pestolab.figures.run_maps import NEXT_PICK, Showing
from pestolab.figures.specs import Line, Mathematics, Term
from pestolab.figures.words import number


def sure_formula(shown: Showing) -> Mathematics:
    """The paper's equation (8). Where the noise varies, each term is a mean over the nodes."""
    fit, at = shown.run.fit, shown.step - 1
    path, variance = fit.path, fit.sample.noise.mean
    is_even = np.ndim(fit.sample.noise.variance) == 0
    penalty = (
        r"\frac{2\sigma^2}{n}\mathrm{dof}_j" if is_even else r"\frac{2}{n}\sum_i\sigma_i^2H_{ii}"
    )
    residual = r"$\frac{1}{n}\sum_i(s_j(x_i)-y_i)^2$"
    terms = [
        Term(r"$\mathrm{SURE}_j$", SURE, f"estimate\n{number(path.sure[at])}"),
        Term("$=$"),
        Term(residual, FALLING, f"residual\n{number(path.residual[at])}"),
        Term("$+$"),
        Term(f"${penalty}$", RISING, f"noise let in\n{number(path.penalty[at])}"),
        Term("$-$"),
        Term(
            r"$\sigma^2$" if is_even else r"$\frac{1}{n}\sum_i\sigma_i^2$",
            VARIANCE,
            f"noise\n{number(variance)}",
        ),
    ]
    return Mathematics(f"SURE at step j = {shown.step:,}", [Line(terms)])


def _place(shown: Showing, index: int) -> str:
    place = ", ".join(f"{x:.2f}" for x in shown.run.fit.functions.centers[index])
    return place if shown.is_line else f"({place})"


def _power_at_next_pick(shown: Showing) -> float:
    functions, step = shown.run.fit.functions, shown.step
    newton = functions.newton(functions.centers[step : step + 1], step)[:, 0]
    cardinal = newton @ functions.inverse[:step, :step]
    return math.sqrt(max(float(1 - newton @ newton - functions.ridge * cardinal @ cardinal), 0))


def algorithm(shown: Showing) -> Mathematics:
    """The loop is written from the fit on, so that every value in it belongs to the same j."""
    fit, step = shown.run.fit, shown.step
    goes_on = step < shown.run.steps
    pick = f"P = {number(_power_at_next_pick(shown))}" if goes_on else ""
    least = f"{int(fit.sure[:step].argmin()) + 1:,}{' so far' if goes_on else ''}"
    rows = [
        (0, r"Start with $X_1=\{x_1\}$", _place(shown, 0), "muted"),
        (0, r"For $j=1,2,\ldots$", f"j = {step:,}", "muted"),
        (1, r"fit $s_j=k_j^T(K_j+\lambda I)^{-1}y_j$", "", "ink"),
        (1, r"compute $\mathrm{SURE}_j$", number(fit.sure[step - 1]), SURE),
        (1, r"pick $x_{j+1}=\mathrm{argmax}\;P_j$", pick, NEXT_PICK),
        (1, r"set $X_{j+1}=X_j\cup\{x_{j+1}\}$", _place(shown, step) if goes_on else "", NEXT_PICK),
        (0, r"Return $j^*=\mathrm{argmin}\;\mathrm{SURE}_j$", least, SURE),
    ]
    lines = [
        Line([Term(text), Term(f"\u2002{value}", color)], indent)
        for indent, text, value, color in rows
    ]
    is_followed = fit.method == "paper" and fit.options.selection == "p"
    return Mathematics("Algorithm 1" + ("" if is_followed else ", which this run varies"), lines)
