"""The curves of a run on a test problem."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from pestolab.experiments import fields
from pestolab.experiments.bounds import Bounds, bounds
from pestolab.experiments.measures import Measure, fitted_slope
from pestolab.experiments.runs import PAPER_DRAWS, Run, draws
from pestolab.figures.curves import by_step, least, step_chart, with_levels
from pestolab.figures.specs import Chart, Level, Mark, Series
from pestolab.figures.theme import SERIES
from pestolab.methods import METHODS
from pestolab.runtime.arrays import Floats
from pestolab.solvers.stopping import STOPPING_RULES

SURE, TRUE_ERROR, NODE_ERROR, BOUND = "blue", "orange", "muted", "green"
#: The colours of a falling and a rising term, and of the noise's variance.
FALLING, RISING, VARIANCE = "pink", "red", "muted"
_EVERYWHERE, _AT_NODES = "True error everywhere", "True error at the nodes"
_RULE_COLORS = {"sure": SURE, "plateau": "sky", "gcv": "green", "discrepancy": "gold", "cv": "red"}
_RULE_COLORS |= {"loo": "pink", "tolerance": "muted"}


def _stop_marks(stops: Mapping[str, int]) -> list[Mark]:
    """Each rule has its colour, and rules that agree share a mark."""
    marks = []
    for step in dict.fromkeys(stops.values()):
        rules = [rule for rule in stops if stops[rule] == step]
        names = ", ".join(STOPPING_RULES[rule].label for rule in rules)
        marks.append(Mark(f"{names} {step}", step, _RULE_COLORS.get(rules[0], "ink")))
    return marks


def _with_variance(chart: Chart, run: Run) -> Chart:
    """A fit through every node errs there by σ², so that is where SURE must end."""
    return with_levels(chart, [Level("σ²", run.fit.sample.noise.mean, VARIANCE)])


def _leave_one_out(run: Run) -> Series:
    """A value that is left out brings its own noise, which is no error of the fit's."""
    excess = run.fit.loo - run.fit.sample.noise.mean
    return by_step("Leave-one-out − σ²", excess, _RULE_COLORS["loo"])


def sure_and_error(run: Run, with_truth: bool = True, all_rules: bool = False) -> Chart:
    """`with_truth` adds the true error, which is slow the first time for each basis."""
    fit = run.fit
    curves = [by_step("SURE", fit.sure, SURE)]
    stops = {fit.options.stopping: fit.n_centers, "sure": fit.stop("sure")}
    if all_rules and with_truth:
        stops = {rule: fit.stop(rule) for rule in STOPPING_RULES} | stops
    marks = _stop_marks(stops)
    if with_truth:
        curves.append(by_step(_AT_NODES, run.node_errors, NODE_ERROR, "dot"))
        curves.append(by_step(_EVERYWHERE, run.grid_errors, TRUE_ERROR))
        marks.append(least("Best", curves[-1]))
        if fit.options.stopping == "loo":
            curves.append(_leave_one_out(run))
    return _with_variance(step_chart("SURE estimates the error at the nodes", curves, marks), run)


def leave_one_out(run: Run) -> Chart:
    error = by_step(_EVERYWHERE, run.grid_errors, TRUE_ERROR)
    curves = [by_step("SURE", run.fit.sure, SURE), _leave_one_out(run), error]
    marks = _stop_marks({rule: run.fit.stop(rule) for rule in ("sure", "loo")})
    chart = step_chart("Leave-one-out beside SURE", curves, [*marks, least("Best", error)])
    return _with_variance(chart, run)


def true_error(run: Run) -> Chart:
    curve = by_step(_EVERYWHERE, run.grid_errors, TRUE_ERROR)
    return step_chart("The true error", [curve], [least("Best", curve)])


def _sum_of(
    title: str, total: Series, mark: str, terms: Mapping[str, Floats], *others: Series
) -> Chart:
    """A total with its falling and its rising term. These fall to rounding, so the axis is cut."""
    colors = zip(terms, (FALLING, RISING), strict=True)
    parts = [by_step(label, terms[label], color, "dash") for label, color in colors]
    chart = step_chart(title, [total, *parts, *others], [least(mark, total)])
    low, high = chart.y.span or (1, 10)
    return replace(chart, y=replace(chart.y, span=(max(low, float(np.min(total.y)) / 100), high)))


def _terms(run: Run, title: str, total: Series) -> Chart:
    path = run.fit.path
    return _sum_of(title, total, "SURE", {"Residual": path.residual, "2σ²·dof/n": path.penalty})


def _both_bounds(bound: Bounds) -> list[Series]:
    return [
        by_step("Bound E", bound.paper, BOUND),
        by_step("Sharp bound", bound.sharp, BOUND, "dot"),
    ]


def sure_summands(run: Run) -> Chart:
    chart = _terms(run, "SURE, term by term", by_step("SURE", run.fit.sure, SURE))
    return _with_variance(chart, run)


def sure_terms(run: Run) -> Chart:
    """The right panel of the paper's Figure 1."""
    path = run.fit.path
    return _terms(run, "SURE's two terms", by_step("SURE + σ²", path.residual + path.penalty, SURE))


def bound_terms(run: Run) -> Chart:
    """The left panel of the paper's Figure 1."""
    bound = bounds(run)
    terms = {"Power term": bound.power_term, "Lebesgue term": bound.lebesgue_term}
    title = f"The bound E, with ‖f‖² estimated at {bound.squared_norm:.3g}"
    return _sum_of(title, _both_bounds(bound)[0], "E", terms)


def bias_and_variance(run: Run) -> Chart:
    bound, title = bounds(run), "Exact bias² and variance at the nodes"
    total = by_step("Expected error", bound.expected_error, TRUE_ERROR)
    terms = {"Bias²": bound.squared_bias, "Variance": bound.variance}
    return _sum_of(title, total, "Least", terms, *_both_bounds(bound))


def over_draws(run: Run) -> Chart:
    """The paper's Figures 2 and 3."""
    many = draws(run.setting)
    (mean, at_nodes, everywhere), sd = many.mean(axis=1), many[0].std(axis=0, ddof=1)
    sure = replace(by_step("SURE ± sd", mean, SURE), band=(mean - sd, mean + sd))
    grid = by_step(_EVERYWHERE, everywhere, TRUE_ERROR)
    curves = [sure, by_step(_AT_NODES, at_nodes, NODE_ERROR, "dot"), grid]
    marks = [least("SURE", sure), least("Best", grid)]
    if METHODS[run.fit.method].interpolates:
        curves += _both_bounds(bounds(run))
        marks.append(least("E", curves[3]))
    return step_chart(f"Means over {PAPER_DRAWS} draws of the noise", curves, marks)


def lebesgue_bound(run: Run) -> Chart:
    """Remark 2.3's bound, over what it bounds."""
    steps = np.unique(np.geomspace(1, run.steps, 60).round().astype(int))
    largest = [fields.lebesgue_l2(run, step).max() for step in steps.tolist()]
    curves = [Series("Largest Λ", steps, largest, RISING)]
    if not run.fit.functions.ridge:
        return step_chart("Λ has no bound while λ = 0", curves, [], "Λ")
    bound = [fields.lebesgue_bound(run, step) for step in steps.tolist()]
    curves.append(Series("Bound: largest Q / √λ", steps, bound, BOUND, "dash"))
    return step_chart("Λ and its bound (Remark 2.3)", curves, [], "Λ")


def measure_by_step(measure: Measure, run: Run) -> Chart:
    """On log-log axes, with the slope that fits the path's last nine tenths, and theory's."""
    steps, values = measure.curve(run)
    curves = [Series(measure.label, steps, values, TRUE_ERROR)]
    late = (steps >= run.steps / 10) & (values > 0)
    if (fitted := fitted_slope(steps[late].astype(float), values[late])) is not None:
        x = steps[late]
        # Both lines pass through the middle of the fitted points.
        middle, height = np.exp(np.log([x, values[late]]).mean(axis=1))
        slopes = [("Fitted slope", fitted, "blue"), ("Theory", measure.rate(run), BOUND)]
        for name, slope, color in slopes:
            if slope is not None:
                label = f"{name} {slope:z.2f}".replace("-", "−")
                curves.append(Series(label, x, height * (x / middle) ** slope, color, "dash"))
    stop = _stop_marks({run.fit.options.stopping: run.fit.n_centers})
    chart = step_chart(measure.label, curves, stop, measure.label)
    return replace(chart, x=replace(chart.x, log=True))


def by_method(runs: Mapping[str, Run]) -> Chart:
    curves = [
        by_step(method.capitalize(), run.grid_errors, color)
        for (method, run), color in zip(runs.items(), SERIES, strict=False)
    ]
    marks = [
        Mark(f"Stop {run.fit.n_centers}", run.fit.n_centers, curve.color)
        for run, curve in zip(runs.values(), curves, strict=True)
    ]
    return replace(step_chart("The true error of each method", curves, marks), by_step=False)
