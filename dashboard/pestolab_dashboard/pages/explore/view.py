"""From the Explore page's state to what it shows."""

from collections.abc import Mapping
from dataclasses import asdict, replace

import numpy as np

from pestolab.experiments.draws import draws
from pestolab.experiments.runs import Run, Score, every_method, run
from pestolab.figures import run_curves, run_maps
from pestolab.figures.specs import Figure
from pestolab.figures.words import number
from pestolab.fit_options import AUTO
from pestolab.methods import METHODS
from pestolab.runtime.cache import is_cached
from pestolab_dashboard.components import slots
from pestolab_dashboard.components.controls import Child, Native, element
from pestolab_dashboard.framework.page import Steps, View, current_step
from pestolab_dashboard.framework.state import State
from pestolab_dashboard.pages.explore import words
from pestolab_dashboard.pages.explore.options import (
    ALL_RULES,
    COMPARE,
    CURVES,
    FIRST,
    FOCUS,
    NODES,
    THIRD,
)
from pestolab_dashboard.pages.links import setting_of
from pestolab_dashboard.pages.stops import jump_labels


def _steps(state: State, current: Run) -> Steps:
    named = {"stop": current.fit.n_centers}
    if state[slots.STEP.key] == "best":
        named["best"] = current.best_step
    return current_step(state, current.steps, named)


def _in_focus(state: State, figures: Mapping[str, Figure]) -> dict[str, Figure]:
    slots = state.text(FOCUS.key).split("-")
    return {slot: figure for slot, figure in figures.items() if slot in slots or slots == ["all"]}


def step_view(state: State) -> View:
    if state.on(COMPARE.key):
        return View()
    current = run(setting_of(state))
    steps, third, nodes = _steps(state, current), state.text(THIRD.key), state.on(NODES.key)
    figures = {"fit": run_maps.reconstruction(current, steps.current, nodes)}
    if run_maps.PANELS[third].changes_with_step:
        figures["third"] = run_maps.third_map(third, current, steps.current, nodes)
    return View(_in_focus(state, figures), steps=steps)


def _curves(state: State, current: Run, complete: bool) -> dict[str, Figure]:
    kind, has_bounds = state.text(CURVES.key), METHODS[current.fit.method].interpolates
    if kind == "sure":
        return {"curves": run_curves.sure_and_error(current, complete, state.on(ALL_RULES.key))}
    if not complete:
        return {}
    if kind == "error":
        return {"curves": run_curves.true_error(current)}
    if kind == "draws":
        return {"curves": run_curves.over_draws(current)}
    if kind == "split" and has_bounds:
        return {"curves": run_curves.bias_and_variance(current)}
    bound = {"bound": run_curves.bound_terms(current)} if has_bounds else {}
    return {"curves": run_curves.sure_terms(current), **bound}


def _score_table(scores: Mapping[str, Score | None]) -> Native:
    """Each row is underlined by a bar as long as its MSE."""
    rows: list[list[Child]] = [
        [label, f"{score.n_centers:,}", number(score.mse), f"{score.ssim:.3f}"]
        if score
        else [label, "…", "…", "…"]
        for label, score in scores.items()
    ]
    worst = max(score.mse for score in scores.values() if score) or 1
    for cells, score in zip(rows, scores.values(), strict=True):
        share = {"--share": f"{score.mse / worst if score else 0:.0%}"}
        cells[0] = element("span", cells[0], css="with-bar", style=share)
    return slots.table(["", "Centres", "MSE", "SSIM"], rows)


def _chosen_values(current: Run) -> dict[str, str]:
    found = {"shape": current.fit.shape, "regularization": current.fit.regularization}
    return {
        f"chosen-{key}": " × ".join(number(value, 2) for value in np.ravel(found[key]))
        for key in found
        if getattr(current.setting, key) == AUTO
    }


def _single(state: State, current: Run) -> View:
    new_draws = state[CURVES.key] == "draws" and not is_cached(draws, current.setting)
    slow_curves = new_draws or state.on(ALL_RULES.key)
    complete = not state.quick or (current.grid_is_ready and not slow_curves)
    moving, curves = step_view(state), _curves(state, current, complete)
    first = run_maps.truth if state[FIRST.key] == "truth" else run_maps.measurements
    figures = {"first": first(current), **moving.figures}
    panel = run_maps.PANELS[state.text(THIRD.key)]
    if not panel.changes_with_step or (panel.tabulated and not state.quick):
        figures.setdefault("third", panel.draw(current, current.steps))
    chosen, best, last = current.score(), None, None
    headline = words.stop_sentence(current) + "."
    if complete:
        best, last = current.score(current.best_step), current.score(current.steps)
        headline = words.headline(current, chosen, best, last)
    note = words.note(current)
    if state[CURVES.key] == "split" and not METHODS[current.fit.method].interpolates:
        note += " The exact split is for the paper's method; these are SURE's terms."
    jumps = jump_labels(current.fit.options.stopping, current.steps, len(current.problem.X))
    scores = {"pESTO": chosen, "Best step": best, jumps["last"]: last}
    flags = {"single": True, "maps-only": state[FOCUS.key] != "all", "nodes": state.on(NODES.key)}
    return View(
        _in_focus(state, figures | curves),
        {"headline": headline, "note": note, **jumps, **_chosen_values(current)},
        {"scores": _score_table(scores)},
        [flag for flag, holds in flags.items() if holds],
        steps=moving.steps,
        refresh_ms=0 if not complete or (panel.tabulated and state.quick) else None,
    )


def _side_by_side(state: State, current: Run) -> View:
    runs = every_method(current.setting)
    scores = {method: result.score() for method, result in runs.items()}
    figures: dict[str, Figure] = {
        slot: replace(
            run_maps.reconstruction(runs[method], score.n_centers, show_nodes=False),
            title=f"{method.capitalize()}: MSE {number(score.mse)}",
        )
        for slot, (method, score) in zip(("first", "fit", "third"), scores.items(), strict=False)
    }
    complete = not state.quick or all(result.grid_is_ready for result in runs.values())
    if complete:
        figures["curves"] = run_curves.by_method(runs)
    return View(
        figures,
        {"headline": words.comparison(scores), **_chosen_values(current)},
        {"scores": _score_table({name.capitalize(): score for name, score in scores.items()})},
        refresh_ms=None if complete else 0,
    )


def view(state: State) -> View:
    current = run(setting_of(state))
    shown = _side_by_side(state, current) if state.on(COMPARE.key) else _single(state, current)
    return replace(shown, values=asdict(current.setting))
