"""The sweep on screen as a command to paste into a shell, and as a Python script."""

import re
from pathlib import Path

from pestolab.experiments.plugins import LOADED
from pestolab.experiments.sweeps.plan import Plan
from pestolab.experiments.sweeps.summaries import METRICS
from pestolab_dashboard.framework.state import State
from pestolab_dashboard.pages.sweep.options import METRIC, VIEW, cut_of, plan_of

# In a clone, the README starts pestolab through uv, which leaves it off the PATH.
_IS_CLONE = (Path(__file__).parents[4] / "pyproject.toml").exists()
PROGRAM = "uv run pestolab" if _IS_CLONE else "pestolab"


def _quoted(text: str) -> str:
    """Alike for POSIX shells and PowerShell, to which even a bare comma has a meaning."""
    text = " ".join(text.split())
    if re.fullmatch(r"\w[\w.-]*", text, re.ASCII):
        return text
    return f"'{text}'" if re.search(r'[$`!"\\]', text) else f'"{text}"'


def command(plan: Plan) -> str:
    options = [("plugin", path.as_posix()) for path in LOADED] + list(plan.texts.items())
    words = [f"--{key.replace('_', '-')} {_quoted(text)}" for key, text in options]
    words += ["--baselines"] * plan.baselines
    return f"{PROGRAM} sweep {' '.join(words)} --output runs.csv"


def script(state: State) -> str:
    plan = plan_of(state)
    cut, name = cut_of(state, plan), state.text(VIEW.key)
    given = [f"{key}={plan.texts[key]!r}" for key in plan.values]
    given += [f"repeats={plan.repeats}", *["baselines=True"] * plan.baselines]
    summary = "quartiles" if name == "distributions" else "summarize"
    shown = f"{summary}(runs, by={cut.keys!r}, metric={state[METRIC.key]!r})"
    imports = ["select"] * bool(cut.held) + [summary]
    if name in ("steps", "table"):
        shown, imports = f"runs[{[*plan.axes, 'seed', *METRICS]!r}]", imports[:-1]
    lines = ["import pestolab"]
    if imports:
        lines.append(f"from pestolab.experiments.sweeps.summaries import {', '.join(imports)}")
    lines += ["", "runs = pestolab.sweep(", *(f"    {argument}," for argument in given), ")"]
    if cut.held:
        lines.append(f"runs = select(runs, {cut.held!r})")
    return "\n".join([*lines, f"shown = {shown}", "print(shown.to_string())", ""])
