"""What the Explore page shows of a run."""

from pestolab.figures.run_maps import PANELS
from pestolab.inputs.parameters import Choice
from pestolab_dashboard.framework.state import toggle

FIRST = Choice(
    "first",
    "Left map",
    "The truth, or the noisy values that the fit sees.",
    "truth",
    {"truth": "Truth", "data": "Measurements"},
)
THIRD = Choice(
    "third",
    "Right map",
    "What to show beside the fit.",
    "error",
    {name: panel.label for name, panel in PANELS.items()},
)
CURVES = Choice(
    "curves",
    "Curves",
    "Which curves to draw against the step.",
    "sure",
    {
        "sure": "SURE against the true error",
        "error": "The true error alone",
        "terms": "Decomposition (Figure 1)",
        "split": "Exact bias² and variance",
        "draws": "30 draws and the bound (Figures 2, 3)",
    },
)
FOCUS = Choice(
    "focus",
    "Panels",
    "Show everything, or two of the maps at a larger size.",
    "all",
    {
        "all": "All panels",
        "first-fit": "Maps 1, 2",
        "fit-third": "Maps 2, 3",
        "first-third": "Maps 1, 3",
    },
)
NODES = toggle("nodes", "Nodes", "Draw the nodes and the centres on the fit.", default=True)
COMPARE = toggle("compare", "Side by side", "Show the three methods on the same data.")
ALL_RULES = toggle("rules", "Mark every stopping rule", "Show where each rule stops on the curve.")

OPTIONS = (FIRST, THIRD, CURVES, FOCUS, NODES, COMPARE, ALL_RULES)
