"""What the Explore page shows of a run."""

from urllib.parse import parse_qsl

from pestolab.experiments.setting import Setting, setting
from pestolab.figures import run_panels
from pestolab.inputs.parameters import Choice, Number, Parameter, Value
from pestolab_dashboard.framework.state import State, toggle


class _Curves(Choice):
    def parse(self, given: Value) -> str:
        """Saved scenes may say "error" for the true error, which is also the name of a map."""
        return super().parse("mse" if given == "error" else given)


class _Held(Parameter):
    def parse(self, given: Value) -> str:
        if setting(**dict(parse_qsl(str(given)))).is_baseline:
            raise self.refuse(given, "that of a method with steps")
        return str(given)


def held_setting(state: State) -> Setting | None:
    """The second setting that Hold keeps in the address, to compare the current one with."""
    return setting(**dict(parse_qsl(state.text(HELD.key)))) if state[HELD.key] else None


def _labels(*names: str) -> dict[str, str]:
    return {name: run_panels.PANELS[name].label for name in names}


FIRST = Choice(
    "first",
    "Left map",
    "The truth, or the noisy values that the fit sees.",
    "truth",
    _labels("truth", "data"),
)
THIRD = Choice(
    "third",
    "Right map",
    "What to show beside the fit.",
    "error",
    _labels(*(name for name in run_panels.FIELDS if name not in ("truth", "data", "fit")), "truth"),
)
CURVES = _Curves(
    "curves",
    "Curves",
    "Which curves to draw against the step.",
    "sure",
    _labels("sure", "mse", "loo", *run_panels.MATHEMATICS)
    | _labels(*(name for name in run_panels.CURVES if name not in ("bound", "summands"))),
)
#: The entries of `CURVES` that fill two slots.
PAIRS = {
    "algorithm": {"curves": "sure", "mathematics": "algorithm"},
    "formula": {"curves": "summands", "mathematics": "formula"},
    "terms": {"curves": "terms", "bound": "bound"},
}
CENTER = Number(
    "center", "Centre", "Whose cardinal function.", "middle", 1, 10**7, (), True, ("middle",)
)
NODES = toggle(
    "nodes", "Nodes", "Draw the nodes on the fit. A click there adds or removes one.", default=True
)
COMPARE = toggle("compare", "Side by side", "Show the three methods on the same data.")
ALL_RULES = toggle("rules", "Mark every stopping rule", "Show where each rule stops on the curve.")
BASELINES = toggle(
    "baselines",
    "Baselines",
    "Kernel ridge with GCV, a thin-plate smoothing spline and a tuned Gaussian process, each on "
    "all the nodes.",
)
HELD = _Held("held", "Held setting", "The query of another address of this page.", "")

OPTIONS = (FIRST, THIRD, CURVES, CENTER, NODES, COMPARE, ALL_RULES, BASELINES, HELD)

#: The parameters whose controls are folded away.
ADVANCED = (
    *("noise_model", "assumed_noise", "selection", "start", "stopping", "patience", "tolerance"),
    *("trace", "prior_kernel", "prior_shape", "adapt"),
)
