"""`pestolab.plot`: the panels of a run, a fit or a map model, drawn by Matplotlib."""

import io
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure as Sheet

from pestolab.errors import InputError, look_up
from pestolab.experiments.runs import Run
from pestolab.figures import fit_panels, printed, run_panels
from pestolab.figures.run_maps import Showing
from pestolab.figures.specs import Figure
from pestolab.inputs import checks
from pestolab.mapping.model import MapModel
from pestolab.model import Fit


def plot(
    run_or_fit: Run | Fit | MapModel,
    panel: str | Sequence[str] | None = None,
    ax: Axes | None = None,
    *,
    step: int | None = None,
    **choices: Any,
) -> Sheet:
    """Draw a run, a fit or a map model, and return the Matplotlib figure.

    panel: a panel's name, or several. Left out, an overview; with `ax`, the fit.
    ax: the axes to draw one panel in. Left out, pyplot makes a new figure.
    step: the number of centres, by default the chosen one.
    choices: for a run, `nodes=False` hides the nodes, `center=k` picks a cardinal function,
        counted from 1, and `all_rules=True` marks every stopping rule.
    """
    from matplotlib import pyplot

    names = [panel] if isinstance(panel, str) else list(panel or (["fit"] if ax else []))
    if ax is not None and len(names) > 1:
        raise InputError(f"ax holds one panel; got {len(names)}")
    figures = panels(run_or_fit, names, step, **choices)
    if ax is None:
        return printed.sheet(figures, make=pyplot.figure)
    printed.draw(figures[0], ax)
    return ax.figure.figure


def panels(
    result: object, names: Sequence[str], step: int | None = None, **choices: Any
) -> list[Figure]:
    """The panels with these names, or without any an overview."""
    if isinstance(result, Run):
        step = result.fit.n_centers if step is None else step
        shown = Showing(result, checks.whole_number("step", step, 1, result.steps), **choices)
        if shown.center is not None:
            checks.whole_number("center", shown.center)
        names = names or run_panels.overview(shown)
        return [look_up("panel", name, run_panels.PANELS).draw(shown) for name in names]
    if not isinstance(result, Fit | MapModel):
        raise InputError(f"plot draws a run, a fit or a map model; got a {type(result).__name__}")
    if choices:
        raise InputError(f"only a run is drawn with {', '.join(choices)}")
    model = MapModel.from_fit(result, None) if isinstance(result, Fit) else result
    model = model if step is None else model.at(step)
    names = names or fit_panels.overview(model)
    return [look_up("panel", name, fit_panels.FIT_PANELS)(model) for name in names]


def as_png(result: object) -> bytes:
    """A picture for notebooks. Of a fit it leaves out the uncertainty, which can be slow."""
    figures = panels(result, [] if isinstance(result, Run) else ["fit", "sure"])
    picture = io.BytesIO()
    printed.sheet(figures).savefig(picture, format="png", dpi=110)
    return picture.getvalue()
