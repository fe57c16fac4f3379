"""The kernel and the noise that every view shares, which are those of Explore's setting."""

from dataclasses import replace

from pestolab.experiments.problem import stated_kernel
from pestolab.experiments.runs import run
from pestolab.experiments.setting import Setting
from pestolab.fit_options import AUTO
from pestolab.inputs.user_kernels import kernel
from pestolab.kernels import Kernel
from pestolab_dashboard.framework.state import State
from pestolab_dashboard.pages.kernels.options import LENGTHSCALE
from pestolab_dashboard.pages.links import setting_of

#: Stands in for less noise in one dimension, where none would make the information infinite.
LEAST_NOISE = 1e-4


def chosen_setting(state: State) -> Setting:
    """Explore's setting. A lengthscale in the address takes the place of its shape."""
    stated = setting_of(state)
    if LENGTHSCALE.key not in state.given:
        return stated
    name = run(stated).fit.kernel.name if stated.kernel == AUTO else stated.kernel
    shape = kernel(name, lengthscale=state.number(LENGTHSCALE.key)).shape
    return replace(stated, kernel=name, shape=float(f"{shape:.6g}"))


def chosen_kernel(state: State) -> Kernel:
    """What the setting leaves to the data is as its fit chose it."""
    setting = chosen_setting(state)
    tuned = AUTO in (setting.kernel, setting.shape)
    return run(setting).fit.kernel if tuned else stated_kernel(setting)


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
