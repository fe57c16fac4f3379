"""The view that ties the lab to Explore: why its run stops where it does."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pestolab.analysis.explanation import Explanation, explain
from pestolab.experiments.runs import Run, run
from pestolab.figures.curves import by_step, level, log_chart
from pestolab.figures.run_curves import BOUND, SURE, TRUE_ERROR
from pestolab.figures.specs import Axis, Chart, Mark
from pestolab.figures.words import counted
from pestolab.solvers.stopping import STOPPING_RULES
from pestolab_dashboard.framework.page import View
from pestolab_dashboard.framework.state import State
from pestolab_dashboard.pages.explore.words import stop_sentence
from pestolab_dashboard.pages.kernels.chosen import chosen_setting, panels

FORMULAS = (
    r"c_i = \mathrm{mean}(f \, \varphi_i)",
    r"R(j) = \sum_{i > j} c_i^2 + j \, \sigma^2 / n",
    r"\mathrm{mean}(P_j^2) \ge \sum_{i > j} \lambda_i",
)
WORDS = (
    "Noise adds σ/√n to every coefficient, so a direction pays only if the truth puts more than "
    "that into it. The resolved directions are those that would pay for a draw from the prior; "
    "this truth may need more or fewer. Centres stand in for directions, and SURE looks for the "
    "turn without seeing the truth."
)

_SPECTRUM, _NOISE = "pink", "muted"


def _note(current: Run, found: Explanation) -> str:
    spectrum, notes = found.spectrum, []
    if current.fit.n_centers == current.steps < spectrum.size:
        notes.append("The path ends at the stop; a longer one might stop later.")
    if "=" in current.setting.edits:
        notes.append("The ideal ignores values set by hand.")
    if count := len(current.fit.wild_rows):
        notes.append(f"This is without the {counted(count, 'wild value')} that the fit left out.")
    if worth := found.equivalent_terms:
        best = "direction" if worth == 1 else f"{worth:,} directions"
        notes.append(f"The centres at the stop hold at least as much variance as the best {best}.")
    if spectrum.approximate:
        count, nodes = len(spectrum.eigenvalues), len(spectrum.rows)
        notes.append(f"The spectrum is a low-rank estimate: {count:,} directions, {nodes:,} nodes.")
    if found.unit != 1:
        notes.append("Counts are scaled back to the function's units.")
    if (found.sure <= 0).any():
        notes.append("SURE is left out where it is not positive.")
    return " ".join(notes)


def _marks(found: Explanation) -> Iterator[tuple[str, Mark]]:
    """The resolved and the ideal number of directions, each in words and as a mark."""
    counts, about = found.resolution, found.spectrum.approximate
    for name, count, at_least, color in (
        ("Resolved", counts.resolved, counts.resolved_is_lower_bound, "ink"),
        ("Ideal", counts.best_terms, counts.best_terms_is_lower_bound, TRUE_ERROR),
    ):
        sign = (("", "≥ "), ("≈ ", "≳ "))[about][at_least]
        words = "at least " * at_least + "about " * about + f"{count:,}"
        yield words, Mark(f"{name} {sign}{count:,}", count, color)


def _charts(found: Explanation, stop: Mark, resolved: Mark, ideal: Mark) -> dict[str, Chart]:
    spectrum, floor = found.spectrum, found.resolution.noise_floor
    span, marks = (1, 1.2 * max(len(spectrum.eigenvalues), stop.x)), [stop, ideal]
    across = Axis("Direction i", True, span)
    curves = [
        by_step("Eigenvalues of K/n", spectrum.eigenvalues, _SPECTRUM),
        level("Noise σ²/n", floor**2, span, _NOISE),
    ]
    counts = [stop, resolved] if resolved.x else [stop]
    first = log_chart("The kernel's spectrum on the nodes", across, "λᵢ", curves, counts)
    # No eigenvalue exceeds 1, and the room above them holds the labels.
    low, high = first.y.span or (0.1, 1)
    sizes = [
        by_step("The truth's |cᵢ|", np.abs(found.resolution.coefficients), TRUE_ERROR, "points"),
        by_step("The prior's √λᵢ", np.sqrt(spectrum.eigenvalues), _SPECTRUM),
        level("Noise floor σ/√n", floor, span, _NOISE),
    ]
    risks = [
        by_step("SURE, j centres", found.sure, SURE),
        by_step("Risk R, j directions", found.resolution.risk, TRUE_ERROR),
    ]
    return panels(
        replace(first, y=replace(first.y, span=(low, max(high, 3)))),
        log_chart("The truth's coefficients against the noise", across, "Size", sizes, marks, 6),
        log_chart("Centres against directions", Axis("j", True, span), "MSE", risks, marks, 12),
        _power_decay(found, stop),
    )


def _power_decay(found: Explanation, stop: Mark) -> Chart:
    # With every node a centre, P² drops to nothing, which would stretch the axis.
    power = found.power[: found.spectrum.size - 1]
    last = max(len(power), round(1.3 * stop.x))
    tail = found.spectrum.tail[:last]
    meaning = "an estimate" if found.spectrum.approximate else "the least possible"
    curves = [
        by_step("Mean of P²", power, BOUND),
        by_step(f"Eigenvalue tail: {meaning}", tail, _SPECTRUM, "dash"),
    ]
    # The curves end with the spectrum, so a far later stop would squeeze them against the axis.
    log = last > 10 * len(power)
    across = Axis("Centres j", log, (1 if log else 0, last))
    return log_chart("The power function's decay", across, "Variance left", curves, [stop], 14)


def view(state: State) -> View:
    current = run(chosen_setting(state))
    found, fit = explain(current), current.fit
    rule = STOPPING_RULES[fit.options.stopping].label
    stop = Mark(f"{rule} {fit.n_centers:,}", fit.n_centers, SURE)
    (seen, resolved), (kept, ideal) = _marks(found)
    headline = (
        f"{stop_sentence(current)}. The nodes resolve {seen} of the kernel's directions, "
        f"and for this truth it is ideal to keep {kept}."
    )
    texts = {"headline": headline, "note": _note(current, found)}
    return View(_charts(found, stop, resolved, ideal), texts)


def script(state: State) -> str:
    return (
        "from pestolab.analysis.explanation import explain\n"
        "from pestolab.experiments.runs import run\n"
        "from pestolab.experiments.setting import setting\n\n"
        f"result = run({chosen_setting(state)!r})\n"
        "found = explain(result)  # found.spectrum, found.resolution and found.power\n"
        'print("Directions that the centres are worth:", found.equivalent_terms)\n'
        'print("Centres:", result.fit.n_centers)\n'
        'print("Resolved directions:", found.resolution.resolved)\n'
        'print("Ideal number of directions:", found.resolution.best_terms)\n'
    )
