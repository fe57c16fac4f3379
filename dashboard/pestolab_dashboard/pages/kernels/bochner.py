"""The Bochner view: a kernel's frequencies, and random Fourier features."""

from pestolab import analysis
from pestolab.analysis.frequencies import Bochner
from pestolab.figures import kernel_bochner as charts
from pestolab.figures.words import number
from pestolab.runtime.cache import cached
from pestolab_dashboard.framework.page import View
from pestolab_dashboard.framework.state import State
from pestolab_dashboard.pages.kernels.chosen import chosen_kernel, script_head
from pestolab_dashboard.pages.kernels.options import DRAW, FEATURES

FORMULAS = (
    r"\kappa(d) = \int s(\omega) \cos(\omega d) \, d\omega",
    r"\kappa(d) \approx \frac{1}{M} \sum_{j=1}^{M} \cos(\omega_j d), \quad \omega_j \sim s",
)
WORDS = (
    "A kernel that depends only on distance is a blend of waves, and its spectral density is the "
    "recipe. Heavy tails put in fast waves, which make the draws rough. Sampling M frequencies "
    "gives a cheap stand-in, whose typical error halves when M is multiplied by four."
)

_MOST_FEATURES = int(FEATURES.high)
_waves = cached(analysis.bochner)


def _spectrum(state: State) -> Bochner:
    return _waves(chosen_kernel(state), _MOST_FEATURES, seed=state.whole(DRAW.key))


def view(state: State) -> View:
    waves, count = _spectrum(state), state.whole(FEATURES.key)
    estimate = analysis.feature_estimate(waves, count) if waves.has_sampler else None
    figures = {
        "first": charts.density(waves, estimate),
        "second": charts.kernel_estimate(waves, estimate),
        "third": charts.draws(waves, estimate),
    }
    flags = ["random", "noiseless"]
    if estimate is None:
        headline = "This kernel has no frequency sampler, so it has no random features here."
        return View(figures, {"headline": headline}, flags=flags)
    figures["fourth"] = charts.gaps(waves, estimate)
    sampled = "One sampled frequency gives" if count == 1 else f"{count:,} sampled frequencies give"
    headline = (
        f"{sampled} the kernel to within {number(estimate.gap)} (root mean square), "
        f"where 1/√(2M) is {number(estimate.typical_gap)}."
    )
    return View(figures, {"headline": headline}, flags=[*flags, "sampler"])


def script(state: State) -> str:
    lines = f"waves = analysis.bochner(kernel, {_MOST_FEATURES}, seed={state[DRAW.key]})\n"
    if not _spectrum(state).has_sampler:
        return script_head(state) + lines + "print(waves.frequency_axis, waves.density)\n"
    lines += (
        f"estimate = analysis.feature_estimate(waves, {state[FEATURES.key]})\n"
        'print("Gap:", estimate.gap)\n'
        'print("Typical gap:", estimate.typical_gap)\n'
    )
    return script_head(state) + lines
