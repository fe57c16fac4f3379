"""The curves of a run on a test problem."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from pestolab.experiments.bounds import bounds
from pestolab.experiments.draws import PAPER_DRAWS, draws
from pestolab.experiments.runs import Run
from pestolab.figures.curves import by_step, least, step_chart
from pestolab.figures.specs import Chart, Mark, Series
from pestolab.figures.theme import SERIES
from pestolab.methods import METHODS
from pestolab.solvers.stopping import STOPPING_RULES

SURE, TRUE_ERROR, NODE_ERROR, BOUND = "blue", "orange", "muted", "green"


def sure_and_error(run: Run, with_truth: bool, all_rules: bool) -> Chart:
    """`with_truth` adds the true error, which is slow the first time for each basis."""
    fit = run.fit
    curves = [by_step("SURE", fit.sure, SURE)]
    stops = {rule: fit.stop(rule) for rule in STOPPING_RULES if all_rules and with_truth}
    stops = {"sure": fit.stop("sure"), fit.options.stopping: fit.n_centers} | stops
    marks = [
        Mark(f"{STOPPING_RULES[rule].label} {step}", step, SURE if rule == "sure" else "pink")
        for rule, step in stops.items()
    ]
    if with_truth:
        curves.append(by_step("True error on the grid", run.grid_errors, TRUE_ERROR))
        curves.append(by_step("True error at the nodes", run.node_errors, NODE_ERROR, "dot"))
        marks.append(least("Best", curves[1]))
    return step_chart("SURE against the true error", curves, marks)


def true_error(run: Run) -> Chart:
    curve = by_step("True error on the grid", run.grid_errors, TRUE_ERROR)
    return step_chart("The true error", [curve], [least("Best", curve)])


def sure_terms(run: Run) -> Chart:
    """The right panel of the paper's Figure 1."""
    path = run.fit.path
    total = by_step("SURE + σ²", path.residual + path.penalty, SURE)
    terms = [
        by_step("Residual", path.residual, "pink", "dash"),
        by_step("2σ²·dof/n", path.penalty, "red", "dash"),
    ]
    return _near(total, step_chart("SURE's two terms", [total, *terms], [least("SURE", total)]))


def bound_terms(run: Run) -> Chart:
    """The left panel of the paper's Figure 1."""
    bound = bounds(run)
    total = by_step("Bound E", bound.paper, BOUND)
    terms = [
        by_step("Power term", bound.power_term, "pink", "dash"),
        by_step("Lebesgue term", bound.lebesgue_term, "red", "dash"),
    ]
    title = f"The bound E, with ‖f‖² estimated at {bound.squared_norm:.3g}"
    return _near(total, step_chart(title, [total, *terms], [least("E", total)]))


def bias_and_variance(run: Run) -> Chart:
    bound = bounds(run)
    total = by_step("Expected error", bound.expected_error, TRUE_ERROR)
    others = [
        by_step("Bias²", bound.squared_bias, "pink", "dash"),
        by_step("Variance", bound.variance, "red", "dash"),
        by_step("Sharp bound", bound.sharp, BOUND, "dot"),
        by_step("Bound E", bound.paper, BOUND),
    ]
    title = "Exact bias² and variance at the nodes"
    return _near(total, step_chart(title, [total, *others], [least("Least", total)]))


def _near(total: Series, chart: Chart) -> Chart:
    """Cut the axis two decades below the total, since its terms fall to rounding error."""
    low, high = chart.y.span or (1, 10)
    cut = max(low, float(np.min(total.y)) / 100)
    return replace(chart, y=replace(chart.y, span=(cut, high))) if cut > low else chart


def over_draws(run: Run) -> Chart:
    """The paper's Figures 2 and 3."""
    many = draws(run.setting)
    mean, sd = many.sure.mean(axis=0), many.sure.std(axis=0, ddof=1)
    sure = replace(by_step("SURE ± sd", mean, SURE), band=(mean - sd, mean + sd))
    grid = by_step("True error on the grid", many.grid_errors.mean(axis=0), TRUE_ERROR)
    curves = [sure, grid, by_step("At the nodes", many.node_errors.mean(axis=0), NODE_ERROR, "dot")]
    marks = [least("SURE", sure), least("Best", grid)]
    if METHODS[run.fit.method].interpolates:
        bound = bounds(run)
        curves += [
            by_step("Bound E", bound.paper, BOUND),
            by_step("Sharp bound", bound.sharp, BOUND, "dot"),
        ]
        marks.append(least("E", curves[3]))
    return step_chart(f"Means over {PAPER_DRAWS} draws of the noise", curves, marks)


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
