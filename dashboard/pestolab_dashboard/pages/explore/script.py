"""Copy as Python: a script that prints the numbers on screen and draws the figures."""

from pestolab.experiments.runs import run
from pestolab.experiments.setting import Setting, essentials
from pestolab.problems.own import is_own
from pestolab_dashboard.framework.state import State
from pestolab_dashboard.pages.explore import options, words
from pestolab_dashboard.pages.explore.options import held_setting
from pestolab_dashboard.pages.explore.scores import rivals
from pestolab_dashboard.pages.explore.view import panel_names, showing
from pestolab_dashboard.pages.links import setting_of


def _call(name: str, chosen: Setting) -> str:
    lines = [
        f"    {key}={value!r},{'  # the dropped file, as kept on this machine' * is_own(value)}\n"
        for key, value in essentials(chosen).items()
    ]
    return f"{name} = setting(\n{''.join(lines)})" if lines else f"{name} = setting()"


def _single(state: State, chosen: Setting) -> list[str]:
    current = run(chosen)
    shown, panels = showing(state, current), list(panel_names(state, current).values())
    choices = {
        "step": shown.step if shown.step != current.fit.n_centers else None,
        "nodes": None if shown.nodes else False,
        "center": shown.center,
        "all_rules": shown.all_rules or None,
    }
    extra = "".join(f", {key}={value}" for key, value in choices.items() if value is not None)
    held = held_setting(state)
    return [
        "result = run(chosen)  # result.problem holds the data, and result.fit the whole path",
        f'print("{words.name(current)}", result.score())',
        *([_call("held", held), 'print("Held", run(held).score())'] if held else []),
        'print("Best step", result.score(result.best_step))',
        'print("Last step", result.score(result.steps))',
        f"figure = pestolab.plot(result, {panels}{extra})",
    ]


_SIDE_BY_SIDE = [
    'figure, row = plt.subplots(1, 3, figsize=(9, 2.8), layout="constrained")',
    "for (method, result), axes in zip(every_method(chosen).items(), row):",
    "    print(method, result.score())",
    '    pestolab.plot(result, "fit", axes, nodes=chosen.dimension == 1)',
    '    axes.set_title(f"{method.capitalize()}: {result.fit.kernel.label}")',
]
_BASELINES = ["for name in BASELINES:", "    print(name, baseline(chosen, name).score())"]


def script(state: State) -> str:
    chosen, compared = setting_of(state), state.on(options.COMPARE.key)
    baselines = bool(rivals(state, run(chosen)).scores)
    lines = [
        "import matplotlib.pyplot as plt\n\nimport pestolab",
        *["from pestolab.experiments.baselines import BASELINES, baseline"] * baselines,
        f"from pestolab.experiments.runs import {'every_method' if compared else 'run'}",
        "from pestolab.experiments.setting import setting\n",
        _call("chosen", chosen),
        *(_SIDE_BY_SIDE if compared else _single(state, chosen)),
        *_BASELINES * baselines,
        "plt.show()\n",
    ]
    return "\n".join(lines)
