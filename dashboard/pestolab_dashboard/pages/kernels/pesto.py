"""The view that ties the lab to Explore: why its run stops where it does."""

from pestolab.analysis.explanation import Explanation, explain
from pestolab.experiments.runs import Run, run
from pestolab.figures import kernel_nodes as charts
from pestolab.figures.run_curves import SURE
from pestolab.figures.specs import Mark
from pestolab.figures.words import counted
from pestolab.solvers.stopping import STOPPING_RULES
from pestolab_dashboard.framework.page import View
from pestolab_dashboard.framework.state import State
from pestolab_dashboard.pages.explore.words import stop_sentence
from pestolab_dashboard.pages.kernels.chosen import chosen_setting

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


def _note(current: Run, found: Explanation) -> str:
    spectrum, notes = found.spectrum, []
    if current.fit.n_centers == current.steps < spectrum.size:
        notes.append("The path ends at the stop; a longer one might stop later.")
    if "=" in current.setting.edits:
        notes.append("The ideal ignores values set by hand.")
    if count := len(current.fit.wild_rows):
        notes.append(f"This is without the {counted(count, 'wild value')} that the fit left out.")
    if found.equivalent_terms:
        count = found.equivalent_terms
        best = "direction" if count == 1 else f"{count:,} directions"
        notes.append(f"The centres at the stop hold at least as much variance as the best {best}.")
    if spectrum.approximate:
        count, nodes = len(spectrum.eigenvalues), len(spectrum.rows)
        notes.append(f"The spectrum is a low-rank estimate: {count:,} directions, {nodes:,} nodes.")
    if found.unit != 1:
        notes.append("Counts are scaled back to the function's units.")
    if (found.sure <= 0).any():
        notes.append("SURE is left out where it is not positive.")
    return " ".join(notes)


def _count(found: Explanation, count: int, lower_bound: bool) -> str:
    return "at least " * lower_bound + "about " * found.spectrum.approximate + f"{count:,}"


def view(state: State) -> View:
    current = run(chosen_setting(state))
    found, fit = explain(current), current.fit
    resolution = found.resolution
    rule = STOPPING_RULES[fit.options.stopping].label
    stop = Mark(f"{rule} {fit.n_centers:,}", fit.n_centers, SURE)
    figures = {
        "first": charts.spectrum(found, stop),
        "second": charts.coefficients(found, stop),
        "third": charts.risks(found, stop),
        "fourth": charts.power_decay(found, stop),
    }
    resolved = _count(found, resolution.resolved, resolution.resolved_is_lower_bound)
    ideal = _count(found, resolution.best_terms, resolution.best_terms_is_lower_bound)
    headline = (
        f"{stop_sentence(current)}. The nodes resolve {resolved} of the kernel's directions, "
        f"and for this truth it is ideal to keep {ideal}."
    )
    return View(figures, {"headline": headline, "note": _note(current, found)})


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
