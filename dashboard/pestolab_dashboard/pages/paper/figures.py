"""Figures 1-3 of the paper, two panels each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from pestolab.experiments.runs import Run, run
from pestolab.experiments.setting import Setting, label_of, setting
from pestolab.figures import run_curves
from pestolab.figures.specs import Chart
from pestolab.runtime.cache import cached
from pestolab_dashboard.pages.links import explore_link

_SIZE = 17**2


@dataclass(frozen=True)
class PaperFigure:
    caption: str
    function: str
    layout: str
    #: How each panel is drawn, and its kernel.
    panels: Sequence[tuple[Callable[[Run], Chart], str]]
    #: Explore's name for these curves.
    curves: str

    def setting(self, kernel: str, noise: str) -> Setting:
        nodes = {"layout": self.layout, "n": _SIZE}
        return setting(function=self.function, kernel=kernel, noise=noise, **nodes)

    def link(self, kernel: str, noise: str) -> str:
        return explore_link(self.setting(kernel, noise), {"curves": self.curves})


_BY_KERNEL = ((run_curves.over_draws, "gaussian"), (run_curves.over_draws, "imq"))
FIGURES = {
    "1": PaperFigure(
        "The bound and SURE each add a falling and a rising term. The paper's caption names no "
        "setting: this is Franke's function, 17² Halton nodes and the Gaussian kernel.",
        "franke",
        "halton",
        ((run_curves.bound_terms, "gaussian"), (run_curves.sure_terms, "gaussian")),
        "terms",
    ),
    "2": PaperFigure(
        "Franke's function on 17² Halton nodes: means over 30 draws. Dashed lines mark the minima.",
        "franke",
        "halton",
        _BY_KERNEL,
        "draws",
    ),
    "3": PaperFigure(
        "The product function on a 17² grid: means over 30 draws. Dashed lines mark the minima.",
        "product",
        "grid",
        _BY_KERNEL,
        "draws",
    ),
}


@cached
def charts(number: str, noise: str) -> list[Chart]:
    figure, drawn = FIGURES[number], []
    for draw, kernel in figure.panels:
        chart = draw(run(figure.setting(kernel, noise)))
        by_kernel = f"{label_of('kernel', kernel)} kernel, σ = {noise}"
        title = by_kernel if figure.panels is _BY_KERNEL else chart.title
        drawn.append(replace(chart, title=title, by_step=False))
    return drawn
