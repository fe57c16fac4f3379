"""What the views share: the kernel and the noise of Explore's setting, and four panels."""

from dataclasses import replace

from pestolab.experiments.problem import stated_kernel
from pestolab.experiments.runs import run
from pestolab.experiments.setting import Setting, family_of, prior_of, setting
from pestolab.figures.specs import Chart
from pestolab.fit_options import AUTO
from pestolab.kernels import Kernel
from pestolab_dashboard.framework.state import State
from pestolab_dashboard.pages.kernels.options import LENGTHSCALE
from pestolab_dashboard.pages.links import stated

#: Stands in for less noise in one dimension, where none would make the information infinite.
LEAST_NOISE = 1e-4


def chosen_setting(state: State) -> Setting:
    """Explore's setting. A lengthscale in the address takes the place of its shape."""
    given = stated(state)
    # Each view checks the kernel in its own dimension: some are valid on a line alone.
    chosen = setting(**given | {"kernel": None})
    chosen = replace(chosen, kernel=str(given.get("kernel", chosen.kernel)))
    if LENGTHSCALE.key not in state.given:
        return chosen
    if chosen.kernel == AUTO:
        chosen = replace(chosen, kernel=run(chosen).fit.kernel.name, **prior_of(chosen))
    shape = family_of(chosen.kernel).unit_shape / state.number(LENGTHSCALE.key)
    return replace(chosen, shape=float(f"{shape:.6g}"))


def chosen_kernel(state: State) -> Kernel:
    """What the setting leaves to the data is as its fit chose it."""
    chosen = chosen_setting(state)
    tuned = AUTO in (chosen.kernel, chosen.shape)
    return run(chosen).fit.kernel if tuned else stated_kernel(chosen)


def chosen_noise(state: State) -> float:
    return max(state.number("noise"), LEAST_NOISE)


def script_head(state: State) -> str:
    """The lines of a script that define `kernel`."""
    chosen = chosen_kernel(state)
    return (
        "import pestolab\nfrom pestolab import analysis\n\n"
        f"kernel = pestolab.kernel({chosen.name!r}, shape={chosen.shape!r})"
        f"  # lengthscale {chosen.lengthscale:.4g}\n"
    )


def panels(*charts: Chart) -> dict[str, Chart]:
    return dict(zip(("first", "second", "third", "fourth"), charts, strict=False))


def share(fraction: float) -> str:
    """A percentage that rounding never turns into all."""
    return "over 99.9%" if fraction > 0.9995 else f"{fraction:.1%}"
