"""From the Explore page's state to what it shows."""

from dataclasses import asdict, replace

from pestolab.experiments.edits import read_edits
from pestolab.experiments.problem import Score
from pestolab.experiments.runs import Run, every_method, run
from pestolab.experiments.setting import PARAMETERS, Setting, prior_of
from pestolab.figures import run_curves, run_maps
from pestolab.figures.curves import with_ghosts, with_levels
from pestolab.figures.run_maps import Showing
from pestolab.figures.run_panels import PANELS
from pestolab.figures.specs import Chart, Figure
from pestolab.figures.words import counted, number
from pestolab.fit_options import AUTO
from pestolab.runtime.parallel import in_parallel
from pestolab_dashboard.components import slots
from pestolab_dashboard.framework.page import Steps, View, current_step
from pestolab_dashboard.framework.state import State
from pestolab_dashboard.pages.explore import options, own, previews, words
from pestolab_dashboard.pages.explore.failures import failure, suspects
from pestolab_dashboard.pages.explore.options import held_setting
from pestolab_dashboard.pages.explore.scores import Rivals, drop_old_baselines, rivals, score_table
from pestolab_dashboard.pages.links import setting_of
from pestolab_dashboard.pages.stops import jump_labels

_SLOTS = "first", "fit", "third", "curves", "bound", "mathematics"
#: The curves that show the true error, which the baselines' errors can be set against.
_ERROR_CURVES = ("sure", "mse", "loo", "draws")


def showing(state: State, current: Run) -> Showing:
    named = {"stop": current.fit.n_centers}
    if state[slots.STEP.key] == "best":
        named["best"] = current.best_step
    center = state[options.CENTER.key]
    return Showing(
        current,
        current_step(state, current.steps, named).current,
        state.on(options.NODES.key),
        center if isinstance(center, int) else None,
        state.on(options.ALL_RULES.key),
    )


def _asked(state: State, current: Run) -> dict[str, str]:
    """The entry of each slot's menu. On the line, the fit's chart holds the truth too."""
    if current.setting.dimension == 1:
        return {"third": str(state.given.get("third", "power")), "curves": state.text("curves")}
    return {key: state.text(key) for key in ("first", "third", "curves")}


def _menus(state: State, current: Run) -> dict[str, str]:
    """An entry that does not suit the method gives way to the usual one."""
    return {
        key: name if PANELS[name].suits(current) else str(state.parameters[key].default)
        for key, name in _asked(state, current).items()
    }


def panel_names(state: State, current: Run) -> dict[str, str]:
    """The panel in each slot that is in view."""
    menus = _menus(state, current)
    names = menus | {"fit": "fit"} | options.PAIRS.get(menus["curves"], {})
    names = {
        slot: names[slot] for slot in _SLOTS if slot in names and PANELS[names[slot]].suits(current)
    }
    return {slot: name for slot, name in names.items() if state.shows(slot)} or names


def _field(state: State, slot: str, name: str, shown: Showing) -> Figure:
    return own.with_gestures(PANELS[name].draw(shown), slot, state["third"] == "cardinal")


def _moving(state: State, shown: Showing) -> View:
    """What changes with the step."""
    figures = {
        slot: _field(state, slot, name, shown)
        for slot, name in panel_names(state, shown.run).items()
        if PANELS[name].changes_with_step
    }
    return View(figures, steps=Steps(shown.step, shown.run.steps))


def step_view(state: State) -> View:
    if state.on(options.COMPARE.key):
        return View()
    return _moving(state, showing(state, previews.run_so_far(state, setting_of(state))[0]))


def _curves(name: str, shown: Showing, held: Run | None, others: Rivals) -> Figure:
    chart = PANELS[name].draw(shown)
    assert isinstance(chart, Chart)
    if held and held.setting != shown.run.setting and PANELS[name].suits(held):
        ghosts = PANELS[name].draw(Showing(held, held.fit.n_centers))
        assert isinstance(ghosts, Chart)
        chart = with_ghosts(chart, ghosts)
    levels = others.levels(shown.run.problem.unit) if name in _ERROR_CURVES else []
    return with_levels(chart, levels)


def _figures(state: State, shown: Showing, held: Run | None, others: Rivals) -> dict[str, Figure]:
    """The figures that stay as the step moves. Of the curves, only SURE's comes at once."""
    figures = {}
    for slot, name in panel_names(state, shown.run).items():
        panel = PANELS[name]
        if slot in ("curves", "bound"):
            if name == "sure" or (shown.complete and not (state.quick and panel.is_slow)):
                figures[slot] = _curves(name, shown, held, others)
        elif not panel.changes_with_step:
            figures[slot] = _field(state, slot, name, shown)
        elif panel.tabulated and not state.quick:
            panel.draw(replace(shown, step=shown.run.steps))
    return figures


def _verdict(shown: Showing, held: Run | None, others: Rivals) -> View:
    """The headline and the scores. The headline is about the last thing that was asked for."""
    current = shown.run
    jumps = jump_labels(current.fit.options.stopping, current.steps, len(current.problem.X))
    if current.fit.options.max_centers in previews.LENGTHS:
        jumps["last"] = "Last so far"
    steps = [current.best_step, current.steps] if shown.complete else []
    chosen, *ends = in_parallel(current.score, [current.fit.n_centers, *steps])
    best, last = ends or (None, None)
    failed = None
    texts = {"headline": words.stop_sentence(current) + ".", **jumps}
    if best and last:
        texts["headline"] = words.headline(current, chosen, best, last)
        if failed := failure(current):
            texts |= words.failed(current, failed)
        if shown.step != chosen.n_centers:
            texts["step-headline"] = words.at_step(current, shown.step)
    scores: dict[str, Score | None] = {words.name(current): chosen}
    if others.scores and not others.pending:
        finished = {label: score for label, score in others.rows.items() if score}
        texts["headline"] = words.against_baselines(current, chosen, finished)
    if held:
        scores["Held"] = before = held.score()
        texts["headline"] = words.against_held(current, chosen, held, before)
    scores |= {"Best step": best, jumps["last"]: last, **others.rows}
    flags = [f"cure-{failed.cure}"] if failed and failed.cure else []
    return View(texts=texts, parts={"scores": score_table(scores)}, flags=flags)


def _single(state: State, current: Run) -> View:
    names, held_one = panel_names(state, current), held_setting(state)
    is_ready = current.grid_is_ready or current.setting.dimension == 1
    # These make the verdict or the curve run other fits.
    refits = state.on(options.ALL_RULES.key) or suspects(current.setting)
    shown = replace(showing(state, current), complete=not state.quick or (is_ready and not refits))
    held, others = run(held_one) if held_one else None, rivals(state, current)
    moving, verdict = _moving(state, shown), _verdict(shown, held, others)
    # While a point is dragged, the curves and the table would halve the pictures a second.
    dragged = state.quick and shown.is_line and current.setting.edits
    drawn = ({} if dragged else _figures(state, shown, held, others)) | dict(moving.figures)
    figures = {slot: drawn[slot] for slot in names if slot in drawn}
    menus = _menus(state, current)
    unsuited = [name for key, name in _asked(state, current).items() if name != menus[key]]
    notes = [f"“{PANELS[name].label}” is for the Paper method." for name in unsuited]
    flags = {
        "single": True,
        "nodes": shown.nodes and not shown.is_line,
        "stacked": shown.is_line,
        "draggable": shown.is_line and shown.nodes and menus["third"] != "cardinal",
        "held": held is not None,
        "cardinal": menus["third"] == "cardinal",
        "mathematics": "mathematics" in names,
    }
    late = not shown.complete or len(figures) < len(names) or PANELS[menus["third"]].tabulated
    return View(
        figures,
        {**verdict.texts, "note": " ".join([words.note(shown), *notes, others.problem]).strip()},
        {} if dragged else verdict.parts,
        [*verdict.flags, *(flag for flag, holds in flags.items() if holds)],
        menus,
        steps=moving.steps,
        refresh_ms=0 if (late and state.quick) or dragged else others.refresh_ms(state),
        # A menu stands in for its panel's title, so it must be as true as that.
        options={
            menu.key: {**menu.options, menus[menu.key]: figures[menu.key].title}
            for menu in (options.FIRST, options.THIRD)
            if menu.key in figures
        },
    )


def _side_by_side(state: State, current: Run) -> View:
    runs, others = every_method(current.setting), rivals(state, current)
    is_line = current.setting.dimension == 1
    scores = {method: result.score() for method, result in runs.items()}
    figures: dict[str, Figure] = {
        slot: replace(
            run_maps.reconstruction(Showing(result, result.fit.n_centers, nodes=is_line)),
            title=f"{method.capitalize()}: {result.fit.kernel.label}",
        )
        for slot, (method, result) in zip(("first", "fit", "third"), runs.items(), strict=False)
    }
    complete = not state.quick or all(result.grid_is_ready for result in runs.values())
    if complete:
        levels = others.levels(current.problem.unit)
        figures["curves"] = with_levels(run_curves.by_method(runs), levels)
    rows = {name.capitalize(): score for name, score in scores.items()} | others.rows
    return View(
        figures,
        {"headline": words.comparison(scores), "note": f"{words.kernels(runs)} {others.problem}"},
        {"scores": score_table(rows)},
        refresh_ms=0 if not complete else others.refresh_ms(state),
    )


def _beside_controls(setting: Setting, current: Run) -> dict[str, str]:
    """What the data chose, what is folded away, and how many nodes were edited."""
    found = {
        "shape": words.shape_text(current),
        "regularization": number(current.fit.regularization, 2),
    }
    advanced = [
        f"{PARAMETERS[key].label}: {words.value_text(key, getattr(setting, key))}"
        for key in options.ADVANCED
        if getattr(setting, key) != PARAMETERS[key].default
    ]
    return {
        **{f"chosen-{key}": text for key, text in found.items() if getattr(setting, key) == AUTO},
        **words.effects(current),
        "advanced": "\n".join(advanced),
        "edits": counted(len(read_edits(setting.edits)), "edit"),
    }


def view(state: State) -> View:
    drop_old_baselines(state, setting := setting_of(state))
    current, provisional = previews.run_so_far(state, setting)
    shown = (_side_by_side if state.on(options.COMPARE.key) else _single)(state, current)
    if provisional:
        texts = {"headline": provisional, "step-headline": "", "note": ""}
        sure_flags = [flag for flag in shown.flags if not flag.startswith("cure-")]
        shown = replace(shown, flags=sure_flags) | View(texts=texts, refresh_ms=0)
    flags = {"line": setting.dimension == 1, "edited": setting.edits, "prior": prior_of(setting)}
    return shown | View(
        texts=_beside_controls(setting, current),
        parts=own.typeset(setting),
        flags=[flag for flag, holds in flags.items() if holds],
        values=asdict(setting) | dict(shown.values),
        options=own.menus(setting),
    )
