"""Figures 1-3 of the paper, two panels each."""

from dataclasses import dataclass, replace

from pestolab.experiments.runs import run
from pestolab.experiments.setting import Setting, setting
from pestolab.figures import run_curves
from pestolab.figures.specs import Chart
from pestolab.runtime.cache import cached
from pestolab_dashboard.pages.links import explore_link


@dataclass(frozen=True)
class PaperFigure:
    caption: str
    function: str = "franke"
    layout: str = "halton"
    #: The kernel of each panel.
    kernels: tuple[str, str] = ("gaussian", "imq")
    #: Explore's name for these curves.
    curves: str = "draws"

    def setting(self, kernel: str, noise: str) -> Setting:
        nodes = {"layout": self.layout, "n": 17**2}
        return setting(function=self.function, kernel=kernel, noise=noise, **nodes)

    def link(self, kernel: str, noise: str) -> str:
        return explore_link(self.setting(kernel, noise), {"curves": self.curves})


_MEANS = "means over 30 draws. Dashed lines mark the minima."
FIGURES = {
    "1": PaperFigure(
        "The bound and SURE each add a falling and a rising term. The paper's caption names no "
        "setting: this is Franke's function, 17² Halton nodes and the Gaussian kernel.",
        kernels=("gaussian", "gaussian"),
        curves="terms",
    ),
    "2": PaperFigure(f"Franke's function on 17² Halton nodes: {_MEANS}"),
    "3": PaperFigure(f"The product function on a 17² grid: {_MEANS}", "product", "grid"),
}


@cached
def charts(number: str, noise: str) -> list[Chart]:
    figure = FIGURES[number]
    runs = [run(figure.setting(kernel, noise)) for kernel in figure.kernels]
    if figure.curves == "terms":
        drawn = [run_curves.bound_terms(runs[0]), run_curves.sure_terms(runs[1])]
    else:
        drawn = [
            replace(run_curves.over_draws(one), title=f"{one.fit.kernel.label} kernel, σ = {noise}")
            for one in runs
        ]
    return [replace(chart, by_step=False) for chart in drawn]
