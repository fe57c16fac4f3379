"""The Bochner view: a kernel's frequencies, and random Fourier features."""

import numpy as np

from pestolab import analysis
from pestolab.analysis.frequencies import Bochner, FeatureEstimate
from pestolab.figures.curves import UNIT_INTERVAL, by_step, log_chart
from pestolab.figures.specs import Axis, Chart, Series
from pestolab.figures.words import number
from pestolab.runtime.cache import cached
from pestolab_dashboard.framework.page import View
from pestolab_dashboard.framework.state import State
from pestolab_dashboard.pages.kernels.chosen import chosen_kernel, panels, script_head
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

_MOST = int(FEATURES.high)
# More markers than this merge into the line, and are slow to draw.
_MOST_DRAWN = 150
_waves = cached(analysis.bochner)


def _spectrum(state: State) -> Bochner:
    return _waves(chosen_kernel(state), _MOST, seed=state.whole(DRAW.key))


def _sampled(estimate: FeatureEstimate, reach: float) -> Series:
    radii, heights = estimate.radii[:_MOST_DRAWN], estimate.density[:_MOST_DRAWN]
    label, inside = "Sampled frequencies", radii <= reach
    if len(radii) < len(estimate.radii):
        label = f"The first {len(radii)} sampled frequencies"
    if beyond := np.count_nonzero(~inside):
        label += f" ({beyond} beyond the axis)"
    return Series(label, radii[inside], heights[inside], "orange", "points")


def view(state: State) -> View:
    waves, count = _spectrum(state), state.whole(FEATURES.key)
    d, reach = waves.distances, waves.frequency_axis[-1]
    density = [Series("Density", waves.frequency_axis, waves.density)]
    kernels = [Series("Exact", d, waves.exact_kernel)]
    draws = [Series("Exact", d, waves.exact_draw)]
    headline = "This kernel has no frequency sampler, so it has no random features here."
    flags, drawn, gap_chart = ["random", "noiseless"], "A draw from the prior", []
    if waves.has_sampler:
        estimate, label = analysis.feature_estimate(waves, count), f"M = {count:,}"
        density.append(_sampled(estimate, reach))
        kernels.append(Series(label, d, estimate.kernel_estimate, "orange"))
        draws.append(Series(label, d, estimate.draw, "orange"))
        gaps = [
            by_step("Measured", waves.gaps, "orange"),
            by_step("1/√(2M)", waves.typical_gaps, "muted", "dash"),
            Series(label, [count], [estimate.gap], "ink", "points"),
        ]
        across = Axis("Frequencies M", True, (1, _MOST))
        gap_chart = [log_chart("The estimate's gap", across, "Root mean square", gaps)]
        give = f"{count:,} sampled frequencies give" if count > 1 else "One sampled frequency gives"
        headline = (
            f"{give} the kernel to within {number(estimate.gap)} (root mean square), "
            f"where 1/√(2M) is {number(estimate.typical_gap)}."
        )
        flags, drawn = [*flags, "sampler"], "Two independent draws"
    frequency = Axis("Frequency |ω|, in radians", span=(0, reach))
    low = min(-0.4, *(float(np.min(curve.y)) - 0.05 for curve in kernels))
    distance, similarity = Axis("Distance d", span=(0, 1)), Axis("κ(d)", span=(low, 1.05))
    figures = panels(
        log_chart("Spectral density", frequency, "s(ω)", density, decades=7),
        Chart("The kernel as an average of cosines", distance, similarity, kernels),
        Chart(drawn, UNIT_INTERVAL, Axis("f(x)", span=(-4, 4)), draws),
        *gap_chart,
    )
    return View(figures, {"headline": headline}, flags=flags)


def script(state: State) -> str:
    lines = f"waves = analysis.bochner(kernel, {_MOST}, seed={state[DRAW.key]})\n"
    if not _spectrum(state).has_sampler:
        return script_head(state) + lines + "print(waves.frequency_axis, waves.density)\n"
    lines += (
        f"estimate = analysis.feature_estimate(waves, {state[FEATURES.key]})\n"
        'print("Gap:", estimate.gap)\n'
        'print("Typical gap:", estimate.typical_gap)\n'
    )
    return script_head(state) + lines
